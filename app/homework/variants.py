"""Edits which of a step's settings differ from student to student."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.controls.inputs import Field, Menu
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown, typed
from compute.core.scene import Scene
from compute.homework.variants import setting_name, settings_to_vary
from compute.lessons.lesson import Step
from compute.lessons.ranges import MAX_RANGES, check_ranges


class _Row(QWidget):
    def __init__(self, name: str, ends: tuple[float, float]) -> None:
        super().__init__()
        self.low, self.high = (Field(shown(end, 12).replace(",", "")) for end in ends)
        self.low.setAccessibleName(_("Lowest value of {name}").format(name=name))
        self.high.setAccessibleName(_("Highest value of {name}").format(name=name))
        self.remove = icon_button("close", _("Give every student the same {name}").format(name=name))
        self.error = label(role="error")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(theme.now.px(2))
        grid.addWidget(label(name, "muted"), 0, 0, 1, 4)
        for column, widget in enumerate((self.low, label("–", wrap=False), self.high, self.remove)):
            grid.addWidget(widget, 1, column)
        grid.addWidget(self.error, 2, 0, 1, 4)
        self.error.hide()


class VariantsEditor(QWidget):
    changed = Signal(object)  # The step's new `vary`, which is always valid for its scene.

    def __init__(self) -> None:
        super().__init__()
        self.vary: dict[str, tuple[float, float]] = {}
        self.rows: dict[str, _Row] = {}
        self._scene: Scene | None = None
        self._usual: dict[str, tuple[float, float]] = {}
        self._titles: Mapping[str, str] = {}
        self.menu = Menu()
        self.menu.setPlaceholderText(_("Vary a setting by student…"))
        self.menu.setAccessibleName(_("Vary a setting by student…"))
        self.menu.activated.connect(self._add)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.menu)

    def show_step(self, step: Step, titles: Mapping[str, str]) -> None:
        """`titles` are the controls' names, by key. Fields stay unless the scene or the ranges change."""
        self._titles = titles
        if (step.scene, step.vary) != (self._scene, self.vary):
            self._scene, self._usual = step.scene, settings_to_vary(step.scene)
            self._fill(step.vary)

    def _name(self, key: str) -> str:
        assert self._scene is not None
        return self._titles.get(key, key) if (name := setting_name(self._scene, key)) == key else name

    def _fill(self, vary: Mapping[str, tuple[float, float]]) -> None:
        old, self.rows, self.vary = self.rows, {}, dict(vary)
        for row in old.values():
            row.hide()
            row.deleteLater()
        for place, (key, ends) in enumerate(vary.items()):
            row = self.rows[key] = _Row(self._name(key), ends)
            for field in (row.low, row.high):
                field.editingFinished.connect(partial(self._take, key, row))
            row.remove.clicked.connect(partial(self._remove, key))
            self._column.insertWidget(place, row)
            row.show()
        self.menu.clear()
        for key in self._usual:
            if key not in vary:
                self.menu.addItem(self._name(key), key)
        self.menu.setCurrentIndex(-1)
        self.menu.setEnabled(self.menu.count() > 0 and len(vary) < MAX_RANGES)

    def _add(self, index: int) -> None:
        key = self.menu.itemData(index)
        self._fill(self.vary | {key: self._usual[key]})
        self.rows[key].low.setFocus()
        self.changed.emit(dict(self.vary))

    def _remove(self, key: str, _checked: bool = False) -> None:
        self._fill({other: ends for other, ends in self.vary.items() if other != key})
        self.changed.emit(dict(self.vary))

    def _take(self, key: str, row: _Row) -> None:
        if self._scene is None or self.rows.get(key) is not row:
            return
        try:
            ends = typed(row.low.text()), typed(row.high.text())
            check_ranges({key: ends}, self._scene)
        except Refusal as refusal:
            row.error.setText(refusal.message)
            row.error.show()
            return
        row.error.hide()
        if ends != self.vary[key]:
            self.vary[key] = ends
            self.changed.emit(dict(self.vary))
