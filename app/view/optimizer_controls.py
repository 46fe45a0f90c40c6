"""The controls of one optimizer, which show only the settings that it reads."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from app.view.controls import Binding, ChoiceControl, Control, SliderControl
from app.view.host import SceneEditor
from app.view.inspector import Section
from app.view.rule_editor import RuleEditor
from app.widgets import theme
from app.widgets.controls.inputs import Menu, push_button
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.optimizers.catalogue import DESCENT, OPTIMIZERS
from compute.optimizers.dials import DECAYS, DIALS, dial, dial_of
from compute.optimizers.racer import NetworkRacer, Racer


def optimizer_options(for_network: bool = False) -> dict[str | None, str]:
    """The lecture's own first; the key None is the heading over the rest."""
    usable = {
        name: entry
        for name, entry in OPTIMIZERS.items()
        if (entry.for_networks if for_network else entry.for_surfaces)
    }
    first: dict[str | None, str] = {name: _(entry.title) for name, entry in usable.items() if entry.lecture}
    rest = {name: _(entry.title) for name, entry in usable.items() if not entry.lecture}
    return first | {None: _("More")} | rest


def describe_options(menu: Menu, options: dict[str | None, str]) -> None:
    model = menu.model()
    assert isinstance(model, QStandardItemModel)
    for row, name in enumerate(options):
        if name is None:
            model.item(row).setFlags(Qt.ItemFlag.NoItemFlags)
            model.item(row).setFont(theme.now.font(13, bold=True))
        else:
            model.item(row).setToolTip(tooltip(_(OPTIMIZERS[name].summary)))


def on_one_line(control: SliderControl) -> SliderControl:
    """Title, slider and number side by side."""
    px = theme.now.px
    control.title.setWordWrap(False)
    control.title.setMinimumWidth(px(98))
    control.field.setFixedWidth(px(66))
    control.slider.setMinimumWidth(px(40))
    control.grid.addWidget(control.slider, 0, 1)
    control.grid.addWidget(control.field, 0, 2)
    control.grid.setColumnStretch(0, 0)
    control.grid.setColumnStretch(1, 1)
    return control


class _OptimizerMenu(ChoiceControl):
    shown = Signal()

    def show_scene(self) -> None:
        self.shown.emit()
        super().show_scene()


class _SettingSlider(SliderControl):
    """For a typed rule's setting, whose range is unknown: it grows to hold a number that is typed."""

    def show_value(self, value: Any) -> None:
        if value is not None and not self._low <= value <= self._high and (value > 0 or not self._log):
            self._low, self._high = min(self._low, value / 2, 2 * value), max(self._high, 2 * value)
        super().show_value(value)


class OptimizerControls(Section):
    """For the `Racer` at `key`; it follows the scene: `inspector.add(OptimizerControls(view, "train"))`."""

    def __init__(self, view: SceneEditor[Any], key: str, rates: tuple[float, float] = (1e-5, 10.0)) -> None:
        """`rates` is the range of the slider for the learning rate."""
        super().__init__(view)
        self.key = key
        self._controls: dict[str, Control] = {}
        self._unbuilt: dict[str, Callable[[], None]] = {}
        self.column.setSpacing(theme.now.px(4))
        options = optimizer_options(isinstance(self.racer, NetworkRacer))
        binding = self._bound("optimizer") | Binding(write=self._chosen)
        self.menu = self.add(_OptimizerMenu(view, "", "", options, **binding))
        self.menu.menu.setAccessibleName(_("Optimizer"))
        describe_options(self.menu.menu, options)
        self.menu.shown.connect(self._arrange)
        self._controls["optimizer"] = self.menu
        self._typed = self._group()
        self._dial(self, "lr", rates)
        for name in DIALS:
            if "." not in name and name != "lr":
                self._dial(self, name)
        self._settings = self._group()

        self._more, self.edit_button = push_button("", "link"), push_button(_("Edit rule"), "link")
        self._more.setCheckable(True)
        self.edit_button.setToolTip(tooltip(_("Open this update rule, so that you can edit its lines.")))
        self.edit_button.clicked.connect(self._open_rule)
        self.row(self._more, self.edit_button)
        extras = self._group()
        extras.hide()
        self._more.toggled.connect(extras.setVisible)
        self._more.setChecked(any(".schedule" in key for key in view.tab.mode.keys_in_sight))
        self._controls["bias_correction"] = extras.toggle(
            "",
            _("bias correction"),
            **self._bound(
                "bias_correction",
                _("Corrects the bias that comes from starting the moving averages m and v at zero."),
            ),
        )
        decays = {name: _(title) for name, (title, _factor) in DECAYS.items()}
        decay = self._controls["schedule.decay"] = extras.choice(
            "", "", decays, **self._bound("schedule.decay")
        )
        decay.menu.setAccessibleName(_("Schedule"))
        for name in ("schedule.gamma", "schedule.every", "schedule.warmup"):
            self._dial(extras, name)
        tip = _(
            "Lookahead keeps a second, slow copy of the weights. Every few steps it moves them "
            "towards the optimizer, which then restarts from them."
        )
        self._wrapper(extras, "lookahead", _("Lookahead"), tip)
        tip = _(
            "Sharpness-aware minimization takes the gradient a short distance uphill, to avoid sharp minima."
        )
        self._wrapper(extras, "sam", "SAM", tip)
        self._arranged: tuple[str, ...] = ()

    @property
    def racer(self) -> Racer:
        return self.view.scene.get(self.key)

    def _group(self) -> Section:
        group = self.group()
        group.column.setSpacing(theme.now.px(4))
        return group

    def _under_key(self, changes: dict[str, Any]) -> dict[str, Any]:
        return {f"{self.key}.{name}": value for name, value in changes.items()}

    def _bound(self, name: str, tip: str = "") -> Binding:
        def read(_scene: Any) -> Any:
            return None if dial_of(name) and name not in self.racer.keys_read else self.racer.get(name)

        return {"tip": tip, "read": read, "write": lambda value: self._under_key({name: value})}

    def _chosen(self, optimizer: str) -> dict[str, Any]:
        if optimizer != "custom":
            return self._under_key({"optimizer": optimizer})
        return self._under_key(self.racer.retyped(self.racer.rule or DESCENT, self.racer.settings or {}))

    def _open_rule(self) -> None:
        racer = self.racer
        assert racer.update_rule is not None
        name = _("My {optimizer}").format(optimizer=_(racer.entry.title))
        self.view.edit(self._under_key(racer.retyped(racer.update_rule.text, racer.values) | {"name": name}))
        self._arrange()
        editor = cast(RuleEditor, self._controls["rule"])
        editor.show_scene()
        editor.lines.setFocus()

    def _wrapper(self, section: Section, name: str, title: str, tip: str) -> None:
        binding = self._bound(name, tip) | Binding(
            write=lambda on: self._under_key({name: {} if on else None})
        )
        self._controls[name] = section.toggle("", title, **binding)
        for key in DIALS:
            if key.startswith(f"{name}."):
                self._dial(section, key)

    def _slider(self, name: str, ends: tuple[float, float] | None = None) -> SliderControl:
        own, kind = dial(name), SliderControl if name in DIALS else _SettingSlider
        title = _(own.title) if name in DIALS else own.title
        low, high = ends or (own.low, own.high)
        control = kind(self.view, "", title, low, high, own.log, **self._bound(name, _(own.tip)))
        control.show_scene()
        self._controls[name] = control
        return on_one_line(control)

    def _dial(self, section: Section, name: str, ends: tuple[float, float] | None = None) -> None:
        """A slider that this optimizer does not read is built only when another one does."""
        place = QVBoxLayout()
        section.column.addLayout(place)
        self._unbuilt[name] = lambda: place.addWidget(self._slider(name, ends))

    def _arrange_typed(self, names: list[str]) -> None:
        if "rule" not in self._controls:
            binding = self._bound("name") | Binding(
                read=lambda _s: self.racer.name or _(self.racer.entry.title)
            )
            name = self._controls["name"] = self._typed.text("", _("name"), **binding)
            name.grid.addWidget(name.field, 0, 1, 1, 2)
            name.grid.setColumnStretch(0, 0)
            self._controls["rule"] = self._typed.add(RuleEditor(self.view, lambda: self.key))
            for control in self._typed.findChildren(Control):
                control.show_scene()
        built = [name for name in self._controls if name.startswith("settings.")]
        if names != built:
            self._settings.clear()
            self._controls = {name: each for name, each in self._controls.items() if name not in built}
            for key in names:
                self._settings.add(self._slider(key))

    def _arrange(self) -> None:
        racer = self.racer
        extras = not racer.schedule.steady or racer.lookahead or racer.sam
        in_use = extras or ("bias_correction" in racer.keys_read and not racer.bias_correction)
        self._more.setText(_("Schedule… (in use)") if in_use else _("Schedule and more"))
        wanted = (self.key, racer.optimizer, *racer.keys_read)
        if wanted == self._arranged:
            return
        self._arranged, typed = wanted, racer.optimizer == "custom"
        self.menu.setToolTip(tooltip(_(racer.entry.summary)))
        for name in [name for name in self._unbuilt if name in wanted]:
            self._unbuilt.pop(name)()
        if typed:
            self._arrange_typed(list(racer.setting_keys.values()))
        self._typed.setVisible(typed)
        self._settings.setVisible(typed and bool(racer.setting_keys))
        self.edit_button.setVisible(not typed and racer.update_rule is not None)
        for name, control in self._controls.items():
            control.key = f"{self.key}.{name}"
            if dial_of(name) or name == "bias_correction":
                control.setVisible(name in wanted)
        for one, after in pairwise(_tab_stops(self)):
            self.setTabOrder(one, after)


def _tab_stops(holder: QWidget | QLayout) -> Iterator[QWidget]:
    """In the order on screen, which is not the order in which they were built."""
    layout = holder if isinstance(holder, QLayout) else holder.layout()
    if isinstance(holder, QWidget) and holder.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield holder
    elif layout is not None:
        # Not `itemAt`: PySide keeps an item's wrapper after Qt has freed it, and then crashes.
        owner = layout.parentWidget()
        parts = [*layout.children(), *(owner.children() if owner else ())]
        places = {layout.indexOf(part): part for part in parts if isinstance(part, QWidget | QLayout)}
        for place in sorted(places.keys() - {-1}):
            yield from _tab_stops(places[place])
