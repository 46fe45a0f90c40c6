"""Bring the catalogues up to date: extract the text, convert Simplified Chinese to Traditional, and compile.

New text is left empty in the Simplified catalogue, which is the only one to edit.
"""

import ast
import io
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import opencc
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

import resources
from compute.lessons.wording import WORDED_KEYS

ROOT = resources.ROOT.parent
FOLDER = resources.ROOT / "translations"
GUIDE = resources.ROOT / "guide"
SOURCE = FOLDER / "zh_CN.po"
MARKERS = {"_": 1, "N_": 1, "ngettext": 2, "plural_forms": 2}  # How many of the arguments are text.


def marked(code: str) -> Iterator[str | tuple[str, ...]]:
    """Babel's own extractor misses calls inside f-strings."""
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        arguments = call.args[: MARKERS.get(getattr(call.func, "id", ""), 0)]
        if forms := tuple(str(each.value) for each in arguments if isinstance(each, ast.Constant)):
            yield forms if len(forms) > 1 else forms[0]


def _worded(node: Any) -> Iterator[str]:
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if key in WORDED_KEYS and isinstance(value, list):
            yield from filter(None, value)
        elif isinstance(value, dict | list):
            yield from _worded(value)
        elif key in WORDED_KEYS and isinstance(value, str) and value:
            yield value


def texts() -> dict[str | tuple[str, ...], str]:
    """Every text that users see, with the first file that has it."""
    found: dict[str | tuple[str, ...], str] = {}
    for path in sorted([*ROOT.glob("app/**/*.py"), *ROOT.glob("compute/**/*.py")]):
        for text in marked(path.read_text("utf-8")):
            found.setdefault(text, path.relative_to(ROOT).as_posix())
    for path in sorted([*resources.ROOT.glob("**/*.slopewise"), *GUIDE.glob("*.toml")]):
        for text in _worded(tomllib.loads(path.read_text("utf-8"))):
            found.setdefault(text, path.relative_to(ROOT).as_posix())
    return found


def simplified() -> Catalog:
    """The edited catalogue, with what is new added and what has gone removed."""
    with SOURCE.open("rb") as file:
        old = read_po(file)
    new = _empty("zh_CN", old)
    for text, place in texts().items():
        known = old.get(text)
        message = new.add(
            text, known.string if known else ("",) if isinstance(text, tuple) else "", [(place, 0)]
        )
        message.flags.clear()
    return new


def traditional(source: Catalog) -> Catalog:
    converter = opencc.OpenCC("s2twp")
    terms = tomllib.loads((FOLDER / "taiwan.toml").read_text("utf-8"))
    splitter = re.compile("(" + "|".join(sorted(map(re.escape, terms), key=len, reverse=True)) + ")")

    def convert(text: str) -> str:
        return "".join(terms.get(part) or converter.convert(part) for part in splitter.split(text))

    catalogue = _empty("zh_TW", source)
    for message in filter(lambda message: message.id, source):
        string = message.string or ""
        catalogue.add(message.id, convert(string) if isinstance(string, str) else tuple(map(convert, string)))
    for term in tomllib.loads((GUIDE / "glossary.toml").read_text("utf-8"))["terms"]:
        for name in (term["chinese"], *term.get("also", ())):
            if convert(name) != name:  # The glossary keeps its Chinese names itself.
                catalogue.add(name, convert(name))
    return catalogue


def _empty(locale: str, dated: Catalog) -> Catalog:
    return Catalog(
        locale,
        header_comment="# Slopewise in Chinese. This translation is model-written.",
        project="Slopewise",
        version="",
        msgid_bugs_address="none",
        last_translator="model-written",
        language_team="none",
        creation_date=dated.creation_date,
        revision_date=dated.creation_date,
        fuzzy=False,
    )


def compiled(catalogue: Catalog) -> tuple[Path, bytes]:
    data = io.BytesIO()
    write_mo(data, catalogue)
    code = re.sub("_Han[st]", "", str(catalogue.locale_identifier))
    return FOLDER / code / "LC_MESSAGES" / "slopewise.mo", data.getvalue()


def outputs() -> dict[Path, bytes]:
    """What each catalogue file should hold."""
    source, text = simplified(), io.BytesIO()
    write_po(text, source, width=0, include_lineno=False)
    return {SOURCE: text.getvalue(), **dict(map(compiled, (source, traditional(source))))}


def untranslated(catalogue: Catalog) -> list[Any]:
    return [
        each.id
        for each in catalogue
        if each.id and not (each.string if isinstance(each.string, str) else all(each.string or [""]))
    ]


def main() -> None:
    for path, data in outputs().items():
        path.write_bytes(data)
    source = simplified()
    print(f"{len(source)} texts, {len(untranslated(source))} of them untranslated")


if __name__ == "__main__":
    main()
