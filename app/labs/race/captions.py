"""What is happening in a race at one frame, in a sentence."""

import numpy as np

from app.labs.race.looks import names_of
from compute.i18n import _
from compute.numbers import shown
from compute.scenes.paths import Paths, Run


def loss_at(run: Run, frame: int) -> float:
    """NaN once the run has diverged."""
    return float(run.losses[frame]) if frame <= run.last else float("nan")


def leader(paths: Paths, frame: int) -> int | None:
    losses = np.array([loss_at(run, frame) for run in paths.runs])
    return int(np.nanargmin(losses)) if np.isfinite(losses).any() else None


def _doing(run: Run, name: str, frame: int, noisy: bool) -> str:
    if frame >= run.last:
        return run.verdict.sentence(name)
    if frame == 0:
        words = _("{name} is at the start, where L = {loss} and ‖g‖ = {norm}.")
    elif event := next((event for event in run.events if frame in event.steps), None):
        return _("{name} at step {step}: {event}.").format(name=name, step=f"{frame:,}", event=event.label)
    else:
        moves, slow = np.diff(run.points[frame - 1 : frame + 2], axis=0), run.racer.lookahead
        with np.errstate(all="ignore"):
            turns_back, still = moves[0] @ moves[1] < 0, not moves.any()
        if still or run.losses[frame] == run.losses[frame - 1]:
            words = _("{name} stays at L = {loss}, with ‖g‖ = {norm}.")
        elif turns_back and (noisy or (slow and frame % slow.k in (0, slow.k - 1))):
            words = _("{name} turns back, at L = {loss}.")  # Noise or Lookahead's pull may be the cause.
        elif turns_back:
            words = _("{name} has overshot and turns back, at L = {loss}.")
        elif run.losses[frame] > run.losses[frame - 1]:
            words = _("{name} has gone uphill, to L = {loss}.")
        else:
            words = _("{name} is on the way down, at L = {loss}.")
    return words.format(name=name, loss=shown(run.losses[frame], 3), norm=shown(run.gradient_norms[frame], 3))


def race_caption(paths: Paths, chosen: int, frame: int) -> str:
    names = names_of([run.racer for run in paths.runs])
    sentence, first = _doing(paths.runs[chosen], names[chosen], frame, paths.noise > 0), leader(paths, frame)
    if first is None or frame == 0 or len(names) == 1:
        return sentence
    lowest = loss_at(paths.runs[first], frame)
    # Too little to see beside the whole descent, and beside the loss itself unless that has all but gone.
    margin = min(1e-6 * abs(paths.runs[first].losses[0] - lowest), max(1e-3 * abs(lowest), 1e-6))
    level = [run for run in paths.runs if loss_at(run, frame) <= lowest + margin]
    if len(level) == len(names):
        standing = _("All have about the same loss.")
    elif len(level) > 1:
        standing = _("Of {all} racers, {count} are near the lowest loss.").format(
            count=len(level), all=len(names)
        )
    elif first == chosen:
        standing = _("It has the lowest loss.")
    else:
        standing = _("{name} is lowest, at L = {loss}.").format(name=names[first], loss=shown(lowest, 3))
    return f"{sentence} {standing}".replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}")
