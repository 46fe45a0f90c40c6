"""The jobs of the Batches lab."""

from typing import Any

from compute.data.datasets import data_report
from compute.labs.batches.claims import findings
from compute.labs.batches.least_squares import LineFit, LineRun
from compute.labs.batches.scene import BatchesScene


def _line_report(fit: LineFit) -> dict[str, Any]:
    pair, bowl = fit.pair, fit.pair.bowl

    def outcome(run: LineRun) -> dict[str, Any]:
        return {"lr": run.rate, "arrival": run.arrival, "loss": bowl.least_loss + float(run.excess[-1])}

    return {
        "data": pair.coding.report(),
        "w": bowl.best[0],
        "b": bowl.best[1],
        "loss": bowl.least_loss,
        "racers": [
            {"optimizer": raw.racer.optimizer, "real": outcome(raw), "scaled": outcome(scaled)}
            for raw, scaled in zip(fit.raw, fit.scaled, strict=True)
        ],
    }


def report(scene: BatchesScene) -> dict[str, Any]:
    if scene.view.name == "line":
        return _line_report(scene.line_job().result())
    sweep = scene.sweep_job(evaluations=1).result()
    by_size = {run.batch_size: run for run in sweep.runs}
    runs = [(size, by_size[min(size, sweep.train_examples)]) for size in scene.batch_sizes]
    return {
        "train_examples": sweep.train_examples,
        "test_examples": sweep.test_examples,
        "runs": [
            {
                "batch_size": size,
                "updates": run.evaluations[-1].updates,
                "seconds_per_update": run.seconds_per_update,
                "seconds_per_epoch": run.seconds_per_epoch,
                "train_accuracy": run.evaluations[-1].train_accuracy,
                "test_accuracy": run.evaluations[-1].test_accuracy,
                "losses": run.losses,
            }
            for size, run in runs
        ],
        # The claims about time are left out, so that only the timings differ from one run to the next.
        "claims": {key: findings(sweep, sweep.last)[key].verdict for key in ("training", "generalization")},
    } | data_report(scene.data)
