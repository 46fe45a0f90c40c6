"""What a larger set of hypotheses costs a network: a sweep over width, and deep against wide."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.networks.base import NetworksView, accuracy_text, data_text
from app.labs.networks.controls import ExampleCounts, SetupControls
from app.labs.networks.pictures import FitGrid
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls, on_one_line
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, DOTTED, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown_list, typed_list
from compute.labs.networks.facts import SizeReadout
from compute.labs.networks.names import layers_text
from compute.labs.networks.results import TEST_ACCURACY
from compute.labs.networks.scene import SWEEP


class SizeView(NetworksView):
    now: SizeReadout
    title, opens_on = N_("Model size"), "widths"
    words = {
        "sweeping": N_("The networks are training."),
        "deep_higher": plural_forms(
            "With about {parameters} parameters, deep beats wide: {own} test error against {other}.",
            "With about {parameters} parameters, deep beats wide on all {count} seeds: "
            "{own} test error against {other}.",
        ),
        "deep_lower": N_(
            "With about {parameters} parameters, wide beats deep: {other} test error against {own}."
        ),
        "deep_unclear": N_(
            "With about {parameters} parameters, deep and wide test alike: {own} and {other} error."
        ),
        "deep_diverged": N_("A run with about {parameters} parameters diverged. Try a lower rate."),
        "larger_higher": N_(
            "With {parameters} parameters the test error is {own}, "
            "below the {other} of the best smaller network."
        ),
        "larger_lower": N_(
            "With {parameters} parameters the test error is {own}, "
            "above the {other} of the best smaller network."
        ),
        "larger_unclear": N_(
            "With {parameters} parameters the test error is {own}, and the best smaller network has {other}."
        ),
        "larger_diverged": N_("A run diverged. Try a lower rate."),
        "bound_empty": N_(
            "Hoeffding's bound allows a gap of {bound}, which says nothing. The measured gap is {gap}."
        ),
        "bound": N_("Hoeffding's bound allows a gap of {bound}. The measured gap is {gap}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.errors = Chart(_("parameters"), self.in_figures(_("error rate")), log_x=True)
        self.gaps = Chart(_("parameters"), self.in_figures(_("gap")), log_x=True, log_y=True)
        self.fits = FitGrid()
        stage.add("errors", _("Error rate (%), the mean over the seeds"), self.errors, 0, 0, 2, 1)
        stage.add("gap", _("Gap between test and training error (log scale)"), self.gaps, 0, 1)
        stage.add("boundaries", _("Decision boundaries on the first seed"), self.fits, 1, 1)
        self.equation = Equation(19, height=52, centred=True, card=True)
        stage.add("equation", "", self.equation, 2, 0, 1, 2, pinned=True)
        for chart in (self.errors, self.gaps):
            chart.dragged.connect(self._pick)
        yield
        inspector.text(
            "sizes.widths",
            _("widths of the one hidden layer"),
            read=lambda scene: shown_list(scene.sizes.widths),
            write=lambda text: {"sizes.widths": typed_list(text)},
        )
        tip = _("Each deep network has this many hidden layers, and about as many parameters as a wide one.")
        on_one_line(inspector.slider("sizes.depth", _("deep layers"), 2, 8, tip=tip))
        self._optimizer = inspector.fold(_("Optimizer")).add(
            OptimizerControls(self, f"racers.{self.scene.chosen}", (1e-5, 1.0))
        )
        yield
        self.setup = SetupControls(self, inspector, ExampleCounts(), layers=False)
        self._data = inspector.note()

    def arrange(self) -> None:
        self._optimizer.key = f"racers.{self.scene.chosen}"
        self.setup.arrange()

    def _counts(self) -> np.ndarray:
        return np.array([[network.parameter_count for network in row] for row in self.now[SWEEP].networks])

    def _pick(self, parameters: float, _y: float) -> None:
        if not self.concealed:
            self.tab.playback.go_to(int(abs(np.log(self._counts()[0] / parameters)).argmin()))

    def draw(self) -> None:
        now, look, sweep, counts = self.now, theme.now, self.now[SWEEP], self._counts()
        frame, future, colours = self.frame, not self.concealed, (look.series[1], look.series[4])
        names = (
            _("one hidden layer"),
            _("{count} hidden layers").format(count=len(sweep.networks[1][0].sizes) - 2),
        )
        x, shown_part = (counts.min() / 1.3, counts.max() * 1.3), slice(None if future else frame + 1)
        top = np.nanmax([*now.errors[:, shown_part].ravel(), 0.05])
        with self.errors.drawing(x=x, y=(-3 * top, min(140 * top, 104))):
            for row, (name, colour) in enumerate(zip(names, colours, strict=True)):
                train, test = 100 * now.errors[row].T
                self.errors.line(
                    f"test {row}",
                    counts[row],
                    test,
                    colour,
                    3,
                    label=_("{shape}: test").format(shape=name),
                    upto=frame,
                    future=future,
                )
                self.errors.line(
                    f"train {row}",
                    counts[row],
                    train,
                    colour,
                    2,
                    DASHED,
                    _("{shape}: training").format(shape=name),
                    frame,
                    future,
                )
                self.errors.points(
                    f"widths {row}", counts[row, : frame + 1], test[: frame + 1], colour, 11, "sd"[row]
                )
        bounds = [now.bound(place) for place in range(self.frames())]
        gaps = abs(np.diff(now.errors[0], axis=1)[:, 0])
        with self.gaps.drawing(x=x, y=(1e-3, max(bounds) * (2000 if sweep.fits else 30)), legend="top left"):
            self.gaps.rule("certain", y=1, style=DOTTED)
            self.gaps.line(
                "bound",
                counts[0],
                bounds,
                look.bad,
                3,
                label=_("ε of Hoeffding's bound"),
                upto=frame,
                future=future,
            )
            self.gaps.points(
                "gap",
                counts[0, : frame + 1],
                gaps[: frame + 1].clip(1.3e-3),
                colours[0],
                11,
                "s",
                label=_("measured, with one hidden layer"),
            )
        self._show_fits(colours)
        bits = 32 if now.scene_of(SWEEP).precision == "single" else 64
        tip = _("Each of the P parameters is {bits} bits. N is the number of training examples.").format(
            bits=bits
        )
        numbers = f"P = {counts[0, frame]:,},  N = {sweep.about.train_examples:,},  δ = 0.05"
        formula = r"\varepsilon = \sqrt{\ln(2|H|/\delta) / (2N)},"
        self.equation.set_lines(
            [Tex(formula, tip=tip), Plain(" "), Tex(rf"|H| = 2^{{{bits}P}},", tip=tip), Plain(" " + numbers)]
        )
        self._data.setText(data_text(now.scene_of(SWEEP), sweep.about))
        self.setup.counts.learn(sweep.about)

    def _show_fits(self, colours: tuple[str, str]) -> None:
        sweep, frame, planar = self.now[SWEEP], self.frame, len(self.now[SWEEP].about.features) == 2
        self.stage.set_wanted("boundaries", planar)
        self.stage.share(rows=(1, 1, 0) if planar else (1, 0, 0), columns=(1, 1))
        rows = [row for row in range(2) if (row, frame) in sweep.fits]
        texts = [
            (
                (layers_text(sweep.networks[row][frame].sizes[1:-1]), colours[row]),
                (
                    accuracy_text(sweep.outcomes[row, frame, 0, TEST_ACCURACY]),
                    theme.now.muted,
                ),
            )
            for row in rows
        ]
        self.fits.show_fits([sweep.fits[row, frame] for row in rows], texts)

    def frames_per_second(self) -> float:
        return 1.0

    def frame_label(self) -> str:
        return _("width {width:,}").format(width=self.now[SWEEP].networks[0][self.frame].sizes[1])

    def table(self) -> Mapping[str, Sequence[Any]]:
        networks, errors = sum(self.now[SWEEP].networks, ()), self.now.errors.reshape(-1, 2)
        return {
            _("hidden layers' widths"): [shown_list(network.sizes[1:-1]) for network in networks],
            _("parameters"): [network.parameter_count for network in networks],
            _("training error"): errors[:, 0].tolist(),
            _("test error"): errors[:, 1].tolist(),
        }

    def stated(self) -> tuple[str, ...]:
        return f"racers.{self.scene.chosen}", "activation", "epochs", "batch_size"

    def figure_notes(self) -> list[str]:
        return [self._data.text()]
