"""What racers are called, so that no two on one screen have the same name."""

from collections.abc import Sequence

from compute.core.i18n import _
from compute.core.numbers import shown
from compute.optimizers.dials import DECAYS, dial, dial_of
from compute.optimizers.racer import Racer


def numbered(titles: Sequence[str]) -> list[str]:
    return [
        f"{title} {titles[: index + 1].count(title)}" if titles.count(title) > 1 else title
        for index, title in enumerate(titles)
    ]


def names_of(racers: Sequence[Racer]) -> list[str]:
    return numbered([racer.title for racer in racers])


def _valued(racer: Racer, key: str) -> str:
    """By its symbol, if it has one: η = 0.1."""
    title = dial(key).title
    symbol = title.split()[-1]
    return f"{symbol if len(symbol) <= 2 else _(title)} = {shown(racer.get(key))}"


def summary(name: str, racer: Racer) -> str:
    """With every setting that it reads, as a figure states it."""
    numbers = [
        key for key in racer.keys_read if dial_of(key) and (racer.get(key) or key != "schedule.warmup")
    ]
    values = [_valued(racer, key) for key in numbers if "." not in key.removeprefix("settings.")]
    for extra, prefix in (
        (_(DECAYS[racer.schedule.decay][0]), "schedule."),
        (_("Lookahead"), "lookahead."),
        ("SAM", "sam."),
    ):
        own = ", ".join(_valued(racer, key) for key in numbers if key.startswith(prefix))
        if own or (prefix == "schedule." and not racer.schedule.steady):
            values.append(f"{extra} ({own})" if own else extra)
    if "bias_correction" in racer.keys_read and not racer.bias_correction:
        values.append(_("uncorrected"))
    return _("{setting}: {value}").format(setting=name, value=", ".join(values))


def rules_of(racers: Sequence[Racer]) -> list[str]:
    """The rules that were typed, each on one line."""
    return [
        _("{setting}: {value}").format(setting=name, value="; ".join(racer.rule.strip().splitlines()))
        for name, racer in zip(names_of(racers), racers, strict=True)
        if racer.optimizer == "custom" and racer.rule
    ]


def differences(racer: Racer, racers: Sequence[Racer]) -> list[str]:
    """What sets a racer apart from others with its optimizer."""
    twins = [each for each in racers if (each.title, each.setting_keys) == (racer.title, racer.setting_keys)]
    words = [
        f"{_(dial(key).title)} {shown(racer.get(key))}"
        for key in ("lr", *racer.setting_keys.values())
        if dial_of(key) and len({twin.get(key) for twin in twins}) > 1
    ]
    for extra, used in (
        (_("warm-up"), racer.schedule.warmup),
        (_(DECAYS[racer.schedule.decay][0]), racer.schedule.decay != "constant"),
        (_("Lookahead"), racer.lookahead),
        (_("uncorrected"), "bias_correction" in racer.keys_read and not racer.bias_correction),
    ):
        words += [extra] if used else []
    return words
