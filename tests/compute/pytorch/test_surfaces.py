import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.formula import parse
from compute.labs.registry import LABS
from compute.labs.storage import parse_scene, presets
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.schedule import Decay

ON_SURFACES = [name for name, entry in OPTIMIZERS.items() if entry.for_surfaces and name != "custom"]
BOWL = "x^2 + 2y^2 + 0.2 sin(2x) cos(y) + 0.1 x y + 3"  # Among hills, Newton's method is chaotic.
HILLS = "0.3x^2 + y^2 + sin(2x) cos(y) + 0.1 x y + 3"


def race(racers, **keys):
    return parse_scene(
        {"lab": "race", "formula": HILLS, "start": [2.0, 1.5], "steps": 60, "racers": racers} | keys
    )


def assert_agrees(in_pytorch, scene, rtol=1e-8):
    ours = [run.losses for run in scene.paths_job().result().runs]
    for racer, theirs, own in zip(scene.racers, in_pytorch(scene), ours, strict=True):
        np.testing.assert_allclose(theirs, own, rtol=rtol, atol=1e-12, err_msg=racer.optimizer)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"momentum": 0, "alpha": 0.8, "rho": 0.7, "beta1": 0.6, "beta2": 0.9, "weight_decay": 0.3},
        {"bias_correction": False},
        {"schedule": {"decay": "cosine", "warmup": 7}},
        {"sam": {"radius": 0.1}, "lookahead": {"k": 4, "alpha": 0.3}},
    ],
)
@pytest.mark.parametrize("noise", [0, 0.3])
def test_every_optimizer_agrees(in_pytorch, more, noise):
    racers = [{"optimizer": name, "lr": OPTIMIZERS[name].lr, **more} for name in ON_SURFACES]
    assert_agrees(in_pytorch, race([*racers, {"optimizer": "gd"}], formula=BOWL, noise=noise, seed=5))


@pytest.mark.parametrize("warmup", [0, 5, 60, 100])
def test_every_schedule_agrees(in_pytorch, warmup):
    schedules = [{"decay": decay.name, "warmup": warmup, "gamma": 0.9, "every": 7} for decay in Decay]
    assert_agrees(in_pytorch, race([{"lr": 0.05, "schedule": each} for each in schedules]))


def test_swats_agrees_after_its_switch(in_pytorch):
    scene = race([{"optimizer": "swats", "lr": 0.02, "switch_tolerance": 0.05}])
    assert "switch" in [event.kind for event in scene.paths_job().result().runs[0].events]
    assert_agrees(in_pytorch, scene)


@pytest.mark.parametrize(
    ("rule", "values"),
    [
        ("m ← β₁ m + (1 − β₁) g\nθ ← θ − η m", {"beta1": 0.8}),
        ("λ ← 0.5 λ + g; in = λ / 2; torch = in; θ -= η torch lr", {"lr": 2}),
        ("d = θ − old; old = θ; θ ← θ − η g + where(t > 0, 0.5, 0) d", {}),
        ("g ← clip(g, −0.5, 0.5); η = η / √k; θ ← θ − η g", {}),
        ("σ² ← 0.9 σ² + g²; sigma_squared = 1; θ ← θ − η g / (σ + sigma_squared)", {}),
        ("c = 2; θ ← θ − η sign(g) max(0.1, abs(g))^(1/c) where(1 > 2, 5, 1)", {}),
        ("θ ← 1", {}),
    ],
)
def test_a_typed_rule_agrees(in_pytorch, rule, values):
    name = 'a "b" \\ \'\'\' """ {c} 名'
    assert_agrees(in_pytorch, race([{"rule": rule, "settings": values, "lr": 0.05, "name": name}]))


@pytest.mark.parametrize(
    "formula",
    [
        "3",
        "x^2",
        "f(if, torch) = if^2 + torch^2",
        "-x^2 + (-y)^2 - -x + 2^-x + (x^2)^1.5 / (2 / y)",
        "max(0, x) + min(y, 1) + relu(x - y) + abs(x) + softplus(30 x) + sigmoid(y) + sqrt(2) e^(x / pi)",
        "asinh(x - 9y) + log1p(x) + expm1(-y)",
        "log2(x) + log10(y) + log(x y) + asin(x/9) + acos(y/9) + atan(x) + sinh(y) + cosh(x) + tan(x/3)",
        "a = sin(x y) + cos(x - y) + tanh(x / y) + x; b = a a + a; c = b b / 9 + b; c c / 99",
        " + ".join(f"sin({n} x + y) / {n * n}" for n in range(1, 40)),
    ],
)
def test_a_formula_agrees(in_pytorch, formula):
    assert_agrees(in_pytorch, race([{"lr": 0.001}], formula=formula, steps=5))


formulas = st.recursive(
    st.sampled_from(["x", "y", "2", "0.5", "pi"]),
    lambda parts: (
        st.builds("(({}) {} ({}))".format, parts, st.sampled_from("+-*/^"), parts)
        | st.builds("{}({})".format, st.sampled_from(["-", "sin", "exp", "tanh", "sigmoid"]), parts)
    ),
    max_leaves=12,
)


@given(formulas)
@settings(max_examples=40)
def test_dropping_brackets_never_changes_a_value(in_pytorch, text):
    value = parse(f"x + {text}").value(0.7, 1.3)
    if np.isfinite(value):
        scene = race([{}], formula=f"x + {text}", start=[0.7, 1.3], steps=0)
        assert in_pytorch(scene) == [[pytest.approx(float(value), rel=1e-9)]]


def test_a_run_that_diverges_ends_where_ours_does(in_pytorch):
    scene = race([{"lr": 1.0}], formula="x^4 + y^4")
    assert len(in_pytorch(scene)[0]) < 10
    assert_agrees(in_pytorch, scene)


def test_the_ways_off_a_saddle_agree(in_pytorch):
    scene = parse_scene({"lab": "critical", "view": {"name": "escape"}})
    found = scene.local_job().result()
    assert found.slides.any()
    for theirs, run in zip(in_pytorch(scene), found.runs.values(), strict=True):
        np.testing.assert_allclose(theirs, run.losses, atol=1e-9)


def test_both_losses_after_softmax_agree(in_pytorch):
    scene = parse_scene({"lab": "softmax", "steps": 200})
    for theirs, run in zip(in_pytorch(scene), scene.duel_job().result().descents.values(), strict=True):
        np.testing.assert_allclose(np.array(theirs)[run.steps], run.losses, rtol=1e-9)


def test_the_race_to_a_line_agrees(in_pytorch):
    scene = parse_scene({"lab": "batches", "line": {"race": True, "steps": 30}, "view": {"name": "line"}})
    fit = scene.line_job().result()
    for theirs, run in zip(in_pytorch(scene), (*fit.raw, *fit.scaled), strict=True):
        np.testing.assert_allclose(theirs, run.excess + fit.pair.bowl.least_loss, rtol=1e-6)


def test_the_first_noisy_run_among_the_wells_agrees(in_pytorch):
    scene = parse_scene({"lab": "batches", "wells": {"runs": 2, "steps": 40}, "view": {"name": "wells"}})
    crowd = scene.crowd_job().result()
    for theirs, places in zip(in_pytorch(scene), (crowd.calm, crowd.places[0]), strict=True):
        np.testing.assert_allclose(theirs, parse(scene.formula).value(*places.T), rtol=1e-7)


def test_the_default_race_is_short_and_uses_pytorchs_own_optimizers():
    text = LABS["race"].script_job(next(iter(presets("race").values()))).result().text()
    assert len(text.splitlines()) < 60
    assert "return (x**2 + y - 11)**2 + (x + y**2 - 7)**2" in text
    assert "torch.optim.Adam(p, lr=0.15" in text
    assert "class " not in text
