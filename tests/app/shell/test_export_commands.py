import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog, QPushButton

from app.document import preferences
from app.export.preview import Format, Preview
from app.export.process import exporter
from app.shell import export_commands as commands
from app.system import language
from app.system.waiting import wait_until
from app.widgets import theme
from compute.lessons.lesson import Lesson, Step


@pytest.fixture
def saving(monkeypatch, tmp_path):
    """Gives the next file dialog this name, and the next preview to `choose`, which must close it."""
    monkeypatch.setattr(commands, "_formats", {False: Format(1920), True: Format(400)})
    timer, waiting = QTimer(interval=10), []

    def answer():
        if waiting and isinstance(dialog := QApplication.activeModalWidget(), Preview):
            try:
                waiting.pop()(dialog)
            except BaseException:
                dialog.reject()
                raise

    def saving(name, choose=lambda dialog: QTest.keyClick(dialog, Qt.Key.Key_Return)):
        waiting[:] = [choose]
        monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: tmp_path / name)
        return tmp_path / name

    timer.timeout.connect(answer)
    timer.start()
    yield saving
    timer.stop()


def words_of(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def when_under_way(act):
    """Calls `act` with the progress dialog, once the export has begun to draw."""

    def look():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog) and 2 < dialog.value() < 80:
            act(dialog)
        else:
            QTimer.singleShot(5, look)

    look()


def test_the_preview_sets_shape_text_size_and_width_by_keyboard(open_lab, saving):
    driver, shapes = open_lab("softmax"), []

    def choose(dialog):
        for _each in range(2):
            wait_until(lambda: not dialog.proof.image.isNull() and not dialog.proof.message, 60)
            shapes.append(dialog.proof.image.width() / dialog.proof.image.height())
            QTest.keyClick(dialog.shape, Qt.Key.Key_Down)
        QTest.keyClick(dialog.text_size, Qt.Key.Key_Down)
        dialog.pixels.selectAll()
        QTest.keyClicks(dialog.pixels, "700")
        QTest.keyClick(dialog.pixels, Qt.Key.Key_Return)

    path = saving("figure.png", choose)
    driver.press("Ctrl+E")
    assert shapes == pytest.approx([16 / 9, 4 / 3], rel=0.01)
    assert Image.open(path).size == (700, 700)
    commands.copy_picture(driver.window.tabs)
    assert QApplication.clipboard().image().size().toTuple() == (700, 700)
    path = saving("figure.svg")
    commands.save_picture(driver.window.tabs)
    assert ElementTree.parse(path).getroot().get("viewBox") == "0 0 1164 1164"  # 1280 / 110%


def test_an_export_has_the_frame_zoom_theme_and_language_on_screen(open_lab, saving):
    driver = open_lab("race")
    driver.edit({"view.frame": 37, "domain": ((100, 104), (-5, 5))})
    preferences.change(dark=True, language="zh_CN")
    language.speak("zh_CN")
    driver.window.restyle()
    wait_until(lambda: theme.now.dark)
    path = saving("map.svg")
    commands.save_picture(driver.window.tabs, "map")
    assert [each for each in (" 103 ", "动量法", "37 / 150") if each not in words_of(path)] == []
    assert theme.DARK.paper in path.read_text("utf-8")


def test_an_export_draws_the_results_on_screen_and_does_not_measure_again(open_lab, saving):
    driver, path = open_lab("batches", "training"), saving("times.svg")
    driver.edit({"epochs": 1, "compare": "updates", "updates": 20})
    caption = " ".join(driver.view.caption().split())
    assert re.search(r"took [\d.]+ [µμm]s", caption)
    commands.save_picture(driver.window.tabs)
    assert caption in words_of(path)


def test_a_window_without_3d_exports_none(open_lab, saving, monkeypatch):
    monkeypatch.setenv("SLOPEWISE_NO_OPENGL", "1")
    driver, path = open_lab("race"), saving("race.svg")
    commands.save_picture(driver.window.tabs)
    assert ("From above" in words_of(path), "Loss surface" in words_of(path)) == (True, False)


def test_a_cancelled_animation_leaves_the_old_file_and_the_next_one_is_made(open_lab, saving, tmp_path):
    driver, path = open_lab("race"), saving("race.gif")
    path.write_text("old")
    when_under_way(lambda dialog: QTest.mouseClick(dialog.findChild(QPushButton), Qt.MouseButton.LeftButton))
    commands.save_animation(driver.window.tabs)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    assert driver.window.notice.text() == "Nothing was saved."
    driver.edit({"steps": 3, "view.frame": 1})
    saving("race.gif")
    commands.save_animation(driver.window.tabs)
    assert (Image.open(path).n_frames, driver.view.frame) == (4, 1)


def test_an_export_whose_process_dies_says_so(open_lab, saving):
    driver, path = open_lab("race"), saving("race.gif")
    when_under_way(lambda _dialog: exporter().process.kill())
    commands.save_animation(driver.window.tabs)
    assert ("The export failed" in driver.window.notice.text(), path.exists()) == (True, False)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_a_handout_is_computed_in_the_other_process_and_states_its_rates(open_lab, saving):
    driver, path = open_lab("race"), saving("handout.pdf")
    lesson = Lesson(
        title="Rates", steps=(Step(title="One", scene=driver.scene.edit({"racers.0.lr": 0.0031})),)
    )
    commands.save_on_paper(driver.window.tabs, lesson, "handout")
    text = " ".join(subprocess.check_output(["pdftotext", path, "-"], text=True).split())
    assert "Gradient descent: η = 0.0031" in text
