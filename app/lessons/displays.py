"""Which display the hall sees, and which is the lecturer's own."""

from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from app.document import preferences

BUILT_IN = "eDP", "LVDS", "DSI"  # How the names of a laptop's own connectors start.


def on_wayland() -> bool:
    return QGuiApplication.platformName().startswith("wayland")


def projector() -> QScreen:
    """Unless one was chosen: the display that is not the laptop's own."""
    screens = QGuiApplication.screens()
    named = [screen for screen in screens if screen.name() == preferences.now.display]
    # Wayland has no primary display, and Qt gives that name to the first that it hears of.
    built_in = (screen for screen in screens if on_wayland() and screen.name().startswith(BUILT_IN))
    own = next(built_in, QGuiApplication.primaryScreen())
    return (named or [screen for screen in screens if screen is not own] or screens)[0]


def lecturers_display() -> QScreen | None:
    """One that the hall does not see during a presentation. None if the displays are one, or mirrored."""
    hall = projector()
    others = (screen for screen in QGuiApplication.screens() if screen is not hall)
    return next((screen for screen in others if not screen.geometry().intersects(hall.geometry())), None)


def fill(screen: QScreen, window: QWidget) -> None:
    if window.isFullScreen() and window.screen() is not screen:
        window.showNormal()  # A full-screen window cannot be moved.
    window.setScreen(screen)
    if not on_wayland():  # There it would only change the size that the window goes back to.
        window.setGeometry(screen.geometry())
    window.showFullScreen()


def show_on(screen: QScreen, window: QWidget) -> None:
    """On Wayland a window can choose its display only by filling it."""
    if on_wayland():
        fill(screen, window)
    else:
        room = screen.availableGeometry()
        across, down = room.width() // 20, room.height() // 12
        window.setGeometry(room.adjusted(across, down, -across, -down))
        window.show()
