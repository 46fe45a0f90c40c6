"""Rules of the layout that import-linter cannot express."""

import ast
import re
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import get_args, get_type_hints

import pytest

from compute.core.jobs import JobHandle
from compute.labs.registry import LABS

ROOT = Path(__file__).parent.parent
SOURCES = [path.relative_to(ROOT) for top in ("app", "compute") for path in (ROOT / top).rglob("*.py")]
# Where each library's private parts are used, and the version against which those uses were checked.
PRIVATE = {
    "numba": ("0.68.1", "compute/fast/", r"numba\.(core|extending|np)|\b_nrt\b"),
    "llvmlite": ("0.50.0", "compute/fast/", r"llvmlite"),
    "pyqtgraph": ("0.14.0", "app/system/pyqtgraph_private.py", r"pyqtgraph\.\w|_exportOpts|_updateLabel"),
    "ziamath": ("0.13", "app/system/typesetter.py", r"(import|from) zia"),
}


@pytest.mark.parametrize("library", PRIVATE)
def test_private_parts_are_used_in_one_place_and_checked_at_each_upgrade(library):
    checked, place, pattern = PRIVATE[library]
    users = [path.as_posix() for path in SOURCES if re.search(pattern, (ROOT / path).read_text("utf-8"))]
    assert users
    assert [user for user in users if not user.startswith(place)] == []
    assert version(library) == checked, f"Check {place} against the new source, then change this version."


def test_the_tests_mirror_the_source():
    folders = {path.parent for path in SOURCES}
    tests = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").glob("*/**/test_*.py")}
    assert tests - folders == {Path("packaging")}


def test_every_folder_says_what_belongs_in_it():
    for folder in {path.parent for path in SOURCES}:
        assert ast.get_docstring(ast.parse((ROOT / folder / "__init__.py").read_text("utf-8"))), folder


@pytest.mark.parametrize("lab", LABS)
def test_every_lab_has_the_same_files_and_a_readout_for_each_view(lab):
    files = {path.stem for path in (ROOT / "compute" / "labs" / lab).glob("*.py")}
    assert {"scene", "results", "jobs", "facts"} <= files
    readouts, views = (
        resolve_name(f"compute.labs.{lab}.facts:READOUTS"),
        resolve_name(f"app.labs.{lab}:VIEWS"),
    )
    assert {view.readout for view in views} == set(readouts)


def test_each_handle_has_the_type_that_its_job_yields():
    names = (".".join(path.with_suffix("").parts) for path in SOURCES if path.stem in ("scene", "collection"))
    handles = [
        each for name in names for each in vars(import_module(name)).values() if isinstance(each, JobHandle)
    ]
    assert len(handles) > 30
    for handle in handles:
        (update,) = get_args(get_type_hints(resolve_name(handle.function))["return"])
        assert get_args(update) == get_args(handle.__orig_class__), handle
