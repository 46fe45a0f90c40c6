"""The first launch's two ways in."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from app.document import preferences
from app.lessons.course import Lessons
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls.cover import Cover
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.lessons.lesson import course


class Welcome(Cover):
    """The first launch's two ways in."""

    def __init__(self, tabs: Tabs, lessons: Lessons) -> None:
        super().__init__(tabs.window())
        self._tabs, self._lessons = tabs, lessons
        tabs.needed.connect(self.dismiss)
        self._page = QWidget(self)
        self._holder = QVBoxLayout(self)

    def restyle(self) -> None:
        if not self.isHidden():
            self.greet()

    def greet(self) -> None:
        look = theme.now
        self._page.hide()
        self._page.deleteLater()
        self._page = QWidget(self)
        self._holder.addWidget(self._page)
        column, buttons = QVBoxLayout(self._page), QHBoxLayout()
        column.setSpacing(look.px(18))
        column.addStretch(2)
        for text, size, colour in (
            ("Slopewise", 56, look.accent),
            (_("See how neural networks are trained."), 22, look.muted),
        ):
            words = label(text)
            words.setStyleSheet(f"font-size: {look.px(size)}px; color: {colour};")
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(words)
        start, explore = push_button(_("Start the course"), "primary"), push_button(_("Explore"))
        start.clicked.connect(self.start_the_course)
        explore.clicked.connect(self.dismiss)
        buttons.addStretch()
        for button in (start, explore):
            button.setStyleSheet(f"font-size: {look.px(20)}px; padding: {look.px(12)}px {look.px(28)}px;")
            button.setAutoDefault(True)
            buttons.addWidget(button)
        buttons.addStretch()
        column.addSpacing(look.px(20))
        column.addLayout(buttons)
        column.addStretch(3)
        self.show()
        start.setFocus()

    def start_the_course(self) -> None:
        self._lessons.start_shipped(next(iter(course())))

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            preferences.change(welcomed=True)
            self._tabs.current.stage.setFocus()
