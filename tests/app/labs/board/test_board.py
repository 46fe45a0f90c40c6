import shutil
import subprocess
from argparse import Namespace

import pytest
from PIL import Image
from PySide6.QtCore import QRectF

from app.export.files import key_path, write_files
from app.export.handout import lesson_pdfs
from app.homework.commands import set_homework
from app.labs.board.writing import Block, blocks_of
from app.lessons import progress
from app.lessons.notes import Notes
from app.widgets import theme
from app.widgets.controls import consent
from app.widgets.text.equation import Tex
from compute.core.errors import Refusal
from compute.labs.board.scene import BoardScene
from compute.lessons.lesson import load_lesson, save_lesson

LESSON = r"""
title = "Mine"
[[steps]]
scene.lab = "softmax"
[[steps]]
scene = { lab = "board", text = 'A derivation: $$y = \frac{1}{x}$$' }
[[steps]]
scene = { lab = "board", picture = "red.png" }
reveal.text = "Revealed words"
question = { ask = "Which?", choices = [{ text = "Blue" }, { text = "Red", correct = true }] }
"""


@pytest.fixture
def file(tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "red.png")
    (file := tmp_path / "mine.slopewise").write_text(LESSON)
    save_lesson(load_lesson(file), file)
    (tmp_path / "red.png").unlink()
    return file


def middle_of(widget):
    return widget.grab().toImage().pixelColor(widget.rect().center()).name()


@pytest.mark.parametrize("size", [(1280, 720), (850, 480)])
def test_a_lesson_is_followed_through_text_and_a_picture(open_lab, answering, file, size):
    driver = open_lab("softmax", size=size)
    driver.drop(file)
    driver.press("PgDown")
    assert driver.view.writing.blocks == [Block("A derivation:"), Block(r"y = \frac{1}{x}", displayed=True)]
    assert driver.view.writing.height() > 0.75 * driver.window.height()
    driver.window.navigation.explain_view()
    driver.window.navigation.close_guide()
    driver.press("PgDown")
    assert middle_of(driver.view.picture) == "#ff0000"
    assert not driver.view.writing.isVisible()
    driver.press("B")
    assert driver.view.writing.blocks == [Block("Revealed words")]
    assert [answer.right for answer in progress.load().lessons["file:Mine"].answers] == [True]
    driver.click(driver.window.lessons.band.leave)
    assert driver.scene.lab == "softmax"


def test_commands_for_a_lab_leave_a_board_as_it_is(open_lab, file):
    driver = open_lab("softmax")
    driver.drop(file)
    driver.press("PgDown")
    for title in driver.window.menuBar().actions():
        title.menu().aboutToShow.emit()
    for keys in (
        "Space",
        "End",
        "Ctrl+I",
        "Ctrl+R",
        "Ctrl+Shift+R",
        "Ctrl+Shift+C",
        "F5",
        "F6",
        "F5",
        "Ctrl+D",
    ):
        driver.press(keys)
    assert driver.view.writing.isVisible()
    assert not driver.tab.inspector.isVisible()


def test_the_lecturers_notes_give_a_boards_words_before_it_and_at_it(open_lab, file):
    driver, words = open_lab("softmax"), "A derivation:\n$y = \\frac{1}{x}$"
    driver.drop(file)
    driver.window.presenter.open_notes()
    notes = driver.window.findChild(Notes)
    assert words in notes.following.text()
    driver.window.turn_page(1)
    driver.settle()
    assert words in notes.now.text()


def test_the_next_launch_carries_on_at_the_picture(open_lab, answering, file):
    driver = open_lab("softmax")
    driver.window.autosave.start()
    driver.drop(file)
    driver.press("PgDown")
    driver.press("PgDown")
    assert driver.window.close()
    driver = open_lab("softmax")
    driver.window.autosave.start()
    driver.settle()
    assert driver.window.lessons.player.predicting
    assert not driver.window.lessons.player.strayed
    assert middle_of(driver.view.picture) == "#ff0000"


def test_a_missing_picture_is_named_and_the_last_one_does_not_stay(open_lab, file, tmp_path):
    driver = open_lab("softmax")
    for scene in load_lesson(file).steps[2].scene, BoardScene(picture=tmp_path / "gone.png"):
        driver.window.tabs.show_scene(scene)
        driver.settle()
    assert "gone.png cannot be shown" in driver.window.notice.text()
    assert driver.view.picture.image.isNull()


def test_the_type_is_large_and_shrinks_until_everything_fits(open_lab):
    driver, sizes = open_lab("softmax"), []
    for text in "$$x^2$$", "Words $$\\frac{a}{b}$$" * 5, "$$" + "x+" * 150 + "x$$", "w" * 4000, "a\n" * 2000:
        driver.window.tabs.show_scene(BoardScene(text=text))
        driver.settle()
        pixels, boxes, scale = driver.view.writing.fitted()
        room = QRectF(0, 0, driver.view.writing.width() / scale, driver.view.writing.height() / scale)
        assert all(map(room.contains, boxes))
        assert boxes[-1].center().x() == pytest.approx(room.center().x())
        sizes.append(pixels * scale)
    assert sizes[0] >= theme.now.px(40) > sizes[1] > sizes[2]


@pytest.mark.parametrize("text", ["$$\n a = b\n$$", r"\[a = b\]", r"\begin{equation}a = b\end{equation}"])
def test_each_way_to_display_an_equation(qapp, text):
    assert [*blocks_of(f"One\n\nTwo {text} three")] == [
        *(Block("One"), Block("Two"), Block("a = b", displayed=True), Block("three"))
    ]


def test_a_wrong_equation_is_shown_as_typed(qapp):
    assert [*blocks_of(r"$$\left( x$$")] == [Block(r"$$\left( x$$")]


def test_the_lines_of_a_derivation_have_room_between_them(qapp):
    one, two = (Tex(rf"\begin{{aligned}}{rows}\end{{aligned}}").box(40) for rows in ("H&H", r"H&H\\H&H"))
    assert two.height() - 2 * one.height() > 0.3 * 40


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_a_worksheet_has_the_boards_and_only_its_key_what_is_revealed(open_lab, link, file, tmp_path):
    open_lab("softmax")
    contents = lesson_pdfs(load_lesson(file), "worksheet", link, lambda _done: None)
    write_files(contents, pdf := tmp_path / "a.pdf")
    sheet, key = (subprocess.check_output(["pdftotext", each, "-"]) for each in (pdf, key_path(pdf)))
    assert b"derivation" in sheet
    assert b"Revealed" not in sheet
    assert b"Revealed" in key
    assert b"/Subtype /Image" in pdf.read_bytes()


def test_a_command_passes_on_an_outside_file_only_with_consent(tmp_path):
    (tmp_path / "sent").mkdir()
    (file := tmp_path / "sent" / "a.slopewise").write_text(LESSON.replace("red.png", "../mine.png"))
    Image.new("RGB", (4, 3)).save(tmp_path / "mine.png")
    options = Namespace(file=file, output=tmp_path / "week.slopewise")
    with pytest.raises(Refusal, match="outside its own folder"):
        set_homework(options)
    assert not options.output.exists()
    consent.assume(file, load_lesson(file))
    set_homework(options)
    assert load_lesson(options.output).steps[2].scene.picture.name == "mine.png"
