"""Real training: sweep the batch size on a network, and hold the lecture's claims against the result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.batches import training_words as words
from app.labs.batches.claims import ClaimsTable
from app.labs.batches.data import DataControls, TableTaker
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls, on_one_line
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, SOLID, Chart
from app.widgets.text.equation import Equation
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown_list, typed_list, typed_widths
from compute.labs.batches.claims import duration, findings
from compute.labs.batches.results import QUOTED, Sweep
from compute.network.model import ACTIVATION_TITLES

SYMBOLS = ("o", "s", "t1", "d", "t", "p", "h", "star")


def _round_times(low: float, high: float) -> tuple[tuple[float, float], dict[float, str]]:
    """A range of whole decades, which holds still as timings settle, and its ticks."""
    first, last = int(np.floor(np.log10(low / 1.15))), int(np.ceil(np.log10(high * 1.15)))
    powers = range(first, last + 1, 1 + (last - first) // 6)
    return (10.0**first / 1.3, 10.0**last * 1.3), {10.0**power: duration(10.0**power) for power in powers}


class TrainingView(TableTaker):
    name, title, needs = "training", N_("Real training"), ("sweep",)

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.stage = stage
        self.per_update, self.per_epoch = (
            Chart(_("batch size"), _("time"), log_x=True, log_y=True) for _each in range(2)
        )
        self.accuracy = Chart(_("batch size"), _("accuracy, %"), log_x=True)
        self.loss_curves, self.test_curves = Chart("", _("loss L"), log_y=True), Chart("", _("accuracy, %"))
        self.claims = ClaimsTable()
        self.equation = Equation(18, height=40, centred=True, card=True)
        stage.add("update", _("Time per update"), self.per_update, 0, 0)
        stage.add("epoch", _("Time per epoch"), self.per_epoch, 0, 1)
        stage.add("loss", _("Training loss"), self.loss_curves, 0, 0)
        stage.add("test", _("Test accuracy"), self.test_curves, 0, 1)
        stage.add("accuracy", _("Accuracy"), self.accuracy, 0, 2)
        stage.add("equation", "", self.equation, 2, 0, columns=3, pinned=True)
        stage.add("claims", _("The lecture's claims, on this computer"), self.claims, 1, 0, columns=3)
        stage.share((6, 4, 0), (1, 1, 1))
        self._build_controls(inspector)

    def _build_controls(self, inspector: Inspector) -> None:
        tip = _("One network is trained with each. A size above the training set's is the full batch.")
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
        inspector.choice("compare", "", comparisons).menu.setAccessibleName(_("What all sizes share"))
        self._lengths = {
            "epochs": inspector.slider("epochs", _("epochs"), 1, 200, log=True),
            "updates": inspector.slider("updates", _("updates"), 10, 10_000, log=True),
            "accuracy": inspector.slider(
                "accuracy",
                _("accuracy"),
                0.5,
                1.0,
                tip=_("A run stops once it gets this share of the training set right."),
            ),
        }
        for slider in self._lengths.values():
            on_one_line(slider)
        charts = {"time": _("Chart the timings"), "learning": _("Chart the learning curves")}
        inspector.choice("view.charts", "", charts).menu.setAccessibleName(_("Charts"))
        tip = _("Quoted from the lecture's plots, not measured: MNIST, 60,000 pictures, on a V100.")
        inspector.toggle("view.quoted", _("The lecture's GPU figures"), tip=tip)
        inspector.button(_("Measure again"), self.tab.compute_again, _("Only the timings can change."))
        inspector.fold(_("Optimizer")).add(OptimizerControls(self, "train", rates=(1e-4, 2.0)))

        network = inspector.fold(_("Network"))
        network.text(
            "hidden",
            _("hidden layers' widths"),
            tip=_("Such as 64, 32; 0 for none."),
            read=lambda scene: shown_list(scene.hidden),
            write=lambda text: {"hidden": typed_widths(text)},
        )
        names = {name: _(title) for name, title in ACTIVATION_TITLES.items()}
        network.choice("activation", _("activation"), names)
        network.number(
            "seed", _("seed"), tip=_("Decides the starting weights, the shuffles and the test set.")
        )
        self._patience = network.number("most_updates", _("give up after updates"))

        self._data = DataControls(self, inspector)

    @property
    def sweep(self) -> Sweep:
        return self.result("sweep")

    def arrange(self) -> None:
        scene = self.scene
        self._data.arrange()
        for key, slider in self._lengths.items():
            slider.setVisible(key == scene.compare)
        self._patience.setVisible(scene.compare == "accuracy")
        for name, charts in (
            ("update", "time"),
            ("epoch", "time"),
            ("loss", "learning"),
            ("test", "learning"),
        ):
            self.stage.set_wanted(name, scene.view.charts == charts)

    def frames(self) -> int:
        return self.sweep.last + 1

    def frame_label(self) -> str:
        sweep = self.sweep
        text = _("epoch {now} / {last}") if sweep.course.compare == "epochs" else _("update {now} / {last}")
        last = sweep.stops[sweep.last if sweep.finished else -1]
        return text.format(now=f"{sweep.stops[self.frame]:,}", last=f"{last:,}")

    def draw(self) -> None:
        sweep, view = self.sweep, self.scene.view
        if view.charts == "learning":
            self._draw_curves()
        elif self.fresh("times", sweep, view.quoted):
            self._draw_times(self.per_update, "seconds_per_update")
            self._draw_times(self.per_epoch, "seconds_per_epoch")
        self._draw_accuracy()
        self._data.show_digits(sweep.digits)
        self.stage.panels["accuracy"].set_title(words.accuracy_title(sweep, self.frame))
        self.equation.set_lines(words.equation(sweep))
        title = _("The lecture's claims, on this computer")
        if view.quoted:
            title = _("The lecture's claims, on this computer (quoted: training on MNIST with a V100)")
        self.stage.panels["claims"].set_title(title)
        self.claims.show_findings({} if self.concealed else findings(sweep, self.frame))

    def _size_axis(self, chart: Chart) -> tuple[float, float]:
        sizes = [run.batch_size for run in self.sweep.runs] + list(
            QUOTED.batch_sizes
        ) * self.scene.view.quoted
        low, high = min(sizes), max(sizes)
        powers = [10**power for power in range(10) if low <= 10**power <= high]
        ticks = powers[:: 1 + len(powers) // 5] if len(powers) > 1 else [low, high]
        chart.set_ticks(x={size: f"{size:,}" for size in ticks})
        return low / 1.6, high * 1.6

    def _series(
        self, chart: Chart, name: str, x: Any, y: Any, colour: str, label: str, style: Any = SOLID
    ) -> None:
        symbol = {SOLID: "o", DASHED: "s", DOTTED: "t1"}[style]
        chart.line(f"{name} line", x, y, colour, 2.5, style)
        chart.points(name, x, y, colour, 11, symbol, hollow=style != SOLID, label=label)

    def _draw_times(self, chart: Chart, key: str) -> None:
        runs, quoted = self.sweep.runs, self.scene.view.quoted
        seconds = [getattr(run, key) for run in runs]
        everything = [*seconds, *(getattr(QUOTED, key) if quoted else ())]
        span, ticks = _round_times(min(everything), max(everything))
        across = self._size_axis(chart)
        chart.y_axis.set_named_ticks(ticks)
        corner = "bottom right" if key == "seconds_per_update" else "top right"
        if quoted:
            span = (span[0] / 30, span[1]) if "bottom" in corner else (span[0], span[1] * 10)
        with chart.drawing(across, span, corner):
            if quoted:
                self._series(
                    chart,
                    "quoted",
                    QUOTED.batch_sizes,
                    getattr(QUOTED, key),
                    theme.now.series[5],
                    _("GPU, quoted"),
                    DOTTED,
                )
            if self.concealed:
                chart.text(
                    "open",
                    np.sqrt(across[0] * across[1]),
                    np.sqrt(span[0] * span[1]),
                    "?",
                    anchor=(0.5, 0.5),
                    size=40,
                )
            else:
                sizes = [run.batch_size for run in runs]
                self._series(
                    chart, "measured", sizes, seconds, theme.now.accent, _("measured") if quoted else ""
                )

    def _draw_accuracy(self) -> None:
        chart, look, runs = self.accuracy, theme.now, self.sweep.runs
        sizes = [run.batch_size for run in runs]
        train, test = (
            100 * np.array([getattr(run.at(self.frame), key) for run in runs])
            for key in ("train_accuracy", "test_accuracy")
        )
        corner = "bottom left" if min(train[0], test[0]) > 45 else "top left"
        with chart.drawing(self._size_axis(chart), (0, 106), corner):
            self._series(chart, "train", sizes, train, look.ink, _("training set"))
            self._series(chart, "test", sizes, test, look.series[6], _("test set"), DASHED)
            if self.scene.view.quoted:
                quoted = 100 * np.array(QUOTED.train_accuracy)
                self._series(
                    chart,
                    "quoted",
                    QUOTED.batch_sizes,
                    quoted,
                    look.series[5],
                    _("GPU, quoted"),
                    DOTTED,
                )

    def _draw_curves(self) -> None:
        sweep, colours = self.sweep, [theme.now.series[index] for index in (1, 2, 3, 4, 7)]
        end = sweep.stops[sweep.last if sweep.finished and not self.concealed else -1]
        for chart, key, factor in ((self.loss_curves, "loss", 1), (self.test_curves, "test_accuracy", 100)):
            chart.x_axis.whole = True
            chart.x_axis.set_name(_("epoch") if sweep.course.compare == "epochs" else _("update"))
            with chart.drawing((0, 1.04 * end), None if key == "loss" else (0, 106), "bottom right"):
                for index, run in enumerate(sweep.runs):
                    values = factor * np.array([getattr(look, key) for look in run.looks])
                    now, colour = min(self.frame, len(values) - 1), colours[index % len(colours)]
                    label = "" if key == "loss" else _("size {size}").format(size=f"{run.batch_size:,}")
                    chart.line(
                        f"{index}",
                        sweep.stops[: len(values)],
                        values,
                        colour,
                        2,
                        upto=now,
                        future=not self.concealed,
                    )
                    chart.points(
                        f"{index} now",
                        [sweep.stops[now]],
                        [values[now]],
                        colour,
                        11,
                        SYMBOLS[index % len(SYMBOLS)],
                        label=label,
                    )

    def caption(self) -> str:
        return words.caption(self.sweep, self.frame)

    def facts(self) -> dict[str, Fact]:
        return words.facts(self.sweep, self.frame)

    def table(self) -> Mapping[str, Sequence[Any]]:
        rows = [(run, look) for run in self.sweep.runs for look in run.looks]
        return {
            _("batch size"): [run.batch_size for run, _look in rows],
            _("updates"): [look.updates for _run, look in rows],
            _("epochs"): [look.updates / run.per_epoch for run, look in rows],
            _("training loss"): [look.loss for _run, look in rows],
            _("training accuracy"): [look.train_accuracy for _run, look in rows],
            _("test accuracy"): [look.test_accuracy for _run, look in rows],
            _("seconds per update"): [run.seconds_per_update for run, _look in rows],
            _("seconds per epoch"): [run.seconds_per_epoch for run, _look in rows],
        }
