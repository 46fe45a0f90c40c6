import os

import numpy as np
import pytest

from compute.core.errors import Refusal
from compute.data.datasets import load_dataset, split
from compute.data.examples import TrainingData
from compute.data.tables import sheets
from compute.network.initial import initial_parameters
from compute.network.model import Network
from compute.network.training import Trainer
from compute.optimizers.racer import Racer


@pytest.fixture
def load(tmp_path):
    def load(text, **settings):
        (tmp_path / "mine.csv").write_text(text, "utf-8")
        return load_dataset(
            TrainingData.parse({"table": "mine.csv", "standardize": False} | settings, tmp_path)
        )

    return load


def test_xor_without_noise_is_its_truth_table():
    data = load_dataset(TrainingData(source="xor", examples=4, noise=0))
    assert sorted(zip(data.inputs.tolist(), data.labels, strict=True)) == [
        ([-1, -1], 0),
        ([-1, 1], 1),
        ([1, -1], 1),
        ([1, 1], 0),
    ]


@pytest.mark.parametrize("source", ["xor", "circles", "moons", "spirals"])
def test_shapes_need_a_hidden_layer_and_yield_to_one(source):
    data = load_dataset(TrainingData(source=source))
    assert data.labels.mean() == 0.5
    assert (data.inputs != load_dataset(TrainingData(source=source, seed=1)).inputs).all()

    def accuracy(*sizes):
        network = Network(sizes, "tanh", "sigmoid", "cross_entropy")
        theta, adam = initial_parameters(network, 0), Racer(optimizer="adam")
        trainer = Trainer(network, theta, data.inputs, data.targets(1), adam, 3000)
        trainer.advance(3000)
        outputs = network.responses(trainer.theta, data.inputs)[-1]
        return ((outputs[:, 0] > 0.5) == data.labels).mean()

    assert accuracy(2, 1) < 0.92
    assert accuracy(2, 8, 8, 1) > 0.98


def test_digits_split_without_loss_or_overlap():
    data = load_dataset(TrainingData(source="digits"))
    assert np.bincount(data.labels).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]
    assert (data.inputs.shape, data.inputs.min(), data.inputs.max()) == ((1797, 64), 0, 1)
    assert (data.targets(10).argmax(axis=1) == data.labels).all()
    train, test = split(data, 1400, seed=4)

    def rows(*parts):
        return sorted(row for part in parts for row in np.column_stack([part.inputs, part.values]).tolist())

    assert len(train.inputs) == 1400
    assert rows(train, test) == rows(data)
    with pytest.raises(Refusal, match="needs 10"):
        data.targets(1)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,kind\n1.5,2,cat\n3,4,dog\n5,6,Cat\n",
        "\ufeffa;b;kind\r\n1,5;2;cat\r\n\r\n3;4;dog\r\n5;6;cat\r\n",
        "My pets\nLabel\ta\tb\ncat\t1.5\t2\ndog\t3\t4\ncat\t5\t6\n",
        "Id,a,,b,kind,seen\n7,1.5,,2,cat,yes\n8,3,,4,dog,yes\n9,5,,6,ｃａｔ.,yes\n",
        "1.5,2,cat\n3,4,dog\n5,6,cat\n",
        ",a,b,kind\n0,1.5,2,cat\n1,3,4,dog\n2,5,6,cat\n",
    ],
)
def test_tables_as_people_save_them(load, text):
    data = load(text)
    assert data.inputs.tolist() == [[1.5, 2], [3, 4], [5, 6]]
    assert (data.classes, data.labels.tolist()) == (("cat", "dog"), [0, 1, 0])


def test_which_column_is_predicted_and_how(load):
    text = "Label,x,y\n10,1,0.5\n2,2,0.7\n10,3,0.1\n"
    assert (load(text).classes, load(text).features) == (("2", "10"), ("x", "y"))
    assert load(text, ignore=["X"]).features == ("y",)
    assert load(text, task="numbers").values.tolist() == [10, 2, 10]
    assert (load(text, target="Y").classes, load(text, target="Y").values.tolist()) == ((), [0.5, 0.7, 0.1])
    assert load(text, target="x").classes == ()
    assert load(text, target="x", task="classes").classes == ("1", "2", "3")


def test_standardizing_survives_constant_and_huge_columns(load):
    data = load("a,b,c,y\n0.1,0,1e300,1.5\n0.1,0,-1e300,2.5\n", standardize=True)
    np.testing.assert_allclose(data.inputs, [[0, 0, 1], [0, 0, -1]])
    np.testing.assert_allclose(data.values, [-1, 1])


@pytest.mark.parametrize(
    ("text", "settings", "key", "words"),
    [
        ("a,b,y\n1,2,0\n3,x,1\n5,6,1\n", {}, "data.table", "row 3, column “b”"),
        ("a,b,y\n1,2,0\n3,4,l\n5,6,1\n", {}, "data.table", "row 3, column “y”"),
        ("a,y\n1,cat\n2,dog\n", {"task": "numbers"}, "data.table", "row 2, column “y”"),
        ("y\n1\n2\n", {}, "data.table", "one column"),
        ("a,y\n1,0\n2,1\n", {"ignore": ["b"]}, "data.ignore", "no column called “b”"),
        ("a,y\n1,cat\n2,cat\n", {}, "data.target", "only one class"),
        ("name,a,y\nAa,1,0.5\nBb,2,0.6\nCc,3,0.2\n", {"target": "name"}, "data.target", "every row"),
        ("label,a,target\n1,2,0\n0,4,1\n", {}, "data.target", "“label”, “target”"),
        ("a,price\n1,2\n3,4\n", {"target": "prise"}, "data.target", "price"),
        ("a,y\n" + "".join(f"{i},c{i // 2}\n" for i in range(300)), {}, "data.target", "more than 100"),
        ("a,y\n" + "1,0\n2,1\n" * 201, {}, "data.table", "limit of 400 rows"),
        ("", {"table": "absent.csv"}, "data.table", "Cannot read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_tables_name_the_cause(load, monkeypatch, text, settings, key, words):
    monkeypatch.setattr(sheets, "MAX_EXAMPLES", 400)
    with pytest.raises(Refusal) as refusal:
        load(text, **settings)
    assert refusal.value.key == key
    assert words in refusal.value.message


def test_a_table_is_read_again_only_when_it_has_changed(tmp_path):
    path = tmp_path / "data.csv"
    data = TrainingData.parse({"table": path, "standardize": False})
    path.write_text("x,label\n1,a\n2,b\n")
    first, status = load_dataset(data), path.stat()
    assert load_dataset(data) is first
    path.write_text("x,label\n3,a\n2,b\n")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert load_dataset(data).inputs.tolist() == [[3], [2]]
