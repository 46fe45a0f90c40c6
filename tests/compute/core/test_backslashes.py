"""Windows paths and LaTeX, as people put them into a scene file."""

import pytest

from compute.core.errors import Refusal
from compute.labs.storage import load_scene


def scene_with(tmp_path, lines):
    (tmp_path / "scene").write_text(lines, encoding="utf-8", newline="")
    return load_scene(tmp_path / "scene")


@pytest.mark.parametrize(
    "path",
    [r"C:\Users\李\iris.csv", r"D:\data\iris.csv", r"data\train.csv", r"data\new.csv", r"a\u.csv", "data\\"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", ""])
def test_a_windows_path_in_double_quotes_is_refused_with_the_remedy(tmp_path, path, line_end):
    with pytest.raises(Refusal, match="single quotes"):
        scene_with(tmp_path, f'lab = "backprop"\n[data]\ntable = "{path}"{line_end}')


@pytest.mark.parametrize("path", [r"'data\train.csv'", r'"data\\train.csv"', '"data/train.csv"'])
def test_the_remedies_work(tmp_path, path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "train.csv").write_text("a,label\n1,yes\n2,no\n3,yes\n4,no\n")
    scene = scene_with(tmp_path, f'lab = "backprop"\n[data]\ntable = {path}')
    assert scene.data.table == tmp_path / "data" / "train.csv"


@pytest.mark.parametrize("formula", [r"\sin x", r"\frac{x}{2}", r"\theta_1^2", r"\beta_0 \beta_1"])
def test_latex_needs_single_quotes_too(tmp_path, formula):
    with pytest.raises(Refusal, match="single quotes"):
        scene_with(tmp_path, f'lab = "race"\nformula = "{formula}"')
    assert scene_with(tmp_path, f"lab = 'race'\nformula = '{formula}'").formula == formula


def test_another_fault_is_not_blamed_on_a_backslash(tmp_path):
    with pytest.raises(Refusal, match="not valid TOML"):
        scene_with(tmp_path, "formula = '\\sin x' 3")
