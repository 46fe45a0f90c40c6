"""The runs of the view on show as a PyTorch script."""

from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from compute.core.i18n import _
from compute.core.jobs import Update, stage
from compute.data.datasets import load_dataset
from compute.labs.batches.least_squares import Bowl
from compute.labs.batches.scene import BatchesScene
from compute.labs.batches.sweep import sets_of
from compute.labs.batches.wells import seed_of
from compute.network.initial import initial_parameters, suited_scheme
from compute.network.model import Network
from compute.pytorch.networks import NetworkRun, network_script, shuffles
from compute.pytorch.script import Script
from compute.pytorch.surfaces import SurfaceRun, surface_script

Writing = Generator[Update[Any], None, Script]


def _name(batch_size: int) -> str:
    return _("batch size {size:,}").format(size=batch_size)


def _twenty(scene: BatchesScene) -> Writing:
    fit = yield from stage(scene.fit_job().updates(), 0, 1)
    neuron, start = Network((1, 1), output="linear"), np.array(scene.fit.start)
    examples = fit.examples.x[:, None], fit.examples.targets[:, None]
    runs = [
        NetworkRun(
            _name(run.batch_size),
            neuron,
            start,
            examples,
            fit.racer,
            run.updates,
            None,
            run.batch_size,
            run.orders,
        )
        for run in (fit.full, fit.small)
    ]
    about = "The parameters w and b are fitted with the full batch, and with small batches."
    return network_script(about, runs, sine=scene.fit.model == "wave")


def _sweep(scene: BatchesScene) -> Writing:
    sweep = yield from stage(scene.sweep_job().updates(), 0, 1)
    train, test = (
        (each.inputs, np.eye(len(each.classes))[each.labels])
        for each in sets_of(load_dataset(scene.data), scene.train_share, scene.seed)
    )
    count, budget = sweep.train_examples, sweep.budget
    start = initial_parameters(sweep.network, scene.seed, suited_scheme(scene.activation))
    made = {run.batch_size: run.evaluations[-1].updates for run in sweep.runs}
    epochs = max(-(-made[run.batch_size] // run.per_epoch) * (run.per_epoch > 1) for run in sweep.runs)
    orders, runs = shuffles(scene.seed, count, epochs), []
    for size, updates in made.items():
        planned = budget.updates(count, size, budget.length)
        runs.append(
            NetworkRun(
                _name(size), sweep.network, start, train, scene.train, planned, updates, size, orders, test
            )
        )
    return network_script("One network is trained with each batch size, from the same weights.", runs)


def _formula(bowl: Bowl) -> str:
    tilt, height = f"(w - ({bowl.best[0]!r}))", f"(w * ({bowl.x_mean!r}) + b - ({bowl.target_mean!r}))"
    return f"L(w, b) = {bowl.least_loss!r} + ({tilt} * {bowl.x_deviation!r})^2 + {height}^2"


def _line(scene: BatchesScene) -> Writing:
    fit = yield from stage(scene.edit({"line.race": True}).line_job().updates(), 0, 1)
    runs = [
        SurfaceRun(
            run.racer.title, _formula(bowl), run.points[0], run.racer.edit({"lr": run.rate}), scene.line.steps
        )
        for bowl, race in ((fit.pair.bowl, fit.raw), (fit.pair.bowl.scaled, fit.scaled))
        for run in race
    ]
    about = (
        "A line w x + b is fitted. Its mean squared error is written in terms of the examples' means, "
        "spreads and best line: loss_1 for the real input, and loss_2 for the scaled input."
    )
    return surface_script(about, runs)


def _wells(scene: BatchesScene) -> Script:
    wells = scene.wells
    calm = SurfaceRun(wells.train.title, scene.formula, wells.start, wells.train, wells.steps)
    noisy = calm._replace(name=_("With noise"), noise=wells.noise, seed=seed_of(scene.seed, 0))
    about = "A run without noise, and the first of the runs with noise on their gradients."
    return surface_script(about, [calm, noisy])


def script(scene: BatchesScene) -> Iterator[Update[Script]]:
    if scene.view.name == "wells":
        yield Update(_wells(scene))
    else:
        yield Update((yield from {"twenty": _twenty, "line": _line}.get(scene.view.name, _sweep)(scene)))
