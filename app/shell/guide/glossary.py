"""The terms, and which of them a bold phrase or a formula asks about."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from app.shell.guide.views import FOLDER
from compute.core.files import read_toml
from compute.core.i18n import _, in_every_language, language
from compute.optimizers.racer import Racer

_LATEX_TOKEN = re.compile(r"\\(?:mathrm|text)\{[^{}]*\}|\\[A-Za-z]+|[^\s{}]")


@dataclass(frozen=True, eq=False)
class Term:
    name: str
    chinese: str  # Simplified. The Traditional catalogue converts it.
    text: str
    view: Sequence[str]  # The lab and the view that show it best.
    also: Sequence[str] = ()
    symbols: Sequence[str] = ()
    labs: Sequence[str] = ()  # Where its symbols have this meaning, if not everywhere.
    formulas: Sequence[str] = ()
    optimizer: str = ""

    @property
    def title(self) -> str:
        """Both names, the reader's own first."""
        names = [self.name, _(self.chinese)]
        return " · ".join(names if language() == "en" else names[::-1])

    @property
    def names(self) -> set[str]:
        chinese = (name for name in (self.chinese, *self.also) if not name.isascii())
        return {self.name, *self.also, *(each for name in chinese for each in in_every_language(name))}

    @property
    def equations(self) -> Sequence[str]:
        return Racer.parse({"optimizer": self.optimizer}).equations if self.optimizer else self.formulas


@cache
def glossary() -> dict[str, Term]:
    return {entry["name"]: Term(**entry) for entry in read_toml(FOLDER / "glossary.toml")["terms"]}


def folded(text: str) -> str:
    """Without case, width or punctuation, and with Greek letters spelt out: "Warm-up η" is "warm up eta"."""

    def spelt(letter: re.Match[str]) -> str:
        return f" {unicodedata.name(letter[0]).split()[-1].lower().replace('lamda', 'lambda')} "

    plain = re.sub("[α-ω]", spelt, unicodedata.normalize("NFKC", text).casefold())
    return " ".join(re.findall(r"[a-z0-9é]+|[^\Wa-z0-9é_]+", plain))


@cache
def _by_name() -> dict[str, Term]:
    return {folded(name): term for term in glossary().values() for name in term.names}


def named_in(phrase: str) -> list[Term]:
    """A longer name hides those inside it, so "gradient descent" is not also "gradient"."""
    names = "|".join(sorted(_by_name(), key=len, reverse=True))
    found = re.findall(rf"(?<![a-z])({names})(?:e?s)?(?![a-z])", folded(phrase))
    return list(dict.fromkeys(_by_name()[name] for name in found))


def symbols_in(latex: str, lab: str) -> list[Term]:
    """Letters such as σ, λ and H mean different things in different labs."""
    meanings = {
        tuple(_LATEX_TOKEN.findall(symbol)): term
        for term in glossary().values()
        if not term.labs or lab in term.labs
        for symbol in term.symbols
    }

    def read(tokens: tuple[str, ...]) -> Iterator[Term]:
        while tokens:
            symbol = max((each for each in meanings if tokens[: len(each)] == each), key=len, default=())
            if symbol:
                yield meanings[symbol]
            tokens = tokens[len(symbol) or 1 :]

    return list(dict.fromkeys(read(tuple(_LATEX_TOKEN.findall(latex)))))


def look_up(phrase: str, lab: str) -> list[Term]:
    """`phrase` is words in any of our languages, or LaTeX."""
    if "\\" not in phrase and (named := named_in(phrase)):
        return named
    is_words = re.search(r"(?<![\\{A-Za-z])[A-Za-z]{3}|[一-鿿]", phrase) and "\\" not in phrase
    return [] if is_words else symbols_in(phrase, lab)
