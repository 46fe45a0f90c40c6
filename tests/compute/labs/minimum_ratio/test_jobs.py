import jax
import jax.numpy as jnp
import numba
import numpy as np
import optax
import pytest

from compute.core.errors import Refusal
from compute.labs.minimum_ratio.jobs import report, start
from compute.labs.minimum_ratio.results import FLAT, NEGATIVE, sign_counts
from compute.labs.minimum_ratio.scene import MinimumRatioScene
from compute.labs.storage import presets

jax.config.update("jax_enable_x64", True)

PRESETS = presets("minimum_ratio")


def scene(**settings):
    return MinimumRatioScene.parse(settings)


def ends(scene):
    """The runs, and the mean ratio and sign counts of the fifths with the lowest and the highest loss."""
    runs = scene.runs_job().result()
    groups, tolerance = runs.fifths()[::4], scene.flat_tolerance
    counts = [sign_counts(runs.eigenvalues[group], tolerance).mean(axis=0) for group in groups]
    return runs, [runs.ratios(tolerance)[group].mean() for group in groups], counts


def jax_loss(theta):
    x = jnp.linspace(-2, 2, 16)
    y = theta[32:48] @ jnp.tanh(jnp.outer(theta[:16], x) + theta[16:32, None]) + theta[48]
    return jnp.mean((y - jnp.sin(3 * x)) ** 2)


def test_runs_agree_with_jax():
    settings = scene(networks=6, seed=9, train={"steps": 400, "gradient_tolerance": 0.02})
    runs, sgd = settings.runs_job().result(), optax.sgd(0.02, momentum=0.9)
    gradient, hessian = jax.jit(jax.grad(jax_loss)), jax.jit(jax.hessian(jax_loss))
    update = jax.jit(sgd.update)
    assert 0 < runs.settled.sum() < 6
    for index in range(6):
        theta, steps = start(settings.experiment, index)[1], 0
        state = sgd.init(theta)
        while np.linalg.norm(g := gradient(theta)) >= 0.02 and steps < 400:
            change, state = update(g, state)
            theta, steps = theta + change, steps + 1
        assert runs.steps[index] == steps
        assert runs.losses[index] == pytest.approx(float(jax_loss(theta)), rel=1e-7)
        assert runs.gradient_norms[index] == pytest.approx(np.linalg.norm(g), rel=1e-6)
        np.testing.assert_allclose(runs.eigenvalues[index], np.linalg.eigvalsh(hessian(theta)), atol=1e-7)


@pytest.mark.parametrize("seed", [0, 17, 2024, 987654321, 2**62 + 3])
def test_the_trend_comes_from_flat_directions(seed):
    runs, (best, worst), (at_best, at_worst) = ends(PRESETS["lecture"].edit({"seed": seed}))
    assert best > worst + 0.25
    assert runs.ratios(1e-6).max() < 1
    assert at_worst[FLAT] > at_best[FLAT] + 10
    assert at_worst[NEGATIVE] < at_best[NEGATIVE]
    assert runs.scales[runs.fifths()[-1]].mean() > 3 * runs.scales[runs.fifths()[0]].mean()


def test_the_other_presets_keep_their_word():
    assert PRESETS["flat"].runs_job() == PRESETS["lecture"].runs_job()
    best, worst = ends(PRESETS["one-scale"])[1]
    assert abs(best - worst) < 0.05
    usual, longer = (PRESETS[name].runs_job().result() for name in ("lecture", "longer"))
    assert 7 < np.median(usual.eigenvalues[:, 0]) / np.median(longer.eigenvalues[:, 0]) < 15
    assert longer.ratios(1e-6).max() < 1
    assert usual.eigenvalues.min() > -PRESETS["tolerance"].flat_tolerance
    few = PRESETS["few-parameters"].runs_job().result()
    assert few.eigenvalues.shape[1] == 7
    assert (few.ratios(1e-6) == 1).sum() > 20


def test_threads_and_the_number_of_networks_change_no_run():
    numba.set_num_threads(1)
    alone = report(scene(networks=12))["runs"]
    numba.set_num_threads(numba.config.NUMBA_NUM_THREADS)
    assert report(scene(networks=30))["runs"][:12] == alone


@pytest.mark.parametrize("run", [1, 4, 12])
def test_the_slice_bends_as_its_eigenvalues_say(run):
    jobs = scene(networks=12, view={"run": run, "reach": 0.05}).jobs()
    chosen, runs = jobs["chosen"].result(), jobs["runs"].result()
    assert (chosen.run.eigenvalues[0] == runs.eigenvalues[run - 1]).all()
    heights, middle = chosen.slice.values, len(chosen.slice.values) // 2
    assert heights[middle, middle] == pytest.approx(runs.losses[run - 1], rel=1e-12)
    for line, (_low, reach), rank in zip((heights, heights.T), chosen.slice.domain, (0, -1), strict=True):
        bend = (line[middle, 0] - 2 * line[middle, middle] + line[middle, -1]) / reach**2
        assert bend == pytest.approx(runs.eigenvalues[run - 1, rank], rel=0.02)


def test_diverged_runs_have_no_ratio():
    settings = scene(networks=5, activation="relu", train={"lr": 100})
    assert all(np.isnan(run["ratio"]) and not run["settled"] for run in report(settings)["runs"])
    assert np.isnan(settings.jobs()["chosen"].result().slice.values).all()


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"hidden": [30, 30]}, "hidden"),
        ({"hidden": []}, "hidden"),
        ({"scale": [3, 1]}, "scale"),
        ({"networks": 10**9}, "networks"),
        ({"networks": 5000, "train": {"steps": 10**6}}, "train.steps"),
        ({"train": {"optimizer": "newton"}}, "train.optimizer"),
    ],
)
def test_refusals_name_the_key(settings, key):
    with pytest.raises(Refusal) as refusal:
        scene(**settings)
    assert refusal.value.key == key
