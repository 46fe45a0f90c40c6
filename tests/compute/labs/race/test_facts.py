"""What the race's captions claim, decided with no window."""

import numpy as np
import pytest

from compute.labs.race.scene import RaceScene
from compute.labs.registry import LABS


def gd(*rates, **more):
    return [{"optimizer": "gd", "lr": rate, **more} for rate in rates]


def only(optimizer, lr, **more):
    return {"racers": [{"optimizer": optimizer, "lr": lr, **more}]}


def readout(view, frame=None, **settings):
    table = {"formula": "x^2 + y^2", "start": (3, 2), "racers": gd(0.1), "steps": 100} | settings
    scene = LABS["race"].scene_type().parse(table | {"view": {"name": view, "racer": 0, "frame": frame}})
    return LABS["race"].readout(scene)


SMALL = {"map": {"size": 16}}
SETTINGS = {"map": {"kind": "settings", "size": 12}}


@pytest.mark.parametrize(
    ("view", "frame", "settings", "names"),
    [
        ("race", 0, {}, ["starts"]),
        ("race", 3, {}, ["falls"]),
        ("race", 3, {"start": (0, 0)}, ["stays"]),
        ("race", 3, {"racers": gd(0.9)}, ["overshoots"]),
        ("race", 3, {"racers": gd(1.1)}, ["swings_higher"]),
        ("race", 4, {"racers": gd(0.01, lookahead={})}, ["turns"]),
        ("race", 5, {"racers": gd(0.01, lookahead={})}, ["event"]),
        ("race", 3, only("newton", 0.1) | {"formula": "-x^2 - y^2"}, ["rises"]),
        ("race", 3, {"racers": gd(0.1, 0.01)}, ["falls", "leads"]),
        ("race", 3, {"racers": gd(0.01, 0.1)}, ["falls", "another_leads"]),
        ("race", None, {"racers": gd(0.1, 0.2)}, ["ends_near_minimum", "all_level"]),
        ("race", None, {"racers": gd(0.1, 0.2, 1e-4)}, ["ends_near_minimum", "some_level"]),
        ("step", 3, {}, ["plain_step"]),
        ("step", 3, only("newton", 0.1), ["other_step"]),
        ("step", 4, {"racers": gd(0.01, lookahead={})}, ["pulled_back"]),
        ("step", 3, only("adam", 0.1), ["own_rates"]),
        ("step", 3, only("adam", 0.1) | {"start": (3, 3)}, ["same_rate"]),
        ("step", 1, only("momentum", 0.01), ["pushed_on"]),
        ("step", 1, only("momentum", 0.7), ["braked"]),
        ("standings", None, {"racers": gd(0.1, 0.01)}, ["winner", "ends_near_minimum"]),
        ("standings", None, {"racers": gd(0.1, 0.1)}, ["tie", "ends_near_minimum"]),
        ("standings", None, {"target": -1}, ["none_arrives", "ends_near_minimum"]),
        ("standings", None, {"target": 99}, ["start_meets_target", "ends_near_minimum"]),
        ("basins", None, SMALL, ["some_starts"]),
        ("basins", None, SMALL | {"formula": "x + y", "noise": 1}, ["no_starts", "noisy"]),
        ("basins", None, SMALL | {"formula": "relu(x - 9)"}, ["no_starts", "some_flat"]),
        ("settings", None, SETTINGS, ["quickest"]),
        ("settings", None, SETTINGS | {"steps": 5}, ["quickest", "some_climb"]),
        ("settings", None, SETTINGS | {"start": (0.01, 0)}, ["starts_near", "some_climb"]),
        ("settings", None, SETTINGS | {"formula": "x + y"}, ["no_settings"]),
    ],
)
def test_the_situation_fits_the_run(view, frame, settings, names):
    assert [situation.name for situation in readout(view, frame, **settings).situations()] == names


@pytest.mark.parametrize("frame", [40, 60, 100])
def test_the_racers_that_are_counted_as_level_have_at_most_the_loss_that_is_quoted(frame):
    now = readout("race", frame, racers=gd(0.1, 0.2, 0.3, 1e-4))
    said = list(now.situations())[-1].evidence
    digits, _times, power = said["loss"].partition("×10")
    bound = float(digits) * 10.0 ** int(power.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")) or 0)
    assert said["count"] == sum(run.loss_at(frame) <= bound for run in now.paths.runs) == 3


def test_a_racer_that_falls_until_it_overflows_has_reached_the_target():
    racers = [{"optimizer": "adam", "lr": 0.1}, {"optimizer": "momentum", "lr": 0.1}]
    standings = readout("standings", formula="x^3 + y^2", start=(1, 1), racers=racers)
    assert standings.paths.runs[1].verdict.reason == "overflow"
    assert next(standings.situations()).evidence["name"] == "Momentum"


def test_facts_at_another_frame_leave_this_one_alone():
    now = readout("race", 0)
    assert (now.at(1).facts()["racer1_x"].value, now.facts()["racer1_x"].value) == pytest.approx((2.4, 3))


def test_a_ring_of_minima_is_known_to_be_a_curve():
    found = readout("basins", formula="(x^2 + y^2 - 4)^2", racers=gd(0.005), **SMALL).found
    assert found.minima[:, 3].tolist() == [1]


def step_of(rule, frame=13, **settings):
    racer = {"rule": rule, "lr": 0.15, "settings": settings}
    table = {"formula": "0.15x^2 + 1.5y^2", "start": (-4, 2.5), "racers": [racer], "steps": 20}
    return LABS["race"].readout(RaceScene.parse(table | {"view": {"name": "step", "frame": frame}}))


@pytest.mark.parametrize(
    ("rule", "situation"),
    [
        ("θ -= η g", "plain_step"),
        ("θ += 0.2 η g", "other_step"),
        ("θ -= η g / √k", "other_step"),
        ("θ -= 0.7 sign(g)", "other_step"),
        ("s += g²; θ -= 0.5 g / (√s + ε)", "other_step"),
        ("s += g²; θ -= η g / (√s + ε)", "own_rates"),
        ("η = 0.9 η; θ -= η g", "other_step"),
        ("m = 0.9m + 0.1g; θ -= η where(m g > 0, m, 0)", "other_step"),
        ("θ -= η (2g − p); p = g", "turned"),
    ],
)
def test_an_unusual_rule_gets_a_true_sentence_and_its_true_rate(rule, situation):
    readout = step_of(rule)
    facts = {key: np.array(fact.value) for key, fact in readout.facts().items()}
    assert [each.name for each in readout.situations()] == [situation]
    if situation != "turned":
        assert facts["effective_rate"] == pytest.approx(abs(facts["move"] / facts["g"]))


def test_a_rule_that_gives_no_number_is_blamed_for_it():
    assert step_of("v -= g²; θ -= η g / √v").run.verdict.reason == "no_step"


@pytest.mark.parametrize(("formula", "gradient"), [("x^2 + 5y^2", 20), ("5x^2 + y^2", 30)])
def test_the_rate_limit_is_that_of_the_steeper_parameter(formula, gradient):
    now = readout("race", formula=formula, **only("adagrad", 0.5))
    facts = LABS["race"].readout(now.scene.edit({"view.charts": ("limit", "loss")})).facts()
    assert facts["rate_limit"].value == pytest.approx(2 / 10)
    assert facts["highest_rate"].value == pytest.approx(
        0.5 / gradient
    )  # Adagrad's first rate is its highest.


def test_the_past_is_not_lost_beside_a_huge_gradient():
    racers = [{"optimizer": "momentum", "lr": 0.004}]
    table = {"formula": "100(y - x^2)^2 + (1 - x)^2", "start": [-2, -2], "racers": racers}
    run = LABS["race"].readout(RaceScene.parse(table)).run
    step = run.last - 1
    past, push = (term.value[0] for term in run.account(step, step + 1).terms[:2])
    assert abs(push[0]) > 1e17 * abs(past[0])
    assert past == pytest.approx(0.9 * (run.points[step] - run.points[step - 1]))
