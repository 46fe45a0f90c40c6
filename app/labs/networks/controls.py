"""The controls that the Networks views share: the racers, the network, its training and its data."""

from collections.abc import Callable
from typing import Any

from app.view.controls import Binding, Control
from app.view.inspector import Section
from app.view.network_controls import add_layer_controls
from app.view.optimizer_controls import on_one_line
from app.view.own_data import SourceMenu, TableTaker, ask_for_table, use_files
from app.view.racer_list import RacerList
from app.view.view import View
from compute.core.i18n import _
from compute.core.numbers import shown_list, typed_widths
from compute.labs.networks.names import names_of
from compute.labs.networks.results import About
from compute.labs.networks.scene import NetworksScene
from compute.labs.networks.settings import DRAWN_SOURCES, PLANE_SOURCES, TITLES, Contestant
from compute.network.model import ACTIVATION_TITLES
from compute.optimizers.racer import Racer

# Rates that suit a small network, in the order in which new racers take them.
RATES = {
    "adam": 0.003,
    "gd": 0.1,
    "momentum": 0.03,
    "muon": 0.01,
    "lion": 0.001,
    "rmsprop": 0.001,
    "adagrad": 0.03,
    "nesterov": 0.03,
}


class ExampleCounts:
    """How many examples there are to train and to test on. For the user's files, only a result tells."""

    def __init__(self) -> None:
        self._found: tuple[int | None, int | None] = None, None
        self._controls: list[Control] = []

    def of(self, scene: NetworksScene) -> tuple[int | None, int | None]:
        data, (train, test) = scene.data, self._found
        return data.known_counts or (data.train_examples or train, data.test_examples or test)

    def show_in(self, control: Control) -> None:
        self._controls.append(control)

    def learn(self, about: About) -> None:
        if (found := (about.train_examples, about.test_examples)) != self._found:
            self._found = found
            for control in self._controls:
                control.show_scene()


class Contestants(RacerList):
    def __init__(self, view: View[NetworksScene], counts: ExampleCounts) -> None:
        super().__init__(view, rates=(1e-5, 1.0))
        own = self.card_of_chosen.fold(_("Regularization, batch and shape"))
        own.column.setSpacing(self.controls.column.spacing())
        own.frame.setObjectName("")
        own.frame.column.setContentsMargins(0, 0, 0, 0)
        tip = _(
            "L2 regularization adds this much of each parameter to its gradient, which pulls it towards 0."
        )
        l2 = self._own("l2", tip) | Binding(
            write=lambda value: self._changes("l2", 0.0 if value <= 1e-5 else value)
        )
        dropout = _("Each training example loses this share of the hidden neurons, chosen at random.")
        examples = self._own("train_examples", "", lambda scene: counts.of(scene)[0])
        scale = _("Multiplies the starting weights. At 1 they follow He's rule for ReLU, and else Glorot's.")
        sliders = {
            "l2": own.slider("", "L2", 1e-5, 1.0, True, **l2),
            "dropout": own.slider("", _("dropout"), 0.0, 0.9, **self._own("dropout", dropout)),
            "batch_size": own.slider("", _("batch size"), 1, 4096, True, **self._own("batch_size")),
            "train_examples": own.slider("", _("examples"), 20, 20_000, True, **examples),
            "start_scale": own.slider("", _("start ×"), 0.1, 10.0, True, **self._own("start_scale", scale)),
        }
        counts.show_in(sliders["train_examples"])
        self._own_controls: dict[str, Any] = {key: on_one_line(slider) for key, slider in sliders.items()}
        tip = _(
            "Hold back a fifth of the training examples, and keep the epoch at which their loss is lowest."
        )
        layers = Binding(
            read=lambda scene: shown_list(scene.recipes[scene.chosen].racer.hidden),
            write=lambda text: self._changes("hidden", typed_widths(text), view.scene.hidden),
        )
        activations = {key: _(title) for key, title in ACTIVATION_TITLES.items()}
        self._own_controls |= {
            "early_stopping": own.toggle("", _("early stopping"), **self._own("early_stopping", tip)),
            "hidden": own.text("", _("hidden layers' widths"), **layers),
            "activation": own.choice("", _("activation"), activations, **self._own("activation")),
            "epochs": own.number("", _("epochs"), **self._own("epochs")),
            "seed": own.number("", _("seed"), **self._own("seed")),
        }

    def _changes(self, key: str, value: Any, shared: Any = None) -> dict[str, Any]:
        """At the scene's own value, it follows the scene again."""
        return {f"racers.{self.view.scene.chosen}.{key}": None if value == shared else value}

    def _own(self, key: str, tip: str = "", shared: Callable[[Any], Any] | None = None) -> Binding:
        usual = shared or (lambda scene: getattr(scene, key, None))

        def read(scene: NetworksScene) -> Any:
            own = getattr(scene.racers[scene.chosen], key)
            return usual(scene) if own is None else own

        return Binding(
            tip=tip, read=read, write=lambda value: self._changes(key, value, usual(self.view.scene))
        )

    def names(self) -> list[str]:
        return names_of(self.view.scene.racers)

    def new_racer(self) -> Racer:
        racing = {racer.optimizer for racer in self.view.scene.racers}
        name = next(name for name in RATES if name not in racing)
        return Contestant(optimizer=name, lr=RATES[name])

    def arrange(self) -> None:
        super().arrange()
        for key, control in self._own_controls.items():
            control.key = f"racers.{self.view.scene.chosen}.{key}"


def new_data(scene: NetworksScene, data: dict[str, Any]) -> dict[str, Any]:
    """The changes for another data set. Whatever was sized for the last one goes."""
    racers = [racer.edit({"train_examples": None}) for racer in scene.racers]
    return {"data": data, "racers": racers, "loss": None, "weights": None, "biases": None}


class SetupControls:
    def __init__(
        self, view: TableTaker[NetworksScene], inspector: Section, counts: ExampleCounts, layers: bool = True
    ) -> None:
        self._view, self.counts = view, counts
        data = inspector.fold(_("Data"))
        sources = tuple(name for name in TITLES if name != "table")
        write = lambda source: new_data(view.scene, {"source": source})  # noqa: E731
        data.add(SourceMenu(view, "data.source", "", sources, view.use_table, TITLES, write=write))
        self._credit = data.note()
        for key, title, most in (
            ("train_examples", _("to train on"), 60_000),
            ("test_examples", _("to test on"), 10_000),
        ):
            counts.show_in(
                on_one_line(data.slider(f"data.{key}", title, 20, most, True, read=self._counter(key)))
            )
        tip = _("This share of the training labels is drawn afresh at random. The test labels stay true.")
        on_one_line(data.slider("data.wrong_labels", _("wrong labels"), 0.0, 1.0, tip=tip))
        self._noise = on_one_line(data.slider("data.noise", _("noise"), 0.0, 0.6))
        self._turns = on_one_line(data.slider("data.turns", _("turns"), 0.5, 4.0))
        self._test_table = data.button(_("A table to test on…"), self._ask_for_test_table)
        data.number("data.seed", _("seed of the data"))

        network = inspector.fold(_("Network and training"))
        if layers:
            add_layer_controls(network, _("Such as 64, 32; 0 for none."))
        else:
            network.choice(
                "activation", _("activation"), {key: _(title) for key, title in ACTIVATION_TITLES.items()}
            )
        losses = {
            None: _("To suit the target"),
            "cross_entropy": _("Cross-entropy"),
            "squared": _("Squared error"),
        }
        network.choice("loss", _("loss"), losses)
        on_one_line(network.slider("epochs", _("epochs"), 1, 3000, log=True))
        on_one_line(network.slider("batch_size", _("batch size"), 1, 4096, log=True))
        network.toggle(
            "goal",
            _("stop at 99% training accuracy")
            if view.scene.goal in (None, 0.99)
            else _("stop at the goal accuracy"),
            write=lambda on: {"goal": 0.99 if on else None},
        )
        network.number(
            "seed", _("seed"), tip=_("Decides the starting weights, the shuffles and the dropout.")
        )
        network.number(
            "seeds", _("seeds for a claim"), tip=_("A difference counts only if it shows on every seed.")
        )
        network.choice(
            "precision", _("precision"), {"single": _("Single (32 bits)"), "double": _("Double (64 bits)")}
        )

    def _counter(self, key: str) -> Callable[[NetworksScene], int | None]:
        return lambda scene: self.counts.of(scene)[key == "test_examples"]

    def _ask_for_test_table(self) -> None:
        if path := ask_for_table(self._view, _("A table to test on")):
            use_files(
                self._view, {"data.test_table": path, "data.train_examples": None, "data.test_examples": None}
            )

    def arrange(self) -> None:
        source = self._view.scene.data.source
        self._noise.setVisible(source in DRAWN_SOURCES)
        self._turns.setVisible(source == "spirals")
        self._test_table.setVisible(source == "table")
        credits = {
            "clothes": _("Fashion-MNIST, by Zalando Research, at 14 × 14 pixels."),
            "pictures": _("Drop two folders of pictures on the window to use your own."),
        }
        plane = _("In Overfitting, a click on a picture adds a point.") if source in PLANE_SOURCES else ""
        self._credit.setText(credits.get(source, plane))
        self._credit.setVisible(bool(self._credit.text()))
