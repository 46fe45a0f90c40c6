import math

import pytest

from compute.labs.registry import LABS

BOWL, DOME, SADDLE, QUARTIC, KINK = "x^2+2y^2", "-x^2-2y^2", "x^2-y^2", "x^4+y^4", "abs(x)+y^2"
SLOPE = {"probe": (1, 0)}
TAIL, FAR_OUT = "(sigmoid(x)-1)^2+y^2", {"probe": (50, 0), "domain": ((-60, 60), (-2, 2))}


def readout(view, formula, changes=()):
    lab = LABS["critical"]
    return lab.readout(lab.default_scene().edit({"view.name": view, "formula": formula, **dict(changes)}))


def said(now):
    return " ".join(situation.name for situation in now.situations())


@pytest.mark.parametrize(
    ("view", "formula", "changes", "names"),
    [
        ("probe", BOWL, {}, "minimum"),
        ("probe", DOME, {}, "maximum stuck_on_maximum"),
        ("probe", SADDLE, {}, "saddle stuck"),
        ("probe", SADDLE, {"view.frame": 0}, "saddle play_hint"),
        ("probe", SADDLE, {"slide": True, "view.frame": 1}, "saddle sliding"),
        ("probe", "x^2+(y^2-1)^2", {"slide": True}, "saddle after_slide"),
        ("probe", "x^2+(y^2-1)^2", {"slide": True, "stride": 3}, "saddle stride_too_long"),
        ("probe", BOWL, SLOPE, "slope descending"),
        ("probe", BOWL, SLOPE | {"lr": 1e6}, "slope ends_overflow"),
        ("probe", QUARTIC, {}, "degenerate"),
        ("probe", "7", {}, "flat"),
        ("probe", KINK, {}, "kink"),
        ("probe", "log(x)+y", {"probe": (-1, 0)}, "undefined"),
        ("taylor", BOWL, {}, "bend_alone"),
        ("taylor", BOWL, {"order": 1}, "predicts error_hint"),
        ("taylor", BOWL, SLOPE, "predicts error_hint"),
        ("taylor", "log(x)+y", SLOPE | {"offset": (-2, 0)}, "theta_undefined nearer_hint"),
        ("taylor", KINK, {}, "kink"),
        ("slices", SADDLE, {"offset": (1, 0)}, "saddle_like_minimum"),
        ("slices", SADDLE, {"offset": (0, 1)}, "saddle"),
        ("slices", SADDLE, {"offset": (1, 0), "view.eigenvector_slices": False}, "minimum_along_v turn_hint"),
        ("slices", SADDLE, {"offset": (0, 1), "view.eigenvector_slices": False}, "none_along_v"),
        ("slices", BOWL, SLOPE | {"offset": (0, 1)}, "slope_like_minimum"),
        ("slices", BOWL, SLOPE | {"offset": (1, 0)}, "slope"),
        ("slices", DOME, {}, "same_bend"),
        ("slices", QUARTIC, {}, "zero_eigenvalue"),
        ("slices", KINK, {}, "kink"),
        ("ring", BOWL, {}, "minimum"),
        ("ring", DOME, {}, "maximum"),
        ("ring", SADDLE, {}, "saddle"),
        ("ring", BOWL, SLOPE, "slope"),
        ("ring", BOWL, SLOPE | {"radius": 3}, "too_wide"),
        ("ring", "x^2+y^2-x^4", {"radius": 1.5}, "too_wide"),
        ("ring", QUARTIC, {}, "undecided minimum shrink_hint"),
        ("ring", "(x-y)^2", {}, "undecided valley shrink_hint"),
        ("ring", "-(x-y)^2", {}, "undecided ridge shrink_hint"),
        ("ring", "7", {}, "level"),
        ("ring", "log(x)+y", SLOPE | {"radius": 2}, "undefined"),
        ("escape", BOWL, SLOPE, "no_saddle"),
        ("escape", SADDLE, {"view.frame": 0}, "none_out"),
        ("escape", "x^2+(y^2-1)^2", {}, "first_out momentum_held"),
        ("escape", "x^2+(y^2-1)^2", {"probe": (1, 0.01)}, "first_out newton_held"),
        ("escape", "(1-x y)^2", {"lr": 1.0}, "first_out diverged momentum_held"),
    ],
)
def test_what_the_caption_claims(view, formula, changes, names):
    assert said(readout(view, formula, changes)) == names


@pytest.mark.parametrize(
    ("formula", "changes", "gradient", "verdict", "form"),
    [
        (BOWL, {}, "zero_gradient", "minimum", "bends_up"),
        (DOME, {}, "zero_gradient", "maximum", "bends_down"),
        (SADDLE, {}, "zero_gradient", "saddle", "bends_down"),
        (QUARTIC, {}, "zero_gradient", "degenerate", "no_bend"),
        ("7", {}, "flat", "eigenvalues", "no_bend"),
        (TAIL, FAR_OUT, "too_flat", "eigenvalues", "no_bend"),
        (BOWL, SLOPE, "slope", "eigenvalues", "bends_up"),
    ],
)
def test_the_working_by_hand_follows_the_point(formula, changes, gradient, verdict, form):
    now = readout("hand", formula, changes)
    names = f"loss slopes bends {gradient} hessian determinant {verdict} eigenvector {form} check"
    assert [said(now.at(frame)) for frame in range(now.frames())] == names.split()


def test_the_working_stops_at_a_kink_once_numbers_go_in():
    now = readout("hand", KINK)
    assert [said(now.at(frame)) for frame in (2, 3, 9)] == ["bends", "kink", "kink"]


def test_a_descents_facts_are_those_of_the_frame():
    facts = readout("probe", BOWL, SLOPE | {"lr": 0.25}).at(3).facts()
    assert facts["descent_loss"].value == (0.5**3) ** 2
    assert (facts["gradient"].value, facts["eigenvalue2"].value) == ((2, 0), 4)
    assert (facts["minimum_count"].value, facts["saddle_count"].value) == (1, 0)


def test_a_monkey_saddle_has_three_ways_down():
    _doubt, verdict, _hint = readout("ring", "x^3-3x y^2").situations()
    assert (verdict.name, verdict.evidence["count"]) == ("saddle", 3)


def test_only_noise_and_the_eigenvector_leave_an_exact_saddle():
    facts = readout("escape", "x^2+(y^2-1)^2").facts()
    stay = [key for key, fact in facts.items() if key.endswith("escape_step") and fact.value == math.inf]
    assert stay == ["gd_escape_step", "momentum_escape_step", "newton_escape_step"]
    assert (facts["first_out"].value, facts["escaped_count"].value) == ("eigenvector", 2)


@pytest.mark.parametrize("radius", [0.01, 0.3, 1.0])
@pytest.mark.parametrize(
    ("formula", "changes", "names"),
    [
        (TAIL, FAR_OUT, "too_flat"),
        (f"-({TAIL})", FAR_OUT, "too_flat"),
        ("y^2-exp(-100x^2)", {"probe": (4, 0)}, "too_flat"),
        ("1+1e-30(x^2+y^2)", {}, "too_flat"),
        ("1-1e-20x^2+y^2", {}, "too_flat"),
        ("tanh(10x)+y^2", {"probe": (3, 0)}, "not_critical too_flat"),
        ("tanh(10x)-y^2", {"probe": (3, 0)}, "not_critical too_flat"),
        ("tanh(10x)+tanh(10y)", {"probe": (3, 3)}, "not_critical too_flat"),
        ("1+1e-20x^2+y^2", {}, "valley"),
        ("relu(x)+y^2", {"probe": (-1.5, 0)}, "undecided valley shrink_hint"),
        ("abs(x-y)", {}, "valley"),
    ],
)
def test_a_ring_that_is_level_in_places_names_only_a_proven_minimum(formula, changes, names, radius):
    now = readout("ring", formula, changes | {"radius": radius})
    assert said(now) == names
    assert now.facts()["ring_shape"].value == ("valley" if "valley" in names else "too_flat")


def test_a_ring_that_just_reaches_equal_ground_is_too_wide_and_not_too_flat():
    assert said(readout("ring", BOWL, SLOPE | {"radius": 2})) == "too_wide"
    assert said(readout("ring", "x^2-y^2+y^4", {"radius": 1})) == "too_wide"


def test_a_ring_that_reaches_the_foot_of_a_tail_shows_a_slope_and_no_saddle():
    assert said(readout("ring", "tanh(100x)+y^2", {"probe": (5, 0), "radius": 5})) == "slope"


@pytest.mark.parametrize(
    ("view", "names"), [("probe", "too_flat"), ("slices", "too_flat"), ("taylor", "predicts error_hint")]
)
def test_no_view_takes_a_slope_that_was_rounded_away_for_a_critical_point(view, names):
    now = readout(view, TAIL, FAR_OUT)
    assert (said(now), now.facts()["kind"].value) == (names, "too_flat")


@pytest.mark.parametrize(("formula", "shape"), [("tanh(10x)+y^2", "slope"), ("(x+3y)^2", "level")])
def test_a_slice_is_level_only_if_the_gradient_agrees(formula, shape):
    assert readout("slices", formula, {"probe": (3, 0)}).facts()["u1_shape"].value == shape
