"""Full screen on the projector, with the lecturer's notes on the other display."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from app.lessons import displays
from app.lessons.course import Lessons
from app.shell.presenter.step_chooser import StepChooser
from app.view.tabs import Tabs
from app.widgets.controls.cover import Cover

if TYPE_CHECKING:
    from app.lessons.notes import Notes

# A size asked for before the compositor has ended the full screen is lost, or even ends the connection.
WAYLAND_REPLY_MS = 400


class Presenter(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(window)
        self._window, self._tabs, self._lessons = window, tabs, lessons
        self.active = False
        self.show_controls = False
        self.notes: Notes | None = None
        self.steps = StepChooser(window, tabs, lessons)
        self.blank = Cover(window, "black")
        self.blank.setCursor(Qt.CursorShape.BlankCursor)
        self.blank.clicked.connect(self.blank.hide)
        self.steps.covering.connect(self.blank.hide)
        self._geometry = QByteArray()
        self._restoring = QTimer(self, singleShot=True, interval=WAYLAND_REPLY_MS * displays.on_wayland())
        self._restoring.timeout.connect(lambda: window.restoreGeometry(self._geometry))
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._screens_changed)
        application.screenAdded.connect(self._screens_changed)

    def toggle(self) -> None:
        if self.active:
            self.stop()
        else:
            if not self._restoring.isActive():
                self._geometry = self._window.saveGeometry()
            self._restoring.stop()
            self.active, self.show_controls = True, False
            self._tabs.needed.emit()
            self.place()

    def stop(self) -> None:
        self.blank.hide()
        if self.active:
            self.active = self.show_controls = False
            self.close_notes()
            self._lessons.put_lecturers_switches_back()
            self._window.showNormal()
            self._restoring.start()
            self.changed.emit()

    def toggle_blank(self) -> None:
        self.blank.setVisible(self.blank.isHidden())

    def toggle_controls(self) -> None:
        self.show_controls = self.active and not self.show_controls
        self.changed.emit()

    def place(self) -> None:
        if not self.active:
            return
        self.close_notes()
        if displays.lecturers_display():
            self.open_notes()
        displays.fill(displays.projector(), self._window)
        self.changed.emit()
        self._window.activateWindow()

    def open_notes(self) -> None:
        from app.lessons.notes import Notes

        self.close_notes()
        self.notes = notes = Notes(self._tabs, self._lessons, self.steps.thumbnails)
        if self.active and (own := displays.lecturers_display()):
            displays.show_on(own, notes)
            self.steps.private = notes.steps
        else:
            notes.resize(self._window.screen().availableSize() * 0.85)
            notes.show()

    def restyle(self) -> None:
        if self.notes is not None:
            self.notes.share_shortcuts()

    def close_notes(self) -> None:
        self.steps.private = None
        if self.notes is not None:
            self.notes.close()
            self.notes.deleteLater()
            self.notes = None

    def _screens_changed(self, _screen: QScreen) -> None:
        # The notes go first: with the projector gone, or the displays mirrored, the class would see them.
        if self.active:
            self.close_notes()
        QTimer.singleShot(0, self, self.place)
