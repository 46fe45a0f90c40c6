from dataclasses import replace

import numpy as np
import pytest

from compute.core.facts import Slot
from compute.labs.batches.facts import TwentyReadout
from compute.labs.batches.scene import FIT
from compute.labs.registry import LABS

END = {"view.frame": 10**6}
WAVE = {"fit.model": "wave", "fit.noise": 0.15, "fit.start": (0.1, 0.7), "fit.train.lr": 0.2}
QUICK = {"epochs": 3, "batch_sizes": (20, 1400)}
GOAL = {"compare": "accuracy", "accuracy": 0.5, "batch_sizes": (20, 100)}


def readout(view, changes):
    lab = LABS["batches"]
    return lab.readout(lab.default_scene().edit({"view.name": view, **changes}))


def said(now):
    return " ".join(situation.name for situation in now.situations())


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"view.frame": 0}, "start"),
        ({"view.frame": 2, "fit.batch_size": 20}, "after_epoch"),
        (END | {"fit.train.lr": 100}, "full_diverged"),
        (END | {"fit.train.lr": 0.75}, "full_climbs"),
        (END | {"fit.train.lr": 0.65}, "diverged"),
        (END | {"fit.batch_size": 20}, "same"),
        (END | {"fit.train.optimizer": "momentum"}, "small_climbs"),
        (END | {"fit.noise": 0, "fit.epochs": 200, "fit.train.lr": 0.2}, "same_loss"),
        (END | {"fit.epochs": 1}, "small_lower"),
        (END | {"fit.epochs": 200}, "full_lower"),
    ],
)
def test_how_a_fit_starts_and_ends(changes, name):
    assert said(readout("twenty", changes)) == name


@pytest.mark.parametrize(("lr", "name"), [(0.2, "escaped"), (0.05, "stuck")])
def test_shuffles_are_quoted_once_they_are_counted(lr, name):
    now = readout("twenty", WAVE | END | {"fit.train.lr": lr, "fit.epochs": 60})
    assert said(now) == f"{name}_counted"
    assert said(TwentyReadout(now.scene, {FIT.name: Slot(value=replace(now[FIT], escapes=None))})) == name


@pytest.mark.parametrize(("lr", "name"), [(0.2, "out_of_dip"), (0.05, "in_dip")])
def test_only_large_steps_have_left_the_dip_just_before_the_end(lr, name):
    now = readout("twenty", WAVE | {"fit.train.lr": lr, "fit.epochs": 60})
    assert said(now.at(now.frames() - 2)) == name


@pytest.mark.parametrize(
    ("optimizer", "uphill", "others"),
    [("gd", "uphill_for_batch", {"steps_down"}), ("momentum", "uphill", {"steps_down", "no_gain"})],
)
def test_an_update_is_called_uphill_exactly_when_the_whole_loss_rises(optimizer, uphill, others):
    now = readout("twenty", {"fit.train.optimizer": optimizer})
    x, targets = now[FIT].examples.x, now[FIT].examples.targets
    losses = [np.mean((w * x + b - targets) ** 2) for w, b in now[FIT].small.points]
    names = {frame: said(now.at(frame)) for frame in range(1, now.frames() - 1)}
    assert all((name == uphill) == (losses[frame + 1] > losses[frame]) for frame, name in names.items())
    assert set(names.values()) == {uphill, "after_epoch", *others}


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        (QUICK | {"view.frame": 0}, "untrained"),
        (QUICK | {"train.lr": 1e12, "activation": "linear"}, "overflowed"),
        (QUICK | {"batch_sizes": (20,)}, "one_size"),
        (QUICK, "large_behind"),
        (QUICK | {"batch_sizes": (1, 10), "train.optimizer": "momentum"}, "small_behind"),
        (QUICK | {"train.lr": 1e-12}, "keeps_up"),
        (QUICK | {"compare": "updates", "updates": 5}, "equal_updates"),
        (GOAL | {"view.frame": 1}, "short_of_goal"),
        (GOAL, "at_goal"),
    ],
)
def test_what_a_sweep_shows(changes, name):
    assert said(readout("training", changes)) == name


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        ({"formula": "x^2+y^2"}, "no_minima"),
        ({"formula": "(x^2-1)^2+y^2"}, "equally_sharp"),
        ({}, "costs carried_out"),
        ({"wells.noise": 0, "wells.shift": 0}, "no_shift all_stay"),
        ({"wells.noise": 0, "wells.start": (2, 1)}, "costs in_basins"),
        ({"wells.start": (50, 0), "view.frame": 0}, "costs some_elsewhere"),
    ],
)
def test_what_the_two_minima_show(changes, names):
    assert said(readout("wells", {"wells.runs": 10, **changes})) == names


def test_a_shift_costs_a_bowl_half_its_curvature_times_its_square():
    facts = readout("wells", {"formula": "min(10(x+1.5)^2+y^2, (x-1)^2+y^2)", "wells.runs": 1}).facts()
    assert (facts["sharp_cost"].value, facts["flat_cost"].value) == pytest.approx((0.4, 0.04))
    assert facts["better_on_test"].value == "flat"


PIT = "min(1000(x+1.5)^4+1000y^4, (x-1)^2+y^2)"


@pytest.mark.parametrize(
    ("formula", "shift", "name"),
    [
        (PIT, 0.2, "flat_costs_more"),
        (PIT, -0.2, "flat_costs_more"),
        (PIT, 0.01, "costs"),  # 1000s⁴ is below s².
        (PIT, 0, "no_shift"),
        ("min(10(x+1.5)^2+y^2, (x-1)^2+30y^2)", 0.2, "flat_costs_more"),  # Sharp only across the shift.
        ("min((x+1.5)^2+y^2, (x-1)^2+30y^2)", 0.2, "costs"),
        ("min(10(x+1.5)^2+y^2, (x-1)^2+30y^2)", 1e-9, "costs"),
        ("min(10(x+1.5)^2+y^2, (x-1)^2+10y^2)", 0.2, "unequal_costs"),
        ("min(10(x+1.5)^2+y^2, (x-1)^2+10y^2)", 0, "equally_sharp"),
    ],
)
def test_the_hessian_is_said_to_mislead_when_the_costs_contradict_it(formula, shift, name):
    now = readout("wells", {"formula": formula, "wells.shift": shift, "wells.runs": 1, "wells.steps": 1})
    assert said(now).split()[0] == name
