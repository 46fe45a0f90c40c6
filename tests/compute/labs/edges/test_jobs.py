import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.labs.edges.jobs import report
from compute.labs.edges.scene import EdgesScene
from compute.labs.storage import presets

COUNTS = st.lists(st.integers(0, 12) | st.integers(0, 12_000), min_size=1, max_size=12)


def result_of(**data):
    return report(EdgesScene.parse({"data": data}))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(COUNTS, COUNTS)
def test_the_best_threshold_is_that_of_trying_them_all(first, second):
    busy, plain = (second, first) if np.mean(second) >= np.mean(first) else (first, second)
    every_h = np.arange(1, max(10_000, max(first + second) + 1) + 1)[:, None]
    losses = ((np.array(busy) < every_h).sum(1) + (np.array(plain) >= every_h).sum(1)) / len(first + second)
    result = result_of(counts={"a": first, "b": second})
    assert result["busy_class"] == ("b" if busy is second else "a")
    assert (result["threshold"], result["error_rate"]) == (losses.argmin() + 1, losses.min())


def test_the_second_of_two_identical_classes_is_the_busy_one():
    assert result_of(counts={"a": [5], "b": [5]})["busy_class"] == "b"
    assert result_of(counts={"b": [5], "a": [5]})["busy_class"] == "a"


def test_a_table_gives_the_same_result_as_its_counts(tmp_path):
    (tmp_path / "t.csv").write_text("Count;Note;LABEL\n1.200;;Cat\n30;x;dog\n40;;cat\n")
    counts = result_of(table=tmp_path / "t.csv")["counts"]
    assert {name: each.tolist() for name, each in counts.items()} == {"Cat": [1200, 40], "dog": [30]}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("a,1\nb,-2", "row 3, column “count”"),
        ("a,1\nb,2.5", "whole"),
        ("a,1\na,2", "two classes"),
        ("a,1\nb,2\nbb,3\na,4\nb,5", "row 4, column “label”.*bb"),
        ("a,1\n,2", "row 3, column “label”"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, rows, words):
    (tmp_path / "t.csv").write_text("label,count\n" + rows)
    with pytest.raises(Refusal, match=words):
        result_of(table=tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("data", "key"),
    [
        ({"counts": {"a": [1]}}, "data.counts"),
        ({"counts": {"a": [1], "b": []}}, "data.counts"),
        ({"counts": {"a": [1], "b": [-1]}}, "data.counts.b"),
        ({"folders": ["a"]}, "data.folders"),
        ({"table": "a.csv", "counts": {"a": [1], "b": [2]}}, "data.counts"),
        ({"creatures": {"each": 10**9}}, "data.creatures.each"),
    ],
)
def test_bad_data_are_refused_by_key(data, key):
    with pytest.raises(Refusal) as refusal:
        EdgesScene.parse({"data": data})
    assert refusal.value.key.startswith(key)


@pytest.mark.parametrize("seed", [101, 2**63 - 1])
def test_the_creatures_overlap_as_the_lectures_do_on_any_seed(seed):
    result = result_of(creatures={"seed": seed})
    assert result["busy_class"] == "ornate"
    assert 0.2 < result["error_rate"] < 0.3


def test_each_preset_shows_what_its_note_says():
    scenes = presets("edges")
    assert scenes["creatures"].edit({"title": "", "note": ""}) == EdgesScene()
    best = report(scenes["creatures"])
    assert best["busy_class"] == "ornate"
    assert 0.2 < best["error_rate"] < 0.3

    high = scenes["too-high"]
    assert np.mean(np.concatenate(list(best["counts"].values())) < high.threshold) > 0.9
    assert high.threshold > best["threshold"]
    assert report(high)["chosen"]["error_rate"] > best["error_rate"] + 0.1

    specimen = scenes["counting"].jobs()["specimen"].result()
    assert specimen.count == best["counts"]["ornate"][specimen.index - 900]

    page = scenes["mistakes"].jobs()["page"].result()
    assert len(page.thumbnails) == 32
    assert all((each.count >= best["threshold"]) == (each.label == 0) for each in page.thumbnails)

    assert report(scenes["eight-counts"])["error_rate"] == 1 / 8
