"""What holds for the scenes of every lab."""

import tomllib
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.labs.registry import LABS
from compute.labs.storage import as_table, load_scene, parse_scene, presets, save_scene
from compute.lessons.lesson import Lesson, Step, save_lesson
from tests.fuzzing import damaged


def write(folder, text, encoding="utf-8"):
    path = folder / "scene.slopewise"
    path.write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("lab", LABS)
def test_two_lines_are_a_whole_scene(lab, tmp_path):
    scene = load_scene(write(tmp_path, f'format = 1\nlab = "{lab}"\n'))
    assert scene == LABS[lab].default_scene()
    assert scene.jobs()


@pytest.mark.parametrize("lab", LABS)
def test_every_preset_survives_saving(lab, tmp_path):
    assert presets(lab)
    for preset in presets(lab).values():
        save_scene(preset, tmp_path / "saved.slopewise")
        assert load_scene(tmp_path / "saved.slopewise") == preset
        assert preset.title
        assert preset.note


def test_a_file_from_notepad_reads_like_a_clean_one(tmp_path):
    clean = load_scene(write(tmp_path, 'lab = "race"\nsteps = 1000\n[[racers]]\noptimizer = "adam"\n'))
    typed = 'Lab = "Race"\r\n\r\nSteps = 1e3\r\n[[Racers]]\r\nOptimizer = "Adam"\r\n'
    assert load_scene(write(tmp_path, typed, "utf-8-sig")) == clean


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('format = 2\nlab = "transformer"', "needs a newer Slopewise"),
        ("format = 1", "name its lab"),
        ('[[steps]]\npreset = "race/valley"', "is a lesson"),
        ('lab = "rase"', "“race”"),
        ('lab = "race"\nstpes = 3', "stpes: There is no such setting. Did you mean “steps”?"),
        ('lab = "race"\nsteps = true', "steps: It must be a whole number"),
        ('lab = "race"\nstart = [nan, 1]', "start.0: It must be a finite number"),
        ('lab = "race"\nracers = [{ optimizer = "adam", beta2 = 1 }]', "racers.0.beta2: It must be below 1"),
        ('lab = "race"\nsteps = = 3', "line 2"),
        ('lab = "edges"\ndata.table = "//host/share/counts.csv"', "another computer"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
)
def test_a_bad_scene_is_refused_with_the_cause(text, words, tmp_path):
    with pytest.raises(Refusal) as refused:
        load_scene(write(tmp_path, text))
    assert words in str(refused.value)


def test_paths_follow_the_scene_to_another_folder(tmp_path):
    (tmp_path / "old").mkdir()
    scene = load_scene(write(tmp_path / "old", "lab = 'edges'\n[data]\ntable = 'data\\counts.csv'"))
    save_scene(scene, tmp_path / "old" / "saved.slopewise")
    (tmp_path / "old").rename(tmp_path / "new")
    assert load_scene(tmp_path / "new" / "saved.slopewise").data.table == tmp_path / "new/data/counts.csv"


def test_the_longest_scene_that_can_be_run_is_saved_and_opens_again(tmp_path):
    longest = -1.2345678901234567e-100
    table = {"lab": "backprop", "draw": {"hidden": []}, "inputs": [[longest] * 49] * 20_000}
    scene = parse_scene(table | {"targets": [[longest]] * 20_000})
    save_scene(scene, tmp_path / "long")
    assert load_scene(tmp_path / "long") == scene


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
def test_text_that_looks_like_a_long_key_is_read_and_saved(tmp_path, quotes):
    formula = "-".join(f"0.{number}x" for number in range(1, 70))
    path = write(tmp_path, f"lab = 'race' # {formula}\nformula = {quotes}{formula}{quotes}")
    save_scene(load_scene(path), path)
    assert load_scene(path).formula == formula


@pytest.mark.parametrize("flaw", ["too large", "not Unicode", "invalid"])
def test_a_save_never_leaves_a_file_that_would_be_refused(tmp_path, monkeypatch, flaw):
    scene, path = parse_scene({"lab": "edges"}), write(tmp_path, "old")
    if flaw == "too large":
        monkeypatch.setattr("compute.core.files.MAX_TOML_BYTES", 100)
    else:
        change = {"threshold": -1} if flaw == "invalid" else {"picture": tmp_path / "\udcff.png"}
        scene = scene.model_copy(update=change)
    for save, value in (save_scene, scene), (save_lesson, Lesson(steps=(Step(scene=scene),))):
        with pytest.raises(Refusal, match="Nothing was saved"):
            save(value, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    path = write(tmp_path, "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        write_atomically(path, b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("lab", LABS)
@settings(max_examples=250)
@given(data=st.data())
def test_a_damaged_scene_loads_or_is_refused(lab, data):
    table = tomllib.loads(tomli_w.dumps(as_table(LABS[lab].default_scene(), Path.cwd())))
    try:
        scene = parse_scene(damaged(table, data))
    except Refusal as refusal:
        assert refusal.key, refusal
        assert "Input should" not in refusal.message
    else:
        assert scene.jobs()


def test_an_edit_shares_the_lists_that_it_leaves_alone():
    rows = [[float(row), 1.0] for row in range(50)]
    old = parse_scene({"lab": "backprop", "inputs": rows, "targets": rows})
    new = old.edit({"inputs.7.1": 2.0})
    assert new.targets is old.targets
    assert [place for place in range(50) if new.inputs[place] is not old.inputs[place]] == [7]
    assert (new.inputs[7], old.inputs[7]) == ((7, 2), (7, 1))
    counted = parse_scene({"lab": "edges", "data": {"counts": {"a": [1, 2], "b": [3, 4]}}})
    assert counted.edit({"data.counts.b": [5]}).data.counts["a"] is counted.data.counts["a"]
