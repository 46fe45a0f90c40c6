"""Which names are a formula's variables, and in what order."""

from collections.abc import Mapping, Sequence

from compute.core.i18n import _
from compute.formula.names import naming_advice, stem_and_index, symbol
from compute.formula.source import Mistake, Source
from compute.formula.vectors import Use

PAIRS = (("x", "y"), ("w1", "w2"), ("x1", "x2"), ("w", "b"))  # These keep their order under any head.


def _stem(name: str) -> str:
    return stem_and_index(name)[0]


def _known_pair(names: Sequence[str], uses: Mapping[str, Use]) -> tuple[str, str] | None:
    """One of `PAIRS`, or two neighbours in one vector, such as θ₀ and θ₁."""
    stems, indices = {*map(_stem, names)}, [stem_and_index(name)[1] for name in names]
    brackets = {uses[name].bracket for name in names if name in uses} - {""}
    # Alone, y2 is more likely a square that has lost its place than a variable.
    if len(stems) == 1 and all(indices) and (brackets or names[1:] or stems <= {"x", "w", "theta"}):
        first = 0 if "0" in indices or ("[" in brackets and "2" not in indices) else 1
        pair = f"{_stem(names[0])}{first}", f"{_stem(names[0])}{first + 1}"
        if {*names} <= {*pair}:
            return pair
    return next((pair for pair in PAIRS if {*names} <= {*pair}), None)


def _check_indices(source: Source, uses: Mapping[str, Use], head: Sequence[str]) -> None:
    """Beside a plain x or y, x(2) may well be a product."""
    for name, (place, bracket) in uses.items():
        stem, index = stem_and_index(name)
        is_alone = [*map(_stem, uses)].count(stem) == 1
        in_company = len(uses) > 1 or (stem in head and len(head) > 1)
        if (bracket in ("(", "[") and stem in uses) or (bracket == "(" and is_alone and in_company):
            raise source.two_readings(place, symbol(name), f"{symbol(stem)}*{index}")


def _stranger(source: Source, uses: Mapping[str, Use], name: str, pair: Sequence[str] = ()) -> Mistake:
    """`name` is no variable here and has no value. With a `pair`, it belongs to another pair."""
    stem, index = stem_and_index(name)
    if pair and _known_pair([name], uses):
        reason = _("{name} cannot be used together with {first} and {second}.")
        reason = reason.format(name=symbol(name), first=symbol(pair[0]), second=symbol(pair[1]))
    else:
        reason = _("“{name}” is not known.").format(name=symbol(name))
    if index in ("2", "3") and not uses[name].bracket:
        advice = _("For a power, type {power}.").format(power=f"{symbol(stem)}^{index}")
    else:
        advice = _("A loss has two variables.") if index else naming_advice(symbol(name))
    return source.fault(uses[name].place, f"{reason} {advice}")


def variables(
    source: Source, uses: Mapping[str, Use], head: Sequence[str], is_code: bool, most: int
) -> tuple[str, ...]:
    """With `most` = 2 there are always two, and they need a head unless they are a known pair."""
    _check_indices(source, uses, head)
    used = sorted(uses, key=lambda name: uses[name].place)
    pair = _known_pair(used, uses)
    strangers = [
        name
        for name in used
        if name not in head and not (_stem(name) in head and (uses[name].bracket or pair))
    ]
    if strangers and head and (is_code or (most == 2 and not pair)):
        raise _stranger(source, uses, strangers[0])
    if head and {*used} <= {*head}:
        names = list(head if len(head) <= (2 if pair else most) else (name for name in head if name in used))
        pair = next((each for each in PAIRS if {*names} <= {*each}), None)
    elif pair or most > 2 or used == ["theta"]:
        names = sorted(used, key=lambda name: (len(name), name)) if len({*map(_stem, used)}) == 1 else used
    else:
        count = next(count for count in range(len(used)) if not _known_pair(used[: count + 1], uses))
        raise _stranger(source, uses, used[count], (count and _known_pair(used[:count], uses)) or ())
    if pair:
        return pair
    if len(names) > most:
        reason = _("This formula has {count} variables, but at most {limit} can be used here: {names}.")
        reason = reason.format(count=len(names), limit=most, names=", ".join(map(symbol, names[:12])))
        advice = _("Give the others values, as in “…; {name} = 1”.").format(name=symbol(names[-1]))
        raise source.fault(uses[names[most]].place, f"{reason} {advice}")
    return (names[0], "y") if len(names) == 1 and most == 2 else tuple(names)
