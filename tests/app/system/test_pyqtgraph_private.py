import pyqtgraph as pg
from PySide6.QtCore import QLineF

from app.system.pyqtgraph_private import PrimitiveArray, QuickAxis, Symbols, is_exporting


def test_an_item_knows_when_it_is_being_exported(qapp):
    item = pg.GraphicsObject()
    assert not is_exporting(item)
    item.setExportMode(True)
    assert is_exporting(item)


def test_an_axis_lays_out_its_label_only_once_it_is_set_up(qapp):
    axis = QuickAxis("left")
    axis.setLabel("early")
    assert axis.label.toPlainText() == ""
    axis.is_set_up = True
    axis.setLabel("late")
    assert axis.label.toPlainText().strip() == "late"


def test_an_axis_keeps_its_ticks_in_a_picture(qtbot):
    plot = pg.PlotWidget(axisItems={"left": (axis := QuickAxis("left"))})
    qtbot.addWidget(plot)
    plot.grab()
    assert axis.picture is not None
    axis.forget_ticks()
    assert axis.picture is None


def test_lines_share_memory_with_an_array_and_symbols_have_unit_size(qapp):
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(1)
    lines.ndarray()[0] = 1, 2, 3, 4
    assert lines.instances()[0] == QLineF(1, 2, 3, 4)
    assert Symbols["s"].boundingRect().width() == 1
