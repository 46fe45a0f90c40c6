"""The chart of which questions the class missed."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt

from app.export.figure import figure_of
from app.homework.spreadsheet import check_name
from app.system.waiting import wait
from app.widgets import theme
from app.widgets.charts.chart import Chart
from compute.core.files import write_atomically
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
    check_name(path, (".png", ".svg", ".pdf"))
    chart = missed_chart(marks)
    chart.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    chart.resize(*map(theme.now.px, SIZE))
    chart.show()
    wait(0)  # Its axes are laid out in the event loop.
    try:
        write_atomically(path, figure_of(chart, path.suffix.lower(), (2 * SIZE[0], 2 * SIZE[1])))
    finally:
        chart.deleteLater()
