"""The chart of which questions the class missed."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.export.figure import figure_of
from app.system.waiting import wait
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.text.labels import label
from compute.core.files import suffix_of, write_atomically
from compute.core.i18n import _
from compute.homework.marks import Marks

SIZE = 960, 540
MOST_LABELS = 24


def missed_chart(marks: Marks) -> Chart:
    look, numbers, students = theme.now, list(marks.worth), len(marks.students)
    wrong = np.array([marks.count(number, right=False) for number in numbers])
    missed = wrong + [marks.unanswered(number) for number in numbers]
    places = np.arange(len(numbers))
    chart = Chart(_("question, by its step"), _("students who missed it, of {count}").format(count=students))
    chart.setAccessibleName(_("Which questions the class missed"))
    with chart.drawing(x=(-0.7, len(numbers) - 0.3), y=(0, 1.3 * students)):
        chart.bars("unanswered", places, missed, look.faint, 0.6, _("no answer"))
        chart.bars("wrong", places, wrong, look.bad, 0.6, _("wrong answer"))
        for place, count in enumerate(missed.tolist() if len(numbers) <= MOST_LABELS else ()):
            chart.text(f"share {place}", place, count, f"{count / students:.0%}")
    every, unit = -(-len(numbers) // MOST_LABELS), -(-students // 5)
    chart.set_ticks(
        {place: str(number) for place, number in list(enumerate(numbers))[::every]},
        {count: str(count) for count in range(0, students + 1, unit)},
    )
    return chart


def save_missed_chart(marks: Marks, path: Path) -> None:
    suffix, px, sheet = suffix_of(path, ".png", ".svg", ".pdf"), theme.now.px, QWidget()
    column = QVBoxLayout(sheet)
    column.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)  # Off screen, Qt would complain.
    column.setContentsMargins(*[px(16)] * 4)
    heading = _("Which questions the class missed")
    if marks.title:  # The picture is seen on its own, perhaps beside those of other weeks.
        heading = _("Which questions the class missed in “{lesson}”").format(lesson=_(marks.title))
    column.addWidget(label(heading, "heading"))
    column.addWidget(missed_chart(marks), 1)
    sheet.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    sheet.resize(*map(px, SIZE))
    sheet.show()
    wait(0)  # The chart's axes are laid out in the event loop.
    try:
        write_atomically(path, figure_of(sheet, suffix, (2 * SIZE[0], 2 * SIZE[1])))
    finally:
        sheet.deleteLater()
