"""Scenes as TOML files, and the presets that come with the app."""

from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import resources
from compute.core.errors import Refusal, suggestion
from compute.core.files import is_archive, read_toml, write_toml
from compute.core.i18n import _
from compute.core.scene import FORMAT, Scene, Settings, lowered, unknown
from compute.labs.registry import BOARD, LABS

SUFFIX = ".slopewise"


def check_format(table: Mapping[str, Any]) -> None:
    """Comes first, since a newer file may hold anything."""
    version = table.get("format")
    if isinstance(version, int | float) and version > FORMAT:
        raise Refusal(_("This file needs a newer Slopewise."), "format")


def is_lesson(table: Mapping[str, Any]) -> bool:
    keys = lowered(table)
    return "lab" not in keys and isinstance(keys.get("steps"), list)


def parse_scene(table: Mapping[str, Any], folder: Path | None = None) -> Scene:
    keys = lowered(table)
    check_format(keys)
    if "lab" not in keys:
        raise Refusal(_("A scene must name its lab.") + " " + suggestion("", LABS), "lab")
    name = str(keys["lab"])
    labs = {**LABS, BOARD.name: BOARD}
    if (lab := labs.get(name.strip().lower())) is None:
        raise unknown(name, labs, "lab")
    return lab.scene_type().parse(table, folder)


def load_scene(path: Path) -> Scene:
    if is_archive(path) or is_lesson(table := read_toml(path)):
        raise Refusal(_("{file} is a lesson, not a scene.").format(file=path.name))
    return parse_scene(table, path.absolute().parent)


def as_table(settings: Settings, folder: Path) -> dict[str, Any]:
    """Defaults are written out too, so that a file keeps its meaning if they ever change."""
    return settings.model_dump(exclude_none=True, context={"folder": folder})


def save_scene(scene: Scene, path: Path) -> None:
    folder = path.absolute().parent
    write_toml(path, as_table(scene, folder), partial(parse_scene, folder=folder))


@cache
def presets(lab: str) -> dict[str, Scene]:
    """By name, in the order of the numbers that start their file names."""
    paths = sorted((resources.ROOT / "presets" / lab).glob(f"*{SUFFIX}"))
    return {path.stem.partition("-")[2]: load_scene(path) for path in paths}
