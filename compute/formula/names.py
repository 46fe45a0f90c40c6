"""One spelling for each name of a number, and how it is shown."""

import re
import unicodedata


def _english(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.title() if letter.isupper() else name.lower()


ENGLISH = {letter: _english(letter) for letter in "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΣΦΨΩ"}
_LETTERS = {name: letter for letter, name in ENGLISH.items()}
HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"


def canonical(name: str) -> str:
    """One spelling for β₁, β1, beta_1 and beta1, and for m̂, m_hat and mhat."""
    name = "".join(ENGLISH.get(letter, letter) for letter in unicodedata.normalize("NFKD", name))
    return re.sub(r"_(?=hat|[{0-9])|[{}]", "", name.replace(HAT, "hat"))


def _parts(name: str) -> tuple[str, bool, str]:
    """The stem, whether it wears a hat, and the index."""
    stem, hat, index = re.fullmatch(r"(.+?)(hat)?([0-9]*)", name).groups()  # type: ignore[union-attr]
    if hat and len(stem) > 1 and stem not in _LETTERS:
        return stem + hat, False, index
    return stem, bool(hat), index


def symbol(name: str) -> str:
    """As plain text, such as β₁."""
    stem, hat, index = _parts(name)
    return _LETTERS.get(stem, stem) + HAT * hat + index.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def symbol_latex(name: str) -> str:
    stem, hat, index = _parts(name)
    if stem in _LETTERS:
        stem = "\\" + stem.replace("epsilon", "varepsilon")
    elif len(stem) > 1:
        stem = rf"\,\mathrm{{{stem.replace('_', '-')}}}\,"
    return (rf"\hat{{{stem}}}" if hat else stem) + f"_{{{index}}}" * bool(index)
