"""The runs are made up, so that what must be said of them is known."""

import numpy as np
import pytest

from compute.core.facts import Slot
from compute.labs.minimum_ratio.facts import RatioReadout, ReasonsReadout
from compute.labs.minimum_ratio.results import LongerTraining, Runs
from compute.labs.minimum_ratio.scene import LONGER, RUNS, MinimumRatioScene
from compute.labs.registry import LABS

MINIMUM, SADDLE, FLAT, LOST = (1, 2, 3, 4), (-1, 2, 3, 4), (0, 0, 0, 4), (np.nan,) * 4


def slots(*spectra, norm=0.0, scales=None):
    """The losses ascend."""
    eigenvalues, places = np.array(spectra, float), np.arange(1.0, len(spectra) + 1)
    losses, norms = (np.where(np.isnan(eigenvalues[:, 0]), np.nan, each) for each in (places, norm))
    runs = Runs(losses, norms, places if scales is None else np.array(scales), places, eigenvalues, 0.01)
    return {RUNS.name: Slot(value=runs)}


def said(now):
    return " ".join(situation.name for situation in now.situations())


@pytest.mark.parametrize(
    ("results", "names"),
    [
        (slots(LOST, LOST), "all_diverged"),
        (slots(SADDLE, MINIMUM), "too_few minima"),
        (slots(*[SADDLE] * 4, LOST), "too_few no_minimum some_diverged"),
        (slots(*[SADDLE] * 4, FLAT), "trend_clear no_minimum"),
        (slots(FLAT, *[SADDLE] * 4), "trend_reversed no_minimum"),
        (slots(*[SADDLE] * 5, norm=1.0), "trend_none no_minimum unsettled"),
    ],
)
def test_what_the_scatter_shows(results, names):
    assert said(RatioReadout(MinimumRatioScene(), results)) == names


def test_a_frame_counts_only_the_networks_so_far():
    now = RatioReadout(MinimumRatioScene(), slots(*[SADDLE] * 4, MINIMUM))
    assert [said(now.at(frame)) for frame in (3, 4)] == ["too_few no_minimum", "trend_reversed minima"]


@pytest.mark.parametrize(
    ("results", "frame", "name", "evidence"),
    [
        (slots(*[SADDLE] * 4, LOST), 0, "too_few", {}),
        (slots(*[SADDLE] * 4, FLAT), 0, "only_flatter", {"flat": "3.0", "best_negative": "1.0"}),
        (slots(*[MINIMUM] * 4, (-1, 0, 0, 4)), 0, "signs", {"negative": "1.0", "best_flat": "0.0"}),
        (slots(*[SADDLE] * 4, FLAT, scales=[5, 4, 3, 2, 1]), 1, "scales", {"small": "0.25", "large": "0.75"}),
        (slots(*[SADDLE] * 4, FLAT, scales=[2] * 5), 1, "one_scale", {"s": "2", "worst": "0.25"}),
        (slots(*[SADDLE] * 5), 2, "waiting", {}),
        (slots(*[SADDLE] * 3, FLAT, MINIMUM, LOST), 3, "tolerance", {"count": 2, "total": 5}),
    ],
)
def test_each_panel_is_read(results, frame, name, evidence):
    (situation,) = ReasonsReadout(MinimumRatioScene(), results).at(frame).situations()
    assert situation.name == name
    assert evidence.items() <= situation.evidence.items()


@pytest.mark.parametrize(
    ("lowest", "name"),
    [((-1, -0.1), "fades"), ((-1, -0.9), "lasts"), ((-1e-15, 0), "lasts"), ((-1, np.nan), "longer_diverges")],
)
def test_whether_the_way_down_lasts(lowest, name):
    longer = Slot(value=LongerTraining(np.array([10, 1000]), np.array([lowest])))
    assert (
        said(ReasonsReadout(MinimumRatioScene(), slots(*[SADDLE] * 5) | {LONGER.name: longer}).at(2)) == name
    )


def test_the_facts_of_real_runs_agree_with_the_command_line():
    lab = LABS["minimum_ratio"]
    scene = lab.default_scene().edit({"networks": 6, "train.steps": 50, "view.run": 4})
    facts, runs = lab.readout(scene).facts(), lab.report(scene)["runs"]
    for key in ("loss", "ratio", "negative", "flat", "positive", "scale"):
        assert facts[f"run_{key}"].value == runs[3][key]
    assert facts["largest_ratio"].value == max(run["ratio"] for run in runs)
