"""Show every view with awkward formulas and with each setting at its limits, and list the faults."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from app.shell.launch import new_window
from app.shell.window import Window
from app.system import startup
from app.system.application import application
from app.system.waiting import wait, wait_until
from app.view.tab import views_of
from app.worker.link import WorkerLink
from compute.core.errors import Refusal
from compute.core.scene import Scene, Settings
from compute.labs.registry import LABS
from scripts.memory import megabytes
from scripts.watch import Watch

FORMULAS = (
    *("7", "x", "1/(x-y)", "1/0", "log(x)", "sqrt(-1-x^2)", "tan(x*y)", "abs(x)+abs(y)", "exp(exp(exp(x)))"),
    *("1e-320*x*y", "1e308*x-1e308*y", "1e15+x^2", "-x^2-y^2"),
)
DOMAINS = ((0, 1e-9), (-1e15, 1e15)), ((1e14, 1e15), (1e14, 1e15))


def _ends(schema: dict[str, Any], definitions: dict[str, Any]) -> list[Any]:
    """The least and the greatest value that a JSON schema allows, or all of them if they are few."""
    if "anyOf" in schema:
        return _ends(schema["anyOf"][0], definitions)
    if "$ref" in schema:
        return _ends(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    match schema.get("type"):
        case "boolean":
            return [False, True]
        case "integer":
            return [
                schema.get("minimum", -1),
                schema.get("maximum", schema.get("exclusiveMaximum", 2**31) - 1),
            ]
        case "number":
            low = schema.get("minimum", schema.get("exclusiveMinimum", -1e308) + 5e-324)
            return [low, schema.get("maximum", schema.get("exclusiveMaximum", 1e308) * (1 - 1e-16))]
        case "array":
            ends = _ends(schema.get("items") or schema["prefixItems"][0], definitions)
            lengths = max(1, schema.get("minItems", 1)), min(100, schema.get("maxItems", 2))
            return [[end] * length for end in ends[:2] for length in dict.fromkeys(lengths)]
    return list(schema.get("enum", ()))


def extreme_edits(settings: Settings, prefix: str = "") -> Iterator[dict[str, Any]]:
    schema = type(settings).model_json_schema()
    for name, value in settings:
        key = prefix + name
        if isinstance(value, Settings):
            yield from extreme_edits(value, f"{key}.")
        elif isinstance(value, tuple) and value and isinstance(value[-1], Settings):
            yield from extreme_edits(value[-1], f"{key}.{len(value) - 1}.")
            yield from ({key: value[-1:] * length} for length in (1, 32))
        elif key != "view.name":
            special = {"formula": FORMULAS, "domain": DOMAINS}.get(name)
            yield from (
                {key: end} for end in special or _ends(schema["properties"][name], schema.get("$defs", {}))
            )


def extreme_scenes(scene: Scene, only: str = "") -> Iterator[tuple[dict[str, Any], Scene]]:
    """Those that are accepted and that the view on show can tell from `scene`."""
    for changes in extreme_edits(scene):
        (key,) = changes
        with suppress(Refusal):
            changed = scene.edit(changes)
            if only in key and (changed.view != scene.view or changed.jobs() != scene.jobs()):
                yield changes, changed


def try_view(window: Window, watch: Watch, lab: str, view: str, only: str, patience: float) -> int:
    """A scene that takes longer than `patience` seconds is looked at as far as it has got."""
    window.tabs.show_scene(LABS[lab].default_scene())
    window.show_view(lab, view)
    wait_until(lambda: window.settled)
    tab, number = window.tab, 0
    for number, (changes, scene) in enumerate(list(extreme_scenes(tab.document.scene, only)), 1):
        with watch.action(number, f"{lab}/{view} {changes}"[:200]):
            tab.document.load(scene)
            with suppress(TimeoutError):
                wait_until(lambda: tab.settled, patience)
            for frame in (None, -1 if tab.ready and tab.view.frame == 0 else 0):
                if frame is not None:
                    tab.playback.go_to(frame)
                tab.refresh()
                wait(0)
                watch.look(closely=frame is None)
    return number


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*", default=list(LABS))
    parser.add_argument("--only", default="", help="only the keys that contain this")
    parser.add_argument("--patience", type=float, default=3, help="seconds to wait for each scene")
    options = parser.parse_args()
    startup.connect_output()
    with tempfile.TemporaryDirectory() as home:
        os.environ["SLOPEWISE_HOME"] = home
        application()
        link = WorkerLink()
        window = new_window(link, (1024, 768))
        watch = Watch(window)
        with watch:
            for lab in options.labs:
                for view in views_of(LABS[lab]):
                    count = try_view(window, watch, lab, view.name, options.only, options.patience)
                    memory = (
                        f"window {megabytes(os.getpid())} MB, worker {megabytes(link.worker.process.pid)} MB"
                    )
                    print(f"{lab}/{view.name}: {count} scenes, {memory}", flush=True)
        link.close()
    return bool(watch.faults)


if __name__ == "__main__":
    sys.exit(main())
