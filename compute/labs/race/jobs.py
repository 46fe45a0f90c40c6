"""The race's jobs."""

from typing import Any

import numpy as np

from compute.labs.race.results import usual_target
from compute.labs.race.scene import RaceScene


def report(scene: RaceScene) -> dict[str, Any]:
    paths = scene.paths_job().result()
    target = usual_target(paths) if scene.target is None else scene.target
    racers = [
        {
            "optimizer": run.racer.optimizer,
            "path": run.points,
            "losses": run.losses,
            "status": run.verdict.status,
            "gradient_norm": float(run.gradient_norms[-1]),
            "steps_to_target": run.steps_to(target),
            "events": {event.kind: event.steps[0] for event in run.events},
        }
        for run in paths.runs
    ]
    result: dict[str, Any] = {"racers": racers, "target": target}
    if scene.map:
        found = scene.map_job(scene.map.kind, (0,), pictures=False).result()
        axes = {sweep.key: sweep.values(found.losses.shape[1]) for sweep in found.sweeps}
        shares = np.bincount(found.basin[found.basin >= 0], minlength=len(found.minima)) / found.basin.size
        minima = [
            {"at": (x, y), "loss": loss, "share": share, "curve": bool(curve)}
            for (x, y, loss, curve), share in zip(found.minima.tolist(), shares.tolist(), strict=True)
        ]
        result["map"] = {"losses": found.losses[0], "minima": minima} | ({"settings": axes} if axes else {})
    return result
