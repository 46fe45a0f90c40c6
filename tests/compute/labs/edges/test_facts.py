from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from compute.core.facts import Slot
from compute.data.pictures.collection import COUNTS, UNKNOWN
from compute.labs.edges.facts import READOUTS, ThresholdReadout
from compute.labs.registry import LABS

APART = {"few": [10, 20], "many": [30, 40]}
MIXED = {"few": [10, 20, 35], "many": [30, 40, 50]}
OUTLIER = {"few": [50, 60, 70], "many": [10, 20, 1000]}  # One count alone makes "many" the busy class.


def readout(view, counts, changes=None):
    lab, data = LABS["edges"], {"counts": counts} if counts else {"creatures": {"each": 3}}
    return lab.readout(lab.default_scene().edit({"view.name": view, "data": data, **(changes or {})}))


def names(now):
    return [each.name for each in now.situations()]


@pytest.mark.parametrize(
    ("counts", "h", "name", "errors"),
    [
        (APART, None, "separates", 0),
        (APART, 15, "not_the_best", 1),
        (MIXED, None, "overlap", 1),
        (MIXED, 40, "overlap", 1),  # As good as the best, which is 21.
        (OUTLIER, None, "opposite_is_better", 2),
    ],
)
def test_the_caption_says_how_good_the_threshold_is(counts, h, name, errors):
    now = readout("threshold", counts, {"threshold": h})
    assert (names(now), now.facts()["errors"].value) == ([name], errors)


def test_the_gallery_names_the_busy_class_first():
    (said,) = readout("gallery", APART).situations()
    assert said.name == "means"
    assert said.evidence == {"busy": "many", "plain": "few", "more": 35, "fewer": 15, "h": 21}


@pytest.mark.parametrize("kind", [kind for kind in READOUTS if kind.name != "counting"])
def test_nothing_is_claimed_until_all_are_counted(kind):
    done = readout(kind.name, APART)
    partial = replace(done[COUNTS], counts=np.array([10, UNKNOWN, UNKNOWN, UNKNOWN]), complete=False)
    (said,) = kind(done.scene, {COUNTS.name: Slot(value=partial)}).situations()
    assert (said.name, said.evidence) == ("still_counting", {"done": 1, "total": 4})


def test_an_open_question_does_not_quote_the_best_threshold():
    done = readout("threshold", APART)
    asked = ThresholdReadout(done.scene, {COUNTS.name: Slot(value=done[COUNTS])}, concealed=True)
    assert done.facts()["excess_error_rate"].value == 0 < asked.at(0).facts()["excess_error_rate"].value


@pytest.mark.parametrize(("selected", "verdict"), [(0, "right"), (2, "wrong")])
def test_a_bare_count_is_classified_at_once(selected, verdict):
    now = readout("counting", MIXED, {"view.selected": selected})
    assert (now.frames(), names(now)) == (1, ["only_a_count", verdict])
    assert now.facts()["verdict"].value == verdict


def test_a_picture_of_ones_own_is_classified_at_its_last_stage(tmp_path):
    Image.new("L", (64, 64), "white").save(tmp_path / "blank.png")
    now = readout("counting", None, {"picture": tmp_path / "blank.png"})
    said = [names(now.at(frame)) for frame in range(now.frames())]
    assert said == [["picture"], ["grey"], ["blur"], ["gradient"], ["thinning"], ["hysteresis", "unlabelled"]]
    assert now.facts()["count"].value == 0
    assert "verdict" not in now.facts()
