"""What each view of the Critical points lab shows at a frame: its facts, and what its caption claims."""

import math
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown, shown_pair
from compute.critical.findings import Findings
from compute.labs.critical.results import METHODS, AtProbe, Reading
from compute.labs.critical.scene import ESCAPE, POINTS, PROBE, RING, SLICES, TAYLOR, WORKING, CriticalScene
from compute.runs.results import Run
from compute.surfaces.scene import SURFACE

NO_DERIVATIVES = ("undefined", "kink")
SLICE_NAMES = ("u₁", "u₂", "v")


class CriticalReadout(Readout[CriticalScene]):
    """Each view needs the surface, and then a job of its own."""

    @property
    def at_probe(self) -> AtProbe:
        return self[self.needs[1]]

    @property
    def reading(self) -> Reading:
        return self.at_probe.reading

    @property
    def found(self) -> Findings | None:
        """Only if they belong to the surface on show."""
        found, surface = self.get(POINTS), self.get(SURFACE)
        return found if found and surface and found.formula == surface.formula else None

    def with_eigenvalues(self, name: str, **evidence: str) -> Situation:
        low, high = self.reading.eigenvalues
        return Situation(name, low=shown(low, 3), high=shown(high, 3), **evidence)

    def facts(self) -> dict[str, Fact]:
        reading, norm = self.reading, float(np.hypot(*self.reading.gradient))
        (a, b), (_b, c) = reading.hessian.tolist()
        first, second = reading.eigenvectors.tolist()
        facts = {
            "probe": Fact(_("the probe's position"), reading.at),
            "kind": Fact(_("the kind of point at the probe"), reading.kind),
            "loss": Fact(_("the loss at the probe"), reading.value),
            "gradient": Fact(_("the gradient at the probe"), tuple(reading.gradient.tolist())),
            "gradient_norm": Fact(_("the size of the gradient at the probe"), norm),
            "hessian11": Fact(_("the Hessian's upper left entry"), a),
            "hessian12": Fact(_("the Hessian's entry off the diagonal"), b),
            "hessian22": Fact(_("the Hessian's lower right entry"), c),
            "eigenvalue1": Fact(_("the lower eigenvalue"), float(reading.eigenvalues[0])),
            "eigenvalue2": Fact(_("the higher eigenvalue"), float(reading.eigenvalues[1])),
            "eigenvector1": Fact(_("the lower eigenvalue's eigenvector"), tuple(first)),
            "eigenvector2": Fact(_("the higher eigenvalue's eigenvector"), tuple(second)),
        }
        if found := self.found:
            facts |= {
                "minimum_count": Fact(_("minima in view"), found.count("minimum")),
                "maximum_count": Fact(_("maxima in view"), found.count("maximum")),
                "saddle_count": Fact(_("saddles in view"), found.count("saddle")),
                "degenerate_count": Fact(_("inconclusive points in view"), found.count("degenerate")),
                "point_count": Fact(_("isolated critical points in view"), len(found.at)),
                "curve_count": Fact(_("curves of critical points in view"), len(found.curves)),
            }
            if len(saddles := found.at[found.kinds == "saddle"]) == 1:
                facts["saddle"] = Fact(_("the saddle's position"), tuple(saddles[0].tolist()))
        return facts


class ProbeReadout(CriticalReadout):
    name, needs = "probe", (SURFACE, PROBE)

    @property
    def run(self) -> Run:
        return next(iter(self[PROBE].runs.values()))

    @property
    def step(self) -> int:
        return min(self.frame, self.run.last)

    @property
    def sliding(self) -> bool:
        """Whether the step that led to this frame, or the first, went along u₁."""
        return bool(self[PROBE].slides[max(self.step - 1, 0) :][:1].any())

    @property
    def stuck(self) -> bool:
        moved = np.abs(self.run.points[self.step] - self.run.points[0]) / np.ptp(self.scene.domain, axis=1)
        return bool(moved.max() < 1e-6)

    def frames(self) -> int:
        return self.scene_of(PROBE).steps + 1

    def situations(self) -> Iterator[Situation]:
        kind, run, step = self.reading.kind, self.run, self.step
        yield self.with_eigenvalues(kind, norm=shown(np.hypot(*self.reading.gradient), 3))
        if kind not in ("saddle", "maximum", "slope") and not self[PROBE].slides.any():
            return
        if step == 0 and run.last and not self.sliding:
            yield Situation("play_hint")
        elif step == run.last and run.verdict.status == "diverged":
            yield run.verdict.situation(_(METHODS["gd"]))
        else:
            yield Situation(self._doing(), loss=shown(run.losses[step], 3), step=f"{step:,}")

    def _doing(self) -> str:
        if self.sliding:
            return "sliding"
        if self[PROBE].slides[: self.step].any():
            return "after_slide"
        if not self.stuck or self.reading.kind == "slope":
            return "descending"
        if self.scene.slide and self.reading.can_escape:
            return "stride_too_long"
        return "stuck_on_maximum" if self.reading.kind == "maximum" else "stuck"

    def facts(self) -> dict[str, Fact]:
        run, moved = self.run, self.run.points[-1] - self.run.points[0]
        return super().facts() | {
            "step": Fact(_("the step"), self.step),
            "descent_loss": Fact(_("the descent's loss now"), float(run.losses[self.step])),
            "final_loss": Fact(_("the descent's final loss"), float(run.losses[-1])),
            "end": Fact(_("where the descent ends"), tuple(run.points[-1].tolist())),
            "status": Fact(_("how the descent ends"), run.verdict.status),
            "distance": Fact(_("how far the descent moves"), float(np.hypot(*moved))),
        }


class TaylorReadout(CriticalReadout):
    name, needs = "taylor", (SURFACE, TAYLOR)

    def situations(self) -> Iterator[Situation]:
        taylor = self[TAYLOR]
        losses = {"estimate": shown(taylor.estimate), "actual": shown(taylor.actual)}
        if self.reading.kind in NO_DERIVATIVES:
            yield Situation(self.reading.kind)
        elif not np.isfinite(taylor.actual):
            yield from (Situation("theta_undefined"), Situation("nearer_hint"))
        elif self.reading.is_critical and taylor.order == 2:
            yield Situation("bend_alone", **losses)
        else:
            yield from (Situation("predicts", **losses), Situation("error_hint"))

    def facts(self) -> dict[str, Fact]:
        taylor = self[TAYLOR]
        return super().facts() | {
            "offset": Fact("θ − θ′", taylor.offset),
            "constant_term": Fact(_("the first term of Taylor's formula"), taylor.terms[0]),
            "gradient_term": Fact(_("the gradient's term"), taylor.terms[1]),
            "hessian_term": Fact(_("the Hessian's term"), taylor.terms[2]),
            "estimate": Fact(_("Taylor's estimate of the loss at θ"), taylor.estimate),
            "actual": Fact(_("the real loss at θ"), taylor.actual),
            "error": Fact(_("the error of Taylor's estimate"), taylor.error),
        }


class SlicesReadout(CriticalReadout):
    name, needs = "slices", (SURFACE, SLICES)

    def situations(self) -> Iterator[Situation]:
        kind, lowest = self.reading.kind, self[SLICES].slices[2].shape == "minimum"
        if kind in (*NO_DERIVATIVES, "too_flat"):
            yield Situation(kind)
        elif not self.scene.view.eigenvector_slices:
            yield from map(Situation, ("minimum_along_v", "turn_hint") if lowest else ("none_along_v",))
        elif kind in ("saddle", "slope"):
            yield self.with_eigenvalues(f"{kind}_like_minimum" if lowest else kind)
        else:
            yield self.with_eigenvalues("same_bend" if kind in ("minimum", "maximum") else "zero_eigenvalue")

    def facts(self) -> dict[str, Fact]:
        facts = super().facts()
        for key, name, each in zip(("u1", "u2", "v"), SLICE_NAMES, self[SLICES].slices, strict=True):
            for part, label, value in (
                ("shape", _("what the probe is in the slice along {name}"), each.shape),
                ("curvature", _("the curvature along {name}"), each.curvature),
                ("slope", _("the slope along {name}"), each.slope),
            ):
                facts[f"{key}_{part}"] = Fact(label.format(name=name), value)
        return facts


class Step(IntEnum):
    """The frames of By hand."""

    LOSS, SLOPES, BENDS, GRADIENT, HESSIAN, DETERMINANT, EIGENVALUES, EIGENVECTOR, FORM, CHECK = range(10)


class HandReadout(CriticalReadout):
    name, needs = "hand", (SURFACE, WORKING)

    def frames(self) -> int:
        return len(Step)

    def situations(self) -> Iterator[Situation]:
        working, reading, step = self[WORKING], self.reading, Step(self.frame)
        name = step.name.lower()
        if step >= Step.GRADIENT and reading.kind in NO_DERIVATIVES:
            name = reading.kind
        elif step == Step.GRADIENT:
            name = "zero_gradient" if reading.is_critical else reading.kind
        elif step == Step.EIGENVALUES and reading.is_critical:
            name = reading.kind
        elif step == Step.FORM:
            name = "bends_down" if working.form < 0 else "bends_up" if working.form > 0 else "no_bend"
        yield self.with_eigenvalues(
            name,
            u=shown_pair(tuple(working.u), 3),
            step=shown(working.step),
            before=shown(reading.value),
            estimate=shown(working.estimate),
            after=shown(working.stepped_loss),
        )

    def facts(self) -> dict[str, Fact]:
        working = self[WORKING]
        return super().facts() | {
            "u": Fact(_("the eigenvector u"), tuple(working.u.tolist())),
            "u_squared": Fact("‖u‖²", float(working.u @ working.u)),
            "form": Fact("uᵀHu", working.form),
            "t": Fact(_("the length t of the step"), working.step),
            "estimate": Fact(_("the predicted loss after the step"), working.estimate),
            "stepped_loss": Fact(_("the real loss after the step"), working.stepped_loss),
        }


class RingReadout(CriticalReadout):
    name, needs = "ring", (SURFACE, RING)

    def situations(self) -> Iterator[Situation]:
        ring, kind = self[RING], self.reading.kind
        verdict = Situation(ring.shape, count=ring.ways_down)
        seen = {"valley": "minimum", "ridge": "maximum"}.get(ring.shape, ring.shape)
        if seen == "too_flat":
            if kind == "slope":
                yield Situation("not_critical", norm=shown(np.hypot(*self.reading.gradient), 3))
            yield verdict
        elif kind in ("slope", "minimum", "maximum", "saddle") and seen not in (kind, "undefined"):
            yield Situation("too_wide")
        elif kind == "degenerate":
            yield from (self.with_eigenvalues("undecided"), verdict, Situation("shrink_hint"))
        else:
            yield verdict

    def facts(self) -> dict[str, Fact]:
        ring = self[RING]
        return super().facts() | {
            "radius": Fact(_("the ring's radius"), ring.radius),
            "ring_shape": Fact(_("what the ring shows"), ring.shape),
            "ways_down": Fact(_("the number of ways down"), ring.ways_down + (ring.shape == "maximum")),
            "highest": Fact(_("the ring's greatest rise"), float(ring.rises.max())),
            "lowest": Fact(_("the ring's least rise"), float(ring.rises.min())),
        }


class EscapeReadout(CriticalReadout):
    name, needs = "escape", (SURFACE, ESCAPE)

    @property
    def point(self) -> str:
        return _("the maximum") if self[ESCAPE].is_maximum else _("the saddle")

    def out_by(self, frame: int) -> list[str]:
        """The methods that have escaped, the first first."""
        steps = self[ESCAPE].escaped
        return sorted((name for name in steps if steps[name] <= frame), key=steps.__getitem__)

    def frames(self) -> int:
        return self.scene_of(ESCAPE).steps + 1

    def situations(self) -> Iterator[Situation]:
        descents, out = self[ESCAPE], self.out_by(self.frame)
        if descents.saddle is None:
            yield Situation("no_saddle")
            return
        if out:
            first, step = _(METHODS[out[0]]), f"{descents.escaped[out[0]]:,}"
            yield Situation("first_out", name=first, point=self.point, step=step, count=len(out))
        else:
            yield Situation("none_out", point=self.point, step=f"{self.frame:,}")
        if self.frame == self.frames() - 1:
            if lost := sum(run.verdict.status == "diverged" for run in descents.runs.values()):
                yield Situation("diverged", count=lost)
            surprise = "momentum" if self.reading.is_critical else "newton"
            if surprise not in out and descents.runs[surprise].verdict.status == "saddle":
                yield Situation(f"{surprise}_held")

    def facts(self) -> dict[str, Fact]:
        facts, escaped, out = super().facts(), self[ESCAPE].escaped, self.out_by(self.frames())
        facts["step"] = Fact(_("the step"), self.frame)
        facts["first_out"] = Fact(_("the first to escape"), out[0] if out else "none")
        facts["escaped_count"] = Fact(_("how many escape"), len(out))
        for name, run in self[ESCAPE].runs.items():
            own: dict[str, tuple[str, Any]] = {
                "escape_step": (_("{name}: the step at which it escapes"), escaped.get(name, math.inf)),
                "status": (_("{name}: how it ends"), run.verdict.status),
                "loss": (_("{name}: the loss now"), float(run.losses[min(self.frame, run.last)])),
                "final_loss": (_("{name}: the final loss"), float(run.losses[-1])),
                "end": (_("{name}: where it ends"), tuple(run.points[-1].tolist())),
            }
            for key, (label, value) in own.items():
                facts[f"{name}_{key}"] = Fact(label.format(name=_(METHODS[name])), value)
        return facts


READOUTS = ProbeReadout, TaylorReadout, SlicesReadout, HandReadout, RingReadout, EscapeReadout
