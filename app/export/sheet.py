"""A view laid out as a figure that stands alone: with its legend, formula, settings and a margin."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from app.export.order import FigureOrder, Subject
from app.export.settings import stated_settings
from app.export.studio import Pace, Studio, settle
from app.view.formula_field import FormulaField
from app.view.host import DisplayMode
from app.view.racer_legend import Legend
from app.view.tab import LabTab
from app.widgets import theme
from app.widgets.text.equation import Equation
from app.widgets.text.labels import FittedText, label
from app.worker.link import WorkerLink
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import unknown
from compute.formula import parse

# Figures are laid out this wide, and then drawn at the size that is asked for.
VIEW_WIDTH, PANEL_WIDTH = 1280, 960
LEAST_HEIGHT = 560  # A wide shape is laid out wider instead, or its legend would leave no room.
MARGIN = 10  # Around the tab's own.


def layout_size(order: FigureOrder) -> tuple[int, int]:
    """Larger text comes from a smaller layout."""
    shape = order.size[0] / order.size[1]
    width = max(PANEL_WIDTH if order.subject.panel else VIEW_WIDTH, LEAST_HEIGHT * shape)
    width = round(width * 100 / order.text_size)
    return width, round(width / shape)


class Sheet(Studio):
    def __init__(self, link: WorkerLink, size: tuple[int, int], margin: int = MARGIN) -> None:
        super().__init__(link, size)
        px = theme.now.px
        self.legend, self.formula = Legend(), Equation(19)
        self.caption, self.settings = FittedText(size=17, lines=2), label(role="muted")
        self.counter = label(wrap=False)
        self.settings.setStyleSheet(f"font-size: {px(14)}px")
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        self.foot = QWidget()
        column, last_row = QVBoxLayout(self.foot), QHBoxLayout()
        column.setContentsMargins(px(16), 0, px(14), px(6))
        column.setSpacing(px(4))
        for part in (self.legend, self.caption, self.formula):
            column.addWidget(part)
        column.addLayout(last_row)
        last_row.setSpacing(px(20))
        last_row.addWidget(self.settings, 1)
        last_row.addWidget(self.counter)
        self._layout.addWidget(self.foot)
        self._layout.setSpacing(0)
        self._layout.setContentsMargins(margin, margin, margin, margin)
        self._captioned = False

    def compose(self, subject: Subject, pace: Pace) -> LabTab:
        """The figure of a view, or of one panel with whatever explains it."""
        if subject.mode.covered:
            # A drawing would still hold what lies under the cover.
            raise Refusal(_("Make your prediction first."))
        mode = replace(subject.mode, folded=True, bare=True, captioned=False)
        mode = replace(mode, foldable=False, compact=False, slim=False)  # These suit the window's size.
        tab = self.load(subject.scene, mode, subject.slots, subject.kept)
        settle(tab, pace)
        if subject.panel:
            self._single_out(tab, subject.panel)
        if not _is_asking(mode):
            tab.inspector.pane.hide()
        self._captioned = not subject.panel and subject.mode.captioned
        self.annotate(tab, pace)
        return tab

    def annotate(self, tab: LabTab, pace: Pace, done: float | None = None) -> None:
        """Write the foot for a tab that has settled."""
        asking = _is_asking(tab.mode)  # The figure then has only what is on screen.
        self.foot.setHidden(asking)
        for panel in tab.stage.panels.values():
            if panel.content.property("tool"):
                tab.stage.set_wanted(panel.name, False)
        if not asking:
            self._write_legend(tab)
            notes = [*self._write_formula(tab), *stated_settings(tab.view, tab.inspector)]
            # A line breaks between two settings, unless one of them is long.
            whole = (note.replace(" ", "\N{NO-BREAK SPACE}") if len(note) < 60 else note for note in notes)
            self.settings.setText("\N{NO-BREAK SPACE}\N{NO-BREAK SPACE}·  ".join(filter(None, whole)))
            self.caption.setVisible(self._captioned)
            self.show_frame(tab)
            self.settings.setVisible(bool(self.settings.text() or self.counter.text()))
            self.counter.setVisible(bool(self.counter.text()))
        settle(tab, pace, done)

    def show_frame(self, tab: LabTab) -> None:
        self.caption.set_text(tab.view.caption() if self._captioned else "")
        self.counter.setText(tab.view.frame_label() if tab.view.frames() > 1 else "")

    def hold_still(self) -> None:
        """Keep room for a longer counter, so that the panels do not move in an animation."""
        self.counter.setMinimumWidth(self.counter.sizeHint().width() + theme.now.px(60))

    def _single_out(self, tab: LabTab, name: str) -> None:
        panels = tab.stage.panels
        if name not in panels:
            raise unknown(name, panels, "--panel")
        if not panels[name].wanted:
            raise Refusal(_("This scene does not show the panel “{name}”.").format(name=name), "--panel")
        if isinstance(panels[name].content, Legend):
            return
        keys = [
            key
            for key in tab.view.explained_by.get(name, ())
            if panels[key].wanted and key not in tab.focus.hide
        ]
        if keys or panels[name].pinned:
            changes = {"enlarge": "", "hide": [other for other in panels if other not in (name, *keys)]}
        else:
            changes = {"enlarge": name}
        tab.document.edit({"view.panel": ""})
        tab.stage.set_focus(tab.focus.edit(changes))

    def _write_legend(self, tab: LabTab) -> None:
        entries = tab.view.figure_legend()
        self.legend.show_entries(entries)
        self.legend.setVisible(bool(entries))
        for panel in tab.stage.panels.values():
            if entries and isinstance(panel.content, Legend):
                tab.stage.set_wanted(panel.name, False)

    def _write_formula(self, tab: LabTab) -> list[str]:
        """Unless the view shows it. One that is too long to typeset is returned, as it was typed."""
        self.formula.hide()
        field = tab.inspector.findChild(FormulaField)
        if field is None or field.isVisible():
            return []
        text = tab.view.scene.get(field.key)
        written = f"L = {parse(text).latex}"
        if any(each.isVisible() and written in each.text() for each in tab.stage.findChildren(Equation)):
            return []
        if not field.typeset.lines:
            return [f"L = {text}"]
        self.formula.set_lines(*field.typeset.lines)
        self.formula.show()
        return []


def _is_asking(mode: DisplayMode) -> bool:
    return mode.concealed or bool(mode.withheld)
