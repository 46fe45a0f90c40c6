"""The way into practice, from a menu or from the home page."""

from functools import partial
from typing import Any

from app.practice.page import PracticePage
from compute.practice.catalogue import TOPICS


def open_practice(window: Any, topic: str = "") -> None:
    """`topic` is a name in `TOPICS`. One that is practised in a lab opens there."""
    if topic and TOPICS[topic].lab:
        window.tabs.needed.emit()
        window.show_view(TOPICS[topic].lab, "practice")
        return
    if (page := window.findChild(PracticePage)) is None:
        page = PracticePage(window, window.notice)
        page.lesson_wanted.connect(window.lessons.start_shipped)
        page.lab_wanted.connect(partial(open_practice, window))
        window.tabs.shown.connect(page.hide)
        window.home.toggled.connect(page.hide)
        page.left.connect(window.home.refresh)
        window.restyled.connect(page.restyle)
    window.tab.playback.pause()
    window.navigation.close_guide()
    page.open(topic)
