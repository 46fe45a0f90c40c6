"""The guide's place at the right of the window, and its pages."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from app.shell.gradual import Gradual
from app.shell.guide.glossary import Term, folded, glossary, look_up
from app.shell.guide.views import view_helps
from app.shell.parts import Scroller, command, heading, link
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.equation import Equation, Tex
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.labs.registry import LABS

WIDTH = 340
LINKS_TO_A_TURN = 20
Page = Callable[[QVBoxLayout], Iterator[object]]


class Drawer(QFrame):
    toggled = Signal()
    view_wanted = Signal(str, str)

    def __init__(self, window: QWidget, tabs: Tabs) -> None:
        super().__init__(window)
        self.setObjectName("drawer")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._tabs, self.building = tabs, Gradual(self)
        self._page: Page = self._about_view
        self._section = self._filter = ""
        self._described = "", "", False
        self._header, self.scroller = QWidget(), Scroller()
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(1, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(self._header)
        self._layout.addWidget(self.scroller, 1)
        tabs.shown.connect(self._follow_view)
        tabs.edited.connect(self._follow_view)
        tabs.refreshed.connect(self._follow_view)
        self.hide()

    def show_view(self) -> None:
        if self._view_on_show()[:2] in view_helps():
            self._open("view", self._about_view)
        else:  # A lesson's own text or picture.
            self.show_glossary()

    def toggle_view(self) -> None:
        if self.isVisible() and self._section == "view":
            self.leave()
        else:
            self.show_view()

    def show_glossary(self) -> None:
        self._open("glossary", self._list_terms)

    def show_formulas(self) -> None:
        self._open("formulas", self._list_formulas)

    def show_terms(self, terms: Sequence[Term]) -> None:
        self._open("glossary", partial(self._explain, terms))

    def look_up(self, phrase: str) -> None:
        """A bold phrase or a formula of a lesson."""
        self.show_terms(look_up(phrase, self._tabs.current.lab.name))

    def leave(self) -> None:
        if not self.isHidden():
            self.building.stop()
            self.window().setFocus()  # Or Qt would choose a control, which would take the arrow keys.
            self.hide()
            self.toggled.emit()

    def restyle(self) -> None:
        if not self.isHidden():
            self._open(self._section, self._page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        else:
            super().keyPressEvent(event)

    def _open(self, section: str, page: Page) -> None:
        self._section, self._page = section, page
        self._build_header()
        self.building.run(page(self.scroller.new_column(14, 8)))
        self.setFixedWidth(theme.now.px(WIDTH))
        self.show()
        self.raise_()
        self.toggled.emit()

    def _build_header(self) -> None:
        old, self._header, px = self._header, QWidget(), theme.now.px
        self._layout.replaceWidget(old, self._header)
        old.hide()
        old.deleteLater()
        row = QHBoxLayout(self._header)
        row.setContentsMargins(px(8), px(6), px(8), 0)
        row.setSpacing(px(2))
        for section, text, show in (
            ("view", _("This view"), self.show_view),
            ("glossary", _("Glossary"), self.show_glossary),
            ("formulas", _("Formulas"), self.show_formulas),
        ):
            row.addWidget(button := command(text, show, "view"))
            button.setVisible(section != "view" or self._tabs.isVisible())
            button.setCheckable(True)
            button.setChecked(section == self._section)
        row.addStretch()
        row.addWidget(close := icon_button("close", _("Close the guide")))
        close.clicked.connect(self.leave)

    def _view_on_show(self) -> tuple[str, str, bool]:
        scene = self._tabs.current.document.scene
        return scene.lab, scene.view.name, self._tabs.current.mode.concealed

    def _follow_view(self) -> None:
        if self._section == "view" and not self.isHidden() and self._described != self._view_on_show():
            self.show_view()

    def _about_view(self, column: QVBoxLayout) -> Iterator[None]:
        lab, view, concealed = self._described = self._view_on_show()
        entry = view_helps()[lab, view]
        column.addWidget(label(f"{_(entry.tab_title)} ▸ {_(entry.title)}", "small"))
        if concealed:
            column.addWidget(label(_("This help could give the answer away. It appears after you answer.")))
            return
        column.addWidget(heading(_(entry.ask), 18, theme.now.accent))
        column.addWidget(label(_(entry.text)))
        column.addWidget(heading(_("Try this"), 15))
        column.addWidget(label(_(entry.note)))
        column.addWidget(heading(_("Terms in this view"), 15))
        column.addLayout(links := QVBoxLayout())
        links.setSpacing(0)
        for name in entry.terms:
            links.addWidget(self._link_to(glossary()[name]))
        yield None

    def _link_to(self, term: Term) -> QPushButton:
        return link(term.title, partial(self.show_terms, [term]))

    def _list_terms(self, column: QVBoxLayout) -> Iterator[None]:
        links: dict[Term, QPushButton] = {}
        field = QLineEdit(self._filter, placeholderText=_("Type a term in English or Chinese"))
        field.setAccessibleName(field.placeholderText())
        column.addWidget(field)
        column.addWidget(nothing := label(_("No term has this name."), "muted"))
        column.addLayout(rows := QVBoxLayout())
        rows.setSpacing(0)

        def narrow(text: str) -> None:
            self._filter, wanted = text, folded(text)
            for term, button in links.items():
                button.setVisible(not wanted or any(wanted in folded(name) for name in term.names))
            nothing.setVisible(all(button.isHidden() for button in links.values()))

        def open_first() -> None:
            self.show_terms([term for term, button in links.items() if not button.isHidden()][:1])

        field.textChanged.connect(narrow)
        field.returnPressed.connect(open_first)
        field.selectAll()
        field.setFocus()
        for term in sorted(glossary().values(), key=lambda term: term.name.lower()):
            links[term] = self._link_to(term)
            rows.addWidget(links[term])
            if len(links) % LINKS_TO_A_TURN == 0:
                narrow(self._filter)
                yield None
        narrow(self._filter)

    def _explain(self, terms: Sequence[Term], column: QVBoxLayout) -> Iterator[None]:
        column.addWidget(link("‹ " + _("All terms"), self.show_glossary))
        if not terms:
            column.addWidget(label(_("The glossary has no entry for this."), "muted"))
        for term in terms:
            column.addWidget(heading(term.title, 17, theme.now.accent))
            column.addWidget(label(_(term.text)))
            if term.equations:
                column.addWidget(_equations(term))
            entry = view_helps()[term.view[0], term.view[1]]
            text = _("See it: {view}").format(view=_(entry.title))
            column.addWidget(link(text, partial(self.view_wanted.emit, *term.view)))
            yield None

    def _list_formulas(self, column: QVBoxLayout) -> Iterator[None]:
        for lab in LABS.values():
            terms = [term for term in glossary().values() if term.view[0] == lab.name and term.equations]
            if terms:
                column.addWidget(heading(_(lab.title), 17))
            for term in terms:
                column.addWidget(self._link_to(term))
                column.addWidget(_equations(term))
                yield None


def _equations(term: Term) -> Equation:
    card = Equation(18, centred=True, card=True)
    card.set_lines(*([Tex(line)] for line in term.equations))
    return card
