"""What `slopewise run` says of a Critical points scene. The lab's jobs are in `compute.critical`."""

from dataclasses import asdict
from typing import Any

from compute.critical.findings import Findings
from compute.labs.critical.scene import CriticalScene


def _point(found: Findings, index: int) -> dict[str, Any]:
    point = {
        "at": found.at[index],
        "value": float(found.values[index]),
        "kind": str(found.kinds[index]),
        "hessian": found.hessians[index],
        "eigenvalues": found.eigenvalues[index],
    }
    return point | ({"escape": found.escapes[index]} if found.eigenvalues[index, 0] < 0 else {})


def report(scene: CriticalScene) -> dict[str, Any]:
    found = scene.points_job().result()
    return {
        "points": [_point(found, index) for index in range(len(found.at))],
        "curves": [curve.points for curve in found.curves],
        "corners": [asdict(each) for each in found.corners],
        "creases": [asdict(each) for each in found.creases],
        "flat_share": found.flat_share,
        "crowded": found.crowded,
    }
