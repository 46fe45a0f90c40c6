"""Racers are named by what they differ in."""

from collections.abc import Sequence

from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.networks.settings import Contestant
from compute.network.model import ACTIVATION_TITLES
from compute.optimizers.names import differences, numbered


def layers_text(hidden: Sequence[int]) -> str:
    if len(hidden) > 2 and len(set(hidden)) == 1:
        return _("{count} layers of {width}").format(count=len(hidden), width=hidden[0])
    if len(hidden) == 1:
        return _("one layer of {width}").format(width=hidden[0])
    return (
        _("layers of {widths}").format(widths="-".join(map(str, hidden))) if hidden else _("no hidden layer")
    )


def _own_words(racer: Contestant, racers: Sequence[Contestant]) -> list[str]:
    words = {
        "hidden": layers_text(racer.hidden or ()),
        "activation": _(ACTIVATION_TITLES[racer.activation or "relu"]),
        "batch_size": _("batch size {size:,}").format(size=racer.batch_size or 0),
        "train_examples": _("{count:,} examples").format(count=racer.train_examples or 0),
        "epochs": _("{count:,} epochs").format(count=racer.epochs or 0),
        "l2": f"L2 {shown(racer.l2)}",
        "dropout": _("dropout {share}").format(share=shown(racer.dropout)),
        "early_stopping": _("early stopping"),
        "start_scale": _("start × {scale}").format(scale=shown(racer.start_scale)),
        "seed": _("seed {seed}").format(seed=racer.seed),
    }
    return [
        word
        for key, word in words.items()
        if getattr(racer, key) != Contestant.model_fields[key].default
        and len({getattr(each, key) for each in racers}) > 1
    ]


def names_of(racers: Sequence[Contestant]) -> list[str]:
    """An optimizer that all of them use is left out, wherever something else is there to say."""
    same = len({racer.title for racer in racers}) == 1
    described = [[*differences(racer, racers), *_own_words(racer, racers)] for racer in racers]
    if same and any(described):
        return numbered([", ".join(words) or _("baseline") for words in described])
    return numbered(
        [", ".join([racer.title, *words]) for racer, words in zip(racers, described, strict=True)]
    )
