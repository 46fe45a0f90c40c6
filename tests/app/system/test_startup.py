"""The program as a desktop starts it: in a process of its own."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QLabel

from app import __version__
from app.shell.about import show_about
from app.shell.licences import distributions, licences
from app.system import startup

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses a shell script or /proc")


def until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def log():
    path = startup.home() / startup.LOG_NAME
    return path.read_text("utf-8") if path.exists() else ""


@pytest.fixture
def failed_start(tmp_path):
    """Starts the app with a stand-in for the desktop's message box, and returns what that was to show."""
    zenity = tmp_path / "zenity"
    zenity.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/shown"')
    zenity.chmod(0o755)

    def start(**changes):
        environment = os.environ | {"PATH": str(tmp_path), "PYTHONPATH": str(tmp_path)} | changes
        assert subprocess.run([sys.executable, "-m", "app"], env=environment, timeout=200).returncode == 1
        return (tmp_path / "shown").read_text()

    return start


@on_linux
def test_a_broken_library_is_named_in_a_message_and_in_the_log(failed_start, tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1 is missing')")
    message = failed_start()
    assert "libEGL.so.1 is missing" in message
    assert str(startup.home() / startup.LOG_NAME) in message
    assert "Traceback" in log() and "Traceback" not in message


@on_linux
def test_qt_failing_to_reach_the_screen_is_reported_even_with_a_read_only_home(failed_start, tmp_path):
    (tmp_path / "file").touch()
    message = failed_start(
        QT_QPA_PLATFORM="nothing", SLOPEWISE_HOME=str(tmp_path / "file" / "home"), TMPDIR=str(tmp_path)
    )
    assert "No window can be opened" in message and '"nothing"' in message
    assert "Available platform plugins" in (tmp_path / startup.LOG_NAME).read_text()


@on_linux
@pytest.mark.parametrize("command", ["open", "selftest"])
def test_a_missing_display_is_named(command):
    environment = os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run([sys.executable, "-m", "app", command], env=environment, capture_output=True)
    assert done.returncode == 1
    assert done.stderr.startswith(b"slopewise: There is no display")


@pytest.mark.parametrize("start", ["connect_output", "start_log"])
def test_overflow_prints_no_warning(start):
    program = (
        f"import numpy; from app.system import startup; startup.{start}(); numpy.log([-1, 0]), numpy.exp(1e3)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stderr == b""


@on_linux
def test_a_killed_window_leaves_no_process_behind():
    def running(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    with subprocess.Popen([sys.executable, "-m", "app"]) as window:
        try:
            until(lambda: "The first result is on screen" in log())
            children = Path(f"/proc/{window.pid}/task/{window.pid}/children").read_text().split()
        finally:
            window.kill()
    assert children
    until(lambda: not any(map(running, children)), 30)


def test_the_log_keeps_only_its_newer_half_once_it_is_long():
    (startup.home() / startup.LOG_NAME).write_text("old" + "." * startup.MAX_LOG_BYTES + "new")
    subprocess.run([sys.executable, "-c", "from app.system import startup; startup.start_log()"], check=True)
    assert len(log()) == startup.MAX_LOG_BYTES // 2 and log().endswith("new")


def test_output_is_utf8_whatever_the_system_prefers():
    program = "from app.system import startup; startup.connect_output(); print('\\u2202C', end='')"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment).decode() == "∂C"


def test_a_file_that_macos_hands_over_is_passed_on(qapp, qtbot, tmp_path):
    with qtbot.waitSignal(qapp.file_opened) as signal:
        qapp.sendEvent(qapp, QFileOpenEvent(str(tmp_path / "第 1 课.slopewise")))
    assert signal.args == [tmp_path / "第 1 课.slopewise"]


def test_every_package_that_ships_has_its_licence():
    titles = " ".join(licences()).lower()
    assert {"numba", "llvmlite", "latex2mathml"} <= distributions().keys()
    assert "pytest" not in distributions()
    for name in distributions():
        assert (
            "qt and pyside6" if name.lower().startswith(("pyside6", "shiboken6")) else name.lower()
        ) in titles


def test_about_gives_the_version_the_credit_and_each_licence(open_lab, qtbot):
    about = show_about(open_lab("backprop").window)
    words = " ".join(child.text() for child in about.findChildren(QLabel))
    assert __version__ in words and "Hung-yi Lee" in words
    assert about.text.toPlainText().startswith("MIT License")
    (row,) = about.titles.findItems("Qt and PySide6", Qt.MatchFlag.MatchExactly)
    about.titles.scrollToItem(row)
    qtbot.mouseClick(
        about.titles.viewport(), Qt.MouseButton.LeftButton, pos=about.titles.visualItemRect(row).center()
    )
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in about.text.toPlainText()


def test_the_window_is_built_without_the_charts_and_the_typesetter():
    program = (
        "import sys; from app.shell import launch; launch.application(); "
        "launch.new_window(launch.WorkerLink()).home.open(at_launch=True); "
        "print({'pyqtgraph', 'ziamath'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
