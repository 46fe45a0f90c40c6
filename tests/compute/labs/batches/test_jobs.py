import math
from dataclasses import replace
from functools import cache

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from compute.core.errors import Refusal
from compute.data.datasets import load_dataset, split
from compute.fast.random import permutation
from compute.formula import parse
from compute.labs.batches import sweep as sweep_module
from compute.labs.batches.claims import beats, findings
from compute.labs.batches.jobs import report
from compute.labs.batches.results import ELSEWHERE, FLAT, QUOTED, SHARP, Evaluation
from compute.labs.batches.scene import BatchesScene
from compute.labs.storage import presets
from compute.network.initial import initial_parameters
from compute.network.training import Trainer

DEFAULT = BatchesScene.parse({})
SMALL = DEFAULT.edit(
    {"data": {"source": "moons", "examples": 60}, "hidden": (5,), "batch_sizes": (1, 7, 500), "epochs": 3}
)


def results(scene):
    return {name: job.result() for name, job in scene.jobs().items()}


@cache
def preset(name):
    (scene,) = (scene for key, scene in presets("batches").items() if key.endswith(name))
    return results(scene)


def verdicts(sweep):
    return {key: finding.verdict for key, finding in findings(sweep, sweep.last).items()}


def without_timings(result):
    kept = [
        {key: np.asarray(value).tolist() for key, value in run.items() if "seconds" not in key}
        for run in result["runs"]
    ]
    return result | {"runs": kept}


# Twenty examples


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from(["line", "wave"]), st.integers(2, 25), st.integers(1, 30), st.integers(0, 2**63 - 1))
def test_each_update_goes_down_its_own_batch_and_each_epoch_uses_every_example_once(model, count, size, seed):
    changes = {
        "fit.model": model,
        "fit.examples": count,
        "fit.batch_size": size,
        "fit.epochs": 2,
        "seed": seed,
    }
    fit = results(DEFAULT.edit(changes))["fit"]
    x, targets = fit.examples.x, fit.examples.targets
    activation = np.sin if model == "wave" else np.positive
    for run in (fit.full, fit.small):
        used = np.concatenate([run.batch(update) for update in range(run.updates)]).reshape(2, count)
        assert (np.sort(used) == np.arange(count)).all()
        for update, point in enumerate(run.points[:-1]):
            batch = run.batch(update)
            w, b = (point + 1e-30j * np.eye(2)).T[..., None]  # Complex steps differentiate exactly.
            gradient = ((activation(w * x[batch] + b) - targets[batch]) ** 2).mean(axis=1).imag / 1e-30
            assert run.points[update + 1] == pytest.approx(point - fit.racer.lr * gradient, abs=1e-12)
    assert fit.small.updates == 2 * math.ceil(count / size)


def test_the_full_batch_reaches_least_squares_and_the_batch_surfaces_average_to_the_full_one():
    fit = results(DEFAULT.edit({"fit.epochs": 300, "fit.batch_size": 5}))["fit"]
    assert fit.full.points[-1] == pytest.approx(np.polyfit(fit.examples.x, fit.examples.targets, 1))
    assert not fit.stuck
    domain = ((0.0, 1.0), (2.0, 4.0))
    whole = fit.examples.surface(domain).values
    assert np.mean(
        [fit.examples.surface(domain, fit.small.batch(i)).values for i in range(4)], 0
    ) == pytest.approx(whole)
    assert whole[-1, 0] == pytest.approx(np.mean((4 - fit.examples.targets) ** 2))


def test_each_epoch_has_a_new_shuffle():
    assert len(np.unique(preset("twenty-examples")["fit"].small.orders, axis=0)) == DEFAULT.fit.epochs


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"fit.train.lr": 1e9}, "diverged"),
        ({"fit.train.lr": 0.6}, "diverged"),
        ({"fit.batch_size": 99}, "same"),
    ],
)
def test_outcomes_at_the_edges(changes, outcome):
    assert results(DEFAULT.edit(changes))["fit"].outcome == outcome


def test_presets_of_the_line():
    one, five = preset("twenty-examples")["fit"], preset("batches-of-five")["fit"]
    assert (one.small.per_epoch, one.full.per_epoch) == (20, 1)
    assert (np.diff(one.full.losses) < 0).all()
    assert one.small.losses[20] < 2 * one.full.losses[-1] < one.full.losses[1]
    assert (five.small.points[-20:].std(axis=0) < one.small.points[-100:].std(axis=0) / 2).all()


def test_presets_of_the_wave():
    out, gentle = preset("stuck-and-out")["fit"], preset("too-gentle")["fit"]
    dip = minimize(lambda point: out.examples.loss(point), out.full.points[-1])
    assert dip.fun == pytest.approx(out.full.losses[-1], abs=1e-3)
    assert np.linalg.eigvalsh(dip.hess_inv).min() > 0
    assert (out.outcome, gentle.outcome) == ("escaped", "stuck")
    assert out.small.losses[-1] < dip.fun / 10
    assert out.escapes > 90
    assert gentle.escapes < 10
    assert gentle.racer.lr == out.racer.lr / 4


# Real training


def naive_training(scene, size):
    """One hidden layer of ReLU, mean cross-entropy and plain gradient descent, in NumPy."""
    train, test = split(load_dataset(scene.data), 47, scene.seed)
    network = scene.sweep_job().result().network
    (w1, w2), (b1, b2) = network.split(initial_parameters(network, scene.seed))

    def forward(x):
        hidden = np.maximum(x @ w1.T + b1, 0)
        return hidden, log_softmax(hidden @ w2.T + b2, axis=1)

    losses = []
    for epoch in range(scene.epochs):
        order, total = permutation(scene.seed, -1 - epoch, 47), 0
        for first in range(0, 47, size):
            batch = order[first : first + size]
            x, targets = train.inputs[batch], np.eye(2)[train.labels[batch]]
            hidden, logs = forward(x)
            total -= (targets * logs).sum()
            late = (np.exp(logs) - targets) / len(batch)
            early = late @ w2 * (hidden > 0)
            for array, gradient in (
                (w1, early.T @ x),
                (b1, early.sum(0)),
                (w2, late.T @ hidden),
                (b2, late.sum(0)),
            ):
                array -= scene.train.lr * gradient
        losses.append(total / 47)
    return losses, *((forward(part.inputs)[1].argmax(1) == part.labels).mean() for part in (train, test))


def test_the_report_agrees_with_numpy():
    result = report(SMALL)
    assert (result["train_examples"], result["test_examples"]) == (47, 13)
    assert [run["batch_size"] for run in result["runs"]] == [1, 7, 500]
    for run in result["runs"]:
        losses, train, test = naive_training(SMALL, run["batch_size"])
        assert run["losses"] == pytest.approx(losses)
        assert (run["train_accuracy"], run["test_accuracy"]) == (train, test)
        assert run["seconds_per_epoch"] == pytest.approx(
            run["seconds_per_update"] * math.ceil(47 / run["batch_size"])
        )


def test_only_the_timings_depend_on_threads_and_on_how_a_run_is_cut_up(monkeypatch):
    scene, threads = DEFAULT.edit({"epochs": 2, "batch_sizes": (1400, 3, 1000, 3)}), numba.get_num_threads()
    first = without_timings(report(scene))
    assert numba.get_num_threads() == threads
    assert [run["batch_size"] for run in first["runs"]] == [1400, 3, 1000, 3]
    monkeypatch.setattr(sweep_module, "STRETCH_SECONDS", 0)
    numba.set_num_threads(1)
    try:
        assert without_timings(report(scene)) == first
    finally:
        numba.set_num_threads(threads)


def test_timings_ignore_stretches_that_were_held_up(monkeypatch):
    advance = Trainer.advance

    def with_a_false_clock(trainer, *arguments, **options):
        stretch = advance(trainer, *arguments, **options)
        held_up = stretch.first == 0 or stretch.first % 3 == 1
        return replace(stretch, seconds=len(stretch.losses) * 1e-4 + 5 * held_up)

    monkeypatch.setattr(Trainer, "advance", with_a_false_clock)
    runs = SMALL.edit({"batch_sizes": (1, 47), "epochs": 6}).sweep_job().result().runs
    assert [run.seconds_per_update for run in runs] == pytest.approx([1e-4, 1e-4])
    assert [run.seconds_per_epoch for run in runs] == pytest.approx([47e-4, 1e-4])


def test_all_sizes_advance_together_and_are_shown_as_they_go():
    sweeps = [update.value for update in SMALL.sweep_job().updates() if update.value]
    assert [[run.evaluations[-1].updates for run in sweep.runs] for sweep in sweeps] == [
        [47, 7, 1],
        [94, 14, 2],
        [141, 21, 3],
    ]
    assert [sweep.finished for sweep in sweeps] == [False, False, True]


def test_equal_updates_may_end_inside_an_epoch():
    runs = report(SMALL.edit({"compare": "updates", "updates": 10}))["runs"]
    assert [(run["updates"], len(run["losses"])) for run in runs] == [(10, 1), (10, 2), (10, 10)]


def test_a_goal_out_of_reach_ends_at_the_most_updates():
    sweep = SMALL.edit({"compare": "accuracy", "accuracy": 1.0, "most_updates": 5}).sweep_job().result()
    assert [run.evaluations[-1].updates for run in sweep.runs] == [5, 5, 5]
    assert verdicts(sweep)["generalization"] == "untested"


@pytest.mark.parametrize("seed", [0, 1, 2, 77, 2**63 - 1])
def test_large_batches_fit_the_digits_worse_with_any_seed(seed):
    result = report(DEFAULT.edit({"seed": seed}))
    train = [run["train_accuracy"] for run in result["runs"]]
    assert result["train_examples"] == 1400
    assert train == sorted(train, reverse=True)
    assert train[0] > 0.99 > 0.7 > train[-1]
    assert max(run["test_accuracy"] for run in result["runs"]) > 0.93
    assert result["claims"] == {"training": "supported", "generalization": "untested"}


def test_presets_of_the_digits():
    epochs, updates, accuracy = (
        preset(f"equal-{name}")["sweep"] for name in ("epochs", "updates", "accuracy")
    )
    assert epochs.network.sizes == (64, 64, 10)
    assert epochs.runs[-1].evaluations[-1].updates == 20
    assert [verdicts(sweep)["training"] for sweep in (epochs, updates)] == ["supported", "unsupported"]
    ends = [run.evaluations[-1] for run in accuracy.runs]
    assert all(0.98 <= end.train_accuracy < 0.99 for end in ends)
    assert np.ptp([end.test_accuracy for end in ends]) < 0.015
    assert verdicts(accuracy)["generalization"] == "unsupported"
    assert np.argmax(QUOTED.seconds_per_epoch) == 0
    assert QUOTED.seconds_per_update[[0, -1]] == pytest.approx([365 / 60_000, 9])


@pytest.mark.parametrize(
    ("seconds_per_update", "expected"),
    [(lambda size: 1 + size / 500, ("supported", "supported")), (float, ("unsupported", "unsupported"))],
)
def test_the_claims_about_time_follow_the_timings(seconds_per_update, expected):
    sweep = preset("equal-epochs")["sweep"]
    runs = [
        replace(run, seconds_per_epoch=run.per_epoch * seconds_per_update(run.batch_size))
        for run in sweep.runs
    ]
    found = verdicts(replace(sweep, runs=tuple(runs)))
    assert (found["update_cost"], found["epoch_time"]) == expected


def test_a_better_test_accuracy_counts_only_beyond_chance():
    def evaluation(right):
        return Evaluation(1, 0.1, 1.0, 0.9, sum(1 << example for example in right))

    assert beats(evaluation(range(100)), evaluation(range(90)))
    assert not beats(evaluation(range(90)), evaluation(range(100)))
    assert not beats(
        evaluation(range(100)), evaluation(range(30, 120))
    )  # The same gap of ten, but 30 wins to 20.
    sweep = preset("equal-accuracy")["sweep"]
    small, large = (
        replace(run, evaluations=(evaluation(range(n)),))
        for run, n in zip(sweep.runs, (100, 90), strict=False)
    )
    assert findings(replace(sweep, runs=(small, large)), 1)["generalization"].verdict == "supported"


def test_nothing_is_claimed_from_one_size_or_a_diverged_run():
    assert set(verdicts(SMALL.edit({"batch_sizes": (47, 50)}).sweep_job().result()).values()) == {"untested"}
    lost = SMALL.edit({"train.lr": 1e12, "activation": "linear", "epochs": 20}).sweep_job().result()
    assert "diverged" in findings(lost, lost.last)["training"].evidence


def table_scene(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return SMALL.edit({"data": {"table": path}})


def test_a_table_from_excel_trains_like_a_clean_one(tmp_path):
    rows = [(f"{n % 7 / 4}", f"{n % 5 + n % 2 * 9}", ("cat", "dog")[n % 2]) for n in range(40)]
    clean = "a,b,Label\n" + "".join(",".join(row) + "\n" for row in rows)
    excel = "a;b;Label\r\n" + "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows) + ";;\r\n"
    result = without_timings(report(table_scene(tmp_path / "clean.csv", clean)))
    assert result["runs"][0]["test_accuracy"] == 1
    assert without_timings(report(table_scene(tmp_path / "excel.csv", excel, "utf-8-sig"))) == result


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b,label\n1,2,x\n3,oops,y\n5,6,x\n7,8,y\n", "(?i)row 3.*“b”"),
        ("a,price\n" + "".join(f"{n},{n}.5\n" for n in range(30)), "price.*quantity"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, words):
    with pytest.raises(Refusal, match=words):
        report(table_scene(tmp_path / "bad.csv", text))


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"batch_sizes": ()}, "batch_sizes"),
        ({"batch_sizes": (0,)}, "batch_sizes"),
        ({"epochs": 10**6}, "epochs"),
        ({"hidden": (4096, 4096)}, "hidden"),
        (
            {"data": {"source": "xor", "examples": 9000}, "hidden": (700, 700), "batch_sizes": (9000,)},
            "batch_sizes",
        ),
        ({"train.optimizer": "newton"}, "train.optimizer"),
        ({"data": {"source": "moons", "examples": 1}}, "data.examples"),
        ({"wells.runs": 5000, "wells.steps": 10**6}, "wells.steps"),
    ],
)
def test_refusals_name_the_key(changes, key):
    with pytest.raises(Refusal) as caught:
        report(DEFAULT.edit(changes))
    assert caught.value.key.startswith(key)


# Flat and sharp


def test_the_minima_and_what_a_shift_costs_them():
    wells, loss = preset("flat-and-sharp")["wells"], parse(DEFAULT.formula)
    for place, guess in ((SHARP, (-1.5, 0.01)), (FLAT, (1, 0.1))):
        x, y = minimize(lambda point: loss.value(*point), guess, tol=1e-10).x
        assert wells.minima[place].at == pytest.approx((x, y), abs=1e-5)
        assert wells.cost(place, 0.2) == pytest.approx(loss.value(x - 0.2, y) - loss.value(x, y), abs=1e-4)
    sharp, flat = wells.minima
    assert sharp.loss < flat.loss < flat.loss + wells.cost(FLAT, 0.2) < sharp.loss + wells.cost(SHARP, 0.2)


def test_noise_empties_the_sharp_well_and_its_absence_does_not():
    noisy, calm = preset("flat-and-sharp"), preset("no-noise")
    assert noisy["wells"].tally(noisy["crowd"].places)[FLAT, -1] > 170
    assert (calm["wells"].tally(calm["crowd"].places)[SHARP] == 200).all()
    assert len(np.unique(noisy["crowd"].places[:, -1], axis=0)) == 200


def test_a_run_is_counted_where_going_downhill_would_take_it():
    found, loss = preset("flat-and-sharp"), parse(DEFAULT.formula)
    wells, places = found["wells"], found["crowd"].places[:, 20]
    points = places.T.copy()
    for _step in range(2000):
        points -= 0.01 * loss.gradient(*points)
    nearest = np.argmin([np.hypot(*(points.T - minimum.at).T) for minimum in wells.minima], axis=0)
    assert 20 < nearest.sum() < 180
    assert (wells.basin_of(places) == nearest).mean() > 0.97


def test_the_noise_has_the_stated_size():
    changes = {"formula": "0x", "wells.steps": 25, "wells.runs": 2000, "view.name": "wells"}
    ends = results(DEFAULT.edit(changes))["crowd"].places[:, -1]
    assert ends.std(axis=0) == pytest.approx([0.04 * 2.5 * 5] * 2, rel=0.06)


@pytest.mark.parametrize("formula", ["x^2 + y^2", "3", "x + y", "log(x)", "1/(x^2+y^2)", "x^2"])
def test_a_loss_without_two_minima_has_none_to_compare(formula):
    found = results(DEFAULT.edit({"formula": formula, "wells.runs": 3, "view.name": "wells"}))
    assert found["wells"].minima == ()
    assert (found["wells"].tally(found["crowd"].places)[ELSEWHERE] == 3).all()
