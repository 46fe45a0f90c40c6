from PySide6.QtWidgets import QLabel, QWidget
from shiboken6 import isValid

from app.system.waiting import take_out, wait


def test_a_part_that_is_taken_out_outlives_the_event_that_removed_it(qtbot):
    qtbot.addWidget(window := QWidget())
    form = QWidget(window)
    control = QLabel(parent=QWidget(form))
    take_out(control.parentWidget())
    assert isValid(control) and form.findChildren(QLabel) == []
    wait(0)
    assert not isValid(control)
