"""Real training: sweep the batch size on a network, and hold the lecture's claims against the result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from app.labs.batches.claims import ClaimsTable
from app.labs.batches.data import BatchesView, DataControls
from app.view.inspector import Inspector
from app.view.network_controls import add_layer_controls
from app.view.optimizer_controls import OptimizerControls, on_one_line
from app.view.rule_lines import rule_in_a_row
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import shown_list, typed_list
from compute.labs.batches.claims import duration, findings
from compute.labs.batches.facts import TrainingReadout
from compute.labs.batches.results import QUOTED, Sweep
from compute.labs.batches.scene import SWEEP

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h", "star")
ACCURACY_TITLES = {
    "epochs": N_("Accuracy after epoch {stop}"),
    "updates": N_("Accuracy after update {stop}"),
    "accuracy": N_("Accuracy by update {stop}"),
}


def _round_times(low: float, high: float) -> tuple[tuple[float, float], dict[float, str]]:
    """A range of whole decades, which holds still as timings settle, and its ticks."""
    first, last = int(np.floor(np.log10(low / 1.15))), int(np.ceil(np.log10(high * 1.15)))
    powers = range(first, last + 1, 1 + (last - first) // 6)
    return (10.0**first / 1.3, 10.0**last * 1.3), {10.0**power: duration(10.0**power) for power in powers}


def _series(chart: Chart, name: str, x: Any, y: Any, colour: str, label: str, style: Any = SOLID) -> None:
    symbol = {SOLID: "o", DASHED: "s", DOTTED: "t1"}[style]
    chart.line(f"{name} line", x, y, colour, 2.5, style)
    chart.points(name, x, y, colour, 11, symbol, hollow=style != SOLID, label=label)


def _equation(sweep: Sweep) -> list[Plain]:
    shape = "-".join(map(str, sweep.network.sizes))
    counts = _("{shape} network, {train:,} examples to train on and {test:,} to test")
    loss = r"g = \nabla \tfrac{1}{|B|} \Sigma_{n \in B} (-\hat y_n \cdot \ln y'_n)"
    tip = _(
        "The gradient of the mean cross-entropy on the batch B. ŷ is the one-hot target, and y′ the softmax."
    )
    pieces = [
        Plain(counts.format(shape=shape, train=sweep.train_examples, test=sweep.test_examples)),
        Plain("  "),
        Tex(loss, tip=tip),
    ]
    return [*pieces, *rule_in_a_row(sweep.racer)]


class TrainingView(BatchesView):
    now: TrainingReadout
    title = N_("Compare batch sizes")
    words = {
        "untrained": N_(
            "Every batch size starts from the same random weights, which give a training accuracy of {one}."
        ),
        "overflowed": N_(
            "With batch size {small} the numbers have overflowed: the learning rate is too large."
        ),
        "one_size": N_(
            "After update {many}, batch size {small} has a training accuracy of {one} and a test "
            "accuracy of {test}."
        ),
        "short_of_goal": N_(
            "Training stops at a training accuracy of {goal}. These batch sizes have not "
            "reached it yet: {sizes}."
        ),
        "at_goal": N_(
            "To reach {goal} training accuracy, batch size {small} needs {many} updates in "
            "{quick}, and batch size {large} needs {few} in {slow}."
        ),
        "equal_updates": N_(
            "After update {many}, the training accuracy is {one} with batch size {small}, which "
            "took {quick}, and {other} with batch size {large}, which took {slow}."
        ),
        "large_behind": N_(
            "Batch size {large} has a training accuracy of only {other}: this is poor "
            "optimization, not overfitting. It is at update {few}, while batch size {small} is at "
            "update {many}."
        ),
        "small_behind": N_(
            "After the same number of epochs, batch size {small} is behind here. Its training "
            "accuracy is {one}, against {other} for batch size {large}."
        ),
        "keeps_up": N_(
            "After the same number of epochs, batch size {large} is not behind here. Its training "
            "accuracy is {other}, against {one} for batch size {small}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.per_update, self.per_epoch = (
            Chart(_("batch size"), _("time"), log_x=True, log_y=True) for _each in range(2)
        )
        self.accuracy = Chart(_("batch size"), _("accuracy, %"), log_x=True)
        self.loss_curves, self.test_curves = Chart("", _("loss L"), log_y=True), Chart("", _("accuracy, %"))
        self.claims = ClaimsTable()
        self.equation = Equation(18, height=40, centred=True, card=True, most_height=100)
        stage.add("update", _("Time per update"), self.per_update, 0, 0)
        stage.add("epoch", _("Time per epoch"), self.per_epoch, 0, 1)
        stage.add("loss", _("Training loss"), self.loss_curves, 0, 0)
        stage.add("test", _("Test accuracy"), self.test_curves, 0, 1)
        stage.add("accuracy", _("Accuracy"), self.accuracy, 0, 2)
        stage.add("equation", "", self.equation, 2, 0, columns=3, pinned=True)
        stage.add("claims", _("Common claims, tested on this computer"), self.claims, 1, 0, columns=3)
        stage.share((1, 1, 0) if self.tab.mode.compact else (6, 4, 0), (1, 1, 1))
        yield
        yield from self._build_controls(inspector)

    def _build_controls(self, inspector: Inspector) -> Iterator[None]:
        tip = _(
            "One network is trained with each batch size. A size larger than the training set "
            "means the full batch."
        )
        inspector.text(
            "batch_sizes",
            _("batch sizes"),
            tip=tip,
            read=lambda scene: shown_list(scene.batch_sizes),
            write=lambda text: {"batch_sizes": typed_list(text)},
        )
        comparisons = {
            "epochs": _("Compare at equal epochs"),
            "updates": _("Compare at equal updates"),
            "accuracy": _("Compare at equal training accuracy"),
        }
        inspector.choice("compare", "", comparisons).menu.setAccessibleName(
            _("What is equal for all batch sizes")
        )
        tip = _("Training stops when the training accuracy reaches this value.")
        self._lengths = {
            "epochs": inspector.slider("epochs", _("epochs"), 1, 200, log=True),
            "updates": inspector.slider("updates", _("updates"), 10, 10_000, log=True),
            "accuracy": inspector.slider("accuracy", _("accuracy"), 0.5, 1.0, tip=tip),
        }
        for slider in self._lengths.values():
            on_one_line(slider)
        charts = {"time": _("Show the timings"), "learning": _("Show the learning curves")}
        inspector.choice("view.charts", "", charts).menu.setAccessibleName(_("Charts"))
        tip = _(
            "These figures are read from Hung-yi Lee's plots, not measured here. They are for "
            "MNIST (60,000 pictures) on a V100 GPU."
        )
        inspector.toggle("view.quoted", _("Hung-yi Lee's GPU figures"), tip=tip)
        inspector.button(_("Measure again"), self.tab.compute_again, _("Only the timings can change."))
        inspector.fold(_("Optimizer")).add(OptimizerControls(self, "train", rates=(1e-4, 2.0)))

        yield
        network = inspector.fold(_("Network"))
        add_layer_controls(
            network, _("Type the neurons in each layer, such as 64, 32. Type 0 for no hidden layer.")
        )
        network.number(
            "seed", _("seed"), tip=_("Decides the starting weights, the shuffles and the test set.")
        )
        self._patience = network.number("most_updates", _("limit on updates"))

        self._data = DataControls(self, inspector)

    def arrange(self) -> None:
        scene = self.scene
        self._data.arrange()
        for key, slider in self._lengths.items():
            slider.setVisible(key == scene.compare)
        self._patience.setVisible(scene.compare == "accuracy")
        for timing, learning in (("update", "loss"), ("epoch", "test")):
            self.stage.set_wanted(timing, scene.view.charts == "time")
            self.stage.set_wanted(learning, scene.view.charts == "learning")

    def frame_label(self) -> str:
        sweep = self.now[SWEEP]
        text = _("epoch {now} / {last}") if sweep.budget.compare == "epochs" else _("update {now} / {last}")
        last = sweep.stops[sweep.last if sweep.finished else -1]
        return text.format(now=f"{sweep.stops[self.frame]:,}", last=f"{last:,}")

    def draw(self) -> None:
        sweep, view = self.now[SWEEP], self.scene.view
        if view.charts == "learning":
            self._draw_curves()
        elif self.fresh("times", sweep, view.quoted):
            self._draw_times(self.per_update, "seconds_per_update")
            self._draw_times(self.per_epoch, "seconds_per_epoch")
        self._draw_accuracy()
        self._data.show_digits(sweep.digits)
        title = _(ACCURACY_TITLES[sweep.budget.compare]).format(stop=f"{sweep.stops[self.frame]:,}")
        self.stage.panels["accuracy"].set_title(title)
        self.equation.set_lines(_equation(sweep))
        title = _("Common claims, tested on this computer")
        if view.quoted:
            title = _("Common claims, tested on this computer (quoted figures: MNIST on a V100)")
        self.stage.panels["claims"].set_title(title)
        self.claims.show_findings({} if self.concealed else findings(sweep, self.frame))

    def _size_axis(self, chart: Chart) -> tuple[float, float]:
        sizes = [run.batch_size for run in self.now[SWEEP].runs]
        sizes += QUOTED.batch_sizes if self.scene.view.quoted else ()
        low, high = min(sizes), max(sizes)
        powers = [10**power for power in range(10) if low <= 10**power <= high]
        ticks = powers[:: 1 + len(powers) // 5] if len(powers) > 1 else [low, high]
        chart.set_ticks(x={size: f"{size:,}" for size in ticks})
        return low / 1.6, high * 1.6

    def _draw_quoted(self, chart: Chart, values: ArrayLike) -> None:
        if self.scene.view.quoted:
            colour = theme.now.series[5]
            _series(chart, "quoted", QUOTED.batch_sizes, values, colour, _("GPU, quoted"), DOTTED)

    def _draw_times(self, chart: Chart, key: str) -> None:
        runs, quoted = self.now[SWEEP].runs, self.scene.view.quoted
        seconds = [getattr(run, key) for run in runs]
        everything = [*seconds, *(getattr(QUOTED, key) if quoted else ())]
        span, ticks = _round_times(min(everything), max(everything))
        across = self._size_axis(chart)
        chart.y_axis.set_named_ticks(ticks)
        corner = "bottom right" if key == "seconds_per_update" else "top right"
        if quoted:
            span = (span[0] / 30, span[1]) if "bottom" in corner else (span[0], span[1] * 10)
        with chart.drawing(across, span, corner):
            self._draw_quoted(chart, getattr(QUOTED, key))
            if self.concealed:
                x, y = np.sqrt(np.prod([across, span], axis=1))
                chart.text("open", x, y, "?", anchor=(0.5, 0.5), size=40)
            else:
                sizes = [run.batch_size for run in runs]
                _series(chart, "measured", sizes, seconds, theme.now.accent, _("measured") if quoted else "")

    def _draw_accuracy(self) -> None:
        chart, look, runs = self.accuracy, theme.now, self.now[SWEEP].runs
        sizes = [run.batch_size for run in runs]
        train, test = (
            100 * np.array([getattr(run.at(self.frame), key) for run in runs])
            for key in ("train_accuracy", "test_accuracy")
        )
        corner = "bottom left" if min(train[0], test[0]) > 45 else "top left"
        with chart.drawing(self._size_axis(chart), (0, 106), corner):
            _series(chart, "train", sizes, train, look.ink, _("training set"))
            _series(chart, "test", sizes, test, look.series[6], _("test set"), DASHED)
            self._draw_quoted(chart, 100 * np.array(QUOTED.train_accuracy))

    def _draw_curves(self) -> None:
        sweep, colours = self.now[SWEEP], [theme.now.series[index] for index in (1, 2, 3, 4, 7)]
        end = sweep.stops[sweep.last if sweep.finished and not self.concealed else -1]
        for chart, key, factor in ((self.loss_curves, "loss", 1), (self.test_curves, "test_accuracy", 100)):
            chart.x_axis.whole = True
            chart.x_axis.set_name(_("epoch") if sweep.budget.compare == "epochs" else _("update"))
            with chart.drawing((0, 1.04 * end), None if key == "loss" else (0, 106), "bottom right"):
                for index, run in enumerate(sweep.runs):
                    values = factor * np.array([getattr(each, key) for each in run.evaluations])
                    now, colour = min(self.frame, len(values) - 1), colours[index % len(colours)]
                    label = _("size {size}").format(size=f"{run.batch_size:,}")
                    label = self.in_figures(label) if key == "loss" else label
                    stops, symbol = sweep.stops[: len(values)], SYMBOLS[index % len(SYMBOLS)]
                    chart.line(f"{index}", stops, values, colour, 2, upto=now, future=not self.concealed)
                    chart.points(f"{index} now", [stops[now]], [values[now]], colour, 11, symbol, label=label)

    def table(self) -> dict[str, Any]:
        rows = [(run, each) for run in self.now[SWEEP].runs for each in run.evaluations]
        return {
            _("batch size"): [run.batch_size for run, _each in rows],
            _("updates"): [each.updates for _run, each in rows],
            _("epochs"): [each.updates / run.per_epoch for run, each in rows],
            _("training loss"): [each.loss for _run, each in rows],
            _("training accuracy"): [each.train_accuracy for _run, each in rows],
            _("test accuracy"): [each.test_accuracy for _run, each in rows],
            _("seconds per update"): [run.seconds_per_update for run, _each in rows],
            _("seconds per epoch"): [run.seconds_per_epoch for run, _each in rows],
        }

    def stated(self) -> tuple[str, ...]:
        return "data.source", "hidden", "activation", "train", "compare", self.scene.compare
