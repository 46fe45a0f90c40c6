"""One spelling for each name of a number, and how it is shown."""

import re
import unicodedata

from compute.core.i18n import _
from compute.core.numbers import lowered


def _english(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return name.title() if letter.isupper() else name.lower()


ENGLISH = {letter: _english(letter) for letter in "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΣΦΨΩ"}
GREEK = {name: letter for letter, name in ENGLISH.items()}
LETTER = f"[A-Za-z{''.join(ENGLISH)}]"
HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"


def canonical(name: str) -> str:
    """One spelling for β₁, β1, beta_1 and beta1, and for m̂, m_hat and mhat."""
    name = "".join(ENGLISH.get(letter, letter) for letter in unicodedata.normalize("NFKD", name))
    return re.sub(r"_(?=hat|[{0-9])|[{}]", "", name.replace(HAT, "hat"))


def stem_and_index(name: str) -> tuple[str, str]:
    stem = name.rstrip("0123456789")
    return stem, name[len(stem) :]


def _parts(name: str) -> tuple[str, bool, str]:
    """The stem, whether it wears a hat, and the subscript."""
    stem, index = stem_and_index(name)
    letter, _mark, word = name.partition("_")
    if word.isalnum() and (len(letter) == 1 or letter in GREEK):
        return letter, False, word
    bare = stem.removesuffix("hat")
    return (bare, bare != stem, index) if len(bare) == 1 or bare in GREEK else (stem, False, index)


def symbol(name: str) -> str:
    """As plain text, such as β₁."""
    stem, hat, index = _parts(name)
    return GREEK.get(stem, stem) + HAT * hat + (lowered(index) if index.isdigit() else index and f"_{index}")


def symbol_latex(name: str) -> str:
    stem, hat, index = _parts(name)
    subscript = "_" * bool(index) + (index if len(index) <= 1 else rf"{{\mathrm{{{index}}}}}")
    if stem not in GREEK and len(stem) > 1:
        word = stem.replace("_", r"\_")
        return rf"\,\mathrm{{{word}}}{subscript}\,"
    if stem in GREEK:
        stem = "\\" + stem.replace("epsilon", "varepsilon")
    return (rf"\hat{{{stem}}}" if hat else stem) + subscript


def naming_advice(name: str) -> str:
    advice = _("Give it a value, as in “…; {name} = 1”, or name the variables first, as in “f(u, v) = …”.")
    return advice.format(name=name[:24])
