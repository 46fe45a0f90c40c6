"""The words that each fact can be, and how the editor says them in the language on screen."""

import re

from compute.core.i18n import N_, _
from compute.labs.batches.claims import VERDICTS
from compute.labs.batches.facts import PLACE_NAMES, PLACES
from compute.labs.critical.results import METHODS
from compute.labs.softmax.facts import LOSS_TITLES
from compute.lessons.marking import Facts

_DIVERGED = {"diverged": N_("diverged")}
_EXTREMES = {"minimum": N_("minimum"), "maximum": N_("maximum")}
_SLOPE = {"slope": N_("a slope")}
_LEVEL = {"level": N_("level ground")}
_SADDLE_OR_UNKNOWN = {
    "saddle": N_("saddle"),
    "too_flat": N_("too flat to tell"),
    "undefined": N_("not defined"),
}
_MOVING = {"moving": N_("still moving")}

# By a pattern for the facts' names. Where views use one name differently, the present word decides.
_VOCABULARIES: tuple[tuple[str, dict[str, str]], ...] = (
    ("run_status", {"settled": N_("settled")} | _MOVING | _DIVERGED),
    (
        r"(.+_)?status",
        {
            "minimum": N_("near a minimum"),
            "saddle": N_("near a saddle or maximum"),
            "plateau": N_("on a plateau"),
            "oscillating": N_("oscillating"),
        }
        | _MOVING
        | _DIVERGED,
    ),
    (
        "kind",
        _EXTREMES
        | _SADDLE_OR_UNKNOWN
        | _SLOPE
        | {"degenerate": N_("inconclusive"), "flat": N_("on a plateau"), "kink": N_("a kink")},
    ),
    ("(u1|u2|v)_shape", _EXTREMES | _SLOPE | _LEVEL),
    (
        "ring_shape",
        _EXTREMES | _SADDLE_OR_UNKNOWN | _SLOPE | _LEVEL | {"valley": N_("a valley"), "ridge": N_("a ridge")},
    ),
    ("first_out", METHODS | {"none": N_("none of them")}),
    ("quicker", LOSS_TITLES | {"neither": N_("none of them")}),
    ("activation", {"sigmoid": "Sigmoid", "tanh": "tanh", "relu": "ReLU", "linear": N_("linear")}),
    ("overfits|at_edge", {"yes": N_("yes"), "no": N_("no")}),
    (
        r"racer\d+_cure|small_batch_(sharpness|test)|(deep|larger)_accuracy",
        {"higher": N_("clearly higher"), "lower": N_("clearly lower"), "unclear": N_("no clear difference")}
        | _DIVERGED,
    ),
    ("claim_.+", VERDICTS),
    ("calm_end|most_end|better_on_test", dict(zip(PLACES, PLACE_NAMES, strict=True))),
    (
        "outcome",
        {
            "escaped": N_("small batches escape"),
            "stuck": N_("both are stuck"),
            "small_lower": N_("small batches end lower"),
            "full_lower": N_("the full batch ends lower"),
            "same": N_("both are the same run"),
        }
        | _DIVERGED,
    ),
    (
        "trouble",
        {
            "none": N_("no problem"),
            "dead": N_("dead neurons"),
            "twins": N_("identical neurons"),
            "stuck": N_("no gradient in the first layer"),
            "vanishing": N_("vanishing gradients"),
            "exploding": N_("exploding gradients"),
            "flat": N_("all gradients are tiny"),
        }
        | _DIVERGED,
    ),
    ("trend", {"clear": N_("yes"), "none": N_("no clear difference"), "reversed": N_("the reverse")}),
    (
        "shape",
        {
            "u": N_("falls, then rises"),
            "falling": N_("only falls"),
            "rising": N_("only rises"),
            "flat": N_("stays level"),
        },
    ),
    ("verdict", {"right": N_("yes"), "wrong": N_("no")}),
    ("verdict", {"good": N_("a good draw"), "bad": N_("a bad draw")}),
    ("verdict", {"enough": N_("yes"), "short": N_("no")}),
)


def words_of(name: str, facts: Facts) -> dict[str, str]:
    """Each word with its wording. Empty for a number, and for a name from the user's own data."""
    value = facts[name].value if name in facts else None
    for pattern, words in _VOCABULARIES:
        if value in words and re.fullmatch(pattern, name):
            return {word: _(wording) for word, wording in words.items()}
    return {}
