"""Each preset keeps its word on seeds, of both the networks and the data, that it was not tuned on."""

import numpy as np
import pytest

from compute.labs.networks.claims import compare_accuracies, compare_sizes, hoeffding_gap
from compute.labs.networks.results import TEST_ACCURACY, TRAIN_ACCURACY, TRAIN_LOSS
from compute.labs.networks.scene import LAYERS, SWEEP
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.statistics.bounds import bound

PRESETS = presets("networks")


@pytest.fixture(params=[4001, 5002])
def shown(request):
    def shown(name, **changes):
        scene = PRESETS[name].edit({"seed": request.param, "data.seed": request.param, "landscape.size": 2})
        return LABS["networks"].readout(scene.edit(changes))

    return shown


def said(readout):
    return [situation.name for situation in readout.situations()]


def test_three_optimizers(shown):
    race = shown("three-optimizers")
    assert compare_sizes(*race.outcomes[:2, :, TRAIN_LOSS]).verdict == "lower"
    assert race.facts()["racer3_off_plane"].value > 0.3


def test_four_optimizers(shown):
    race = shown("four-optimizers")
    assert 3 * race.outcomes[1, :, TRAIN_LOSS].max() < race.outcomes[[0, 2, 3], :, TRAIN_LOSS].min()
    assert race.tests(1, 0).verdict != "higher"


def test_warm_up(shown):
    for race in shown("warm-up"), LABS["networks"].readout(PRESETS["warm-up"]):
        cold, warm = race.outcomes[..., TEST_ACCURACY]
        assert np.median(np.nan_to_num(cold)) < 0.3
        assert np.median(np.nan_to_num(warm)) > 0.6


def test_pictures(shown):
    race = shown("pictures", seeds=1)
    assert said(race) == ["alone", "against_edges"]
    assert race.run.at(20, TEST_ACCURACY) > race.about.edge_count_accuracy > 0.6


@pytest.mark.parametrize("name", ["cures", "wrong-labels"])
def test_overfitting_and_its_cures(shown, name):
    view = shown(name, seeds=2, **{"view.racer": 0})
    assert said(view) == ["overfits"]
    assert view.run.at(view.epoch, TRAIN_ACCURACY) > 0.97
    assert {view.cure(racer).verdict for racer in range(1, len(view.runs))} == {"lower"}


def test_batch_sizes(shown):
    view = shown("batch-sizes")
    assert said(view) == ["batch_lower", "tests_unclear"]
    assert view.sharpness.other > 3 * view.sharpness.own


def test_two_starts(shown):
    assert said(shown("two-starts", seeds=1))[1] == "ridge"


def test_edge(shown):
    view = shown("edge")
    assert said(view) == ["at_edge", "falls_bouncing"]
    assert view.so_far[1].min() < 0.8 * view.limit == 40


def test_widths(shown):
    view = shown("widths", seeds=2)
    train, test = view.errors[0].T
    assert train[-1] < 0.01
    assert test[-1] < test.min() + 0.02
    assert said(view)[1] == "bound_empty"


def test_deep_and_wide(shown):
    view = shown("deep-and-wide", **{"sizes.widths": [180]})
    wide, deep = (row[0].parameter_count for row in view[SWEEP].networks)
    assert deep == pytest.approx(wide, rel=0.05)
    assert said(view)[0] == "deep_higher"
    assert view.errors[1, 0, 1] < 0.1 < 0.2 < view.errors[0, 0, 1]


def test_templates(shown):
    def roughness(tiles):
        return np.abs(np.diff(tiles, axis=1)).sum() / np.abs(tiles).sum()

    noise, learnt = (shown("templates", **{"view.frame": frame})[LAYERS].tiles for frame in (0, None))
    assert roughness(learnt) < 0.6 * roughness(noise)


def test_starts(shown):
    assert [said(shown("starts", **{"view.racer": racer}))[0] for racer in range(3)] == [
        "signal_holds",
        "signal_fades",
        "signal_grows",
    ]


def test_every_preset_is_tested():
    tested = {name.removeprefix("test_").replace("_", "-") for name in globals()}
    assert set(PRESETS) - tested == {"cures", "wrong-labels"}


def test_a_difference_must_show_on_every_seed_and_beat_chance():
    base = np.array([0.80, 0.81, 0.80])
    assert compare_accuracies(base + 0.03, base, 2000).verdict == "higher"
    assert compare_accuracies(base + 0.03, base, 200).verdict == "unclear"
    assert compare_accuracies(base + np.array([0.09, 0.09, -0.01]), base, 2000).verdict == "unclear"
    assert compare_sizes(base * [1, 1, np.nan], base).verdict == "diverged"


def test_the_gap_is_where_the_union_bound_reaches_delta():
    assert bound(500, hoeffding_gap(3, 8, 500), 2**24) == pytest.approx(0.05)
