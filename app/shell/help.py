"""The list of keys and gestures."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QVBoxLayout, QWidget

from app.shell.menus import EXPLAIN_KEYS, HOME_KEYS, SEARCH_KEYS
from app.shell.parts import Scroller
from app.shell.tab_bar import tabbed_labs
from app.system.keyboard import as_printed
from app.view.inspector_pane import FOLD_KEYS
from app.widgets import theme
from app.widgets.text.labels import label
from compute.core.i18n import N_, _

KEYS = (
    (N_("Space"), N_("Play or pause.")),
    ("← →  Home  End", N_("Step back, step forward, go to the start, go to the end.")),
    ("Page Up  Page Down", N_("Step through the lesson, or through the frames.")),
    ("A–E  1–5", N_("Answer a question that has choices.")),
    ("F5  Esc", N_("Start and stop presenting.")),
    ("B  F6", N_("While presenting: blank the screen; show the controls.")),
    ("G  Ctrl+J", N_("List the steps of the lesson. Type a number and press Enter to go to one.")),
    ("P  X  S  Z", N_("While presenting: pen; erase the ink; spotlight; zoom.")),
    ("T  F", N_("While presenting: hide the text; go one frame for each click.")),
    (f"Ctrl+1 … Ctrl+{len(tabbed_labs())}", N_("Choose a lab.")),
    (HOME_KEYS, N_("Go to the home page.")),
    (SEARCH_KEYS, N_("Search the views, presets, lessons and terms.")),
    (f"{EXPLAIN_KEYS}  Ctrl+G", N_("Explain the view on screen; open the glossary.")),
    (FOLD_KEYS, N_("Show or hide the controls.")),
    ("Ctrl +  Ctrl −", N_("Make the text larger or smaller.")),
    ("Tab", N_("Move to the next picture or control. The arrow keys then move whatever can be dragged.")),
    (
        N_("On a surface"),
        N_("Drag or press Ctrl and an arrow to turn or pan. Scroll or press + and − to zoom; 0 resets."),
    ),
    (N_("Right click"), N_("Copy or save a panel.")),
)


def show_keys(window: QWidget) -> None:
    dialog = QDialog(window)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(_("Keys and gestures"))
    scroller, px = Scroller(), theme.now.px
    QVBoxLayout(dialog).addWidget(scroller)
    scroller.new_column(12, 0).addLayout(form := QFormLayout())
    form.setSpacing(px(10))
    for keys, meaning in KEYS:
        form.addRow(label(as_printed(_(keys)), "heading", wrap=False), label(as_printed(_(meaning))))
    dialog.resize(QSize(px(860), px(620)).boundedTo(window.size()))
    dialog.show()
