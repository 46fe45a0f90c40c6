"""What the lab's views share: the controls for the network, its examples and its training."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from app.view.controls import Control
from app.view.host import Host
from app.view.inspector import Section
from app.view.optimizer_controls import OptimizerControls
from app.view.own_data import SourceMenu, TableTaker
from app.widgets.controls.icons import icon_button
from app.widgets.controls.notice import Action
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import shown_list, typed_widths
from compute.data.examples import SOURCE_TITLES
from compute.labs.backprop import edits
from compute.labs.backprop.scene import BackpropScene
from compute.network.model import ACTIVATION_TITLES

OVERFLOWED = N_("The numbers have overflowed. Try smaller weights or a smaller learning rate η.")
MOST_STEPPERS = 10
TOO_LARGE = "data"  # The key that is blamed for too many inputs, classes or examples.


class Widths(Control):
    """A plus and a minus for each layer."""

    def __init__(self, view: "NetworkView") -> None:
        super().__init__(
            view,
            "weights",
            _("Neurons in each layer"),
            read=lambda scene: scene.sizes,
            write=lambda sizes: edits.reshaped(view.scene, sizes),
        )
        self._columns: list[tuple[Any, ...]] = []
        holder = QWidget()
        self._table = QGridLayout(holder)
        self._table.setContentsMargins(0, 0, 0, 0)
        self._table.setSpacing(0)
        self.grid.addWidget(holder, 1, 0, 1, 3)

    def _step(self, column: int, change: int) -> None:
        sizes = list(self.view.scene.sizes)
        sizes[column] += change
        self.submit(tuple(sizes))

    def _add_column(self) -> None:
        column, count = len(self._columns), label(wrap=False)
        names = (_("Add a neuron to layer {number}"), _("Remove a neuron from layer {number}"))
        more, fewer = (
            icon_button(icon, name.format(number=column), 24)
            for icon, name in zip(
                ("add", "remove"), names if column else (_("Add an input"), _("Remove an input")), strict=True
            )
        )
        more.clicked.connect(lambda: self._step(column, 1))
        fewer.clicked.connect(lambda: self._step(column, -1))
        for row, widget in enumerate((more, count, fewer)):
            self._table.addWidget(widget, row, column, Qt.AlignmentFlag.AlignCenter)
        self._columns.append((more, count, fewer))

    def show_value(self, sizes: tuple[int, ...]) -> None:
        while len(self._columns) < min(len(sizes), MOST_STEPPERS):
            self._add_column()
        for column, (more, count, fewer) in enumerate(self._columns):
            # A data set decides the inputs and the outputs.
            free = column < len(sizes) and (self.view.scene.data is None or 0 < column < len(sizes) - 1)
            for widget in (more, count, fewer):
                widget.setVisible(free)
            if free:
                count.setText(str(sizes[column]))
                fewer.setEnabled(sizes[column] > 1)


class NetworkView(TableTaker[BackpropScene]):
    words: Mapping[str, str | tuple[str, str]] = {"diverged": OVERFLOWED}

    def __init__(self, tab: Host) -> None:
        super().__init__(tab)
        self._only_for: dict[QWidget, str] = {}  # The kind of examples that a control applies to.

    def arrange(self) -> None:
        source = self.scene.data.source if self.scene.data else "typed"
        kind = "table" if self.has_table else source if source in ("typed", "digits") else "generated"
        for widget, wanted in self._only_for.items():
            widget.setVisible(wanted == kind)

    def with_table(self, source: str, path: Path | None = None) -> edits.Changes:
        return edits.with_source(self.scene, source, path)

    def with_other_columns(self) -> edits.Changes:
        return edits.drawn(self.scene)

    def remedy(self, refusal: Refusal) -> Action | None:
        if self.has_table and refusal.key == TOO_LARGE:
            return _("Open it in Networks"), lambda: self.open_table_in("networks")
        return super().remedy(refusal)

    def add_shape_controls(self, section: Section) -> None:
        section.add(Widths(self))
        section.row(
            section.button(_("Add a layer"), lambda: self._change_depth(1)),
            section.button(_("Remove a layer"), lambda: self._change_depth(-1)),
        )
        section.text(
            "draw.hidden",
            _("Hidden layers"),
            tip=_("The number of neurons in each hidden layer, such as 8, 8, 4. Type 0 for none."),
            read=lambda scene: shown_list(scene.setup.hidden),
            write=self._typed_widths,
        )

    def add_function_controls(self, section: Section) -> None:
        functions = {name: _(title) for name, title in ACTIVATION_TITLES.items()}
        section.row(
            section.choice("activation", _("Activation σ"), functions),
            section.choice(
                "output", _("Output"), functions | {"softmax": _("Softmax")}, write=edits.with_output
            ),
        )
        losses = {"squared": _("Squared error"), "cross_entropy": _("Cross-entropy")}
        section.choice("loss", _("Cost C"), losses, write=lambda loss: edits.with_loss(self.scene, loss))

    def add_network_controls(self, section: Section) -> None:
        self.add_shape_controls(section)
        self.add_function_controls(section)
        section.slider(
            "draw.scale",
            _("Size of new weights"),
            0.1,
            10.0,
            log=True,
            tip=_("Multiplies the random initial weights. Moving it replaces any weights that you typed."),
            read=lambda scene: scene.draw.scale if scene.draw else 1.0,
            write=lambda scale: edits.drawn(self.scene, scale=scale),
        )
        section.row(
            section.button(
                _("New weights"),
                lambda: self.edit(edits.drawn(self.scene, equal=False) | self.next_seed()),
                tip=_("Draw new random initial weights."),
            ),
            section.button(
                _("All equal"),
                lambda: self.edit(edits.drawn(self.scene, equal=True)),
                tip=_("Give every weight the same starting value."),
            ),
        )

    def add_source_control(self, section: Section) -> None:
        section.add(
            SourceMenu(
                self,
                "data",
                _("Training data"),
                (None, *(name for name in SOURCE_TITLES if name not in ("clothes", "table"))),
                self.use_table,
                read=lambda scene: scene.data.source if scene.data else None,
                write=lambda source: edits.with_source(self.scene, source),
            )
        )
        columns = section.button(_("Choose the columns"), lambda: self.edit(self.going_to("table")))
        self._only_for[columns] = "table"

    def add_example_controls(self, section: Section) -> None:
        def setting(name: str) -> Any:
            return lambda scene: getattr(scene.data, name, None)

        typed = section.row(
            section.button(_("Add an example"), lambda: self.edit(edits.with_new_example(self.scene))),
            section.button(_("Remove it"), self._remove_example, tip=_("Remove the example that is shown.")),
        )
        count = section.slider("data.examples", _("Examples"), 4, 1000, log=True, read=setting("examples"))
        noise = section.slider("data.noise", _("Noise"), 0.0, 0.5, read=setting("noise"))
        self._only_for |= {typed: "typed", count: "generated", noise: "generated"}

    def add_folds(self, inspector: Section, source_on_show: bool = False) -> None:
        self.add_network_controls(inspector.fold(_("Network")))
        examples = inspector.fold(_("Examples"))
        if not source_on_show:
            self.add_source_control(examples)
        self.add_example_controls(examples)
        training = inspector.fold(_("Training"))
        training.add(OptimizerControls(self, "train", rates=(1e-4, 10.0)))
        training.slider("train.steps", _("Updates"), 10, 20_000, log=True)

    def example_on_show(self) -> int:
        return self.scene.view.example

    def _remove_example(self) -> None:
        if len(self.scene.inputs) == 1:
            self.tab.notice.say(_("A network needs at least one example."))
        else:
            self.edit(edits.without_example(self.scene, self.example_on_show()))

    def _change_depth(self, change: int) -> None:
        *front, outputs = self.scene.sizes
        if change > 0 or len(front) > 1:
            front = [*front, max(2, front[-1])] if change > 0 else front[:-1]
            try:
                self.edit(edits.reshaped(self.scene, (*front, outputs)))
            except Refusal as refusal:
                self.tab.notice.say(refusal.message, bad=True)

    def _typed_widths(self, text: str) -> edits.Changes:
        sizes = self.scene.sizes
        return edits.reshaped(self.scene, (sizes[0], *typed_widths(text), sizes[-1]))
