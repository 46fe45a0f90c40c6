"""The controls of one optimizer, which show only the settings that it reads."""

from collections.abc import Callable
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.view.controls import Binding, ChoiceControl, Control, SliderControl
from app.view.host import SceneEditor
from app.view.inspector import Section
from app.widgets import theme
from app.widgets.controls.inputs import Menu, push_button
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.dials import DECAYS, DIALS
from compute.optimizers.racer import Lookahead, NetworkRacer, Racer


def optimizer_options(for_network: bool = False) -> dict[str | None, str]:
    """The lecture's own first; the key None is the heading over the rest."""
    usable = {name: entry for name, entry in OPTIMIZERS.items() if entry.for_networks or not for_network}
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
        self.menu = self.add(_OptimizerMenu(view, "", "", options, **self._bound("optimizer")))
        self.menu.menu.setAccessibleName(_("Optimizer"))
        describe_options(self.menu.menu, options)
        self.menu.shown.connect(self._arrange)
        self._controls["optimizer"] = self.menu
        self._dial(self, "lr", rates)
        for name in DIALS:
            if "." not in name and name != "lr":
                self._dial(self, name)

        self._more = self.add(push_button("", "link"))
        self._more.setCheckable(True)
        extras = self.group()
        extras.column.setSpacing(theme.now.px(4))
        extras.hide()
        self._more.toggled.connect(extras.setVisible)
        self._controls["bias_correction"] = extras.toggle(
            "",
            _("bias correction"),
            **self._bound("bias_correction", _("Undoes starting the running means m and v at zero.")),
        )
        decays = {name: _(title) for name, (title, _factor) in DECAYS.items()}
        decay = self._controls["schedule.decay"] = extras.choice(
            "", "", decays, **self._bound("schedule.decay")
        )
        decay.menu.setAccessibleName(_("Schedule"))
        for name in ("schedule.gamma", "schedule.every", "schedule.warmup"):
            self._dial(extras, name)
        self._controls["lookahead"] = extras.toggle(
            "",
            _("Lookahead"),
            tip=_("Slow weights follow the optimizer, and pull it back to them every few steps."),
            read=lambda _scene: self.racer.lookahead is not None,
            write=lambda on: {f"{self.key}.lookahead": Lookahead() if on else None},
        )
        for name in ("lookahead.k", "lookahead.alpha"):
            self._dial(extras, name)
        self._arranged: tuple[str, ...] = ()

    @property
    def racer(self) -> Racer:
        return self.view.scene.get(self.key)

    def _bound(self, name: str, tip: str = "") -> Binding:
        def read(_scene: Any) -> Any:
            absent = name.startswith("lookahead.") and self.racer.lookahead is None
            return None if absent else self.racer.get(name)

        return {"tip": tip, "read": read, "write": lambda value: {f"{self.key}.{name}": value}}

    def _dial(self, section: Section, name: str, ends: tuple[float, float] | None = None) -> None:
        """A slider that this optimizer does not read is built only when another one does."""
        place, previous = QVBoxLayout(), list(self._controls.values())[-1]
        section.column.addLayout(place)

        def build() -> None:
            dial = DIALS[name]
            low, high = ends or (dial.low, dial.high)
            binding = self._bound(name, _(dial.tip))
            control = SliderControl(self.view, "", _(dial.title), low, high, dial.log, **binding)
            place.addWidget(on_one_line(control))
            self.setTabOrder(cast(QWidget, previous.children()[-1]), control.field)
            self.setTabOrder(control.field, control.slider)
            control.show_scene()
            self._controls[name] = control

        if name in self.racer.keys_read:
            build()
        else:
            self._unbuilt[name] = build

    def _arrange(self) -> None:
        racer = self.racer
        extras = not racer.schedule.steady or racer.lookahead
        in_use = extras or ("bias_correction" in racer.keys_read and not racer.bias_correction)
        self._more.setText(_("Schedule and more (in use)") if in_use else _("Schedule and more"))
        wanted = (self.key, racer.optimizer, *racer.keys_read)
        if wanted == self._arranged:
            return
        self._arranged = wanted
        self.menu.setToolTip(tooltip(_(racer.entry.summary)))
        for name in [name for name in reversed(self._unbuilt) if name in wanted]:
            self._unbuilt.pop(name)()
        for name, control in self._controls.items():
            control.key = f"{self.key}.{name}"
            if name not in ("optimizer", "schedule.decay", "lookahead"):
                control.setVisible(name in wanted)
