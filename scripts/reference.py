"""Write docs/reference.md from the scenes' own fields."""

import types
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import tomli_w
from pydantic.fields import FieldInfo

from app.export import animation, order
from compute.core import files
from compute.core.scene import Scene, Settings
from compute.data.pictures import opening
from compute.data.pictures.collection import MAX_EXAMPLES
from compute.data.tables import limits as table_files
from compute.formula import builder, grammar
from compute.formula.reading import MAX_CHARACTERS
from compute.labs.registry import BOARD, LABS
from compute.lessons import carried
from compute.lessons.lesson import MAX_STEPS, Condition, Lesson
from compute.optimizers.racer import Racer

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
HEADER = ["| Key | Holds | Default | Meaning |", "|---|---|---|---|"]
SHARED: dict[type[Settings], str] = {Scene: "Every scene", Racer: "An optimizer", Condition: "A condition"}
VIEW = "What changes only the picture."
_NAMES = {int: "whole number", float: "number", bool: "true or false", str: "text", Path: "path"}
_LIMITS = {
    "gt": "> {}",
    "ge": "≥ {}",
    "lt": "< {}",
    "le": "≤ {}",
    "min_length": "length ≥ {}",
    "max_length": "length ≤ {}",
}
_SIZES = {
    "A scene or lesson file": f"{files.MAX_TOML_BYTES // 10**6} MB, with keys of {files.MAX_KEY_PARTS} parts",
    "A lesson": f"{MAX_STEPS} steps",
    "The files that a lesson carries": f"{carried.MAX_BYTES // 10**6} MB, and {carried.MAX_FILES:,} files",
    "A formula": f"{MAX_CHARACTERS:,} characters, {builder.MAX_OPERATIONS:,} different operations, "
    f"and brackets {grammar.MAX_BRACKET_DEPTH} deep",
    "A table": f"{table_files.MAX_BYTES // 10**6} MB, {table_files.MAX_CELLS:,} cells (rows × columns) and "
    f"{table_files.MAX_COLUMNS:,} columns. A workbook may unpack to "
    f"{table_files.MAX_UNPACKED_BYTES // 10**6} MB. Its rows are under `data.table`",
    "A picture that is read": f"{opening.MAX_PIXELS // 10**6} megapixels",
    "Two folders of pictures": f"{MAX_EXAMPLES:,} files",
    "A PNG that is written": f"{order.MAX_WIDTH:,} pixels wide, and {order.MAX_PIXELS // 10**6} megapixels",
    "A GIF": f"{order.MAX_ANIMATION_WIDTH:,} pixels wide. "
    f"A longer run is thinned to {animation.MAX_FRAMES} frames",
}


def _limits(metadata: Any) -> str:
    marks = [mark for each in metadata for mark in (each.metadata if isinstance(each, FieldInfo) else [each])]
    found = [
        form.format(f"{value:,.10g}" if abs(value) < 1e10 else f"{value:.3g}")
        for mark in marks
        for name, form in _LIMITS.items()
        if (value := getattr(mark, name, None)) is not None
    ]
    return f" ({', '.join(found)})" if found else ""


def _kind(annotation: Any, tables: list[type[Settings]]) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _kind(arguments[0], tables) + _limits(arguments[1:])
    if origin is Literal:
        return ", ".join(f"`{name}`" for name in arguments)
    if origin in (Union, types.UnionType):
        return " or ".join(_kind(each, tables) for each in arguments if each is not type(None))
    if origin is tuple and len(arguments) > 1 and len(set(arguments)) == 1:
        return f"[{_kind(arguments[0], tables)}] × {len(arguments)}"
    if origin is tuple:
        return "[" + ", ".join("…" if each is ... else _kind(each, tables) for each in arguments) + "]"
    if origin is dict:
        return f"table of {_kind(arguments[1], tables)}"
    if annotation is Scene:
        return "scene"
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        tables.append(annotation)
        return "table"
    return _NAMES[annotation]


def _written(value: Any) -> str:
    if value in (None, "", ()) or isinstance(value, Settings | dict) or "=" in repr(value):
        return ""
    text = (
        " ".join(tomli_w.dumps({"a": value}).removeprefix("a = ").split())
        .replace(", ]", "]")
        .replace("[ ", "[")
    )
    return f"`{text}`" if len(text) <= 70 else "as in the first preset"


def _rows(model: type[Settings], example: Any, prefix: str) -> Iterator[str]:
    shared = next(
        (base for base in SHARED if issubclass(model, base) and (prefix or model is not base)), None
    )
    for name, field in model.model_fields.items():
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        value = getattr(example, name) if example else default
        known = shared.model_fields.get(name) if shared else None
        if known and name != "view" and (shared is Scene or known.is_required() or value == known.default):
            continue
        if model is Scene and name == "view":
            continue
        tables: list[type[Settings]] = []
        kind = _kind(field.annotation, tables) + _limits(field.metadata)
        meaning = VIEW if name == "view" else (field.description or "").replace("|", "\\|")
        for base, title in SHARED.items():
            if tables and issubclass(tables[0], base):
                subject = "Each" if get_origin(field.annotation) is tuple else "It"
                meaning += (
                    f" {subject} has the keys of [{title.lower()}](#{title.lower().replace(' ', '-')})."
                )
        yield f"| `{prefix}{name}` | {kind} | {_written(value)} | {meaning.strip()} |"
        for table in tables[: name != "unfinished"]:  # It has the keys of `question`.
            yield from _rows(table, value if isinstance(value, Settings) else None, f"{prefix}{name}.")


def page() -> str:
    lines = [
        "# Reference",
        "",
        "Every key of a [scene](scenes.md) and a [lesson](lessons.md), with its limits. Past a limit, the",
        "refusal names the key or the file.",
        "`python -m scripts.reference` writes this page from the code.",
        "",
        "## Files and formulas",
        "",
        "| Of | At most |",
        "|---|---|",
        *(f"| {what} | {limit} |" for what, limit in _SIZES.items()),
    ]
    labs = {lab.scene_type(): f"`{lab.name}`" for lab in (*LABS.values(), BOARD)}
    sections = {**SHARED, **labs, Lesson: "Lessons"}
    for model, title in sections.items():
        lines += ["", f"## {title}", "", *HEADER, *_rows(model, None, "")]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
