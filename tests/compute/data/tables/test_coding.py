"""From columns to examples."""

import csv

import numpy as np
import pytest

from compute.core.errors import Refusal
from compute.data.datasets import load_dataset, load_test_table
from compute.data.examples import PENGUINS, TrainingData

TRAINING = "site,wing,label\nnorth,1,tern\nsouth,2,gull\nNorth,3,tern\nsouth,6,gull\n"


def test_the_penguins_are_coded_as_a_naive_reading_codes_them():
    with PENGUINS.open(newline="") as file:
        rows = [row for row in list(csv.reader(file))[1:] if "NA" not in row]
    island, *sizes, sex, species = map(np.array, zip(*rows, strict=True))
    sizes = np.array(sizes, float).T
    expected = [
        island[:, None] == np.unique(island),
        (sizes - sizes.mean(axis=0)) / sizes.std(axis=0),
        sex[:, None] == np.unique(sex),
    ]
    data = load_dataset(TrainingData(source="penguins"))
    np.testing.assert_allclose(data.inputs, np.hstack(expected), atol=1e-12)
    np.testing.assert_allclose(data.scaling.inputs.undone(data.inputs)[:, 3:7], sizes)
    assert [data.classes[label] for label in data.labels] == species.tolist()
    assert (data.coding.examples, data.coding.rows_left_out) == (333, 11)


@pytest.mark.parametrize("gap", ["", "NA", "NaN", "?", "#N/A", "#DIV/0!", "null"])
def test_a_row_is_left_out_only_for_a_gap_in_a_column_that_is_used(load, gap):
    text = f"a,b,label\n1.5,5,x\n{gap},6,y\n3,{gap},y\n4,8,{gap}\n5,9,x\n"
    data = load(text, ignore=["b"])
    assert (data.inputs.ravel().tolist(), data.labels.tolist()) == ([1.5, 3, 5], [0, 1, 0])
    assert data.coding.rows_left_out == 2


def test_a_dash_is_a_gap_among_numbers_and_a_name_among_classes(load):
    data = load("a,label\n1,+\n-,+\n3,-\n4,None\n5,-\n")
    assert (data.classes, data.inputs.ravel().tolist()) == (("+", "-", "None"), [1, 3, 4, 5])


def test_a_slip_matters_only_in_a_column_that_is_used(load):
    text = "a,b,label\n1,2,x\n3,oops,y\n5,6,x\n"
    with pytest.raises(Refusal, match="row 3, column “b”"):
        load(text)
    assert load(text, ignore=["b"]).shape == (3, 1, 2)


def test_one_hot_inputs_have_a_limit(load):
    def table(kinds):
        return "name,label\n" + "".join(f"n{row % kinds},{'ab'[row % 2]}\n" for row in range(1100))

    assert load(table(1000)).shape.features == 1000
    with pytest.raises(Refusal, match=r"1,001 inputs.*“name”"):
        load(table(1001))


def test_a_test_table_is_read_as_the_training_table_was(settings_for, tmp_path):
    data, path = settings_for(TRAINING, standardize=True), tmp_path / "test.csv"
    path.write_text("Label;extra;wing;site\ngull.;1;3;SOUTH\ntern;2;6,5;east\nauk;3;1;north\ntern;4;;north\n")
    test = load_test_table(path, data, load_dataset(data))
    np.testing.assert_allclose(test.inputs, [[0, 1, 0], [0, 0, 3.5 / np.std([1, 2, 3, 6])]], atol=1e-12)
    assert (test.labels.tolist(), test.classes, test.coding.rows_left_out) == ([0, 1], ("gull", "tern"), 2)
    unscaled = load_dataset(data, scaled=False)
    assert load_test_table(path, data, unscaled).inputs[:, 2].tolist() == [3, 6.5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("site,wing\nnorth,1\n", "no column called “label”"),
        ("site,wing,label\nnorth,long,tern\n", "row 2, column “wing”"),
        ("site,wing,label\nnorth,1,auk\n", "No row"),
        ("1,tern\n2,tern\n", "2 columns"),
    ],
)
def test_a_test_table_that_does_not_match_is_refused(settings_for, tmp_path, text, words):
    data = settings_for(TRAINING)
    (tmp_path / "test.csv").write_text(text)
    with pytest.raises(Refusal, match=words) as refusal:
        load_test_table(tmp_path / "test.csv", data, load_dataset(data))
    assert refusal.value.key == "data.test_table"
