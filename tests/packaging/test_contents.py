"""The choices that a build makes. `.ci/run` tries the built folder itself."""

import importlib
import re
import tomllib
from pathlib import Path

import pytest

from compute.labs.registry import LABS


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    return importlib.import_module


def test_every_lab_goes_in_and_no_tool_does(script):
    contents = script("contents")
    for package in "app.labs", "compute.labs":
        assert {f"{package}.{lab}" for lab in LABS} <= set(contents.hidden_imports())
    excluded = set(contents.excluded_imports())
    assert {"scipy", "jax", "pytest"} <= excluded
    assert excluded.isdisjoint({"app", "numba", "PIL", "PySide6", "shiboken6", "typing_extensions"})


@pytest.mark.parametrize(
    ("place", "wanted"),
    [
        ("PySide6/Qt/plugins/platforms/libqoffscreen.so", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6\\plugins\\platforms\\qwindows.dll", True),
        ("PySide6/Qt/translations/qtbase_zh_TW.qm", True),
        ("resources/translations/zh_CN/LC_MESSAGES/slopewise.mo", True),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("PySide6\\Qt6Network.dll", False),
        ("slopewise-1.0.dist-info/direct_url.json", False),
    ],
)
def test_the_same_rules_trim_the_folder_on_every_system(script, place, wanted):
    assert script("contents").wanted((place, "", "BINARY")) == wanted


def test_parts_of_windows_are_not_shipped_but_its_openmp_library_is(script):
    names = "ucrtbase.dll", "icuuc.dll", "api-ms-win-crt-math-l1-1-0.dll", "VCOMP140.DLL"
    assert script("windows").chosen([(name, "", "BINARY") for name in names]) == [(names[-1], "", "BINARY")]


def test_kernels_are_compiled_for_every_view_and_every_entry_of_a_menu(script):
    seed, scene = script("seed"), LABS["race"].default_scene()
    assert {"race", "basins"} <= {each.view.name for each in seed.in_every_view(scene)}
    racers = {each.racers[0].optimizer for each in seed.edited(scene, seed.choices(scene))}
    assert {"adam", "newton"} <= racers


def test_a_mac_build_declares_its_oldest_system_and_takes_no_later_wheel(script):
    macos = script("macos")
    wheels = {
        "late": "Tag: cp311-cp311-macosx_15_0_arm64",
        "both": "Tag: cp311-cp311-macosx_15_0_arm64\nTag: cp311-cp311-macosx_10_15_universal2",
        "qt": "Tag: cp310-abi3-macosx_14_0_universal2",
        "pure": "Tag: py3-none-any",
    }
    assert macos.too_new(wheels) == ["late"]
    workflow = (Path(__file__).parents[2] / ".github/workflows/release.yml").read_text("utf-8")
    assert f'MACOSX_DEPLOYMENT_TARGET: "{macos.INFO["LSMinimumSystemVersion"]}"' in workflow


def test_the_newest_python_that_is_allowed_has_wheels_of_the_compiled_packages():
    lock = tomllib.loads((Path(__file__).parents[2] / "uv.lock").read_text("utf-8"))
    newest = int(re.search(r"<3\.(\d+)", lock["requires-python"])[1]) - 1
    wheels = {each["name"]: str(each.get("wheels")) for each in lock["package"]}
    for name in "numpy", "numba", "jaxlib":
        assert f"-cp3{newest}-" in wheels[name]
