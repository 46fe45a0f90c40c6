"""The classifier with one threshold: its error rate, the best threshold, and the price of a small sample."""

from collections.abc import Sequence
from random import Random

import numpy as np

from compute.core.i18n import N_, _
from compute.data.thresholds import Classes
from compute.practice.marking import Key
from compute.practice.problem import GAP, Given, Line, Mark, Plot, Problem, equal, key_of, tex

HINTS = {
    "accuracy": N_(
        "That is the share of pictures that are classified correctly. The loss counts the others."
    ),
    "count": N_("That is the number of mistakes. Divide it by the number of pictures."),
    "equal": N_("Look at the picture whose edge count equals h. The rule puts it in class B."),
    "only_a": N_("It looks as if you counted only the mistakes in class A. Count those in class B too."),
    "only_b": N_("It looks as if you counted only the mistakes in class B. Count those in class A too."),
    "too_low": N_("This threshold is too low: it puts too many pictures of class A in class B."),
    "too_high": N_("This threshold is too high: it puts too many pictures of class B in class A."),
    "training_loss": N_(
        "It looks as if you used a loss on the training set. Compare both thresholds on all the data."
    ),
    "no_difference": N_(
        "That is the loss of the trained threshold on all the data. Subtract the best possible loss."
    ),
    "own_losses": N_(
        "It looks as if you compared one threshold on two data sets. Compare two thresholds on all the data."
    ),
}
_RULES = (
    r"f_h(x) = \text{B} \;\Leftrightarrow\; e(x) \geq h",
    r"L(h) = \frac{n_A + n_B}{N}",
)


def _classes(random: Random) -> Classes:
    counts = (random.sample(range(low, low + 45, 5), random.randint(4, 6)) for low in (10, 30))
    first, second = (np.array(sorted(each)) for each in counts)
    return Classes((first, second), busy=1)


def _givens(classes: Classes) -> list[Given]:
    first, second = (tuple(counts.tolist()) for counts in classes.counts)
    return [
        Given("A", first, _("the edge counts e(x) in class A")),
        Given("B", second, _("the edge counts e(x) in class B")),
        Given("N", classes.size, _("the number of pictures")),
    ]


def _setting() -> str:
    return _(
        "The classifier $f_h$ says B when a picture has at least $h$ edge pixels, and A otherwise. "
        "It gets $n_A$ pictures of class A wrong, and $n_B$ of class B."
    )


def _loss_line(classes: Classes, h: int) -> Line:
    counted = f"({classes.mistakes(0, h)} + {classes.mistakes(1, h)})/{classes.size}"
    return equal(f"L({h})", counted, classes.loss(h))


def _picture(classes: Classes, h: int, others: Sequence[int] = ()) -> Plot:
    counts, labels = np.concatenate(classes.counts), np.repeat((0, 1), [*map(len, classes.counts)])
    wrong = classes.predicted(counts, h) != labels
    marks = [
        *(Mark("upright", each, 0, "background") for each in others),
        Mark("upright", h, 0, "answer", f"h = {h}", late=bool(others)),
        Mark("dots", counts[labels == 0], labels[labels == 0], "first"),
        Mark("squares", counts[labels == 1], labels[labels == 1], "second"),
        Mark("crosses", counts[wrong], labels[wrong] + 0.18, "background", _("a mistake"), True),
    ]
    return Plot(_("edge count e(x)"), _("true class"), marks, y_ticks={-0.5: "", 0: "A", 1: "B", 1.5: ""})


def error_rate(random: Random) -> Problem:
    classes = _classes(random)
    h, size = random.choice(classes.values.tolist()), classes.size
    loss, (first, second) = classes.loss(h), classes.counts
    slips = {"accuracy": 1 - loss, "count": classes.errors(h), "equal": classes.loss(h + 1)}
    slips |= {"only_a": classes.mistakes(0, h) / size, "only_b": classes.mistakes(1, h) / size}

    def counted(symbol: str, wrong: np.ndarray) -> Line:
        return equal(symbol, r"|\{" + r",\, ".join(map(tex, wrong)) + r"\}|", len(wrong))

    return Problem(
        _setting() + " " + _("Find its loss $L(h)$, the error rate."),
        [*_givens(classes), Given("h", h, _("the threshold"))],
        _RULES,
        "L(h)",
        key_of(loss, HINTS, False, **slips),
        [counted("n_A", first[first >= h]), counted("n_B", second[second < h]), _loss_line(classes, h)],
        _("The mistakes are the pictures of class A from h upward, and those of class B below h."),
        _picture(classes, h),
    )


def best_threshold(random: Random) -> Problem | None:
    classes, offered = _classes(random), sorted(random.sample(range(18, 68, 5), 4))
    best, errors = classes.best(np.array(offered)), classes.errors(offered)
    if (errors == errors.min()).sum() > 1:
        return None
    slips = tuple(("too_low" if h < best else "too_high", i) for i, h in enumerate(offered) if h != best)
    return Problem(
        _setting() + " " + _("Which threshold has the lowest loss $L(h)$?"),
        [*_givens(classes), Given("H", tuple(offered), _("the thresholds to choose from"))],
        _RULES,
        "",
        Key((offered.index(best),), slips, HINTS, exact=True),
        [_loss_line(classes, h) for h in offered],
        _("To train this classifier is to try every threshold in H, and keep the one with the lowest loss."),
        _picture(classes, best, offered),
        [f"h = {h}" for h in offered],
    )


def price_of_a_sample(random: Random) -> Problem | None:
    offered = tuple(range(start := random.randrange(20, 45, 5), start + 40, 10))
    whole = tuple(each / 100 for each in random.sample(range(20, 40), 4))
    train = tuple(round(each + random.randint(-10, 10) / 100, 2) for each in whole)
    chosen, best = int(np.argmin(train)), int(np.argmin(whole))
    if chosen == best or train.count(train[chosen]) > 1 or 0 < np.argmax(whole) < 3:
        return None
    gap, h_train, h_all = whole[chosen] - whole[best], r"h_{\text{train}}", r"h_{\text{all}}"
    on_train, on_all = r"D_{\text{train}}", r"D_{\text{all}}"
    formula = f"L({h_train}, {on_all}) - L({h_all}, {on_all})"
    slips = {"training_loss": train[chosen] - whole[best], "own_losses": whole[chosen] - train[chosen]}
    return Problem(
        _(
            "Training picks $h_{\\text{train}}$, the best threshold on the training set. "
            "The best one on all the data is $h_{\\text{all}}$. "
            "On all the data, how much higher is the loss of the trained threshold?"
        ),
        [
            Given("h", offered, _("the thresholds to choose from")),
            Given(f"L(h, {on_train})", train, _("their losses on the training set")),
            Given(f"L(h, {on_all})", whole, _("their losses on all the data")),
        ],
        [rf"\Delta = {formula}"],
        r"\Delta",
        key_of(gap, HINTS, False, **slips, no_difference=whole[chosen]),
        [
            (*equal(h_train, offered[chosen]), GAP, *equal(h_all, offered[best])),
            (rf"\Delta = {formula}",),
            equal(r"\Delta", f"{tex(whole[chosen])} - {tex(whole[best])}", gap),
        ],
        _("A threshold is chosen on the training set, but what counts is its loss on all the data."),
        Plot(
            _("threshold h"),
            _("loss L"),
            [
                Mark("line", offered, whole, "first", _("all the data")),
                Mark("dashes", offered, train, "second", _("the training set")),
                Mark("dots", offered, whole, "first"),
                Mark("dots", offered, train, "second"),
                Mark("level", 0, whole[best], "background", late=True),
                Mark("line", [offered[chosen]] * 2, [whole[best], whole[chosen]], "answer", "Δ", True),
            ],
            {h: str(h) for h in offered},
        ),
    )


KINDS = error_rate, best_threshold, error_rate, price_of_a_sample
