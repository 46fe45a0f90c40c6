"""Away from the presets, a caption still says only what the run shows."""

import mpmath
import numpy as np
import pytest

from compute.core.numbers import raised
from compute.labs.backprop.chain_rule import graph
from compute.statistics.bounds import shown_bound


def gd(*rates):
    return [{"optimizer": "gd", "lr": rate} for rate in rates]


END = {"view.frame": 10**6}
BOWL = {"formula": "x^2+y^2", "start": (3, 3)}
ROSENBROCK = {"formula": "(1-x)^2+100(y-x^2)^2", "start": (-4, -4), "steps": 20_000}
SLOW = {"racers": [{"optimizer": "gd", "lr": 0.001, "lookahead": {}}]}
OUTLIER = {"a": [10, 11, 12, 13, 9000], "b": [100, 200, 300, 400, 500]}
KINK = {"formula": "abs(x)+y^2", "probe": (0, 0)}
CASES = [
    ("batches", "training", {"train.optimizer": "momentum"}, "poor optimization"),
    (
        "batches",
        "training",
        {"train.optimizer": "momentum", "batch_sizes": (1, 10)},
        "batch size 1 is behind",
    ),
    ("batches", "twenty", END | {"fit.train.lr": 0.75}, "Even with the full batch the loss rises"),
    ("batches", "twenty", END | {"fit.train.optimizer": "momentum"}, "batch size 1 the loss rises"),
    (
        "batches",
        "twenty",
        END | {"fit.noise": 0, "fit.epochs": 200, "fit.train.lr": 0.2},
        "about the same loss",
    ),
    ("batches", "wells", {"formula": "(x^2-1)^2+y^2"}, "about equally sharp"),
    (
        "race",
        "race",
        ROSENBROCK | {"racers": [*gd(1e-4), {"optimizer": "newton", "lr": 1}]},
        "has the lowest loss",
    ),
    ("race", "standings", BOWL | {"racers": gd(1.0, 1.1)}, "start already meets the target"),
    ("race", "standings", BOWL | {"racers": gd(0.1, 0.1)}, "2 optimizers reach the target loss together"),
    (
        "race",
        "step",
        BOWL | {"racers": [{"optimizer": "adam", "lr": 0.1}], "view.frame": 5},
        "the same learning rate",
    ),
    ("race", "race", SLOW | END, "Gradient descent is still"),
    ("race", "race", SLOW | {"view.frame": 4}, "Gradient descent is turning back"),
    ("race", "settings", BOWL | {"racers": gd(0.1), "steps": 10}, "loss is higher than at the start"),
    ("race", "settings", BOWL | {"racers": gd(0.1)}, "diverges with 13% of the settings"),
    ("race", "basins", BOWL | {"racers": gd(0.1), "noise": 1}, "With noise"),
    ("backprop", "steps", END | {"train.lookahead": {}, "view.update": 9}, "This update raises"),
    ("edges", "threshold", {"data": {"counts": OUTLIER}, "threshold": 501}, "the opposite rule"),
    ("minimum_ratio", "ratio", {"train.steps": 100, "networks": 40}, "still large in 40 of the 40"),
    ("critical", "slices", KINK, "is a kink"),
    ("critical", "taylor", KINK | {"formula": "sqrt(x^2+y^2)"}, "is a kink"),
    ("critical", "hand", KINK | {"view.frame": 6}, "is a kink"),
    ("critical", "escape", {"formula": "-x^2-y^2", "probe": (0, 0)}, "below the maximum"),
    ("critical", "escape", {"formula": "x^4+y^4", "probe": (0, 0)}, "No method meets a saddle"),
    (
        "race",
        "race",
        END | {"formula": "y^2-exp(-4x^2)", "start": (3.5, 2), "racers": gd(0.1)},
        "on a plateau",
    ),
    ("race", "standings", BOWL | {"racers": gd(2.0)}, "diverges: the loss has grown from 18"),
    ("critical", "escape", {"lr": 1.0}, "have diverged: 3"),
    ("critical", "probe", {"slide": True, "stride": 3, "view.frame": 80}, "too long to lower the loss"),
    ("generalization", "often", {"n": 5000, "epsilon": 0.5}, "×10⁻¹⁰⁸²"),
]


@pytest.mark.parametrize(("lab", "view", "changes", "words"), CASES)
def test_the_caption_fits_the_run(open_lab, lab, view, changes, words):
    driver = open_lab(lab, view)
    driver.edit(changes)
    assert words in driver.tab.caption.text()


def test_a_step_is_called_downhill_only_if_the_batchs_loss_falls(open_lab):
    driver = open_lab("batches", "twenty")
    driver.edit({"fit.train.optimizer": "momentum"})
    fit, said = driver.result("fit"), set()
    for frame in range(1, 100):
        driver.tab.document.edit({"view.frame": frame})
        batch, caption = fit.small.batch(frame), driver.view.caption()
        x, targets = fit.examples.x[batch], fit.examples.targets[batch]
        before, after = (np.mean((w * x + b - targets) ** 2) for w, b in fit.small.points[frame : frame + 2])
        assert "uses only this batch" not in caption
        for words, falls in (("moves down", True), ("does not lower", False)):
            if words in caption:
                assert (after < before) == falls
                said.add(words)
    assert len(said) == 2


@pytest.mark.parametrize(
    ("formula", "at", "is_kink"),
    [
        ("abs(x)+y", (0, 1), True),
        ("max(x,y)", (2, 2), True),
        ("abs(x)+y", (0.1, 1), False),
        ("abs(x)^2", (0, 1), False),
        ("exp(30x)*y", (1, 1), False),
        ("1e6*x^2+y", (0, 1), False),
    ],
)
def test_the_chain_rule_knows_a_kink_from_a_tight_bend(formula, at, is_kink):
    assert next(graph(formula, at)).value.is_kink == is_kink


@pytest.mark.parametrize("n", [1400, 5000, 10**9])
def test_a_bound_too_small_for_a_float_is_written_out(n):
    digits, exponent = mpmath.nstr(20_000 * mpmath.exp(-mpmath.mpf(n) / 2), 3).split("e")
    assert shown_bound(n, 0.5, 10_000, 3) == f"{float(digits):g}×10{raised(int(exponent))}"
