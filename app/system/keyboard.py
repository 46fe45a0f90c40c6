"""What each system expects of the keyboard: the names of its keys, and a way to type Chinese."""

import sys
from collections.abc import MutableMapping

ON_MAC = sys.platform == "darwin"


def as_printed(text: str) -> str:
    """With the keys named as on this computer's keyboard. On a Mac, Qt's Ctrl is the Command key."""
    if ON_MAC:
        for name, sign in (("Ctrl+Shift", "⇧⌘"), ("Ctrl", "⌘"), ("Shift", "⇧"), ("Alt", "⌥")):
            text = text.replace(f"{name}+", sign).replace(name, sign)
    return text


def menu_text(command: str, note: str) -> str:
    """With a note in the column of shortcuts. macOS would make a shortcut of it there."""
    return command if not note else f"{command} ({note})" if ON_MAC else f"{command}\t{note}"


def reach_fcitx(environment: MutableMapping[str, str]) -> None:
    """Our Qt has no plug-in for Fcitx and cannot load the system's, but Fcitx 5 also answers as IBus."""
    if "fcitx" in environment.get("QT_IM_MODULE", environment.get("XMODIFIERS", "")):
        if "QT_IM_MODULE" not in environment and environment.get("WAYLAND_DISPLAY"):
            return  # The compositor passes the text on.
        # Without the portal, Qt insists that IBus itself is installed.
        environment.update(QT_IM_MODULE="ibus", IBUS_USE_PORTAL="1")
