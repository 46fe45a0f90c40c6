import csv
import tomllib
import zipfile

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from app.homework.dialogs import MarksDialog, SettingDialog
from app.homework.variants import VariantsEditor
from app.lessons import progress
from app.lessons.homework_sheet import HomeworkSheet
from app.shell.driver import wait_until
from app.widgets.surface.contour_map import ContourMap
from app.widgets.text.prose import Prose
from compute.homework.students_copy import save_students_copy
from compute.homework.variants import variant
from compute.lessons.lesson import load_lesson
from tests.bowl_homework import LESSON, bowl, hand_in, right_answers


@pytest.fixture
def own(tmp_path):
    (path := tmp_path / "own.slopewise").write_text(LESSON, "utf-8")
    return path


@pytest.fixture
def theirs(tmp_path):
    save_students_copy(bowl(), path := tmp_path / "week5.slopewise")
    return path


def sign_in(driver, name, student):
    sheet = driver.window.lessons.recap
    assert isinstance(sheet, HomeworkSheet)
    driver.type(sheet.name, name)
    driver.type(sheet.student, student)
    return driver.window.lessons.player, driver.window.lessons.band


def said(band):
    return " ".join(each.text() for each in band.findChildren(Prose))


def go_to(driver, number):
    while (index := driver.window.lessons.player.index) != number - 1:
        driver.press("PgDown" if index < number - 1 else "PgUp")


def test_a_student_changes_every_kind_of_answer_and_sees_no_mark(open_lab, theirs, own, answering, tmp_path):
    driver = open_lab("race")
    driver.drop(theirs)
    player, band = sign_in(driver, "王小明", "B1104")
    right = right_answers("b1104")
    go_to(driver, 2)
    driver.press("A")
    driver.click(band.choices[1])
    assert (driver.tab.mode.concealed, driver.view.frame) == (True, 0)
    assert ["●" in each.prose.text() for each in band.choices[:2]] == [False, True]
    go_to(driver, 3)
    rate = variant(bowl(), "b1104").steps[2].scene.racers[0].lr
    assert f"With the rate {rate}," in said(band)
    assert f"In your variant, rate η = {rate}." in said(band)
    driver.type(band.field, "1")
    driver.type(band.field, f"{right[3]:.6f}")
    go_to(driver, 4)
    assert band.field.text() == ""
    driver.type(band.field, "3, 2")
    contours = next(each for each in driver.tab.findChildren(ContourMap) if each.isVisible())
    driver.click(contours, contours.place_pixel(*right[4]))
    assert band.field.text() == player.answer_text(3) != "(3, 2)"
    go_to(driver, 5)
    assert "You may change only: Gradient descent: rate η." in said(band)
    for typed in ("0.03", "0.1"):
        driver.type(driver.control("racers.0.lr").field, typed)
    assert player.challenging
    assert not {"✓", "✗", "Solved", "Right"} & set(said(band).replace("*", "").split())
    go_to(driver, 3)
    assert band.field.text() == f"{right[3]:.6f}".rstrip("0")
    go_to(driver, 5)
    assert driver.scene.racers[0].lr == 0.1

    driver.command("Hand in my homework…")
    (folder := tmp_path / "in").mkdir()
    answering(folder / "mine.toml")
    driver.click(driver.button("Save my hand-in…"))
    table = tomllib.loads((folder / "mine.toml").read_text("utf-8"))
    assert (table["id"], table["name"], table["lesson"]) == ("B1104", "王小明", "A bowl")
    assert table["answers"][0] == {"step": 2, "given": 2}
    assert table["answers"][3] == {"step": 5, "given": {"racers.0.lr": 0.1}}
    assert progress.load().lessons == {}
    assert f"saved in {folder / 'mine.toml'}." in driver.window.lessons.recap.news.text()

    driver.drop(own)
    driver.drop(folder)
    wait_until(lambda: driver.window.findChild(MarksDialog))
    answering(tmp_path / "marks.csv")
    QTest.mouseClick(driver.button("Save the marks…"), Qt.MouseButton.LeftButton)
    answering(tmp_path / "missed.svg")
    QTest.mouseClick(driver.button("Save the chart…"), Qt.MouseButton.LeftButton)
    assert "wrong answer" in (tmp_path / "missed.svg").read_text("utf-8")
    assert "missed in “A bowl”" in (tmp_path / "missed.svg").read_text("utf-8")
    (row,) = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    assert (row["id"], row["score"], row["out_of"]) == ("B1104", "5.5", "5.5")


def test_no_answer_is_lost_in_a_crash_and_each_id_has_its_own(open_lab, theirs, answering):
    driver = open_lab("race")
    driver.drop(theirs)
    _player, band = sign_in(driver, "Ann", "a1")
    go_to(driver, 2)
    driver.press("B")
    go_to(driver, 3)
    driver.click(band.field)
    QTest.keyClicks(band.field, "0.25")  # It is not entered, and this window never closes.
    driver.settle()

    driver = open_lab("race")
    driver.drop(theirs)
    sheet, player = driver.window.lessons.recap, driver.window.lessons.player
    assert (sheet.name.text(), player.index, player.answers()) == ("Ann", 2, {2: 2, 3: 0.25})
    assert ["not answered" in sheet.questions.item(row).text() for row in range(4)] == [
        False,
        False,
        True,
        True,
    ]
    questions = answering("Cancel")
    driver.click(sheet.save)
    assert "steps: 4, 5." in questions[0]
    for name, student, expected in (("Bo", "b2", {}), ("Ann", "A1", {2: 2, 3: 0.25}), ("Ann", "a11", {2: 2})):
        driver.command("Hand in my homework…")
        assert sign_in(driver, name, student)[0].answers() == expected


def test_nothing_can_be_answered_without_an_id_or_behind_the_sheet(open_lab, theirs):
    driver = open_lab("race")
    driver.drop(theirs)
    lessons = driver.window.lessons
    driver.press("PgDown")
    driver.click(lessons.recap.next)
    assert (lessons.recap.isVisible(), lessons.player.index) == (True, 0)
    sign_in(driver, "Ann", "a1")
    go_to(driver, 2)
    driver.click(lessons.band.overview)
    driver.press("A")
    assert lessons.player.answers() == {}


def test_a_challenge_keeps_the_last_answer_that_kept_its_rules(open_lab, theirs):
    driver = open_lab("race")
    driver.drop(theirs)
    player, band = sign_in(driver, "Ann", "a1")
    go_to(driver, 5)
    driver.edit({"racers.0.lr": 0.1})
    driver.edit({"steps": 500, "racers.0.lr": 0.2})
    assert "keeps fixed" in said(band)
    driver.click(band.come_back)
    assert (driver.scene.steps, player.answers()) == (30, {5: {"racers.0.lr": 0.1}})
    driver.click(band.clear)
    assert (driver.scene.racers[0].lr, player.answers()) == (0.02, {})


def test_a_students_own_hand_in_brings_their_answers_to_another_computer(open_lab, theirs, tmp_path):
    (path := tmp_path / "mine.toml").write_bytes(
        hand_in("b1", {2: 1, 3: "nonsense", 5: {"racers.0.lr": 0.5}})
    )
    driver = open_lab("race")
    driver.drop(theirs)
    driver.drop(path)
    assert driver.window.lessons.player.answers() == {2: 1, 5: {"racers.0.lr": 0.5}}
    assert driver.window.lessons.recap.student.text() == "b1"


def test_the_lecturer_is_warned_previews_a_variant_and_saves(open_lab, own, answering, tmp_path):
    driver = open_lab("race")
    driver.drop(own)
    driver.command("Save as homework…")
    dialog = driver.window.findChild(SettingDialog)
    assert dialog.warnings.toPlainText().startswith("Step 6 carries on")
    dialog.student.clear()
    QTest.keyClicks(dialog.student, "b1104")
    rate = variant(bowl(), "b1104").steps[2].scene.racers[0].lr
    assert f"Step 3: rate η = {rate}\n" in dialog.values.toPlainText()
    driver.click(dialog.trial)
    assert driver.scene.racers[0].lr == rate

    driver.command("Save as homework…")
    answering(own.with_suffix(""), "Replace", tmp_path / "week5")
    driver.click(driver.button("Save the students' copy…"))
    assert own.read_text("utf-8") == LESSON
    driver.click(driver.button("Save the students' copy…"))
    assert load_lesson(tmp_path / "week5.slopewise").steps[2].vary == {"racers.0.lr": (0.01, 0.05)}


def test_a_dropped_zip_asks_for_the_lesson_and_its_marking_can_be_cancelled(
    open_lab, own, theirs, answering, tmp_path
):
    own.write_text(LESSON.replace('free = ["racers.0.lr"]', 'free = ["steps"]'), "utf-8")
    with zipfile.ZipFile(path := tmp_path / "class.zip", "w") as archive:
        for number in range(300):
            archive.writestr(f"{number}.toml", hand_in(number, {5: {"steps": 10**6 - number}}))
    driver = open_lab("race")
    answering(theirs)
    driver.drop(path)
    assert "week5.slopewise is the students' copy" in driver.window.notice.text()

    def cancel_once_under_way():
        if isinstance(dialog := QApplication.activeModalWidget(), QProgressDialog) and dialog.value() >= 75:
            QTest.mouseClick(dialog.findChild(QPushButton), Qt.MouseButton.LeftButton)

    timer = QTimer(interval=10, timeout=cancel_once_under_way)
    timer.start()
    answering(own)
    driver.drop(path)
    timer.stop()
    assert driver.window.notice.text() == "The marking was cancelled."
    assert driver.window.findChild(MarksDialog) is None


def test_a_range_is_picked_typed_refused_and_removed(qtbot):
    qtbot.addWidget(editor := VariantsEditor())
    editor.show()
    editor.show_step(bowl().steps[1], {})
    changes = []
    editor.changed.connect(changes.append)
    editor.menu.activated.emit(editor.menu.findText("rate η"))
    row = editor.rows["racers.0.lr"]
    for text in ("0.001", "0,5"):
        row.high.selectAll()
        QTest.keyClicks(row.high, text + "\r")
        assert row.error.isVisible() == (text == "0.001")
    QTest.mouseClick(row.remove, Qt.MouseButton.LeftButton)
    assert changes == [{"racers.0.lr": (0.01, 0.03)}, {"racers.0.lr": (0.01, 0.5)}, {}]


def test_escape_closes_the_dialog_from_its_field(open_lab, own):
    driver = open_lab("race")
    driver.drop(own)
    driver.command("Save as homework…")
    dialog = driver.window.findChild(SettingDialog)
    QTest.keyClick(dialog.student, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
