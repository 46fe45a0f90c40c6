"""Compile the kernels that a release ships, by running every scene that comes with it."""

import gc
import importlib
import itertools
import os
import sys

import icons
from contents import hidden_imports
from layout import KERNELS

from compute.core.threads import leave_the_cores_to_numba
from compute.lessons.rehearsal import (
    FIRST_UPDATES,
    Rehearsal,
    choices,
    default_scenes,
    edited,
    in_every_view,
    written_scenes,
)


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

    rehearsal = Rehearsal()
    # Only a picture of the user's own has to be resized.
    own_picture = LABS["edges"].default_scene().edit({"view.name": "counting", "picture": str(icons.PNG)})
    rehearsal.run([*default_scenes(), *written_scenes(), own_picture])
    compile_rules()
    for lab in LABS.values():
        lab.report(lab.default_scene())
        for view in in_every_view(lab.default_scene()):
            rehearsal.run(edited(view, choices(view)), FIRST_UPDATES)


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
