import numba
import numpy as np
import pytest

from compute.core.errors import Refusal
from compute.critical.ground import Ground
from compute.formula import parse
from compute.labs.race.jobs import report
from compute.labs.race.scene import RaceScene
from compute.labs.storage import presets

PRESETS = presets("race")


def runs(name, **changes):
    return PRESETS[name].edit(changes).paths_job(traced=0).result().runs


def basins(**table):
    return RaceScene.parse(table | {"view": {"name": "basins", "racer": 0}}).jobs()["basins"]


@pytest.mark.parametrize("optimizer", ["momentum", "adam", "swats", "newton"])
def test_a_basin_map_is_the_race_from_each_start(optimizer):
    racers = [{"optimizer": optimizer, "lr": 0.003, "lookahead": {}, "schedule": {"decay": "linear"}}]
    table = {"racers": racers, "steps": 60, "noise": 0.2, "domain": [[-4, 2], [1, 3]]}
    losses = report(RaceScene.parse(table | {"map": {"size": 21}}))["map"]["losses"]
    for row, column in ((0, 0), (0, 20), (20, 0), (19, 13)):
        alone = report(RaceScene.parse(table | {"start": [-4 + 0.3 * column, 1 + 0.1 * row]}))
        assert losses[row, column] == pytest.approx(alone["racers"][0]["losses"][-1], rel=1e-9)


@pytest.mark.parametrize(("x", "y"), [("lr", "beta1"), ("schedule.warmup", "lookahead.k"), ("beta2", "lr")])
def test_a_settings_map_is_the_race_with_each_pair(x, y):
    scene = RaceScene.parse({"racers": [{"optimizer": "adam", "lookahead": {}}], "steps": 30})
    found = report(scene.edit({"map": {"kind": "settings", "size": 5, "x": x, "y": y}}))["map"]
    alone = scene.edit(
        {f"racers.0.{x}": float(found["settings"][x][3]), f"racers.0.{y}": float(found["settings"][y][1])}
    )
    assert found["losses"][1, 3] == pytest.approx(report(alone)["racers"][0]["losses"][-1], rel=1e-9)


def test_a_map_sharpens_into_the_same_result_on_any_number_of_threads():
    job = basins(steps=300, racers=[{"optimizer": "momentum", "lr": 0.004}], map={"size": 70})
    pictures = [update.value for update in job.updates() if update.value is not None]
    assert len(np.unique(pictures[0].losses)) <= 18**2 < len(np.unique(pictures[-1].losses))
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        alone = job.result()
    finally:
        numba.set_num_threads(threads)
    for name in ("losses", "basin", "arrivals"):
        assert np.array_equal(getattr(alone, name), getattr(pictures[-1], name), equal_nan=True)


def test_a_curve_of_minima_is_one_basin_and_the_ridge_between_ends_on_the_saddle():
    table = {"formula": "(1 - x y)^2", "domain": [[-2, 2], [-2, 2]], "steps": 600}
    found = basins(**table, racers=[{"lr": 0.02}], map={"size": 129}).result()
    assert len(found.minima) == 2
    assert (found.basin[0, 10, 10], found.basin[0, -10, -10]) == (0, 1)
    assert (np.fliplr(found.ground[0]).diagonal() == Ground.SADDLE).all()


@pytest.mark.parametrize("optimizer", ["momentum", "rmsprop", "adam", "newton"])
def test_each_branch_of_a_curve_is_marked_once(optimizer):
    table = {"formula": "(1 - x y)^2", "domain": [[-2, 2], [-2, 2]], "map": {"size": 96}}
    found = basins(**table, racers=[{"optimizer": optimizer, "lr": 0.05}]).result()
    assert found.minima[:, :2] == pytest.approx(np.array([[-1, -1], [1, 1]]), abs=0.05)


def test_steps_to_arrive_match_the_path():
    found = basins(formula="x^2 + y^2", steps=500, racers=[{"lr": 0.01}], map={"size": 3}).result()
    assert found.arrivals[0, 0, 0] == pytest.approx(np.log(0.2 / np.hypot(5, 5)) / np.log(0.98), rel=0.01)
    assert found.arrivals[0, 1, 1] == 0


def test_holes_and_divergence_are_marked():
    found = basins(formula="sqrt(x) + y^4", racers=[{"lr": 0.1}], map={"size": 20}).result()
    assert (found.ground[0, :, :10] == Ground.LOST).all()
    assert np.isnan(found.losses[found.ground == Ground.LOST]).all()
    assert np.isfinite(found.arrivals).all()


def test_only_what_changed_is_computed_again():
    scene = PRESETS["basins"]
    moved = scene.edit({"start": (1, 1)}).jobs()
    assert [name for name, job in scene.jobs().items() if job != moved[name]] == ["paths"]
    scene = PRESETS["stability"]
    assert (
        scene.edit({"racers.0.lr": 0.1, "racers.0.momentum": 0.2}).jobs()["settings"]
        == scene.jobs()["settings"]
    )


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({"steps": 10**6, "racers": [{}] * 9}, "steps"),
        ({"steps": 10**6, "map": {"size": 2048}}, "map.size"),
        ({"map": {"kind": "settings", "size": 513}}, "map.size"),
        ({"racers": []}, "racers"),
        ({"map": {"y": "lr"}}, "map.y"),
        ({"map": {"x_range": [0, 1]}}, "map.x_range"),
        ({"map": {"y": "momentum", "y_range": [0, 1]}}, "map.y_range"),
    ],
)
def test_refusals_name_the_key(table, key):
    with pytest.raises(Refusal) as refusal:
        RaceScene.parse(table)
    assert refusal.value.key == key


def test_no_steps_is_a_race_too():
    result = report(RaceScene.parse({"steps": 0, "formula": "x + 2y", "map": {"size": 2}}))
    assert result["racers"][0]["path"].tolist() == [[-0.6, -0.7]]
    assert result["map"]["losses"].tolist() == [[-15, -5], [5, 15]]


def test_preset_four_minima():
    assert PRESETS["four-minima"].edit({"title": "", "note": ""}) == RaceScene()
    ends = np.array([run.points[-1] for run in runs("four-minima")])
    assert ends == pytest.approx(np.array([[-3.779, -3.283]] * 2 + [[-2.805, 3.131]] * 3), abs=0.01)


def test_preset_valley():
    slow, faster, wild, bursting, calm = runs("valley")
    for run, end in ((slow, (2.483, -123.69)), (faster, (2.557, -149.23)), (calm, (2.669, -188.37))):
        assert run.points[-1] == pytest.approx(end, abs=0.005)
    assert (slow.verdict.status, wild.verdict.status) == ("moving", "diverged")
    assert np.median(bursting.points[-20_000:], axis=0) == pytest.approx((2.669, -188.43), abs=0.05)
    assert np.ptp(bursting.points[-20_000:, 0]) > 1 > 100 * np.ptp(calm.points[-20_000:, 0])


def test_preset_bursts():
    bursting, calm = runs("bursts")
    sigma = bursting.account(0, 3000).sigma[:, 0]
    away = np.flatnonzero(abs(bursting.points[100:, 0] - 2.6) > 1) + 100
    firsts = away[np.diff(away, prepend=0) > 100]
    assert firsts[:3] == pytest.approx([715, 1190, 1745], rel=0.05)
    assert all(sigma[step - 60] < sigma[step - 200] for step in firsts)
    assert np.ptp(calm.points[300:, 0]) < 0.2


def test_preset_flat_loss():
    stuck = runs("flat-loss")[0]
    assert np.ptp(stuck.losses[-40:]) < 1e-6
    assert stuck.gradient_norms[-1] == pytest.approx(15)
    assert stuck.verdict.reason == "bouncing"


def test_preset_dip():
    assert [run.points[-1, 0] for run in runs("dip")] == pytest.approx([0.065, 3], abs=0.002)


def test_preset_stall():
    adagrad, rmsprop = runs("stall")
    assert adagrad.points[-1, 0] < 0
    assert rmsprop.points[-1, 0] == pytest.approx(4, abs=0.1)


def test_preset_warm_up():
    assert [run.points[-1, 0] for run in runs("warm-up")] == pytest.approx([2, 0], abs=0.1)


def test_preset_lookahead():
    assert [abs(run.points[20:, 1]).max() for run in runs("lookahead")] == pytest.approx(
        [0.70, 0.02], abs=0.005
    )


def test_preset_swats():
    adam, swats = runs("swats")
    assert [(event.kind, event.steps[0]) for event in swats.events] == [("switch", 147)]
    assert swats.points[:148] == pytest.approx(adam.points[:148], abs=1e-5)


def test_preset_noise():
    assert runs("noise")[0].points[-1, 0] > -0.5
    assert runs("noise", noise=0)[0].points[-1, 0] == pytest.approx(-1.5, abs=0.02)
    ends = np.array([runs("noise", seed=seed)[0].points[-1] for seed in range(100)])
    assert (ends[:, 0] > -0.9).mean() > 0.85


def test_preset_build_adam():
    rule = PRESETS["build-adam"].racers[0].rule
    for deleted in range(6):
        mine, adam = runs("build-adam", **{"racers.0.rule": rule.replace("# ", "", deleted)})
        assert (abs(mine.points - adam.points).max() < 1e-5) == (deleted == 5)


@pytest.mark.parametrize("radius", [0.25, 0.3, 0.35, 0.4])
def test_preset_sam(radius):
    plain, sam = runs("sam", **{"racers.1.sam.radius": radius})
    assert plain.points[-1] == pytest.approx((-1.5, 1), abs=0.05)
    assert sam.points[-1] == pytest.approx((1.5, -0.5), abs=0.05)
    assert sam.losses[-1] > plain.losses[-1]


def test_preset_lion():
    steady, falling = runs("lion")
    assert abs(np.diff(steady.points, axis=0)) == pytest.approx(0.1)
    assert (steady.verdict.status, falling.verdict.status) == ("oscillating", "minimum")


def test_preset_newton():
    assert [run.verdict.status for run in runs("newton")] == ["minimum", "saddle"]


def test_preset_fair_race():
    scene = PRESETS["fair-race"]
    before = [run.steps_to(scene.target) for run in runs("fair-race")]
    target, rates = scene.edit({"view.searching": True}).jobs()["search"].result()
    tuned = runs("fair-race", **{f"racers.{index}.lr": rate for index, rate in enumerate(rates)})
    assert before[2] is None
    assert all(run.steps_to(target) <= (steps or 500) for run, steps in zip(tuned, before, strict=True))
    assert 0.17 < rates[0] < 0.2  # Just under gradient descent's limit of 2 / 10.


def test_preset_basins():
    found = PRESETS["basins"].jobs()["basins"].result()
    known = [[-3.779310, -3.283186], [-2.805118, 3.131312], [3, 2], [3.584428, -1.848126]]
    assert found.minima[:, :2] == pytest.approx(np.array(known), abs=1e-5)
    assert parse(PRESETS["basins"].formula).value(*found.minima[:, :2].T) == pytest.approx(0, abs=1e-9)
    plain, overshooting = (np.diff(found.basin, axis=2) != 0).sum(axis=2).mean(axis=1)
    assert plain < 1.3
    assert overshooting > 3 * plain


@pytest.mark.parametrize("optimizer", ["momentum", "nesterov"])
def test_preset_stability(optimizer):
    found = PRESETS["stability"].edit({"racers.0.optimizer": optimizer}).jobs()["settings"].result()
    rates, shares = np.meshgrid(*(sweep.values(96) for sweep in found.sweeps))
    limit = np.interp(shares, *found.limit.T[::-1])
    assert not (found.ground[0][rates > 1.01 * limit] == Ground.MINIMUM).any()
    assert (found.ground[0][(rates < 0.98 * limit) & (rates > 0.5 * limit)] == Ground.MINIMUM).all()
    if optimizer == "momentum":
        assert limit == pytest.approx(2 * (1 + shares) / 10)


def test_no_stability_limit_is_claimed_off_a_quadratic():
    assert (
        PRESETS["stability"].edit({"formula": "x^4 + y^2", "map.size": 4}).jobs()["settings"].result().limit
        is None
    )
