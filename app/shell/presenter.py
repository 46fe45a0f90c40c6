"""Full screen on the projector, with the lecturer's notes on the other display."""

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from app.document import preferences
from app.lessons.course import Lessons
from app.view.tabs import Tabs
from app.widgets.controls.cover import Cover


class Presenter(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(window)
        self._window, self._tabs, self._lessons = window, tabs, lessons
        self.active = False
        self.show_controls = False
        self.notes: QWidget | None = None
        self.blank = Cover(window, "black")
        self.blank.setCursor(Qt.CursorShape.BlankCursor)
        self.blank.clicked.connect(self.blank.hide)
        self._geometry = QByteArray()
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._screens_changed)
        application.screenAdded.connect(self._screens_changed)

    def chosen_screen(self) -> QScreen:
        """Unless one was chosen: the display that is not the laptop's own."""
        screens = QGuiApplication.screens()
        named = [screen for screen in screens if screen.name() == preferences.now.display]
        others = [screen for screen in screens if screen is not QGuiApplication.primaryScreen()]
        return (named or others or screens)[0]

    def toggle(self) -> None:
        if self.active:
            self.stop()
        else:
            self._geometry = self._window.saveGeometry()
            self.active, self.show_controls = True, False
            self._tabs.needed.emit()
            self.place()

    def stop(self) -> None:
        self.blank.hide()
        if self.active:
            self.active = self.show_controls = False
            self.close_notes()
            self._window.showNormal()
            self._window.restoreGeometry(self._geometry)
            self.changed.emit()

    def toggle_blank(self) -> None:
        self.blank.setVisible(self.blank.isHidden())

    def toggle_controls(self) -> None:
        self.show_controls = self.active and not self.show_controls
        self.changed.emit()

    def place(self) -> None:
        if not self.active:
            return
        window, screen = self._window, self.chosen_screen()
        if window.isFullScreen() and window.screen() is not screen:
            window.showNormal()  # A full-screen window cannot be moved.
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
        window.showFullScreen()
        self.changed.emit()
        self.close_notes()
        if others := [other for other in QGuiApplication.screens() if other is not screen]:
            self.open_notes(others[0])
        window.activateWindow()

    def open_notes(self, screen: QScreen | None = None) -> None:
        from app.lessons.notes import Notes

        self.close_notes()
        room = (screen or self._window.screen()).availableGeometry()
        self.notes = Notes(self._tabs, self._lessons)
        self.notes.setGeometry(
            room.adjusted(room.width() // 10, room.height() // 10, -room.width() // 10, -room.height() // 10)
        )
        self.notes.show()

    def close_notes(self) -> None:
        if self.notes is not None:
            self.notes.close()
            self.notes.deleteLater()
            self.notes = None

    def _screens_changed(self, _screen: QScreen) -> None:
        # The notes go first: with the projector gone, or the displays mirrored, the class would see them.
        if self.active:
            self.close_notes()
        QTimer.singleShot(0, self, self.place)
