"""Following and writing lessons."""

import csv
import shutil
import subprocess

import pytest

from app.document import preferences
from app.export.files import write_files
from app.export.handout import lesson_pdfs
from app.lessons import progress
from app.lessons.player import Phase
from app.shell import export_commands as commands
from app.system.waiting import wait_until
from compute.lessons.lesson import Question, load
from compute.lessons.marking import read_answer

LESSON = """
format = 1
title = "A <b>bowl</b>"

[[steps]]
title = "Halving"
text = "After two steps $L = [[racer1_loss]]$."
scene.lab = "race"
scene.formula = "x^2 + y^2"
scene.start = [4, 0]
scene.steps = 60
scene.racers = [{ optimizer = "gd", lr = 0.25 }]
scene.view.frame = 2

[[steps]]
title = "A choice"
notes = "Ask for hands."
scene.view.frame = 0
reveal.racers.0.lr = 1.0
play = [0, 3]
[steps.question]
ask = "And with $\\\\eta = 1$?"
reason = "It bounces for ever."
choices = [
  { text = "It settles", when = [{ fact = "racer1_status", equals = "minimum" }] },
  { text = "It bounces", when = [{ fact = "racer1_status", equals = "oscillating" }], correct = true },
]

[[steps]]
title = "A number"
scene = { racers.0.lr = 0.25, view.frame = 0 }
reveal.view.frame = 1
question = { kind = "number", ask = "The next loss?", fact = "racer1_loss", reason = "[[racer1_loss]]" }

[[steps]]
title = "A point"
scene.view.frame = 0
reveal.view.frame = 1
question = { kind = "point", ask = "Where next?", fact = "racer1_point", within = 0.3 }

[[steps]]
title = "A challenge"
scene.racers.0.lr = 0.001
reveal.racers.0.lr = 0.5
[steps.question]
kind = "challenge"
ask = "Get there."
free = ["racers.0.lr"]
goals = [{ fact = "racer1_final_loss", below = 1e-6 }]

[[steps]]
title = "A false claim"
text = "The loss is huge."
claims = [{ fact = "racer1_final_loss", at_least = 100 }]
"""


def at_step(driver, index):
    driver.window.lessons.player.go_to(index)
    driver.settle()
    return driver.window.lessons.player, driver.window.lessons.band


def test_numbers_in_the_text_come_from_the_run(student):
    assert student.window.lessons.band.words.text() == "After two steps $L = 1$."


def test_an_open_question_gives_nothing_away(student):
    student.press("PgDown")
    assert student.view.concealed
    for keys in ("Right", "End", "Space"):
        student.press(keys)
    assert student.view.frame == 0
    assert student.tab.caption.text() == ""
    assert not student.tab.transport.timeline.marks
    assert "for ever" not in student.window.lessons.band.feedback.text()


def test_each_kind_of_answer_is_marked_and_can_be_handed_in(student, tmp_path, monkeypatch):
    player, band = at_step(student, 1)
    student.click(band.choices[0])
    student.press("PgDown")
    assert (player.missed, student.view.frame) == (0, 3)
    assert "for ever" in band.feedback.text()
    at_step(student, 1)
    student.press("B")
    assert player.right

    student.press("PgDown")
    student.type(band.field, "four")
    assert "not a number" in band.error.text()
    student.type(band.field, "4,1")
    assert player.right

    student.press("PgDown")
    chart = student.tab.stage.panels["map"].content
    student.click(chart, chart.to_pixel((2.1, 0)))
    assert (player.right, student.scene.start) == (True, (4, 0))

    student.press("PgDown")
    student.edit({"start": (0, 0)})
    assert (player.solved, player.strayed) == (False, True)
    student.click(band.come_back)
    student.type(student.control("racers.0.lr").field, "0.4")
    assert player.solved

    monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: tmp_path / "answers.csv")
    commands.save_answers(student.window.tabs, student.window.lessons.progress)
    rows = list(csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["Step"], row["Right"]) for row in rows] == [("2", "0"), ("3", "1"), ("4", "1"), ("5", "1")]


def test_a_claim_that_the_run_denies_is_flagged(student):
    _player, band = at_step(student, 5)
    assert "does not show what" in band.words.text()


def test_the_student_can_wander_off_and_come_back(student):
    band, scripted = student.window.lessons.band, student.scene
    assert not student.tab.inspector.presets.isVisible()
    student.click(band.explore)
    student.type(student.control("steps").field, "9")
    student.click(student.button("Softmax"))
    student.click(band.come_back)
    assert student.scene == scripted


def test_progress_is_kept(student, open_lab, path):
    at_step(student, 2)
    later = open_lab("race")
    later.drop(path)
    assert later.window.lessons.player.index == 2


def handed_in(driver, folder, monkeypatch):
    monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: folder / "answers.csv")
    commands.save_answers(driver.window.tabs, driver.window.lessons.progress)
    rows = csv.DictReader((folder / "answers.csv").read_text("utf-8-sig").splitlines())
    return [
        (row["Step"], row["Your answer"], row["The answer"], row["Right"], row["Revealed"]) for row in rows
    ]


@pytest.mark.real_time
@pytest.mark.parametrize("waits", [True, False], ids=["after the run", "during the run"])
@pytest.mark.parametrize(("key", "given", "revealed"), [("PgDown", "", "1"), ("A", "A. It settles", "0")])
def test_going_back_does_not_improve_an_answer(student, tmp_path, monkeypatch, key, given, revealed, waits):
    player, _band = at_step(student, 1)
    student.press(key, settle=waits)
    for keys in ("PgUp", "PgDown", "B"):
        student.press(keys)
    assert player.right
    assert handed_in(student, tmp_path, monkeypatch) == [("2", given, "B. It bounces", "0", revealed)]


def test_every_question_that_was_given_up_is_handed_in(student, tmp_path, monkeypatch):
    player = student.window.lessons.player
    while player.index < 5:
        student.press("PgDown", settle=False)
    rows = handed_in(student, tmp_path, monkeypatch)
    assert [(row[0], *row[3:]) for row in rows] == [(step, "0", "1") for step in "2345"]


def test_an_answer_that_was_not_waited_for_is_marked_in_a_later_window(student, open_lab, path):
    at_step(student, 3)
    student.window.lessons.player.answer((2.1, 0.0))
    student.window.lessons.leave()
    assert progress.answers_table(progress.load())["Right"] == [""]
    later = open_lab("race")
    later.drop(path)
    later.press("PgDown")
    table = progress.answers_table(progress.load())
    assert (table["Right"], table["Revealed"]) == ([1], [0])


@pytest.mark.parametrize(
    "damage", [b"{ cut off", b"", b"\xff\x00\xfe", b'{"lessons": 3}', b"[" * 100_000], ids=len
)
def test_damaged_progress_is_kept_aside_and_new_answers_are_recorded(open_lab, path, damage):
    (preferences.home() / "progress.json").write_bytes(damage)
    driver = open_lab("race")
    driver.drop(path)
    (kept,) = preferences.home().glob("progress-damaged-*.json")
    assert kept.name in driver.window.notice.text()
    driver.press("PgDown")
    driver.press("B")
    assert (kept.read_bytes(), progress.answers_table(progress.load())["Right"]) == (damage, [1])


def test_answers_that_cannot_be_written_are_handed_in_and_written_later(student, tmp_path, monkeypatch):
    file = preferences.home() / "progress.json"
    file.unlink()
    file.mkdir()
    student.press("PgDown")
    assert "not being recorded" in student.window.notice.text()
    student.press("B")
    student.window.lessons.leave()
    assert [row[3] for row in handed_in(student, tmp_path, monkeypatch)] == ["1"]
    file.rmdir()
    student.window.lessons.start_shipped("momentum")
    assert progress.answers_table(progress.load())["Right"] == [1]


def test_a_fact_that_does_not_exist_is_named_and_the_lesson_goes_on(open_lab, path):
    path.write_text(LESSON.replace("$L = [[racer1_loss]]$", "[[racer1_los]] $\\\\frac{$"), "utf-8")
    driver = open_lab("race")
    driver.drop(path)
    assert "racer1_los" in driver.window.notice.text()
    driver.press("PgDown")
    assert driver.window.lessons.player.index == 1


def test_the_lecturer_sees_the_answer_before_the_class(student):
    player, _band = at_step(student, 1)
    student.window.presenter.open_notes()
    notes = student.window.presenter.notes
    wait_until(lambda: "B. It bounces" in notes.answer.text(), 60)
    assert notes.notes.text() == "Ask for hands."
    assert "A number" in notes.following.text()
    assert player.phase is Phase.ASKING
    student.press("B")
    assert progress.answers_table(progress.load())["Revealed"] == [1]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_a_worksheet_keeps_its_answers_in_the_key(student, path, tmp_path):
    contents = lesson_pdfs(load(path), "worksheet", student.window.link, lambda _done: None)
    write_files(contents, tmp_path / "sheet.pdf")
    sheet, key = (
        " ".join(subprocess.check_output(["pdftotext", tmp_path / name, "-"], text=True).split())
        for name in ("sheet.pdf", "sheet-key.pdf")
    )
    assert "A <b>bowl</b>" in sheet
    assert "The next loss?" in sheet
    assert ("for ever" in sheet, "for ever" in key) == (False, True)
    assert not progress.load().lessons[student.window.lessons.player.key].answers


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_nothing_follows_a_question_on_its_page_of_a_worksheet(student, path, tmp_path):
    contents = lesson_pdfs(load(path), "worksheet", student.window.link, lambda _done: None)
    write_files(contents, tmp_path / "sheet.pdf")
    pages = subprocess.check_output(["pdftotext", tmp_path / "sheet.pdf", "-"], text=True).split("\f")[:-1]
    steps = [[step.title for step in load(path).steps if f". {step.title}" in page] for page in pages]
    assert steps == [["Halving", "A choice"], ["A number"], ["A point"], ["A challenge"], ["A false claim"]]
    assert ["turn the page" in page for page in pages] == [True, True, True, True, False]


@pytest.mark.parametrize(
    "text", ["1.5, 2", "1.5,2", "1.5 ,2", "1.5 , 2", "(1.5 2)", "[1.5, 2]", "1,5; 2", "1,5, 2", "（1.5，2）"]
)
def test_a_point_is_read_however_it_is_spaced(text):
    assert read_answer(Question(kind="point", ask="", fact="start", within=1.0), text) == (1.5, 2)


@pytest.mark.parametrize("text", ["0.25", "0,25", "25%", "25 %", "２５％"])
def test_a_share_may_be_a_percentage(text):
    assert read_answer(Question(kind="number", ask="", fact="share"), text) == 0.25


def test_a_click_on_a_bold_phrase_or_a_formula_asks_for_the_term(open_lab, path):
    path.write_text(LESSON.replace("After two steps", "The **learning rate** gives"), "utf-8")
    driver, asked = open_lab("race"), []
    driver.drop(path)
    driver.window.lessons.term_wanted.connect(asked.append)
    words = driver.window.lessons.band.words
    for _term, box in words.terms():
        driver.click(words, box.center())
    driver.click(words, words.rect().topLeft())
    assert asked == ["learning rate", "learning rate", "L = 1"]
