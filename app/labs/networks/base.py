"""What the Networks views share: the inspector, the curves by epoch, the legend and the table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from app.labs.networks.controls import Contestants, ExampleCounts, SetupControls, new_data
from app.view.inspector import Inspector
from app.view.own_data import TableTaker, use_files
from app.view.racer_legend import Legend
from app.view.racer_looks import SYMBOLS, colour_of
from app.view.rule_lines import rule_lines
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import percent
from compute.labs.networks.facts import RunsReadout
from compute.labs.networks.results import BLOWN_UP, TEST_LOSS, TRAIN_LOSS, About, Curves
from compute.labs.networks.scene import NetworksScene
from compute.labs.networks.settings import TITLES
from compute.optimizers.names import rules_of, summary

MEASURES = N_("training loss"), N_("test loss"), N_("training accuracy"), N_("test accuracy")


def data_name(scene: NetworksScene) -> str:
    return (
        scene.data.table.stem[:30]
        if scene.data.source == "table" and scene.data.table
        else _(TITLES[scene.data.source])
    )


def class_names(scene: NetworksScene, about: About) -> list[str]:
    """Only our own are translated."""
    data = scene.data
    ours = data.source == "clothes" or (data.source == "pictures" and data.pictures.is_creatures)
    return [_(name) if ours else name for name in about.classes]


def data_text(scene: NetworksScene, about: About) -> str:
    data = scene.data
    source = _("{file}, predicting {target}") if data.file else "{file}"
    source = source.format(file=data_name(scene), target=about.target[:30])
    text = _("{data}: {train:,} examples to train on and {test:,} to test")
    text = text.format(data=source, train=about.train_examples, test=about.test_examples)
    if data.wrong_labels:
        text += _(", with {share:.0%} of the training labels drawn afresh").format(share=data.wrong_labels)
    return text + _(", standardized") * about.standardized


def accuracy_text(accuracy: float) -> str:
    return _("{share} test accuracy").format(share=percent(accuracy))


def equations_of(run: Curves) -> list[Line]:
    cost = r"(-\hat y_n \cdot \ln y_n)" if run.network.loss == "cross_entropy" else r"|y_n - \hat y_n|^2"
    tip = _("The gradient of the mean cost on the batch B. y is the network's output, and ŷ its target.")
    lines: list[Line] = [[Tex(rf"g = \nabla \tfrac{{1}}{{|B|}} \Sigma_{{n \in B}} {cost}", tip=tip)]]
    racer = run.recipe.racer
    rule = rule_lines(racer)
    if racer.l2:
        l2 = np.format_float_positional(racer.l2, 4, fractional=False, trim="-")
        rule.insert(bool(racer.sam), [Tex(rf"g \leftarrow g + {l2}\,\theta")])
    return lines + rule


class NetworksView(TableTaker[NetworksScene]):
    """Takes a dropped table, or two folders of pictures."""

    def drop(self, paths: list[Path]) -> bool:
        if len(paths) == 2 and all(path.is_dir() for path in paths):
            use_files(self, new_data(self.scene, {"pictures": {"folders": paths}}))
            return True
        return super().drop(paths)

    def with_table(self, source: str, path: Path | None = None) -> dict[str, Any]:
        return new_data(self.scene, {"source": source, "table": path})

    def with_other_columns(self) -> dict[str, Any]:
        return {"loss": None, "weights": None, "biases": None}


class RunsView(NetworksView):
    now: RunsReadout
    words: Mapping[str, str | tuple[str, str]] = {
        "training": N_("The networks are training, and have reached epoch {epoch}."),
        "diverged": N_("{name} has diverged: its training loss grew instead of falling. Try a lower rate."),
        "measuring": N_("Measuring the sharpness…"),
    }

    def add_own_controls(self, inspector: Inspector) -> None:
        """They go between the racers and the data."""

    def add_controls(self, inspector: Inspector) -> Iterator[None]:
        yield
        counts = ExampleCounts()
        self.racers = inspector.add(Contestants(self, counts), presented=True)
        self.add_own_controls(inspector)
        yield
        self.setup = SetupControls(self, inspector, counts)
        card = inspector.card(presented=True)
        card.column.setSpacing(theme.now.px(3))
        self._rule_title, self._shape, self._data = card.heading(""), card.note(), card.note()
        self.rule = card.add(Equation(17))

    def add_legend(self, stage: Stage, row: int, columns: int = 2) -> None:
        self.legend = Legend()
        stage.add("legend", "", self.legend, row, 0, 1, columns, pinned=True)

    def epoch_chart(self, quantity: str, log: bool = False, named: bool = True) -> Chart:
        across = _("epoch") if named else self.in_figures(_("epoch"))
        chart = Chart(across, self.in_figures(quantity), log_y=log)
        chart.x_axis.whole = True
        chart.dragged.connect(self._scrub)
        return chart

    def _scrub(self, epoch: float, _y: float) -> None:
        if not self.concealed:
            self.tab.playback.go_to(int(np.abs(np.array(self.now.stops) - epoch).argmin()))

    def arrange(self) -> None:
        self.racers.arrange()
        self.setup.arrange()

    def slow_formulas(self) -> Iterator[Plain]:
        for line in equations_of(self.now.run):
            yield from line

    def show_inspector(self) -> None:
        now, run = self.now, self.now.run
        if on_all := [each for each in now.runs if each.recipe.racer.train_examples is None]:
            self.setup.counts.learn(on_all[0].about)
        if self.fresh("rule", run.recipe.racer, run.about, run.network.sizes, run.network.loss, now.names):
            self._rule_title.setText(now.names[now.chosen])
            shape = _("A {shape} network with {count:,} parameters, on batches of {batch:,}.")
            sizes = "-".join(map(str, run.network.sizes))
            self._shape.setText(
                shape.format(shape=sizes, count=run.network.parameter_count, batch=run.batch_size)
            )
            self._data.setText(data_text(self.scene, run.about))
            self.rule.set_lines(*equations_of(run))
        for row, each in zip(self.racers.rows, now.runs, strict=False):
            lost, hidden = each.diverged and now.epoch >= each.last, self.concealed and self.frames() == 1
            loss = f"L = {self.reading(each.at(now.epoch, TRAIN_LOSS))}"
            row.show_reading("" if hidden else _("diverged") if lost else loss)

    def epoch_range(self, runs: Iterable[Curves]) -> tuple[float, float]:
        """Fixed while they train, unless a goal may end them early."""
        return 0, 1.02 * max(1, *(run.last if run.recipe.goal else run.recipe.epochs for run in runs))

    def loss_range(
        self, runs: Sequence[Curves], measures: Sequence[int] = (TRAIN_LOSS, TEST_LOSS)
    ) -> tuple[float, float] | None:
        """For a log axis. A run that diverges leaves it."""
        last = self.now.epoch + 1 if self.concealed else None
        parts = [(run, run.measures[:last, measures]) for run in runs]
        losses = np.concatenate(
            [(own.clip(max=own[0]) if run.diverged else own).ravel() for run, own in parts]
        )
        losses = losses[np.isfinite(losses) & (losses > 0)]
        if not losses.size:
            return None
        high = losses.max() * (BLOWN_UP / 3 if any(run.diverged for run in runs) else 1.15)
        return max(losses.min(), 1e-5 * high) / (5 if self.concealed else 1.15), high

    def draw_curves(self, chart: Chart, measure: int) -> None:
        """Call it inside `chart.drawing()`."""
        now = self.now
        for index in sorted(range(len(now.runs)), key=lambda index: index == now.chosen):
            values, colour = (
                now.runs[index].measures[:, measure] * (100 if measure > TEST_LOSS else 1),
                colour_of(index),
            )
            width, last = 3 if index == now.chosen else 2, min(now.epoch, len(values) - 1)
            chart.line(f"racer {index}", None, values, colour, width, upto=last, future=not self.concealed)
            chart.points(f"head {index}", [last], [values[last]], colour, 9, SYMBOLS[index])

    def frames_per_second(self) -> float:
        return max(3.0, self.frames() / 10)

    def frame_label(self) -> str:
        return _("epoch {epoch} / {epochs}").format(
            epoch=f"{self.now.epoch:,}", epochs=f"{self.now.stops[-1]:,}"
        )

    def stated(self) -> tuple[str, ...]:
        return ("activation",)

    def figure_notes(self) -> list[str]:
        now, shape = self.now, self._shape.text().rstrip(".。")
        if len({(run.network.sizes, run.batch_size) for run in now.runs}) > 1:
            shape = _("{setting}: {value}").format(setting=now.names[now.chosen], value=shape)
        racers = [run.recipe.racer for run in now.runs]
        rates = dict.fromkeys(summary(racer.title, racer) for racer in racers)
        return [*rates, *rules_of(racers), self._data.text(), shape]

    def table(self) -> Mapping[str, Sequence[Any]]:
        count = max(run.last for run in self.now.runs) + 1
        columns: dict[str, Sequence[Any]] = {_("epoch"): range(count)}
        for name, run in zip(self.now.names, self.now.runs, strict=True):
            for heading, values in zip(
                MEASURES[: 4 if run.about.classes else 2], run.measures.T, strict=False
            ):
                columns[f"{name}: {_(heading)}"] = [*values.tolist(), *[None] * (count - len(values))]
        return columns
