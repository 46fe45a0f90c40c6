"""The tabs and the views as two menus, for a window that is too low for a row of each."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QWidget

from app.shell.home.page import Home
from app.shell.tab_bar import tabbed_labs
from app.view.tab import views_on_tab
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls.inputs import Menu
from compute.core.i18n import _
from compute.labs.registry import BOARD, LABS


class PlaceMenus(QWidget):
    def __init__(self, tabs: Tabs, home: Home) -> None:
        super().__init__()
        self._tabs, self._home, px = tabs, home, theme.now.px
        self._listed: list[tuple[str, str]] = []
        self.labs, self.views = Menu(), Menu()
        row = QHBoxLayout(self)
        row.setContentsMargins(px(4), 1, px(8), 1)
        row.setSpacing(px(6))
        for menu, name, width in ((self.labs, _("Lab"), 180), (self.views, _("View"), 235)):
            menu.setAccessibleName(name)
            menu.setToolTip(name)
            menu.setFixedWidth(px(width))
            row.addWidget(menu, alignment=Qt.AlignmentFlag.AlignLeft)
        self.setFixedWidth(row.sizeHint().width())
        self.setStyleSheet(f"QComboBox {{ padding-top: {px(3)}px; padding-bottom: {px(3)}px; }}")
        self.labs.setPlaceholderText(_("Choose a lab"))
        self.labs.addItems([_(LABS[name].title) for name in tabbed_labs()])
        self.labs.activated.connect(lambda index: tabs.show_tab(tabbed_labs()[index]))
        self.views.activated.connect(lambda index: tabs.view_chosen.emit(*self._listed[index]))
        tabs.refreshed.connect(self._show_place)
        home.toggled.connect(self._show_place)
        self._show_place()

    def _show_place(self) -> None:
        if self._home.on_show or not self._tabs.opened or self._tabs.current.lab is BOARD:
            self.labs.setCurrentIndex(-1)
            self.views.hide()
            return
        tab = self._tabs.current
        self.labs.setCurrentIndex(tabbed_labs().index(tab.lab.host or tab.lab.name))
        views = views_on_tab(tab.lab)
        if (listed := [(lab, view.name) for lab, view in views]) != self._listed:
            self._listed = listed
            self.views.clear()
            self.views.addItems([_(view.title) for _lab, view in views])
        self.views.setCurrentIndex(listed.index((tab.lab.name, tab.view.name)))
        self.views.setVisible(len(views) > 1 and not tab.mode.folded)
