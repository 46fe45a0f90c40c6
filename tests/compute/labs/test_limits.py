"""Every size has a limit, and what is past it is refused by name before any work is done."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from compute.core.errors import Refusal
from compute.core.files import read_toml
from compute.data.datasets import load_dataset
from compute.data.examples import SOURCE_TITLES, TrainingData
from compute.labs.registry import LABS
from compute.labs.storage import parse_scene

ROOT = Path(__file__).parents[3]
PRODUCTS = [
    ("backprop", "draw.hidden = [64, 64, 64, 64]", "draw"),
    ("backprop", "draw.hidden = [64, 64, 64]\ndata.source = 'digits'", "draw"),
    ("backprop", "draw.hidden = [8]\ndata.examples = 100_000", "data"),
    ("backprop", "draw.hidden = [64, 64]\nhessian = true", "hessian"),
    ("minimum_ratio", "hidden = [20, 20]", "hidden"),
    ("minimum_ratio", "networks = 5000\nexamples = 256\ntrain.steps = 1e6", "train.steps"),
    ("batches", "hidden = [4096, 4096]", "hidden"),
    (
        "batches",
        "hidden = [700, 700]\nbatch_sizes = [4047]\ndata = { source = 'xor', examples = 1e4 }",
        "batch_sizes",
    ),
    ("batches", "epochs = 71_429", "epochs"),
    ("batches", "wells = { runs = 201, steps = 1e6 }", "wells.steps"),
    ("race", "steps = 1e6\nracers = [{}, {}, {}, {}, {}, {}, {}, {}, {}]", "steps"),
    ("race", "steps = 1e6\nmap.size = 317", "map.size"),
    ("race", "map = { kind = 'settings', size = 513 }", "map.size"),
    ("generalization", "n = 10_001\ntrials = 1e7", "trials"),
]


def python(*arguments):
    environment = os.environ | {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    return subprocess.run(
        [sys.executable, *arguments], cwd=ROOT, env=environment, capture_output=True, encoding="utf-8"
    )


def unbounded(schema, definitions, key):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    needed = {"integer": {"maximum", "exclusiveMaximum"}, "array": {"maxItems"}}.get(schema.get("type"))
    if needed and not needed & set(schema):
        yield key
    for inner in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from unbounded(inner, definitions, key)
    for name, inner in schema.get("properties", {}).items():
        if name != "view":  # Its numbers only choose among results.
            yield from unbounded(inner, definitions, f"{key}.{name}".lstrip("."))


@pytest.mark.parametrize("lab", LABS)
def test_every_whole_number_and_list_has_a_limit(lab):
    schema = LABS[lab].scene_type().model_json_schema()
    checked_apart = {"data.folders", "data.pictures.folders"}  # There must be two.
    assert set(unbounded(schema, schema.get("$defs", {}), "")) <= checked_apart


def test_products_of_sizes_are_refused_by_name_before_numba_loads(tmp_path):
    paths = [tmp_path / str(number) for number in range(len(PRODUCTS))]
    for path, (lab, text, _key) in zip(paths, PRODUCTS, strict=True):
        path.write_text(f"lab = '{lab}'\n{text}")
    code = "import sys; sys.modules['numba'] = None; from app.cli import main; main()"
    lines = python("-c", code, "run", *paths).stdout.splitlines()
    assert [json.loads(line)["error"].partition(":")[0] for line in lines] == [key for *_, key in PRODUCTS]


@pytest.mark.parametrize(
    ("lab", "text"),
    [
        ("backprop", "draw.hidden = [7]\ndata.examples = 100_000"),
        ("batches", "epochs = 71_428"),
        ("batches", "hidden = [700, 700]\nbatch_sizes = [4046]\ndata = { source = 'xor', examples = 1e4 }"),
    ],
)
def test_a_product_at_its_limit_is_allowed(lab, text):
    assert parse_scene(tomllib.loads(f"lab = '{lab}'\n{text}")).check_run() is None


@pytest.mark.parametrize(
    "source", [source for source in SOURCE_TITLES if source not in ("table", "penguins")]
)
def test_the_shape_of_built_in_data_is_known_beforehand(source):
    data = TrainingData.parse({"source": source, "examples": 7})
    dataset = load_dataset(data)
    assert data.shape == dataset.shape == (*dataset.inputs.shape, len(dataset.classes))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("logits = [" + "1, " * 200_001, "logits: This list is far too long"),
        ("a = { inputs = [" + "[1, 2],\n" * 50_001, "inputs: This list is far too long"),
        ("a = [{}]\nracers = [" + "{ lr = 1 }, " * 50_002, "racers: This list is far too long"),
        ("\r\n[[racers]]" * 50_001 + "=", "racers: This list is far too long"),
        ("a." * 20_000, "more than 50 parts"),
        ("""a . "b\\"" . 'c' . """ * 20, "more than 50 parts"),
    ],
    ids=lambda text: text[:12],
)
def test_what_is_slow_to_parse_is_refused_unparsed(text, words, tmp_path):
    (tmp_path / "scene").write_bytes(text.encode())  # None of these is valid TOML.
    with pytest.raises(Refusal, match=words):
        read_toml(tmp_path / "scene")


def test_the_longest_lists_that_are_allowed_are_read(tmp_path):
    row = "[" + "1," * 11 + "],"
    (tmp_path / "scene").write_text(f"counts = [{'10, ' * 199_999}]\ninputs = [{row * 20_000}]")
    assert [len(items) for items in read_toml(tmp_path / "scene").values()] == [199_999, 20_000]


def test_a_picture_past_the_limit_is_refused_before_the_data_are_counted(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 900000 900000 255\n")
    scene = parse_scene({"lab": "edges", "picture": "huge.pgm", "data": {"table": "absent.csv"}}, tmp_path)
    with pytest.raises(Refusal, match=r"picture: .* megapixels"):
        LABS["edges"].report(scene)


@pytest.mark.parametrize(("name", "size"), [("out.png", "10000x8001"), ("out.gif", "1921x1080")])
def test_a_size_past_the_limit_is_refused_before_the_scene_is_computed(name, size, tmp_path):
    (tmp_path / "scene").write_text("lab = 'edges'\ndata.table = 'absent.csv'")
    done = python("-m", "app", "render", tmp_path / "scene", "-o", tmp_path / name, "--size", size)
    assert done.returncode == 1
    assert "slopewise: --size: " in done.stderr


def test_a_picture_just_past_the_limit_prints_only_its_refusal(tmp_path):
    (tmp_path / "large.pgm").write_bytes(b"P5 14500 14500 255\n")
    (tmp_path / "scene").write_text("lab = 'edges'\npicture = 'large.pgm'")
    done = python("-m", "app", "run", tmp_path / "scene")
    assert "210 megapixels" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize("number", ["9" * 5000, "0x" + "f" * 5000, "0b" + "1" * 20_000], ids=len)
def test_a_number_too_long_to_quote_is_refused(tmp_path, number):
    (tmp_path / "scene").write_text(f'lab = "race"\nsteps = {number}')
    with pytest.raises(Refusal, match="digits"):
        read_toml(tmp_path / "scene")


@pytest.mark.parametrize(
    ("scene", "features", "classes", "words"),
    [
        ({"lab": "backprop", "draw": {}}, 65, 2, "data: The data has 65 inputs"),
        ({"lab": "backprop", "draw": {}}, 2, 65, "data: The data has 65 classes"),
        ({"lab": "backprop", "draw": {"hidden": [64] * 3}}, 64, 2, "draw: .* weights and biases"),
        ({"lab": "batches", "hidden": [4096]}, 200, 2, "hidden: .* parameters"),
        ({"lab": "batches"}, 2, 101, "data.target: .* more than 100 classes"),
    ],
)
def test_a_table_too_large_to_use_is_refused_for_its_size_and_not_for_a_slip(
    scene, features, classes, words, tmp_path
):
    rows = [f"{'1,' * features}c{row % classes}\n" for row in range(300)]
    (tmp_path / "data.csv").write_text("".join([*rows, "slip," * features + "c0"]))
    scene = parse_scene(scene | {"data": {"table": "data.csv"}}, tmp_path)
    with pytest.raises(Refusal, match=words):
        LABS[scene.lab].report(scene)
