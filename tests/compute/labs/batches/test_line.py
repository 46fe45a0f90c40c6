"""The line and its bowl against NumPy's least squares, and the race against optax."""

import csv

import jax
import numpy as np
import optax
import pytest

from compute.core.errors import Refusal
from compute.data.examples import PENGUINS
from compute.labs.batches.jobs import report
from compute.labs.batches.scene import BatchesScene

jax.config.update("jax_enable_x64", True)
OPTIMIZERS = {"gd": optax.sgd, "momentum": lambda lr: optax.sgd(lr, 0.9), "adam": optax.adam}


def scene_with(data=None, **line):
    return BatchesScene.parse({"line": line, "view": {"name": "line"}} | ({"data": data} if data else {}))


@pytest.fixture(scope="module")
def penguins():
    with PENGUINS.open(encoding="utf-8") as file:
        pairs = [(row["flipper_length_mm"], row["body_mass_g"]) for row in csv.DictReader(file)]
    return np.array([pair for pair in pairs if "NA" not in pair], float).T


def test_the_bowl_is_the_mean_squared_error_in_real_units(penguins):
    (x, targets), bowl = penguins, scene_with().line_job().result().pair.bowl
    assert bowl.best == pytest.approx(np.polyfit(x, targets, 1))
    for w, b in [bowl.best, bowl.usual_start, (0, 0)]:
        assert bowl.loss(w, b) == pytest.approx(np.mean((w * x + b - targets) ** 2))
        assert bowl.scaled.loss(*bowl.to_scaled(w, b)) == pytest.approx(bowl.loss(w, b))
    design = np.column_stack([x, np.ones_like(x)])
    assert bowl.elongation == pytest.approx(np.linalg.cond(design))


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_both_runs_take_the_steps_of_optax(penguins, name):
    (x, targets), fit = penguins, scene_with(race=True, optimizers=[name], steps=12).line_job().result()
    for run, inputs in ((fit.raw[0], x), (fit.scaled[0], (x - x.mean()) / x.std())):
        theta, optimizer = run.points[0], OPTIMIZERS[name](run.rate)
        state = optimizer.init(theta)
        for point in run.points[1:]:
            errors = theta[0] * inputs + theta[1] - targets
            step, state = optimizer.update(2 * np.array([errors @ inputs, errors.sum()]) / len(x), state)
            theta = theta + np.asarray(step)
            assert point == pytest.approx(theta, rel=1e-6)


def test_run_reports_the_columns_and_who_arrives():
    found = report(scene_with(race=True, optimizers=["gd"]))
    assert (found["data"]["features"], found["data"]["rows_left_out"]) == (["flipper_length_mm"], 2)
    (racer,) = found["racers"]
    assert (racer["real"]["arrival"], racer["scaled"]["arrival"]) == (None, 1)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a,b\n1.5,x\n2.5,y\n", {}, "two columns of numbers"),
        ("a,b,c\n1.5,2,7\n2.5,3,7\n", {"input": "c"}, "“c” must vary"),
        ("a,b,c\n1.5,2,x\n2.5,3,y\n", {"input": "c"}, "“x” is not a number"),
        ("a,b\n1.5,2\n2.5,3\n", {"target": "d"}, "no column called “d”"),
        ("a,b\n1.5,2\n2.5,3\n", {"input": "a", "target": "A"}, "two different columns"),
    ],
)
def test_columns_that_give_no_line_are_refused(tmp_path, text, line, words):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(Refusal, match=words):
        report(scene_with({"table": tmp_path / "mine.csv"}, **line))
