"""Softmax with squared error and with cross-entropy: at one point, as surfaces, and descended."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from compute.core.jobs import Update, drain
from compute.labs.softmax.results import Duel, LossRun, Shares
from compute.labs.softmax.scene import LOSSES, SoftmaxScene
from compute.network.model import Loss, Network, trace
from compute.optimizers.racer import Racer
from compute.runs.results import Paths, Run
from compute.runs.scene import paths_job
from compute.surfaces.grid import Bounds, Point, Surface
from compute.surfaces.jobs import surface

SINGLE_STEPS = 30
GROWTH = 1.035


def shares(logits: tuple[float, ...], target: tuple[float, ...]) -> Iterator[Update[Shares]]:
    """A softmax layer whose weights are 0 has its biases as logits."""
    theta = np.concatenate([np.zeros(len(logits)), logits])
    passes = {
        loss: trace(
            Network((1, len(logits)), "linear", "softmax", loss), theta, np.zeros((1, 1)), np.array([target])
        )
        for loss in LOSSES
    }
    yield Update(
        Shares(
            logits=np.array(logits),
            right_class=target.index(1),
            probabilities=passes["squared"].layers[0].a[:, 0],
            losses={loss: float(each.loss) for loss, each in passes.items()},
            gradients={loss: each.layers[0].dC_dz[:, 0] for loss, each in passes.items()},
        )
    )


def formulas(third: float) -> dict[Loss, str]:
    """The losses for the target (1, 0, 0) and the logits (x, y, third), written so that no exp overflows."""
    gap = f"({third!r} - y)"
    behind = f"(y + softplus{gap} - x)"  # ln(exp y₂ + exp y₃) − y₁, whose sigmoid is 1 − y′₁.
    return {
        # Classes 2 and 3 divide 1 − y′₁ between them as sigmoid(−gap) to sigmoid(gap).
        "squared": f"sigmoid{behind}^2 * (1 + sigmoid(-{gap})^2 + sigmoid{gap}^2)",
        "cross_entropy": f"softplus{behind}",
    }


def surfaces(third: float, domain: Bounds) -> Iterator[Update[dict[Loss, Surface]]]:
    drawn = {loss: drain(surface(formula, domain, 161)) for loss, formula in formulas(third).items()}
    yield Update({loss: replace(each, variables=("y₁", "y₂")) for loss, each in drawn.items()})


def timeline(steps: int) -> list[int]:
    """Time speeds up, so that 7 steps and 25,000 can both be watched."""
    frames = list(range(min(steps, SINGLE_STEPS) + 1))
    while frames[-1] < steps:
        frames.append(min(round(frames[-1] * GROWTH), steps))
    return frames


def _drawn_steps(run: Run, frames: list[int]) -> np.ndarray:
    """The frames, and between them the least and greatest loss, so that no swing is hidden."""
    frames = [*(step for step in frames if step < run.last), run.last]
    stretches = [(start, run.losses[start:end]) for start, end in pairwise(frames)]
    return np.unique(
        frames + [start + i for start, part in stretches for i in (part.argmin(), part.argmax())]
    )


def duel(third: float, start: Point, racer: Racer, steps: int) -> Iterator[Update[Duel]]:
    runs, probabilities, crossings = {}, {}, {}
    for index, (loss, formula) in enumerate(formulas(third).items()):
        for update in paths_job(formula, start, [racer], steps).updates():
            if isinstance(update.value, Paths):
                runs[loss] = update.value.runs[0]
            else:  # Only a long run reports progress, so a drag is drawn once.
                yield Update(progress=(index + update.progress) / 2)
        first, second = runs[loss].points.T
        with np.errstate(over="ignore"):
            probabilities[loss] = 1 / (1 + np.exp(second - first) + np.exp(third - first))
        if (above := probabilities[loss] > 0.5).any():
            crossings[loss] = int(above.argmax())
    frames, descents = sorted({*timeline(steps), *crossings.values()}), {}
    for loss, run in runs.items():
        kept = _drawn_steps(run, frames)
        columns = run.points, run.losses, run.gradient_norms, probabilities[loss]
        points, losses, norms, shares = (column[kept] for column in columns)
        descents[loss] = LossRun(kept, points, losses, norms, shares, crossings.get(loss), run.verdict)
    yield Update(Duel(tuple(frames), descents))


def report(scene: SoftmaxScene) -> dict[str, Any]:
    result, descents = scene.shares_job().result(), scene.duel_job().result().descents
    return {
        "probabilities": result.probabilities,
        **{loss: {"loss": result.losses[loss], "gradient": result.gradients[loss]} for loss in LOSSES},
        "steps_to_half": {loss: descents[loss].crossing for loss in LOSSES},
    }
