"""The column of controls on the right."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, Unpack, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from app.document.document import same_settings
from app.system.waiting import retire
from app.view.controls import (
    Binding,
    ChoiceControl,
    Control,
    NumberControl,
    SliderControl,
    TextControl,
    ToggleControl,
)
from app.view.host import SceneEditor
from app.view.inspector_pane import InspectorPane
from app.widgets import theme
from app.widgets.controls.icons import icon
from app.widgets.controls.inputs import Menu, push_button
from app.widgets.text.labels import label, tooltip
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.labs.storage import presets

W = TypeVar("W", bound=QWidget)


class Section(QFrame):
    """A column that controls are added to."""

    def __init__(self, view: SceneEditor[Any], margin: int = 0) -> None:
        super().__init__()
        self.view = view
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(*[round(margin * theme.now.scale)] * 4)
        self.column.setSpacing(theme.now.px(7))

    def add(self, widget: W, presented: bool = False) -> W:
        """What is `presented`, such as an equation, stays when the controls are folded away."""
        widget.setProperty("presented", presented)
        self.column.addWidget(widget)
        return widget

    def clear(self) -> None:
        for widget in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            for control in (widget, *widget.findChildren(Control)):
                control.setProperty("retired", True)
            self.column.removeWidget(widget)
            widget.hide()
            retire(widget)

    def heading(self, text: str) -> QLabel:
        return self.add(label(text, "heading"))

    def note(self, text: str = "") -> QLabel:
        return self.add(label(text, "small"))

    def slider(
        self, key: str, title: str, low: float, high: float, log: bool = False, **binding: Unpack[Binding]
    ) -> SliderControl:
        return self.add(SliderControl(self.view, key, title, low, high, log, **binding))

    def number(self, key: str, title: str, **binding: Unpack[Binding]) -> NumberControl:
        return self.add(NumberControl(self.view, key, title, **binding))

    def text(self, key: str, title: str, **binding: Unpack[Binding]) -> TextControl:
        return self.add(TextControl(self.view, key, title, **binding))

    def choice(
        self, key: str, title: str, options: Mapping[Any, str], **binding: Unpack[Binding]
    ) -> ChoiceControl:
        return self.add(ChoiceControl(self.view, key, title, options, **binding))

    def toggle(self, key: str, title: str, **binding: Unpack[Binding]) -> ToggleControl:
        return self.add(ToggleControl(self.view, key, title, **binding))

    def button(self, text: str, action: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
        button = self.add(push_button(text, role))
        button.setToolTip(tooltip(tip))
        button.clicked.connect(lambda: action())
        return button

    def row(self, *widgets: QWidget) -> QWidget:
        """Put widgets, which may have been added already, side by side."""
        holder = QWidget()
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(theme.now.px(6))
        for widget in widgets:
            row.addWidget(widget)
        return self.add(holder)

    def group(self) -> "Section":
        """An unframed part to clear, fill again or hide as one."""
        return self.add(Section(self.view))

    def card(self, presented: bool = False) -> "Section":
        card = self.add(Section(self.view, margin=9), presented)
        card.setObjectName("card")
        return card

    def fold(self, title: str, opened: bool = False) -> "Fold":
        card = self.card()
        return card.add(Fold(self.view, card, title, opened))


class Fold(Section):
    """Controls that are put away behind a heading. Hide `frame` to hide the heading too."""

    def __init__(self, view: SceneEditor[Any], frame: Section, title: str, opened: bool) -> None:
        super().__init__(view)
        self.frame = frame
        self.header = frame.add(push_button(title, "fold"))
        self.header.setCheckable(True)
        self.header.toggled.connect(self._open)
        self.setParent(frame)
        self.header.setChecked(opened)
        self._open(opened)

    def _open(self, opened: bool) -> None:
        self.header.setIcon(icon("down" if opened else "forward"))
        self.setVisible(opened)


class Inspector(Section):
    def __init__(self, view: SceneEditor[Any], stage: QWidget) -> None:
        super().__init__(view, margin=6 if view.tab.mode.locked else 12)
        self._stage = stage
        self.setObjectName("inspector")
        self.presets = self.add(Menu())
        self.presets.setAccessibleName(_("Presets"))
        self._presets = list(presets(view.tab.lab.name).values())
        for index, preset in enumerate(self._presets):
            self.presets.addItem(_(preset.title))
            self.presets.setItemData(index, tooltip(_(preset.note)), Qt.ItemDataRole.ToolTipRole)
        self.presets.activated.connect(
            lambda index: view.tab.document.load(self._suited(self._presets[index]))
        )
        self._note = self.note()
        self.pane = InspectorPane(self, cast(QWidget, view.tab), view.tab.mode.foldable, view.tab.mode.locked)

    def controls(self) -> list[Control]:
        """Those on the stage too."""
        found = [*self.findChildren(Control), *self._stage.findChildren(Control)]
        return [control for control in found if not control.property("retired")]

    def _suited(self, preset: Scene) -> Scene:
        """A preset on the lab's usual data keeps the user's own files. Its note spoke of the usual ones."""
        data, usual, wanted = (
            getattr(each, "data", None) for each in (self.view.scene, self._presets[0], preset)
        )
        from_files = getattr(data, "table", None) or getattr(data, "folders", None)
        keeps = from_files and usual is not None and wanted == usual
        return preset.model_copy(update={"data": data, "note": ""}) if keeps else preset

    def show_scene(self) -> None:
        document = self.view.tab.document
        scene = document.scene
        matches = [i for i, preset in enumerate(self._presets) if same_settings(self._suited(preset), scene)]
        on_show = [i for i in matches if self._presets[i].view.name == scene.view.name]
        titled = [i for i in on_show if self._presets[i].title == scene.title]
        own = scene.title if document.path and not document.modified else ""
        index = -1 if own else next(iter(titled or on_show or matches), -1)
        self.presets.setPlaceholderText(own or _("Your own settings"))
        self.presets.setCurrentIndex(index)
        # A note stays through edits, so that the slider in the user's hand does not move.
        note = _(document.origin.note) if document.origin.view.name == scene.view.name else ""
        self._note.setText(note)
        self._note.setEnabled(not document.modified)
        mode = self.view.tab.mode
        self._note.setVisible(bool(note) and mode.captioned and not mode.concealed and not mode.folded)
        for control in self.controls():
            control.show_scene()
        if mode.keys_in_sight and not self.pane.scroller.kept_in_sight:
            self._reveal(mode.keys_in_sight)

    def _reveal(self, keys: Sequence[str]) -> None:
        needed = [
            control
            for control in self.findChildren(Control)
            if not (control.isHidden() or control.property("retired"))
            and any(f"{control.key}.".startswith(f"{key}.") for key in keys)
        ]
        for fold in self.findChildren(Fold) if needed else ():
            if fold.isAncestorOf(needed[0]):
                fold.header.setChecked(True)
        self.pane.scroller.keep_in_sight(needed)

    def mark(self, refusal: Refusal) -> None:
        for control in self.controls():
            if refusal.key and f"{refusal.key}.".startswith(f"{control.key}."):
                control.mark(refusal.message)

    def finish(self) -> None:
        self.column.addStretch()

    def fold_controls_away(self) -> None:
        parts = self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        # In a hidden holder, a control stays out of sight even if its view shows it again.
        holder = QWidget(self)
        holder.hide()
        for part in parts:
            if not part.property("presented"):
                part.setParent(holder)
        self.pane.setHidden(not any(part.property("presented") for part in parts))
