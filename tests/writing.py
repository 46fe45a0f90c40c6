"""Writes a lesson through the editor's own controls, as a lecturer would."""

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from app.lessons.editor.form import Note
from app.lessons.editor.picker import Picker
from app.lessons.editor.stage_picker import StagePicker
from app.system.waiting import wait


class Writer:
    def __init__(self, driver):
        self.driver = driver

    @property
    def editor(self):
        return self.driver.window.lessons.editor

    @property
    def step(self):
        return self.editor.draft.step

    @property
    def band(self):
        return self.driver.window.lessons.band

    def field(self, key):
        """By its key in the draft, such as "question.choices.0.text"."""
        field = self.editor.fields[key]
        assert field.isVisible(), f"{key} is not on show."
        return self._in_sight(field)

    def type(self, key, text):
        """In place of what the field holds."""
        self.driver.click(self.field(key))
        self.driver.press("Ctrl+A", settle=False)
        self.driver.press("Backspace", settle=False)
        event = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, text)
        QApplication.sendEvent(self.driver.window.windowHandle(), event)
        self.driver.settle()

    def choose(self, key, text):
        self.driver.choose(self.field(key), text)

    def tick(self, key):
        box = self.field(key)
        self.driver.click(box, QPoint(8, box.height() // 2))

    def press(self, text, number=0):
        """Of the editor's buttons that have this text or name, the one with this number."""
        buttons = [each for each in self.editor.findChildren(QAbstractButton) if each.isVisible()]
        found = [each for each in buttons if text in (each.text(), each.accessibleName())]
        found.sort(key=lambda each: each.mapToGlobal(each.rect().topLeft()).y())
        self.driver.click(self._in_sight(found[number]))

    def open_list(self, key):
        """Click the button of a fact, or the one that adds to a list."""
        self.driver.click(self.field(key))

    def pick(self, words):
        """Search the list that has dropped down, and take what is found first."""
        picker = next(each for each in self.driver.window.findChildren(Picker) if each.isVisible())
        picker.search.insert(words)
        QTest.keyClick(picker.search, Qt.Key.Key_Return)
        self.driver.window.activateWindow()
        self.driver.settle()

    def click_stage(self, widget, at):
        assert self.driver.window.findChild(StagePicker).isVisible()
        self.driver.click(widget, at)

    def notes(self):
        """What the editor says of the step now."""
        notes = (note.label for note in self.editor.findChildren(Note))
        return [each.text() for each in notes if each.isVisible()]

    def _in_sight(self, widget):
        wait(0)
        return self.driver.scroll_to(widget)
