"""Controls that each show one key of the scene, make a new scene when used, and show a refusal in place."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, Unpack

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from app.view.host import SceneEditor
from app.widgets import theme
from app.widgets.controls.inputs import Field, Menu, Switch, Track
from app.widgets.text.labels import label, tooltip
from compute.core.errors import Refusal
from compute.core.numbers import shown, typed


class Binding(TypedDict, total=False):
    tip: str  # What the setting or its symbol means.
    read: Callable[[Any], Any]  # From the scene to the value shown, if that is not simply `scene.get(key)`.
    write: Callable[[Any], Mapping[str, Any]]  # From a new value to changes, if not simply `{key: value}`.


class Control(QWidget):
    """Subclasses put their widgets in rows 0 and 1 of `grid`, implement `show_value` and call `submit`."""

    def __init__(self, view: SceneEditor[Any], key: str, title: str, **binding: Unpack[Binding]) -> None:
        super().__init__()
        self.view, self.key = view, key
        self._read = binding.get("read", lambda scene: scene.get(key))
        self._write = binding.get("write", lambda value: {key: value})
        self.setToolTip(tooltip(binding.get("tip", "")))
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setHorizontalSpacing(theme.now.px(6))
        self.grid.setVerticalSpacing(theme.now.px(1))
        self.grid.setColumnStretch(0, 1)
        self.title = label(title, "muted")
        self.error = label(role="error")
        self.grid.addWidget(self.title, 0, 0)
        self.grid.addWidget(self.error, 2, 0, 1, 3)
        self.title.setHidden(not title)
        self.error.hide()

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    @property
    def outlived(self) -> bool:
        """Whether its item has left the scene, as after an undo that is not yet drawn."""
        try:
            self._read(self.view.scene)
        except IndexError:
            return True
        return False

    def show_scene(self) -> None:
        self.mark("")
        if not self.outlived:
            self.show_value(self._read(self.view.scene))

    def submit(self, value: Any, convert: Callable[[Any], Any] = lambda value: value) -> bool:
        if self.outlived:
            return True
        try:
            self.view.tab.document.edit(self._write(convert(value)))
        except Refusal as refusal:
            self.mark(refusal.message)
            return False
        self.mark("")
        return True

    def mark(self, message: str) -> None:
        if message == self.error.text():
            return
        self.error.setText(message)
        self.error.setVisible(bool(message))
        for field in self.findChildren(Field):
            field.setProperty("refused", bool(message))
            field.style().polish(field)

    def named(self, widget: QWidget) -> None:
        widget.setAccessibleName(self.title.text() or self.key)


class TextControl(Control):
    """A line of text, taken on Enter or on leaving the field."""

    def __init__(self, view: SceneEditor[Any], key: str, title: str, **binding: Unpack[Binding]) -> None:
        super().__init__(view, key, title, **binding)
        self.field = Field()
        self.named(self.field)
        self.field.editingFinished.connect(self._finish)
        self.place_field()

    def place_field(self) -> None:
        self.grid.addWidget(self.field, 1, 0, 1, 3)

    def to_text(self, value: Any) -> str:
        return str(value)

    def from_text(self, text: str) -> Any:
        return text

    def show_value(self, value: Any) -> None:
        if not (self.field.hasFocus() and self.field.isModified()):
            self.field.setText(self.to_text(value))
            self.field.setCursorPosition(0)

    def _finish(self) -> None:
        text = self.field.text()
        if not self.field.isModified() or not text.strip() or self.submit(text, self.from_text):
            self.field.setModified(False)
            self.show_scene()


class NumberControl(TextControl):
    def place_field(self) -> None:
        self.field.setFixedWidth(theme.now.px(88))
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.grid.addWidget(self.field, 0, 1)

    def to_text(self, value: Any) -> str:
        if value is None:
            return ""
        return str(value).replace("-", "−") if isinstance(value, int) else shown(value).replace(",", "")

    def from_text(self, text: str) -> Any:
        number = typed(text)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number


class SliderControl(NumberControl):
    """The slider covers the useful range; the field takes anything that the scene does."""

    NOTCHES = 200

    def __init__(
        self,
        view: SceneEditor[Any],
        key: str,
        title: str,
        low: float,
        high: float,
        log: bool = False,
        **binding: Unpack[Binding],
    ) -> None:
        """The values are whole numbers if `low` and `high` are."""
        super().__init__(view, key, title, **binding)
        self._log, self._whole = log, isinstance(low, int) and isinstance(high, int)
        self._low, self._high = low, high
        self.slider = Track()
        self.named(self.slider)
        self.slider.setMaximum(
            min(self.NOTCHES, int(high - low)) if self._whole and not log else self.NOTCHES
        )
        self.slider.valueChanged.connect(lambda notch: self.submit(self._value_at(notch)))
        self.grid.addWidget(self.slider, 1, 0, 1, 3)

    def _value_at(self, notch: int) -> float:
        share = notch / self.slider.maximum()
        if self._log:
            value = self._low * (self._high / self._low) ** share
        else:
            value = self._low + (self._high - self._low) * share
        if 0 < share < 1 and self._log:
            value = float(f"{value:.2g}")
        elif 0 < share < 1:
            value = round(value, math.ceil(-math.log10((self._high - self._low) / self.NOTCHES)))
        return round(value) if self._whole else value

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        if value is None or self.slider.isSliderDown() or self._value_at(self.slider.value()) == value:
            return
        scale = math.log if self._log else float
        inside = min(max(value, self._low), self._high)
        share = (scale(inside) - scale(self._low)) / (scale(self._high) - scale(self._low))
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(share * self.slider.maximum()))


class ChoiceControl(Control):
    def __init__(
        self,
        view: SceneEditor[Any],
        key: str,
        title: str,
        options: Mapping[Any, str],
        **binding: Unpack[Binding],
    ) -> None:
        super().__init__(view, key, title, **binding)
        self.menu = Menu()
        self.named(self.menu)
        self.set_options(options)
        self.menu.activated.connect(self._choose)
        self.grid.addWidget(self.menu, 1, 0, 1, 3)

    def set_options(self, options: Mapping[Any, str]) -> None:
        self._values = list(options)
        self.menu.clear()
        self.menu.addItems(list(options.values()))

    def show_value(self, value: Any) -> None:
        self.menu.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def _choose(self, index: int) -> None:
        if not self.submit(self._values[index]):
            self.show_value(self._read(self.view.scene))


class ToggleControl(Control):
    def __init__(self, view: SceneEditor[Any], key: str, title: str, **binding: Unpack[Binding]) -> None:
        super().__init__(view, key, title, **binding)
        self.switch = Switch()
        self.named(self.switch)
        self.switch.clicked.connect(self._flip)
        self.grid.addWidget(self.switch, 0, 1)

    def show_value(self, value: Any) -> None:
        self.switch.setChecked(bool(value))

    def _flip(self, on: bool) -> None:
        if not self.submit(on):
            self.switch.setChecked(not on)
