"""Compile the kernels that a release ships, by running every scene that comes with it."""

import gc
import importlib
import itertools
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

import icons
from contents import hidden_imports
from layout import KERNELS

from compute.core.errors import Refusal
from compute.core.threads import leave_the_cores_to_numba

# Enough of a job to reach the kernels that a changed setting brings in.
FIRST_UPDATES = 4


def shipped_scenes() -> Iterator[Any]:
    from compute.labs.registry import LABS
    from compute.labs.storage import presets
    from compute.lessons.lesson import course, load_lesson

    for lab in LABS.values():
        yield from in_every_view(lab.default_scene())
        yield from presets(lab.name).values()
    # Only a picture of the user's own has to be resized.
    yield LABS["edges"].default_scene().edit({"view.name": "counting", "picture": str(icons.PNG)})
    for path in course().values():
        for step in load_lesson(path).steps:
            yield from filter(None, (step.scene, step.reveal))


def choices(settings: Any, prefix: str = "") -> Iterator[dict[str, Any]]:
    """Each edit that picks one entry of a menu, or flips one switch."""
    for name, field in type(settings).model_fields.items():
        key, value = prefix + name, getattr(settings, name)
        if isinstance(value, tuple) and value:
            key, value = f"{key}.0", value[0]
        if get_origin(field.annotation) is Literal:
            yield from ({key: option} for option in get_args(field.annotation))
        elif isinstance(value, bool):
            yield {key: not value}
        elif hasattr(type(value), "model_fields"):
            yield from choices(value, f"{key}.")


def edited(scene: Any, edits: Iterator[dict[str, Any]]) -> Iterator[Any]:
    yield scene
    for edit in edits:
        with suppress(Refusal):
            yield scene.edit(edit)


def in_every_view(scene: Any) -> Iterator[Any]:
    return edited(scene, (edit for edit in choices(scene.view, "view.") if "view.name" in edit))


def compile_rules() -> None:
    """Every built-in rule, with and without bias correction, in both precisions."""
    from compute.optimizers.catalogue import OPTIMIZERS
    from compute.optimizers.compiled import rule_function
    from compute.optimizers.rule import read_rule

    for entry, bits in itertools.product(OPTIMIZERS.values(), (32, 64)):
        for text in (entry.rule, entry.uncorrected):
            if text and isinstance(text, str):
                rule_function(read_rule(text), bits, keep=True)


def run_everything() -> None:
    from compute.labs.registry import LABS

    done = []

    def run(scene: Any, updates: int | None) -> None:
        with suppress(Refusal):  # Not every view suits every scene.
            for job in scene.jobs().values():
                if job not in done:
                    done.append(job)
                    list(itertools.islice(job.updates(), updates))

    for scene in shipped_scenes():
        run(scene, None)
    compile_rules()
    for lab in LABS.values():
        lab.report(lab.default_scene())
        for view in in_every_view(lab.default_scene()):
            for scene in edited(view, choices(view)):
                run(scene, FIRST_UPDATES)


def never_reached() -> list[str]:
    """Kernels that a user would have to wait for."""
    from compute.fast.kernel_cache import KernelCache

    for module in hidden_imports():
        if module.startswith("compute"):
            importlib.import_module(module)
    defined = {each.name for each in gc.get_objects() if type(each) is KernelCache}
    return sorted(defined - {path.name.partition("-")[0] for path in KERNELS.iterdir()})


def main() -> None:
    leave_the_cores_to_numba()
    from compute.fast import kernel_cache

    kernel_cache.compile_for_most_processors()
    if "NUMBA_CPU_NAME" not in os.environ:
        sys.exit("This processor is too old to run the kernels of a release. Build on one with AVX2.")
    kernel_cache._folders = lambda writing: iter([KERNELS])
    print("Compiling kernels. The first build takes a few minutes.", flush=True)
    run_everything()
    print(f"{len([*KERNELS.iterdir()])} kernels are ready.", flush=True)
    for name in never_reached():
        print(f"No scene reaches {name}, so it will be compiled when it is first used.", flush=True)


if __name__ == "__main__":
    main()
