import numpy as np
import optax
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.formula.names import canonical, symbol
from compute.formula.source import Mistake
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.racer import Racer
from compute.optimizers.rule import MAX_CHARACTERS, MAX_LINES, MAX_SETTINGS, read_rule
from compute.optimizers.update import make_plan, update
from tests.compute.optimizers.stepping import START, gradient, ours, with_optax

MEANS = "m ← β₁ m + (1 − β₁) g\nv ← β₂ v + (1 − β₂) g²\n"
BETAS = {"beta1": 0.8, "beta2": 0.95}


@pytest.mark.parametrize(
    ("rule", "settings", "peer"),
    [
        (
            "m = beta1*m + (1-beta1)*g\nu = max(abs(g) + epsilon, beta2*u)\n"
            "theta -= eta * m / (1 - beta1**k) / u",
            BETAS,
            optax.adamax(0.01, 0.8, 0.95),
        ),
        (
            MEANS
            + "n = β₁ m / (1 − β₁^(k+1)) + (1 − β₁) g / (1 − β₁^k)\nθ ← θ − η n / (√(v / (1 − β₂^k)) + ε)",
            BETAS,
            optax.nadam(0.01, 0.8, 0.95),
        ),
        (
            "m <- β1 m + (1-β1) g; s <- β2 s + (1-β2)(g-m)^2 + 1e-16\n"
            "θ <- θ - η (m/(1-β1^k)) / (sqrt(s/(1-β2^k)) + 1e-16)",
            BETAS,
            optax.adabelief(0.01, 0.8, 0.95),
        ),
        (
            "m ← β₁ m + (1 − β₁) g\nw = where(t > 0, v, a)\n"
            "v ← w − (1 − β₂) sign(w − g²) g²\n"
            "θ ← θ − η (m / (1 − β₁^k)) / (√(v / (1 − β₂^k)) + ε)",
            BETAS | {"a": 1e-6, "ε": 1e-3},
            optax.yogi(0.01, 0.8, 0.95),
        ),
        ("θ ← θ − η sign(g)  # signSGD", {}, optax.sign_sgd(0.01)),
        (
            "m ← ρ m + (1 − ρ) g\nv ← ρ v + (1 − ρ) g²\nθ ← θ − η g / √(v − m² + ε)",
            {"rho": 0.9},
            optax.rmsprop(0.01, 0.9, centered=True),
        ),
    ],
    ids=["adamax", "nadam", "adabelief", "yogi", "sign_sgd", "centred rmsprop"],
)
def test_typed_rules_agree_with_optax(rule, settings, peer):
    assert ours(rule=rule, settings=settings)[0] == pytest.approx(with_optax(peer), abs=1e-9)


@pytest.mark.parametrize("name", [name for name, entry in OPTIMIZERS.items() if isinstance(entry.rule, str)])
def test_a_copy_of_a_rule_takes_the_same_steps(name):
    racer = Racer.parse({"optimizer": name, "rule": "θ ← θ − η g", "schedule": {"decay": "cosine"}})
    copy = racer.edit(racer.retyped(racer.update_rule.text, racer.values))
    assert copy.optimizer == "custom"
    assert copy.equations == racer.equations
    assert np.array_equal(ours(**dict(copy))[0], ours(**dict(racer))[0])


@pytest.mark.parametrize("name", ["β₁", "β1", "beta_1", "beta1", "beta_{1}"])
def test_one_name_has_many_spellings(name):
    assert (canonical(name), symbol(canonical(name))) == ("beta1", "β₁")
    assert read_rule(f"θ ← θ − {name} g").settings == ("beta1",)


@pytest.mark.parametrize(
    ("text", "plainly"),
    [
        ("θ ← θ − η sgn(g)", "θ ← θ − η sign(g)"),
        (r"\theta \gets \theta - \eta \operatorname{sgn}(g)", "θ ← θ − η sign(g)"),
        ("theta -= eta * g.clamp(-c, c)", "θ ← θ − η min(max(g, -c), c)"),
        ("θ ← θ − mean g", "θ ← θ − mean * g"),
        ("θ ← θ − β^{(t+1)} g", "θ ← θ − β^(t + 1) g"),
        (r"\theta \leftarrow \theta - \frac{\hat{m}}{\sqrt{\hat{v}} + \epsilon}", "θ ← θ − m̂/(√v̂ + ε)"),
    ],
)
def test_other_spellings_give_the_same_rule(text, plainly):
    assert read_rule(text).theta is read_rule(plainly).theta


def test_an_underscore_is_typeset_as_one():
    (equation,) = read_rule("θ ← weight_decay").equations
    assert equation.endswith(r"\mathrm{weight\_decay}\,")


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("m ← 0.9 m + g\nθ ← θ − η $ m", "$ m"),
        ("m ← g\nθ − η m", "θ − η m"),
        ("2m ← g\nθ ← m", "2m ← g\nθ ← m"),
        ("θ ← θ − η g)", ")"),
    ],
)
def test_a_mistake_knows_its_place(text, at):
    with pytest.raises(Mistake) as mistake:
        read_rule(text)
    assert text[mistake.value.place :] == at


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("m ← g", "never changes θ"),
        ("", "never changes θ"),
        ("θ ← θ\n" * (MAX_LINES + 1), "lines"),
        ("θ ← θ" + " " * MAX_CHARACTERS, "characters"),
        ("θ ← " + " + ".join(f"c{i}" for i in range(MAX_SETTINGS + 1)), "settings"),
        ("θ ← " + "a" * 30, "letters"),
        ("θ ← θ − η g / norm(g)", "cannot use norm"),
        ("θ ← θ − η g / np.linalg.norm(g)", "cannot use norm"),
        ("θ ← θ − η mean (g)", "cannot use mean"),
        ("θ ← θ − η g.sum()", "cannot use sum"),
        ("θ ← θ − η g / rms(g)", "function rms is not"),
        ("θ ← θ − η torch.nan_to_num(g)", "function nan_to_num is not"),
        ("θ ← θ − η clip(g)", "clip needs three"),
        ("θ ← θ − η g[0]", "no vectors"),
        ("m_t = β m_{t-1} + g\nθ ← θ − m_t", "Write m without the index"),
        ("m ← g\nθ ← θ − m[t - 1]", "Line 2: Write m without the index"),
        ("θₜ₊₁ ← θₜ − η g", "Write θ without the index"),
        ("θ ← θ − η g_t", "Write g without the index"),
        ("θ^{(t+1)} = θ − η g", "Write θ without the index"),
        ("θ ← __import__('os').system('ls')", "Line 1"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_rule(text)


PIECES = [*"θgηtkmvε+-*/^()²√,;\n=←#", "β₁", "0.5", "2", "sign", "where", "max", ">", " "]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_or_refused(text):
    try:
        rule = read_rule(f"θ ← {text}")
    except Refusal:
        return
    assert len(rule.equations) == len(rule.lines)


def test_each_line_sees_the_lines_before_it():
    theta, a, b = START, 0, 0
    for k in range(1, 41):
        a = b + gradient(theta)
        theta = theta - 0.01 * a
        b = a / k
        theta = theta * 0.999 + 0.001 * b
    rule = "a = b + g\nθ = θ − η a\nb = a / k\nθ = 0.999 θ + 0.001 b"
    assert ours(rule=rule)[0] == pytest.approx(theta, rel=1e-12)


TERMS = st.recursive(
    st.sampled_from(["g", "m", "θ", "η", "k", "a", "2", "0.3", "pi"]),
    lambda parts: (
        st.builds("({} {} {})".format, parts, st.sampled_from("+-*/"), parts)
        | st.builds("({} / 4)".format, parts)
        | st.builds("(3 * {})".format, parts)
        | st.builds("({}^{})".format, parts, st.sampled_from(["2", "-1"]))
    ),
    max_leaves=6,
)


@given(TERMS, TERMS)
@example("g / 2", "m")
@example("2 * (3 * g)", "m")
@settings(max_examples=40)
def test_the_compiled_step_is_the_rule_as_typed(first, second):
    text = f"m ← {first}\nθ ← θ − η ({second}) a"
    racer, rule = Racer(rule=text, lr=0.1, settings={"a": 0.7}), read_rule(text)
    theta, g, state = np.array([0.9, -1.7]), np.array([0.43, 1.1]), np.full((2, 2), 0.61)
    values = {"theta": theta, "g": g, "m": 0.61, "eta": 0.1, "k": 5, "a": 0.7}
    (wanted,) = rule.evaluate([rule.theta], values)
    update(make_plan(racer, 10), 4, theta, g, state, np.intp(1))
    if (np.abs(wanted) < 1e9).all():
        np.testing.assert_allclose(theta, wanted, rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize(
    ("rule", "same", "names"),
    [
        (r"\theta \leftarrow \theta - \eta e^{-\lambda t} g", "θ ← θ − η exp(−λ t) g", ("lambda",)),
        ("θ ← θ − η g e^(−e^t)", "θ ← θ − η g exp(−exp(t))", ()),
        ("θ ← θ − η g / √(g² + e²)", "θ ← θ − η g / √(g² + pow(e, 2))", ("e",)),
        ("e = 0.9; θ ← θ − η e^t g", "θ ← θ − η * 0.9^t g", ()),
    ],
)
def test_a_power_of_e_is_the_exponential_unless_e_is_a_name(rule, same, names):
    assert read_rule(rule).theta is read_rule(same).theta
    assert read_rule(rule).settings == names
