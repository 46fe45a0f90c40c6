"""The frame, tried through the race lab."""

import json
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QLocale, QPoint
from PySide6.QtWidgets import QApplication

from app.document import preferences
from app.shell.export_commands import copy_picture
from app.system.waiting import wait_until
from app.widgets import theme
from app.widgets.controls import file_dialogs
from compute.labs.storage import load_scene, presets


@pytest.fixture
def race(open_lab):
    return open_lab("race")


def test_one_drag_is_one_undo_step(race):
    history = [race.scene.steps]
    for end in (60, 200):
        race.drag(race.control("steps").slider, QPoint(20, 10), QPoint(end, 10))
        history.append(race.scene.steps)
    assert len(set(history)) == 3
    for keys, expected in [("Ctrl+Z", 1), ("Ctrl+Z", 0), ("Ctrl+Z", 0), ("Ctrl+Shift+Z", 1), ("Ctrl+R", 0)]:
        race.press(keys)
        assert race.scene.steps == history[expected]


@pytest.mark.real_time
def test_the_transport_only_chooses_a_frame(race):
    paths = race.result("paths")
    for keys, frame in [
        ("Home", 0),
        ("Left", 0),
        ("Right", 1),
        ("PgDown", 2),
        ("PgUp", 1),
        ("End", race.scene.steps),
    ]:
        race.press(keys)
        assert race.view.frame == frame
    timeline = race.tab.transport.timeline
    race.click(timeline)
    assert race.view.frame == pytest.approx(race.scene.steps / 2, rel=0.05)
    before = race.view.frame
    race.press("Space", settle=False)
    wait_until(lambda: race.view.frame > before)
    race.press("Space")
    assert not race.tab.playback.playing
    assert race.result("paths") is paths
    assert not race.tab.document.can_undo


def test_only_the_jobs_whose_inputs_changed_run_again(race):
    surface, paths = race.result("surface"), race.result("paths")
    race.edit({"start": (0.5, 0.5)})
    assert race.result("surface") is surface
    assert race.result("paths") is not paths


@pytest.mark.parametrize(("text", "words"), [("-5", "at least"), ("1e", "not a number"), ("2.5", "whole")])
def test_a_bad_field_is_marked_and_changes_nothing(race, text, words):
    before, control = race.scene, race.control("steps")
    race.type(control.field, text)
    assert words in control.error.text()
    assert race.scene == before
    race.press("Escape")
    assert (control.error.text(), control.field.text()) == ("", str(before.steps))


def test_an_emptied_field_recovers_and_the_locale_changes_nothing(race):
    control = (
        race.control("racers.0.lr")
        if race.scene.view.get("racer") == 0
        else race.control(f"racers.{race.scene.view.racer}.lr")
    )
    shown = control.field.text()
    race.type(control.field, "")
    assert control.field.text() == shown
    QLocale.setDefault(QLocale("de_DE"))
    try:
        for text in ("0.025", "0,025"):
            race.edit({control.key: 1.0})
            race.type(control.field, text)
            assert race.scene.get(control.key) == 0.025
    finally:
        QLocale.setDefault(QLocale.c())


def test_save_then_drop_brings_the_scene_back(race, tmp_path, monkeypatch):
    path = tmp_path / "我的 scene.slopewise"
    monkeypatch.setattr(file_dialogs, "ask_where_to_save", lambda *_arguments: path)
    race.edit({"steps": 77, "view.frame": 7})
    race.press("Ctrl+S")
    saved = race.scene
    assert load_scene(path) == saved
    assert preferences.load().recent == (str(path),)
    race.click(race.button("Softmax"))
    race.window.tabs.tab_of("race").document.edit({"steps": 5})
    race.drop(path)
    assert (race.scene, race.view.frame) == (saved, 7)
    assert path.name in race.window.windowTitle()


def test_a_bad_file_is_named_and_the_picture_stays(race, tmp_path):
    path = tmp_path / "bad.slopewise"
    path.write_text('lab = "race"\nformula = "sine(x)"')
    before = race.scene
    race.drop(path)
    assert "bad.slopewise" in race.window.notice.text()
    assert "sine" in race.window.notice.text()
    assert race.scene == before
    assert race.tab.ready


def test_a_preset_is_picked_from_the_menu_and_undone(race):
    before, preset = race.scene, list(presets("race").values())[1]
    race.choose(race.tab.inspector.presets, preset.title)
    assert race.scene == preset
    race.press("Ctrl+Z")
    assert race.scene == before


def test_edges_and_generalization_share_their_data(open_lab):
    driver = open_lab("edges")
    driver.edit({"data": {"counts": {"a": [1, 2, 3], "b": [3, 4]}}})
    data = driver.scene.data
    driver.click(driver.button("Generalization"))
    assert driver.scene.data == data
    driver.edit({"data": {"counts": {"c": [1], "d": [9]}}})
    assert driver.window.tabs.opened["edges"].document.scene.data == driver.scene.data


def test_theme_and_text_size_keep_the_scene(race):
    before = race.scene
    race.press("Ctrl+D")
    race.press("Ctrl+=")
    assert (theme.now.dark, theme.now.scale) == (True, 1.1)
    assert race.scene == before
    assert race.window.grab().toImage().pixelColor(4, 300).name() == theme.DARK.paper


def test_commands_that_come_while_the_theme_changes_do_no_harm(race, tmp_path):
    window, table = race.window, tmp_path / "counts.csv"
    table.write_text("label,count\na,10\nb,30\n")
    for lab in ("softmax", "race", "edges"):
        race.open(lab)
    preferences.change(dark=True)
    window.restyle()
    while not theme.now.dark:
        window.restyle()
    window.turn_page(1)
    QApplication.clipboard().clear()
    copy_picture(window.tabs)
    wait_until(lambda: not QApplication.clipboard().image().isNull(), 30)
    assert QApplication.clipboard().image().pixelColor(1, 1).name() == theme.DARK.paper
    window.restyle()
    race.drop(table)
    assert race.scene.data.table == table
    for lab in ("softmax", "race", "edges"):
        race.open(lab)
        assert race.tab.ready
        assert window.grab().toImage().pixelColor(4, 300).name() == theme.DARK.paper


def test_a_chart_whose_range_moves_is_painted_once(open_lab):
    driver, painted = open_lab("softmax"), []
    chart = driver.view.gradient
    chart.scene().sigPrepareForPaint.connect(lambda: painted.append(True))
    with chart.drawing((1, 7), (2, 5)):
        chart.line("line", [1, 7], [2, 5], "red")
    driver.settle()
    painted.clear()
    with chart.drawing((1, 8), (2, 5)):
        chart.line("line", [1, 7], [2, 5], "red")
    driver.settle()
    assert len(painted) == 1


def test_presenting_folds_the_controls_and_blanks(race):
    window, size = race.window, race.window.size()
    race.press("F5")
    assert window.isFullScreen()
    assert theme.now.scale > 1
    assert not race.control("steps").isVisible()
    race.press("B")
    assert window.grab().toImage().pixelColor(500, 500).name() == "#000000"
    frame = race.view.frame
    race.press("PgUp")
    assert window.presenter.blank.isHidden()
    assert race.view.frame == frame
    window.presenter.open_notes()
    QApplication.instance().screenRemoved.emit(window.screen())
    race.settle()
    assert window.presenter.active
    assert window.presenter.notes is None
    assert race.view.frame == frame
    window.activateWindow()
    wait_until(window.isActiveWindow)
    race.press("Escape")
    assert window.size() == size
    assert race.tab.inspector.presets.isVisible()


def test_any_panel_can_fill_the_stage(race):
    stage = race.tab.stage
    race.click(stage.panels["map"].enlarge)
    assert stage.panels["map"].width() == stage.width()
    race.click(stage.panels["map"].enlarge)
    assert stage.panels["map"].height() < stage.height()


def test_missing_opengl_is_said_once(open_lab, monkeypatch):
    monkeypatch.setenv("SLOPEWISE_NO_OPENGL", "1")
    driver = open_lab("race")
    assert "OpenGL" in driver.window.notice.text()
    assert "surface" not in driver.tab.stage.panels
    driver.window.notice.hide()
    driver.open("critical")
    assert driver.window.notice.text() == ""


def test_an_exception_gives_a_notice_with_details(race, caplog):
    race.window.notice.report_exception(KeyError, KeyError("lost"), None)
    race.window.notice.faults.clear()
    race.click(race.button("Copy details"))
    assert "KeyError: 'lost'" in QApplication.clipboard().text()
    assert "KeyError" in caplog.text


def test_with_two_displays_the_projector_presents_and_the_laptop_has_the_notes(tmp_path):
    screens = [
        {"name": name, "x": x, "y": 0, "width": 1280, "height": 720, "logicalDpi": 96}
        for name, x in (("laptop", 0), ("projector", 1280))
    ]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    script = """
from app.shell.driver import Driver
from app.shell.launch import application, new_window
from app.worker.link import WorkerLink
application()
window = new_window(link := WorkerLink(), lab="softmax")
window.presenter.toggle()
Driver(window).settle()
print(window.screen().name(), window.presenter.notes.screen().name(), window.isFullScreen())
link.close()
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.split() == ["projector", "laptop", "True"]
