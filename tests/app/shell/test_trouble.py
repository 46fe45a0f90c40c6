"""Strangers' files, files that are not files, full disks and faults in Slopewise itself."""

import gc
import json
import os
import subprocess
import sys
import xml.etree.ElementTree as xml
from functools import partial

import pytest
from pyqtgraph import SpotItem
from PySide6 import QtGui
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QSlider,
    QWidget,
)
from shiboken6 import isValid

from app import cli
from app.export.figure import figure_of
from app.export.studio import settle
from app.shell import export_commands as commands
from app.system.waiting import wait_until
from app.widgets.charts.chart import Chart
from app.widgets.text.prose import _clusters
from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.jobs import Job, JobHandle
from compute.labs.backprop import edits
from compute.labs.registry import LABS, Lab
from compute.labs.softmax.scene import SoftmaxScene
from scripts.tour import lab_stops

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs named pipes, permissions or limits")
SLOPEWISE = sys.executable, "-m", "app"
MARKUP = '<u>x</u><img src="y.png">&amp;{0}%s'


def slopewise(*arguments, **options):
    return subprocess.run([*SLOPEWISE, *map(str, arguments)], capture_output=True, text=True, **options)


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene").write_text('lab = "softmax"')
    return tmp_path / "scene"


@posix_only
def test_a_pipe_or_a_folder_is_refused_wherever_a_file_is_read(tmp_path, scene):
    os.mkfifo(tmp_path / "pipe.png")
    (tmp_path / "table").write_text('lab = "edges"\ndata.table = "pipe.png"')
    (tmp_path / "picture").write_text('lab = "edges"\ndata.creatures.each = 1\npicture = "pipe.png"')
    done = slopewise("run", "pipe.png", ".", "table", "picture", scene, cwd=tmp_path, timeout=240)
    *refused, _picture, good = map(json.loads, done.stdout.splitlines())
    assert ["not a file" in each["error"] for each in refused] == [True] * 3
    assert ("error" in good, done.stderr) == (False, "")


def test_run_goes_on_after_a_fault_of_its_own(scene, monkeypatch, capsys):
    reports = iter([lambda: 1 / 0, lambda: {"fine": True}])
    monkeypatch.setattr(Lab, "report", lambda _lab, _scene: next(reports)())
    options = cli._parser().parse_args(["run", str(scene), str(scene)])
    assert options.command(options) == 1
    failed, fine = map(json.loads, capsys.readouterr().out.splitlines())
    assert "ZeroDivisionError" in failed["error"]
    assert fine == {"fine": True}


@posix_only
def test_run_stops_quietly_when_nobody_reads(scene):
    with subprocess.Popen([*SLOPEWISE, "run", scene], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 1


def test_render_fails_with_a_message_if_drawing_does(scene, tmp_path):
    broken = "from app import cli\nfrom app.view import tab\n"
    broken += "tab.LabTab._show_refusal = lambda tab: 1 / 0; exit(cli.main())"
    command = [sys.executable, "-c", broken, "render", scene, "-o", tmp_path / "out.png"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "ZeroDivisionError" in done.stderr, "Traceback" in done.stderr) == (
        1,
        True,
        False,
    )


def test_after_a_fault_in_a_job_the_old_picture_is_not_exported_as_the_new(open_lab, monkeypatch):
    driver = open_lab("softmax")
    jobs = {name: Job(name, "math:sqrt", {}) for name in driver.scene.jobs()}
    monkeypatch.setattr(SoftmaxScene, "jobs", lambda _scene: jobs)
    driver.tab.document.edit({"steps": 5})
    with pytest.raises(Refusal, match="TypeError"):
        settle(driver.tab, lambda _done: None)
    assert not any(driver.view.now.finished(JobHandle(name, "")) for name in jobs)
    monkeypatch.undo()
    driver.window.notice.faults.clear()
    driver.press("Ctrl+Z")
    assert all(driver.view.now.finished(JobHandle(name, "")) for name in jobs)


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        ("save_picture", ".svg"),
        ("save_picture", ".pdf"),
        ("save_numbers", ".csv"),
        ("save_animation", ".gif"),
    ],
)
def test_an_export_to_a_read_only_disk_says_so_and_leaves_the_old_file(
    open_lab, tmp_path, monkeypatch, command, suffix
):
    def read_only(_descriptor):
        raise OSError(30, "Read-only file system")

    driver, path = open_lab("softmax"), tmp_path / f"old{suffix}"
    driver.edit({"steps": 2})
    path.write_text("old")
    monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: path)
    monkeypatch.setattr(commands.Preview, "exec", lambda _dialog: True)
    monkeypatch.setattr("os.fsync", read_only)
    getattr(commands, command)(driver.window.tabs)
    assert "Read-only file system" in driver.window.notice.text()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@posix_only
def test_saving_keeps_permissions_and_replaces_only_a_writable_file(tmp_path, scene, monkeypatch):
    scene.chmod(0o600)
    write_atomically(scene, b"new")
    assert scene.stat().st_mode & 0o777 == 0o600
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refusal, match="Permission denied"):
        write_atomically(tmp_path / "pipe", b"")
    monkeypatch.setattr("os.access", lambda *_arguments: False)  # The tests may be run by root.
    with pytest.raises(Refusal, match="Permission denied"):
        write_atomically(scene, b"newer")
    assert scene.read_text() == "new"


@pytest.mark.parametrize(
    "source",
    [
        r"\left(\rule{1em}{9999999em}\right)",
        r"\overbrace{\hspace{9999999em}}",
        r"a\hspace{99999999em}b",
        r"\left(" * 20 + "x" + r"\right)" * 20,
        r"\def\a{\a\a}\a",
        r"\frac{",
    ],
)
def test_a_formula_that_is_endless_huge_or_wrong_is_shown_as_typed(qapp, source):
    words = [word for cluster in _clusters(rf"${source}$ and $\sqrt{{y}}$") for word in cluster]
    assert [word.text for word in words if word.formula] == [r"\sqrt{y}"]
    assert source in "".join(word.text for word in words)


def taken_for_markup(window):
    """The texts in which Qt underlines something, as only `MARKUP` asks it to."""

    def rich(text):
        document = QtGui.QTextDocument()
        (document.setHtml if QtGui.Qt.mightBeRichText(text) else document.setPlainText)(text)
        return document.toHtml()

    texts = [rich(widget.toolTip()) for widget in window.findChildren(QWidget)]
    labels = [label for label in window.findChildren(QLabel) if label.textFormat() != Qt.TextFormat.PlainText]
    texts += [rich(label.text()) for label in labels]
    for item in (item for view in window.findChildren(QGraphicsView) for item in view.items()):
        texts += [rich(item.toolTip()), item.toHtml() if isinstance(item, QGraphicsTextItem) else ""]
    return [text for text in texts if "underline" in text or "<img" in text]


@pytest.mark.parametrize("lab", ["edges", "generalization", "backprop", "batches"])
def test_class_names_headings_and_titles_stay_text_in_every_view(open_lab, tmp_path, lab):
    cell = '"' + MARKUP.replace('"', '""')
    rows = "".join(f'{row},{row % 7},{cell}{row % 2}"\n' for row in range(30))
    (tmp_path / "table.csv").write_text(f'count,{cell}",label\n{rows}')
    changes = {"title": MARKUP, "note": MARKUP, "data": {"table": tmp_path / "table.csv"}}
    if lab == "backprop":
        changes["draw"] = {"hidden": [2]}
    driver = open_lab(lab)
    for stop in lab_stops(driver, lab, with_presets=False):
        driver.window.tabs.show_scene(driver.scene.edit(changes), tmp_path / "<u>scene")
        driver.settle()
        assert driver.tab.ready, stop
        assert taken_for_markup(driver.window) == [], stop
        (tmp_path / "figure.svg").write_bytes(figure_of(driver.tab.stage, ".svg", (0, 0)))
        assert not [each for each in xml.parse(tmp_path / "figure.svg").iter() if each.tag.endswith("}u")]


def test_a_lessons_words_stay_text_in_the_window_the_notes_and_the_editor(open_lab, tmp_path):
    text = f"'{MARKUP}'"
    (tmp_path / "lesson").write_text(
        f"title = {text}\n[[steps]]\ntitle = {text}\ntext = {text}\nnotes = {text}\nscene.lab = 'softmax'\n"
        f"question = {{ ask = {text}, reason = {text}, choices = [{{ text = {text}, correct = true }},"
        f" {{ text = {text} }}] }}\n[[steps]]\ntitle = {text}"
    )
    driver = open_lab(next(iter(LABS)))
    driver.drop(tmp_path / "lesson")
    lessons = driver.window.lessons
    driver.window.presenter.open_notes()
    lessons.edit_running()
    for _stage in ("asked", "answered"):
        driver.settle()
        assert taken_for_markup(driver.window) == []
        driver.window.turn_page(1)


def uses_of_controls(inspector):
    for button in inspector.findChildren(QAbstractButton):
        if button.isVisible():
            yield button.click
    for menu in inspector.findChildren(QComboBox):
        if menu.isVisible() and menu.count():
            yield partial(menu.activated.emit, menu.count() - 1)
    for slider in inspector.findChildren(QSlider):
        if slider.isVisible():
            yield partial(slider.setValue, slider.maximum() // 3)


@pytest.mark.parametrize("lab", LABS)
def test_input_that_comes_before_the_result_does_no_harm(open_lab, lab, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: ("", ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_arguments: "")
    driver = open_lab(lab)
    for _stop in lab_stops(driver, lab, with_presets=False):
        driver.tab.results.cancel()
        scene = driver.scene
        for panel in driver.tab.stage.panels.values() if not driver.tab.ready else ():
            QTest.mouseClick(panel.content, Qt.MouseButton.LeftButton)
            for key in (Qt.Key.Key_Up, Qt.Key.Key_Right, Qt.Key.Key_Return):
                QTest.keyClick(panel.content, key)
        assert driver.scene == scene
        tab = driver.tab  # A button may lead to another lab.
        for use in uses_of_controls(tab.inspector):
            use()
            driver.window.tabs.show_lab(lab)
            tab.document.load(scene)
            tab.results.cancel()
        tab.start()


def test_a_field_whose_item_has_just_gone_changes_nothing(open_lab):
    driver = open_lab("softmax", "shares")
    control = driver.control("logits.2")
    driver.tab.document.edit({"logits": (1.0, 2.0), "target": (1.0, 0.0)})
    control.field.insert("5")
    control.field.editingFinished.emit()
    driver.settle()
    assert driver.scene.logits == (1.0, 2.0)


def test_a_click_never_reaches_a_control_that_the_scene_has_outgrown(open_lab):
    driver = open_lab("backprop", "work")
    more = driver.button("Add a neuron to layer 3")
    shallow = edits.reshaped(driver.scene, (2, 2))
    driver.tab.document.edit(shallow)
    assert more.isVisible()
    driver.click(more)
    assert driver.scene.sizes == (2, 2)


def test_clicks_on_a_chart_leave_nothing_behind(qtbot):
    chart = Chart("x")
    qtbot.addWidget(chart)
    chart.show()
    with chart.drawing():
        chart.points("dots", [0, 1, 2], [0, 1, 2], "red")
    qtbot.wait(50)
    with qtbot.waitSignal(chart.pressed):
        QTest.mouseClick(chart.windowHandle(), Qt.MouseButton.LeftButton, pos=chart.pixel_of(1, 1).toPoint())
    assert SpotItem not in map(type, gc.get_objects())


def test_a_menu_outlives_the_dialog_that_it_opened(open_lab, monkeypatch):
    driver = open_lab("batches", "training")
    menu, alive = driver.control("data.source").menu, []

    def dialog_during_which_the_window_grows(*_arguments):
        dialog = QDialog(driver.window, modal=True)
        dialog.show()
        driver.resize(1900, 1000)
        alive.append(isValid(menu))
        dialog.close()
        return "", ""

    monkeypatch.setattr(QFileDialog, "getOpenFileName", dialog_during_which_the_window_grows)
    driver.choose(menu, "Your own table…")
    assert alive == [True]
    wait_until(lambda: not isValid(menu), 10)


def test_a_button_that_is_about_to_be_disabled_does_nothing(open_lab):
    driver = open_lab("critical")
    driver.edit({"formula": "x + y"})
    before = driver.scene
    driver.view.next_button.setEnabled(True)
    driver.click(driver.button("Go to the next critical point"))
    assert driver.scene == before
