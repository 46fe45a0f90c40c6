"""The list of steps, laid over the whole window."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from app.lessons.course import Lessons
from app.lessons.step_list import StepList
from app.lessons.thumbnails import Thumbnails
from app.widgets import theme
from app.widgets.controls.cover import Cover
from app.widgets.controls.icons import icon_button
from app.widgets.text.labels import label
from compute.core.i18n import _


def instruction(steps: StepList) -> str:
    if steps.number:
        return _("Press Enter to go to step {number}.").format(number=steps.number)
    return _("Choose a step, or type its number, and press Enter.")


class StepSheet(Cover):
    def __init__(self, window: QWidget, lessons: Lessons, thumbnails: Thumbnails) -> None:
        super().__init__(window)
        px = theme.now.px
        self.steps = StepList(lessons, thumbnails, private=False)
        self.heading = label()
        self.heading.setFont(theme.now.font(17))
        self.remark = label(role="muted")
        self.remark.setText(
            _("The later steps are hidden while the question is open. You can still go to them.")
        )
        close = icon_button("close", _("Close the list (Esc)"))
        close.clicked.connect(self.steps.end)
        column, top, bottom = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        column.setContentsMargins(px(10), px(6), px(6), px(4))
        column.setSpacing(0)
        for row in (top, bottom):
            row.setContentsMargins(px(7), 0, 0, 0)
        bottom.addWidget(self.remark)
        top.addWidget(self.heading, 1)
        top.addWidget(close)
        column.addLayout(top)
        column.addWidget(self.steps, 1)
        column.addLayout(bottom)
        self.steps.number_typed.connect(self._show_words)
        self._show_words()

    def _show_words(self) -> None:
        self.heading.setText(instruction(self.steps))
        self.remark.setVisible(self.steps.first_withheld is not None)
