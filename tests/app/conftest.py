import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from app.document import preferences
from app.shell.driver import Driver, wait, wait_until
from app.shell.launch import new_window
from app.system import language
from app.system.application import application
from app.system.collector import collecting_between_events
from app.view.playback import Clock
from app.worker.link import WorkerLink


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture(scope="session")
def link(qapp):
    link = WorkerLink()
    yield link
    link.close()


@pytest.fixture(autouse=True)
def safe_collection(qapp):
    with collecting_between_events():
        yield


@pytest.fixture(autouse=True)
def quick_clock(request, monkeypatch):
    """Each tick of the playback is worth many seconds, unless the test is about playing itself."""
    if not request.node.get_closest_marker("real_time"):
        monkeypatch.setattr(Clock, "lap", lambda _clock: 20.0)


@pytest.fixture
def open_lab(qtbot, link):
    """Opens a real window on a lab and returns its driver. An exception in any slot fails the test."""
    windows = []

    def open_lab(lab, view="", preset="", size=(1280, 720)):
        window = new_window(link, size, lab)
        windows.append(window)
        window.activateWindow()
        wait_until(window.isActiveWindow, 10)
        driver = Driver(window)
        driver.open(lab, view, preset)
        return driver

    preferences.now = preferences.Preferences()
    yield open_lab
    for window in windows:
        window.close()
        window.deleteLater()
    wait(0)
    language.speak("en")


@pytest.fixture
def answering(qapp):
    """Answers the next dialogs in turn: a button's text is clicked, and a path is typed and entered.

    It returns the list that gets each question's text. A dialog that was not expected fails the test.
    """
    waiting, questions, unexpected = [], [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QMessageBox | QFileDialog):
            return
        if not waiting or isinstance(dialog, QMessageBox) != isinstance(waiting[0], str):
            unexpected.append(dialog.windowTitle())
            dialog.reject()
        elif isinstance(dialog, QMessageBox):
            questions.append(dialog.text())
            text = waiting.pop(0)
            (button,) = (each for each in dialog.buttons() if each.text().replace("&", "") == text)
            QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        else:
            field = dialog.findChild(QLineEdit, "fileNameEdit")
            field.setText(str(waiting.pop(0)))
            QTest.keyClick(field, Qt.Key.Key_Return)

    def answering(*answers):
        waiting.extend(answers)
        return questions

    timer = QTimer(interval=20)
    timer.timeout.connect(answer)
    timer.start()
    yield answering
    timer.stop()
    assert (waiting, unexpected) == ([], [])
