"""Jobs that train the network on the full batch."""

from collections.abc import Iterator

import numpy as np

from compute.core.jobs import Update
from compute.labs.backprop.problem import prepare
from compute.labs.backprop.results import MoreTraining, Problem, Training
from compute.labs.backprop.setup import Setup, Train
from compute.network.model import trace
from compute.network.training import Trainer

MAX_KEPT_NUMBERS = 1_000_000
MAX_KEPT_UPDATES = 5_000


def _trainer(problem: Problem, train: Train, steps: int, record: bool = False) -> Trainer:
    start = problem.network, problem.theta, problem.inputs, problem.targets
    return Trainer(*start, train, steps, record=record)


def training(setup: Setup, train: Train) -> Iterator[Update[Training]]:
    problem = prepare(setup)
    trainer = _trainer(problem, train, train.steps, record=True)
    every = 1 + train.steps // min(MAX_KEPT_UPDATES + 1, MAX_KEPT_NUMBERS // len(problem.theta))

    def stretches() -> Iterator[MoreTraining]:
        while not trainer.done:
            stretch = trainer.advance()
            rows = np.arange(-stretch.first % every, len(stretch.losses), every)
            yield MoreTraining(
                stretch.losses, stretch.first + rows, stretch.thetas[rows], stretch.gradients[rows]
            )
        end = trace(problem.network, trainer.theta, problem.inputs, problem.targets)
        yield MoreTraining(
            *(np.array([last]) for last in (end.loss, train.steps, trainer.theta, end.gradient))
        )

    for index, more in enumerate(stretches()):
        yield Update(
            more if index else Training(problem, train, **vars(more)), trainer.step / (train.steps + 1)
        )


def replay(problem: Problem, train: Train, update: int) -> Iterator[Update[tuple[np.ndarray, np.ndarray]]]:
    """The weights before and after one update of the same run."""
    trainer = _trainer(problem, train, max(train.steps, update + 1))
    while trainer.step < update:
        trainer.advance(until=update)
        yield Update(progress=trainer.step / update)
    before = trainer.theta.copy()
    trainer.advance(1)
    yield Update((before, trainer.theta.copy()))
