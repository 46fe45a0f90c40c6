"""What a step plays, enlarges, hides and points at."""

from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolButton, QWidget

from app.lessons.editor import changes, entries
from app.lessons.editor.boards import BoardForm
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import NumberField, Options, Rows, TextField, Tick
from app.lessons.editor.form import Form, button
from app.lessons.editor.picker import Entry, Picker
from app.lessons.editor.stage_picker import pointer_at
from app.view.panel import Panel
from app.widgets.surface.canvas import Canvas
from app.widgets.text.labels import label
from compute.core.i18n import _
from compute.core.numbers import shown_pair
from compute.labs.board.scene import BoardScene
from compute.lessons.focus import INSPECTOR, Pointer

MAX_POINTERS, MAX_HIDDEN = 6, 20


class PictureForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        draft = self.draft
        self.add(
            Tick(desk, "play", _("Play the run"), write=lambda on: changes.playing(draft.step, on)),
            lambda: draft.has_run or draft.step.play,
        )
        stretch = self.group(lambda: draft.step.play)
        for end, title in enumerate((_("from frame"), _("to frame (−1 is the last)"))):
            stretch.add(NumberField(desk, f"play.{end}", title))
        stretch.add(Tick(desk, "by_click", _("One frame for each click")))
        self.add(FocusForm(desk, ""))

        answered = self.group(lambda: draft.question or draft.step.reveal or draft.step.after)
        answered.add(label(_("After the answer"), "heading"))
        answered.add(button(_("Show what is on the stage now"), desk.take_reveal)).setProperty(
            "edits", "reveal"
        )
        same = button(_("Keep the step's own scene"), lambda: desk.edit({"reveal": None}))
        answered.add(same, lambda: draft.step.reveal)
        board = BoardForm(desk, "reveal", _("Text and equations after the answer"))
        answered.add(board, lambda: isinstance(draft.step.reveal, BoardScene))
        title = _("Enlarge and point at other things")
        answered.add(
            Tick(desk, "after", title, write=lambda on: {"after": draft.step.focus(False) if on else None})
        )
        answered.add(FocusForm(desk, "after."), lambda: draft.step.after)


class FocusForm(Form):
    def __init__(self, desk: Desk, prefix: str) -> None:
        super().__init__(desk)
        self._prefix = prefix
        self._titles: dict[str, str] = {}  # They stay while a page is being built again.
        self.add(Options(desk, f"{prefix}enlarge", _("Enlarge"), self._enlargeable))
        sides = {
            None: _("Wherever it fits best"),
            True: _("Beside the picture"),
            False: _("Under the picture"),
        }
        self.add(Options(desk, f"{prefix}beside", _("Where the text stands"), lambda: sides))
        self._hidden = self.add(Rows(desk, f"{prefix}hide", "", self._fill_hidden))
        self._hidden.adds(_("+ Hide a panel"), self._offer_to_hide, MAX_HIDDEN)
        self._pointers = self.add(Rows(desk, f"{prefix}point", "", self._fill_pointer))
        self._pointers.adds(_("+ Point from a list"), self._offer_to_point, MAX_POINTERS)
        self._pointers.adds(_("+ Point by clicking"), self._pick_on_stage, MAX_POINTERS)

    def refresh(self) -> None:
        if panels := self._panels():
            self._titles = {
                name: panel.plain_title or panel.content.accessibleName() or name
                for name, panel in panels.items()
            }
        super().refresh()

    def _panels(self) -> dict[str, Panel]:
        step = self.draft.step
        tab = self.desk.tab_showing(step.ending() if self._prefix else step.scene)
        return {name: panel for name, panel in tab.stage.panels.items() if panel.wanted} if tab else {}

    def _title(self, name: str) -> str:
        return _("The column on the right") if name == INSPECTOR else self._titles.get(name, name)

    def _enlargeable(self) -> dict[str, str]:
        pinned = {name for name, panel in self._panels().items() if panel.pinned}
        return {"": _("Nothing")} | {
            name: title for name, title in self._titles.items() if name not in pinned
        }

    def _offer_to_hide(self) -> None:
        names = [name for name in (*self._panels(), INSPECTOR) if name not in self._hidden.read()]
        listed = [Entry(_("Panels"), self._title(name), "", name) for name in names]
        Picker(self._hidden.input, listed, self._hidden.append)

    def _offer_to_point(self) -> None:
        listed: list[Entry] = []
        for name, panel in self._panels().items():
            things: list[tuple[str, str, dict[str, Any]]] = [(_("the whole panel"), "", {})]
            for widget in panel.findChildren(QWidget):
                if hasattr(widget, "parts"):
                    things += [(part, "", {"part": part}) for part in widget.parts()]
            if panel.findChild(Canvas):
                points = entries.facts_of(self.desk.evidence.facts(asked=not self._prefix), tuple)
                things += [
                    (self.desk.label_of(each.value), each.reading, {"at": each.value}) for each in points
                ]
            listed += [
                Entry(self._title(name), text, now, Pointer(panel=name, **keys)) for text, now, keys in things
            ]
        Picker(
            self._pointers.input,
            listed,
            self._pointers.append,
            _("Click the step in the list, to bring its view on screen."),
        )

    def _pick_on_stage(self) -> None:
        def take(panel: Panel, at: QPoint) -> bool:
            self._pointers.append(pointer_at(panel, at, self.desk.tabs.current.view.facts()))
            return True

        prompt = _("Click a place, a line or a neuron, or a panel's title for the whole panel. Esc cancels.")
        self.desk.pick_on_stage(f"{self._prefix}point", prompt, take)

    def _fill_hidden(self, row: Form, key: str, remove: QToolButton) -> None:
        row.named(lambda: _("Hidden: {panel}").format(panel=self._title(self.draft.get(key))), remove)

    def _fill_pointer(self, row: Form, key: str, remove: QToolButton) -> None:
        def name() -> str:
            pointer = self.draft.get(key)
            at, panel = pointer.at, self._title(pointer.panel)
            thing = (
                shown_pair(at) if isinstance(at, tuple) else self.desk.label_of(at) if at else pointer.part
            )
            words = _("Points at {thing} in “{panel}”") if thing else _("Points at “{panel}”")
            return words.format(thing=thing, panel=panel)

        row.named(name, remove)
        row.add(
            TextField(
                self.desk, f"{key}.text", _("A few words to write beside it"), quotes=False, inline=True
            )
        )
