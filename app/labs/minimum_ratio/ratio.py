"""The lecture's scatter of loss against minimum ratio, and one run from close by."""

from collections.abc import Iterator

import numpy as np

from app.labs.minimum_ratio.base import RunsView, sign_colours
from app.system import opengl
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.surface_pair import follow_scene, show_surface
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Curve, Marker
from app.widgets.surface.view3d import SurfaceView3D
from app.widgets.text.equation import Equation, Plain, Tex
from app.widgets.text.labels import tooltip
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.minimum_ratio.facts import RatioReadout
from compute.labs.minimum_ratio.results import FLAT, NEGATIVE, POSITIVE, ChosenRun, sign_counts
from compute.labs.minimum_ratio.scene import CHOSEN, RUNS

FAINTEST = 1e-10  # The spectrum's axis is linear below this, and logarithmic above.
TICKS = -100, -0.01, -1e-6, 0, 1e-6, 0.01, 100  # Evenly spaced on that axis.


def signed_log(values: np.ndarray | float) -> np.ndarray:
    return np.sign(values) * (np.log10(FAINTEST + np.abs(values)) - np.log10(FAINTEST))


def _piles(losses: np.ndarray) -> list[np.ndarray]:
    """Groups of runs whose losses are so alike that their dots look like one."""
    losses = np.sort(losses[losses > 0])
    groups = np.split(losses, np.flatnonzero(losses[1:] > 1.1 * losses[:-1]) + 1)
    return [group for group in groups if len(group) > 1 and group[-1] < 1.25 * group[0]]


class RatioView(RunsView):
    now: RatioReadout
    title = N_("Minimum ratio")
    words = {
        "all_diverged": N_("Every run has diverged. Lower the learning rate or the starting scale."),
        "trend_clear": N_(
            "A lower loss goes with a higher ratio: it averages {best} in the best fifth of the "
            "runs and {worst} in the worst."
        ),
        "trend_none": N_(
            "There is no clear trend: the ratio averages {best} in the best fifth of the runs and "
            "{worst} in the worst."
        ),
        "trend_reversed": N_(
            "The trend is reversed: the ratio averages {best} in the best fifth of the runs and "
            "{worst} in the worst."
        ),
        "too_few": N_("There are too few runs to show a trend."),
        "minima": plural_forms("{count} run reaches a ratio of 1.", "{count} runs reach a ratio of 1."),
        "no_minimum": N_("No ratio is above {ratio}."),
        "unsettled": N_("The gradient is still large in {count} of the {total} runs."),
        "some_diverged": plural_forms(
            "{count} run diverged and is left out.", "{count} runs diverged and are left out."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.scatter = Chart(_("minimum ratio"), _("loss L"), log_y=True)
        self.spectrum = Chart(_("rank, from the lowest"), _("eigenvalue λ"))
        self.fit = Chart(_("input x"), _("output y"))
        self.slice = SurfaceView3D() if opengl.available() else ContourMap()
        self.equation = Equation(20, height=40, centred=True, card=True)
        stage.add("scatter", _("Each dot is a trained network"), self.scatter, hint=_("click one"))
        self.slice_panel = stage.add("slice", " ", self.slice, 0, 1)
        self.spectrum_panel = stage.add("spectrum", " ", self.spectrum, 1, 0)
        self.fit_panel = stage.add("fit", " ", self.fit, 1, 1)
        stage.add("equation", "", self.equation, 2, 0, columns=2, pinned=True)
        stage.share((3, 2, 0), (6, 5))
        stage.share_when_low({"scatter": 7, "slice": 6, "spectrum fit": 8})
        self.slice.setToolTip(tooltip(_("uₙ is the step along the eigenvector with the n-th lowest λ.")))
        self.spectrum.setToolTip(tooltip(_("Click an eigenvalue to slice the loss along its eigenvector.")))
        self.fit.setToolTip(tooltip(_("The dots are the targets ŷ, and the line is the network's output.")))
        self.scatter.dragged.connect(self._choose_run)
        self.spectrum.dragged.connect(self._choose_eigenvector)
        follow_scene(self, self.slice)

        yield
        inspector.number("view.run", _("chosen network"))
        inspector.row(
            inspector.button(
                _("Lower loss"), lambda: self._walk(-1), _("Choose the run with the next lower loss.")
            ),
            inspector.button(
                _("Higher loss"), lambda: self._walk(1), _("Choose the run with the next higher loss.")
            ),
        )
        self.add_experiment(inspector)
        fold = inspector.fold(_("The slice"))
        tip = _("Counted from the lowest eigenvalue.")
        fold.number("view.first", _("first eigenvector"), tip=tip)
        fold.number("view.second", _("second eigenvector"), tip=tip, read=lambda scene: scene.second_rank)
        tip = _("At 1, the slice covers the region that the Hessian still describes well.")
        fold.slider("view.reach", _("width"), 0.1, 100.0, log=True, tip=tip)

    def frame_label(self) -> str:
        total = self.now.scene_of(RUNS).networks
        return _("{count} / {total} networks").format(count=f"{self.frame + 1:,}", total=f"{total:,}")

    def draw(self) -> None:
        chosen, tolerance = self.now[CHOSEN], self.scene.flat_tolerance
        if self.fresh("scatter", self.now[RUNS], self.frame, chosen, tolerance):
            self._draw_scatter(chosen)
        if self.fresh("run", chosen, tolerance, self.slice_panel.isHidden()):
            self._draw_spectrum(chosen)
            self._draw_fit(chosen)
            self._mark_slice(chosen)
            self._write_equation(chosen)
        show_surface(self, self.slice, chosen.slice)

    def _draw_scatter(self, chosen: ChosenRun) -> None:
        look, chart, tolerance = theme.now, self.scatter, self.scene.flat_tolerance
        runs, every = self.now.runs, self.now[RUNS].losses
        ratios, late = self.now.ratios, ~runs.settled & ~runs.diverged
        drawable = every[every > 0]
        span = (drawable.min() / 1.6, min(drawable.max(), 1e300) * 1.6) if len(drawable) else None
        with chart.drawing(x=(0, 1.04), y=span, legend="bottom left"):
            chart.rule("minimum", x=1, style=DASHED, label=_("all eigenvalues positive"))
            size = 9 if len(every) <= 400 else 6
            chart.points("settled", ratios[runs.settled], runs.losses[runs.settled], look.series[2], size)
            for pile in _piles(runs.losses[ratios == 1]):
                chart.text(f"pile {pile[0]}", 0.985, pile.mean(), f"{len(pile)} ×", look.ink, (1, 0.5), 15)
            if late.any():
                label = _("‖g‖ still large ({count})").format(count=late.sum())
                chart.points("late", ratios[late], runs.losses[late], look.series[1], 11, "t1", label=label)
            if (fifths := self.now.fifths) and not self.concealed:
                chart.line("trend", fifths.ratios, fifths.losses, look.ink, label=_("middle of each fifth"))
            if chosen.index <= self.frame:
                ratio, loss = chosen.run.ratios(tolerance), chosen.run.losses
                chart.points("halo", ratio, loss, look.paper, 24)
                chart.points("chosen", ratio, loss, look.ink, 24, "star")

    def _draw_spectrum(self, chosen: ChosenRun) -> None:
        chart, tolerance, eigenvalues = self.spectrum, self.scene.flat_tolerance, chosen.run.eigenvalues[0]
        title = _("Network {number}: eigenvalues of its Hessian (signed log scale)")
        self.spectrum_panel.set_title(title.format(number=chosen.index + 1))
        heights, places = signed_log(eigenvalues), np.arange(len(eigenvalues)) + 1
        ends = (0.3, len(eigenvalues) + 0.7)
        low, high = np.nanmin([*heights, signed_log(-0.1)]) - 0.5, np.nanmax([*heights, signed_log(50)]) + 1
        chart.set_ticks(y={float(signed_log(at)): shown(at).replace("1×", "") for at in TICKS})
        labels = _("{count} negative"), _("{count} flat"), _("{count} positive")
        counts, edge = sign_counts(eigenvalues, tolerance), signed_log(tolerance)
        with chart.drawing(x=ends, y=(low, high)):
            if self.concealed or chosen.run.diverged[0]:
                return
            chart.band("flat band", ends, [-edge] * 2, [edge] * 2, theme.now.faint)
            for kind, colour in enumerate(sign_colours()):
                own = slice(counts[:kind].sum(), counts[: kind + 1].sum())
                if counts[kind]:
                    chart.bars(f"bars {kind}", places[own], heights[own], colour)
            # Each count stands where no bar can: above the negative ones, or below the others.
            middle = min(counts[NEGATIVE] + max(counts[FLAT] / 2, 0.11 * ends[1]), 0.6 * ends[1])
            spots = (ends[0], high, (0, 0)), (middle, low, (0.5, 1)), (ends[1], low, (1, 1))
            for kind, (x, y, anchor) in enumerate(spots):
                colour = theme.now.muted if kind == FLAT else sign_colours()[kind]
                chart.text(f"count {kind}", x, y, labels[kind].format(count=counts[kind]), colour, anchor, 15)
            if not self.slice_panel.isHidden():
                ranks = list(chosen.ranks)
                chart.points("sliced", places[ranks], heights[ranks], theme.now.ink, 10, "d")

    def _draw_fit(self, chosen: ChosenRun) -> None:
        title = _("Its fit to the targets ŷ (dots): L = {loss}").format(loss=shown(chosen.run.losses[0], 3))
        self.fit_panel.set_title(title)
        x, y = chosen.fit.T
        reach = 3.0 if np.abs(y).max() > 1.5 else 1.5
        with self.fit.drawing(x=(x[0] - 0.1, x[-1] + 0.1), y=(-reach, reach)):
            self.fit.line("network", x, np.clip(y, -1e3, 1e3), theme.now.series[2])
            self.fit.points("targets", chosen.examples[:, 0], chosen.examples[:, 1], theme.now.ink, 8)

    def _mark_slice(self, chosen: ChosenRun) -> None:
        first, second = chosen.slice.variables
        title = _("Its loss along the eigenvectors {first} and {second}")
        self.slice_panel.set_title(title.format(first=first, second=second) + " (◆)")
        overlays: list[Curve | Marker] = []
        if not chosen.run.diverged[0]:
            for axis, rank in enumerate(chosen.ranks):
                eigenvalue = chosen.run.eigenvalues[0, rank]
                kind = sign_counts(np.array([eigenvalue]), self.scene.flat_tolerance).argmax()
                line = np.zeros((41, 2))
                line[:, axis] = np.linspace(*chosen.slice.domain[axis], len(line))
                label = "" if self.concealed else f"λ = {shown(eigenvalue, 2)}"
                colour = theme.now.ink if self.concealed else sign_colours()[kind]
                overlays.append(Curve(line, colour, dashed=kind != POSITIVE))
                overlays.append(Marker(line[-1], colour, "diamond", label, 5))
            overlays.append(Marker((0.0, 0.0), theme.now.ink, "star", size=9))
        self.slice.set_overlays("axes", overlays)

    def _write_equation(self, chosen: ChosenRun) -> None:
        run, tolerance = chosen.run, self.scene.flat_tolerance
        tip = _("An eigenvalue λ of the Hessian counts as positive when it is above the flat tolerance.")
        line = [Plain(_("minimum ratio = positive eigenvalues ÷ all"), tip=tip)]
        if run.diverged[0]:
            line.append(Plain(_("(none: this run diverged)"), theme.now.muted))
        elif not self.concealed:
            positive, ratio = sign_counts(run.eigenvalues[0], tolerance)[POSITIVE], run.ratios(tolerance)[0]
            norm = _("The length of the gradient where training stopped.")
            line.append(Plain(f"= {positive} ÷ {run.eigenvalues.shape[1]} = {ratio:.2f},"))
            line += [Tex(r"\quad\|g\|", tip=norm), Plain(f"= {shown(run.gradient_norms[0])}", tip=norm)]
        self.equation.set_lines(line)

    def _choose_run(self, ratio: float, loss: float) -> None:
        corner, far = self.scatter.pixel_of(0, 1), self.scatter.pixel_of(1, 10)
        across = (self.now.ratios - ratio) * (far.x() - corner.x())
        up = (self.scatter.y_axis.placed(self.now.runs.losses) - np.log10(loss)) * (far.y() - corner.y())
        distances = np.hypot(across, up)
        if np.isfinite(distances).any():
            self.edit({"view.run": int(np.nanargmin(distances)) + 1})

    def _choose_eigenvector(self, place: float, _height: float) -> None:
        self.edit({"view.first": int(np.clip(round(place), 1, self.scene.network.parameter_count))})

    def _walk(self, direction: int) -> None:
        if self.now.get(RUNS):
            order = np.argsort(self.now.runs.losses, kind="stable").tolist()
            place = order.index(min(self.scene.view.run, len(order)) - 1) + direction
            self.edit({"view.run": order[min(max(place, 0), len(order) - 1)] + 1})

    def check(self) -> tuple[str, bool]:
        facts = self.facts()
        holds = facts["trend"].value == "clear" and facts["minima"].value == 0
        return _("A lower loss goes with a higher minimum ratio, and no run reaches 1."), holds
