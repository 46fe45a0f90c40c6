"""Runs against JAX and against the plain passes, and what may not change them."""

import subprocess
import sys

import jax
import numpy as np
import pytest

from compute.core.errors import Refusal
from compute.core.jobs import drain
from compute.data import clothes
from compute.labs.networks import runs as module
from compute.labs.networks.jobs import report
from compute.labs.networks.results import TEST_LOSS, TRAIN_ACCURACY, TRAIN_LOSS
from compute.labs.networks.scene import RUNS, NetworksScene
from compute.network.hessian import hessian
from tests.compute.network.test_backpropagation import jax_loss

ADAM, GD = {"optimizer": "adam", "lr": 0.01}, {"optimizer": "gd", "lr": 0.1}
SMALL = {"data": {"source": "digits", "train_examples": 200}, "hidden": [9, 7], "epochs": 6, "batch_size": 32}


def scene(**table):
    return NetworksScene.parse(SMALL | {"racers": [ADAM, GD]} | table)


def returned(steps):
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value


def trained(scene):
    return returned(module.trained(scene.recipes))


def mean_loss(run, theta, examples):
    return run.network.costs(theta.astype(float), *examples[:2]).mean()


def test_the_clothes_are_whole_and_standardized():
    pixels, labels = clothes.pictures()
    assert pixels.shape == (70_000, 196)
    assert [set(np.bincount(part)) for part in np.split(labels, [60_000])] == [{6000}, {1000}]
    scaled = clothes.standardized(pixels[:60_000])
    assert (scaled.mean(), scaled.std()) == pytest.approx((0, 1), abs=1e-3)


def test_training_with_l2_follows_jax():
    (run,) = trained(scene(racers=[GD | {"l2": 0.05}], shuffle=False, precision="double", epochs=2))
    theta, (inputs, targets, _labels) = run.kept[0], run.sets.train
    for first in [*range(0, 200, 32)] * 2:
        rows = slice(first, first + 32)
        gradient = jax.grad(jax_loss, 1)(run.network, theta, inputs[rows], targets[rows])
        theta = theta - 0.1 * (np.asarray(gradient) / len(inputs[rows]) + 0.05 * theta)
    assert run.theta_at(2) == pytest.approx(theta, abs=1e-12)


@pytest.mark.parametrize("source", ["digits", "moons", "curve", "penguins", "clothes"])
def test_each_epoch_is_measured_whole_and_without_dropout(source):
    data = {"source": source, "train_examples": 150, "wrong_labels": 0.1}
    (run,) = trained(scene(data=data, racers=[ADAM | {"dropout": 0.4, "l2": 0.1}]))
    for epoch, (train, test, right, _tested) in enumerate(run.curves().measures):
        theta, (inputs, _targets, values) = run.theta_at(epoch), run.sets.train
        assert [train, test] == pytest.approx(
            [mean_loss(run, theta, each) for each in (run.sets.train, run.sets.test)], rel=1e-5
        )
        given = run.network.responses(theta, inputs)[-1].argmax(axis=1)
        assert np.isnan(right) if source == "curve" else right == (given == values).mean()


def test_the_test_set_stays_apart_and_keeps_its_true_labels():
    data = {"source": "digits", "train_examples": 1000}
    few, many = trained(scene(data=data, epochs=0, racers=[GD | {"train_examples": 50}, GD]))
    (noisy,) = trained(scene(data=data | {"wrong_labels": 0.5}, epochs=0, racers=[GD]))
    assert np.array_equal(few.sets.test.inputs, many.sets.test.inputs)
    assert not {*map(bytes, many.sets.train.inputs)} & {*map(bytes, many.sets.test.inputs)}
    assert np.array_equal(noisy.sets.test.values, many.sets.test.values)
    assert (noisy.sets.train.values != many.sets.train.values).mean() == pytest.approx(0.45, abs=0.03)


def test_a_table_is_scaled_by_its_training_part_alone():
    (run,) = trained(scene(data={"source": "penguins", "train_examples": 40}, epochs=0, racers=[GD]))
    number = run.sets.about.features.index(next(name for name in run.sets.about.features if "=" not in name))
    assert run.sets.train.inputs[:, number].mean() == pytest.approx(0, abs=1e-6)
    assert abs(run.sets.test.inputs[:, number].mean()) > 1e-3


def test_early_stopping_ends_where_the_held_back_loss_is_lowest():
    data = {"source": "moons", "train_examples": 60, "noise": 0.4}
    (run,) = trained(scene(data=data, hidden=[40, 40], epochs=50, racers=[ADAM | {"early_stopping": True}]))
    losses = [mean_loss(run, run.kept[epoch], run.sets.held_back) for epoch in range(51)]
    assert 0 < run.last == np.argmin(losses) < 50
    assert (run.curves().last, len(run.sets.train.inputs), len(run.sets.held_back.inputs)) == (
        run.last,
        48,
        12,
    )


def test_a_goal_ends_a_run_at_the_first_epoch_that_reaches_it():
    (run,) = RUNS(recipes=scene(goal=0.9, epochs=300, racers=[ADAM]).recipes).result()
    assert run.measures[-1, TRAIN_ACCURACY] >= 0.9 > run.measures[:-1, TRAIN_ACCURACY].max()


@pytest.mark.parametrize("extra", [{}, {"goal": 0.8}, {"racers": [ADAM | {"early_stopping": True}]}])
def test_a_repeat_ends_as_the_full_run_on_its_seed_does(extra):
    outcomes = scene(epochs=70, **extra).repeats_job(2).result()
    other = RUNS(recipes=scene(epochs=70, seed=1, **extra).recipes).result()[0]
    assert outcomes[0, 1, :4].tolist() == other.measures[-1].tolist()


@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_sharpness_is_the_largest_eigenvalue_of_the_whole_hessian(activation):
    own = scene(activation=activation, racers=[ADAM], sharpness=True)
    (run,) = trained(own)
    whole = hessian(run.network, run.theta_at(6), *run.sets.train[:2]) / 200
    assert report(own)["runs"][0]["sharpness"] == pytest.approx(np.linalg.eigvalsh(whole)[-1], rel=1e-6)


@pytest.mark.parametrize("loss", ["train", "test"])
def test_the_plane_through_two_ends_is_exact_at_them(loss):
    own = scene(
        racers=[ADAM, GD, ADAM | {"lr": 0.03}],
        landscape={"size": 9, "domain": [[0, 1], [0, 1]], "loss": loss},
    )
    terrain, (first, second, third) = own.terrain_job().result(), trained(own)
    start, u, way = first.kept[0], first.theta_at(6) - first.kept[0], second.theta_at(6) - first.kept[0]
    v = way - u * (u @ way) / (u @ u)
    examples = getattr(first.sets, loss)
    expected = [
        [mean_loss(first, start + a * u + b * v, examples) for a in np.linspace(0, 1, 9)]
        for b in np.linspace(0, 1, 9)
    ]
    assert terrain.losses == pytest.approx(np.array(expected), rel=1e-4)
    assert terrain.surface.value_at(0.25, 0.5) == pytest.approx(terrain.losses[4, 2])
    assert [terrain.tracks[racer].share_off_plane(6) for racer in (0, 1)] == pytest.approx([0, 0], abs=1e-5)
    move = third.theta_at(6) - start
    places, (squares,), *_rest = np.linalg.lstsq(np.column_stack([u, v]).astype(float), move)
    assert terrain.tracks[2].points[-1] == pytest.approx(places, rel=1e-4)
    assert terrain.tracks[2].share_off_plane(6) == pytest.approx(
        squares**0.5 / np.linalg.norm(move), rel=1e-4
    )


def test_no_plane_through_the_start_lies_nearer_to_the_paths_than_the_principal_one():
    own = scene(landscape={"plane": "principal", "size": 2})
    runs, tracks = trained(own), own.terrain_job().result().tracks
    moves = np.concatenate([run.path()[1] for run in runs]) - runs[0].kept[0]
    least = (np.linalg.svd(moves.astype(float), compute_uv=False)[2:] ** 2).sum()
    assert sum((track.distances**2).sum() for track in tracks.values()) == pytest.approx(least, rel=1e-3)


def test_a_random_plane_is_centred_on_its_racers_end():
    own = scene(landscape={"plane": "random", "size": 5, "racers": [1, 0]})
    assert own.terrain_job().result().losses[2, 2] == pytest.approx(
        trained(own)[1].outcome[TRAIN_LOSS], rel=1e-5
    )


@pytest.mark.parametrize("wild", [{"lr": 1e9}, {"rule": "θ ← θ + η g", "optimizer": "custom", "lr": 0.3}])
def test_a_diverging_racer_spoils_neither_the_others_nor_the_plane(wild):
    calm, mixed = (
        report(scene(racers=racers, landscape={"size": 5})) for racers in ([ADAM, GD], [GD | wild, ADAM, GD])
    )
    assert [run["diverged"] for run in mixed["runs"]] == [True, False, False]
    assert np.array_equal(mixed["runs"][1]["test_losses"], calm["runs"][0]["test_losses"])
    assert np.array_equal(mixed["landscape"]["losses"], calm["landscape"]["losses"])


@pytest.mark.parametrize("plane", ["ends", "principal", "random"])
@pytest.mark.parametrize(
    "table",
    [
        {"epochs": 0},
        {"racers": [GD]},
        {"racers": [GD, GD]},
        {"racers": [GD | {"lr": 1e9}]},
        {"racers": [GD | {"start_scale": 0.0}]},
        {"racers": [GD, ADAM | {"hidden": [3]}]},
        {"hidden": [], "data": {"source": "curve", "train_examples": 1, "test_examples": 1}},
    ],
)
def test_there_is_always_a_plane(table, plane):
    terrain = scene(landscape={"plane": plane, "size": 3}, **table).terrain_job().result()
    assert np.isfinite(terrain.losses).all()
    assert all(np.isfinite(track.points).all() for track in terrain.tracks.values())


def test_a_slider_retrains_one_racer_and_a_cancelled_job_is_carried_on():
    own = scene(epochs=400, seed=77)
    updates = RUNS(recipes=own.recipes).updates()
    next(updates)
    updates.close()
    before, after = trained(own), trained(own.edit({"racers.1.lr": 0.05}))
    assert [one is other for one, other in zip(before, after, strict=True)] == [True, False]
    module._runs.clear()
    assert np.array_equal(drain(RUNS(recipes=own.recipes).updates())[0].measures, before[0].curves().measures)


def test_results_do_not_depend_on_the_number_of_threads(tmp_path, monkeypatch):
    path, outputs = tmp_path / "scene.toml", set()
    path.write_text(
        'lab = "networks"\nepochs = 3\nsharpness = true\nlandscape = {size = 17}\n'
        'racers = [{optimizer = "muon", dropout = 0.2}, {batch_size = 4000}, {optimizer = "swats"}]'
    )
    for threads in "13":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        outputs.add(
            subprocess.run([sys.executable, "-m", "app", "run", path], capture_output=True, check=True).stdout
        )
    assert len(outputs) == 1


def test_clicked_points_join_the_training_set():
    data = {"source": "moons", "train_examples": 20, "points": [[3, 3, 1]]}
    (run,) = trained(scene(data=data, epochs=0, racers=[GD]))
    assert (run.sets.about.train_examples, run.sets.train.inputs[0].tolist(), run.sets.train.values[0]) == (
        21,
        [3, 3],
        1,
    )
    assert run.curves().at(5, TEST_LOSS) == run.curves().at(0, TEST_LOSS)


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({"hidden": [1024, 1024]}, "hidden"),
        ({"data": {"train_examples": 60_001}}, "data.train_examples"),
        ({"data": {"test_examples": 10_001}}, "data.test_examples"),
        ({"data": {"source": "digits", "train_examples": 1797}}, "data.train_examples"),
        ({"data": {"train_examples": 60_000}, "hidden": [200], "epochs": 10_000}, "epochs"),
        ({"data": {"train_examples": 60_000}, "hidden": [1000], "batch_size": 60_000}, "batch_size"),
        ({"data": {"train_examples": 10}, "hidden": [900, 900], "epochs": 200}, "epochs"),
        ({"data": {"source": "curve"}, "loss": "cross_entropy"}, "loss"),
        ({"weights": [[[1.0]]]}, "biases"),
        ({"weights": [[[1.0]]], "biases": [[0.0]]}, "weights"),
        ({"racers": [{"optimizer": "newton"}]}, "racers.0.optimizer"),
        ({"racers": [GD] * 9}, "racers"),
    ],
)
def test_what_cannot_run_is_refused_by_name(table, key):
    with pytest.raises(Refusal) as refusal:
        report(scene(**table))
    assert refusal.value.key == key
