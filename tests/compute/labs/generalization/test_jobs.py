import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from compute.core.errors import Refusal
from compute.data.thresholds import Classes
from compute.labs.generalization.jobs import report
from compute.labs.generalization.scene import GeneralizationScene
from compute.labs.storage import presets
from compute.statistics.bounds import bound, confidence_interval, samples_needed
from compute.statistics.sampling import crossings, run_trials, training_set

COUNTS = st.lists(st.integers(0, 12) | st.integers(0, 12_000), min_size=1, max_size=10)
SMALL = {"counts": {"a": [1000, 3000, 3000, 5200, 7000], "b": [3000, 4400, 6000, 9000, 11_000]}}


def scene_with(view="draw", **settings):
    return GeneralizationScene.parse({"data": SMALL, "view": {"name": view}, **settings})


@settings(derandomize=True, max_examples=60, deadline=None)
@given(COUNTS, COUNTS, st.integers(1, 30), st.integers(1, 30) | st.integers(1, 20_000))
def test_each_trial_agrees_with_testing_every_threshold_on_every_example(first, second, n, size):
    counts, labels = np.array(first + second), np.repeat([0, 1], [len(first), len(second)])
    classes = Classes.of(counts, labels)
    every_h = -(-np.arange(1, size + 1) * classes.top // size)
    wrong = (counts >= every_h[:, None]) != (labels == classes.busy)
    thresholds = classes.evenly_spaced(size)
    crossing = crossings(counts, labels == classes.busy, thresholds)
    gaps, chosen = run_trials(3, 5, 35, n, crossing, classes.errors(thresholds))
    for trial in (0, 1, 34):
        errors = wrong[:, training_set(3, 5 + trial, n, len(counts))].sum(1)
        assert gaps[trial] == np.abs(errors * len(counts) - wrong.sum(1) * n).max()
        assert thresholds[chosen[trial]] == every_h[errors.argmin()]


def test_with_one_hypothesis_p_bad_is_binomial_and_a_gap_of_exactly_epsilon_is_good():
    # The one threshold is wrong on half of D_all, so 4, 5 or 6 errors in 10 are within 0.1.
    result = report(scene_with(n=10, epsilon=0.1, hypotheses=1, trials=200_000))
    assert result["p_bad"] == pytest.approx(2 * stats.binom.cdf(3, 10, 0.5), abs=0.004)


def test_the_lectures_numbers():
    assert [bound(n, 0.1, 10_000) for n in (100, 500, 1000)] == pytest.approx([2707, 0.91, 0.00004], rel=0.04)
    assert samples_needed(0.1, 0.1, 10_000) == 611
    assert bound(611, 0.1, 10_000) <= 0.1 < bound(610, 0.1, 10_000)


@pytest.mark.parametrize(("bad", "trials"), [(0, 100), (3, 10), (10, 10), (4630, 100_000)])
def test_the_interval_is_wilsons(bad, trials):
    expected = stats.binomtest(bad, trials).proportion_ci(method="wilson")
    np.testing.assert_allclose(confidence_interval(bad, trials), expected, atol=1e-12)


def test_results_do_not_depend_on_the_number_of_threads():
    def results():
        means = scene_with("trade_off").jobs()["trade_off"].result()
        return report(scene_with(n=50))["p_bad"], means.guarantee.tolist()

    everything, threads = results(), numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert results() == everything
    finally:
        numba.set_num_threads(threads)


def test_every_view_sees_the_same_draws():
    scene = scene_with("often", n=20, epsilon=0.2, trials=80)
    draws, sweep = (scene.jobs()[name].result() for name in ("draws", "sweep"))
    samples = [
        scene.edit({"view.name": "draw", "draw": draw}).jobs()["sample"].result() for draw in range(80)
    ]
    verdicts = [sample.is_bad(0.2) for sample in samples]
    assert 0 < sum(verdicts) < 80
    assert draws.bad.tolist() == [sum(verdicts[:end]) for end in draws.trials]
    beyond = (np.arange(draws.gaps.shape[1]) + 0.5) * draws.bin_width > 0.2
    assert draws.gaps[-1, beyond].sum() == sum(verdicts)
    assert draws.gaps.sum(axis=1).tolist() == draws.trials.tolist()
    assert scene.edit({"view.name": "union"}).jobs()["overlap"].result().bad.any(axis=1).tolist() == verdicts
    assert sweep.bad[-1, 1] == scene.edit({"n": int(sweep.sizes[1])}).draws_job().result().bad[-1]
    worst = scene.edit({"view.name": "draw", "worst": True}).jobs()["sample"].result()
    assert worst.draw == np.argmax([sample.whole.loss(sample.h_train) for sample in samples])


def test_the_test_set_holds_no_training_example():
    data = {"counts": {"a": list(range(0, 200, 2)), "b": list(range(101, 301, 2))}}
    sample = scene_with(data=data, n=60, test=50).jobs()["sample"].result()
    assert sample.test.size == 50
    assert not set(sample.test.values) & set(sample.train.values)
    assert scene_with(n=1000, test=50).jobs()["sample"].result().test is None


def test_the_trade_off_agrees_with_a_plain_simulation():
    means = scene_with("trade_off", trade_off_n=12).jobs()["trade_off"].result()
    counts, busy = np.concatenate(list(SMALL["counts"].values())), np.arange(10) >= 5
    random, trials = np.random.default_rng(0), np.arange(20_000)
    thresholds = np.sort(random.integers(1, 11_002, (len(trials), 5)))
    whole = ((counts >= thresholds[..., None]) != busy).mean(2)
    drawn = random.integers(0, 10, (len(trials), 1, 12))
    train = ((counts[drawn] >= thresholds[..., None]) != busy[drawn]).mean(2)
    expected = whole.min(1).mean(), np.abs(train - whole).max(1).mean(), whole[trials, train.argmin(1)].mean()
    place = means.sizes.tolist().index(5)
    found = means.best_loss[place], means.widest_gap[place], means.reached_loss[place]
    assert found == pytest.approx(expected, abs=0.004)


@pytest.mark.parametrize(
    "settings",
    [
        {"n": 0},
        {"epsilon": 0.0},
        {"delta": 1.0},
        {"hypotheses": 0},
        {"trials": 10**12},
        {"trials": 10**7, "n": 10**6},
    ],
)
def test_settings_past_their_limits_are_refused_by_name(settings):
    with pytest.raises(Refusal) as refusal:
        scene_with(**settings)
    assert refusal.value.key == next(iter(settings))


def test_each_preset_shows_what_its_note_says():
    scenes = presets("generalization")
    assert scenes["one-draw"].edit({"title": "", "note": ""}) == GeneralizationScene()

    def excess(sample):
        return sample.whole.loss(sample.h_train) - sample.whole.loss(sample.h_all)

    assert 0 < excess(scenes["one-draw"].jobs()["sample"].result()) < 0.03
    assert excess(scenes["worst-draw"].jobs()["sample"].result()) > 0.09

    tested = scenes["test-set"].jobs()["sample"].result()
    seen, estimate, true = (each.loss(tested.h_train) for each in (tested.train, tested.test, tested.whole))
    assert abs(estimate - true) < 0.03 < true - seen

    often = report(scenes["how-often"])
    assert often["bound"] > 100
    assert often["p_bad"] == pytest.approx(1 / 20, abs=0.01)

    bad = scenes["union-bound"].jobs()["overlap"].result().bad
    assert bad.sum() > 3 * bad.any(axis=1).sum()
    assert (bad[:, 1:] & bad[:, :-1]).sum() > bad[:, :-1].sum() / 2

    assert report(scenes["how-many"])["samples_needed"] == 611

    means = scenes["trade-off"].jobs()["trade_off"].result()
    assert (np.diff(means.best_loss) <= 0).all()
    assert (np.diff(means.widest_gap) >= 0).all()
    assert means.guarantee.min() + 0.03 < min(means.guarantee[0], means.guarantee[-1])
