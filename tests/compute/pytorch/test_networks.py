import numpy as np
import pytest

from compute.core.errors import Refusal
from compute.labs.networks.scene import RUNS
from compute.labs.registry import LABS
from compute.labs.storage import parse_scene
from compute.optimizers.catalogue import OPTIMIZERS
from compute.pytorch import networks as written

FOR_NETWORKS = [name for name, entry in OPTIMIZERS.items() if entry.for_networks and name != "custom"]


def networks(racers, **keys):
    data = {"source": "digits", "train_examples": 100, "test_examples": 20}
    usual = {"data": data, "hidden": [12, 16], "epochs": 3, "batch_size": 32, "precision": "double"}
    return parse_scene({"lab": "networks", "racers": racers} | usual | keys)


def script_of(scene):
    return LABS[scene.lab].script_job(scene).result()


def assert_agrees(in_pytorch, scene, rtol=1e-7):
    for theirs, run in zip(in_pytorch(scene), RUNS(recipes=scene.recipes).result(), strict=True):
        np.testing.assert_allclose(theirs, run.measures[:, 0], rtol=rtol, err_msg=run.recipe.racer.optimizer)


@pytest.mark.parametrize("names", [FOR_NETWORKS[:8], FOR_NETWORKS[8:]])
@pytest.mark.parametrize(
    "more",
    [{}, {"l2": 0.01, "sam": {}, "lookahead": {"k": 3}, "schedule": {"decay": "linear", "warmup": 2}}],
)
def test_every_optimizer_agrees_through_the_shuffles(in_pytorch, names, more):
    assert_agrees(in_pytorch, networks([{"optimizer": name, "lr": 0.01, **more} for name in names]))


def test_racers_that_differ_in_everything_agree(in_pytorch):
    racers = [
        {"rule": "m ← β m + g; θ ← θ − η m / √k", "settings": {"beta": 0.5}, "lr": 0.1},
        {"hidden": [], "batch_size": 1000, "epochs": 5},
        {"activation": "tanh", "train_examples": 50, "seed": 4, "start_scale": 2, "batch_size": 7},
        {"epochs": 0},
    ]
    for shuffle in (True, False):
        assert_agrees(in_pytorch, networks(racers, shuffle=shuffle, loss="squared"))


def test_single_precision_agrees_to_its_own_rounding(in_pytorch):
    racers = [{"optimizer": name, "lr": 0.003} for name in ("adam", "adagrad_lecture", "swats", "muon")]
    scene = networks(racers, precision="single", activation="tanh")
    assert_agrees(in_pytorch, scene, rtol=1e-4)
    assert "single precision" in script_of(scene).text()


def test_a_run_that_stops_early_ends_where_ours_does(in_pytorch):
    racer = {"optimizer": "adam", "lr": 0.05, "schedule": {"decay": "cosine"}}
    scene = networks([racer | {"early_stopping": True}, racer], epochs=40, goal=1.0)
    assert all(len(losses) < 40 for losses in in_pytorch(scene))
    assert_agrees(in_pytorch, scene, rtol=1e-5)


def test_a_run_that_diverges_still_prints_json(in_pytorch):
    scene = networks([{"lr": 1e6}], loss="squared", data={"source": "curve"}, activation="linear")
    assert in_pytorch(scene)[0][-1] is None


def test_the_script_says_what_it_cannot_reproduce(in_pytorch, monkeypatch):
    def cautions(scene):
        return " ".join(script_of(scene).cautions)

    exact, dropping = networks([{"lr": 0.1}]), networks([{"lr": 0.1, "dropout": 0.3}])
    assert "not the same" not in cautions(exact)
    assert "dropout" in cautions(dropping)
    (theirs,), (ours,) = in_pytorch(dropping), RUNS(recipes=dropping.recipes).result()
    assert theirs[0] == pytest.approx(ours.measures[0, 0])
    assert theirs[-1] == pytest.approx(ours.measures[-1, 0], rel=0.1)
    whole = in_pytorch(exact)[0]
    monkeypatch.setattr(written, "MOST_ORDERED", 200)
    assert "Not all of those shuffles" in cautions(exact)
    (part,) = in_pytorch(exact)
    assert part[:3] == whole[:3]
    assert part[3] != whole[3]


@pytest.mark.parametrize(
    ("output", "loss"),
    [
        ("sigmoid", "squared"),
        ("softmax", "squared"),
        ("sigmoid", "cross_entropy"),
        ("softmax", "cross_entropy"),
    ],
)
def test_backpropagations_training_agrees(in_pytorch, output, loss):
    scene = parse_scene({"lab": "backprop", "output": output, "loss": loss, "train": {"steps": 20}})
    np.testing.assert_allclose(in_pytorch(scene)[0], LABS["backprop"].report(scene)["training"]["losses"])


@pytest.mark.parametrize("model", ["line", "wave"])
def test_the_twenty_examples_agree(in_pytorch, model):
    scene = parse_scene({"lab": "batches", "fit": {"model": model, "batch_size": 3, "epochs": 4}})
    fit = scene.fit_job().result()
    for theirs, run in zip(in_pytorch(scene), (fit.full, fit.small), strict=True):
        np.testing.assert_allclose(theirs, run.losses[:: run.per_epoch])


@pytest.mark.parametrize("budget", [{"epochs": 2}, {"compare": "updates", "updates": 17}])
def test_each_batch_size_ends_as_ours_does(in_pytorch, budget):
    keys = {"batch_sizes": [100, 300, 5000], "hidden": [8], "view": {"name": "training"}}
    scene = parse_scene({"lab": "batches", **keys, **budget})
    ends = [run.evaluations[-1].loss for run in scene.sweep_job().result().runs]
    np.testing.assert_allclose([losses[-1] for losses in in_pytorch(scene)], ends)


def test_the_chosen_small_network_ends_as_ours_does(in_pytorch):
    keys = {"networks": 2, "scale": [1, 1], "train": {"steps": 300, "gradient_tolerance": 0.2}}
    scene = parse_scene({"lab": "minimum_ratio", **keys, "view": {"run": 2}})
    runs, (theirs,) = scene.runs_job().result(), in_pytorch(scene)
    assert len(theirs) - 1 == runs.steps[1] < 300
    assert theirs[-1] == pytest.approx(runs.losses[1])


def test_a_script_that_holds_its_numbers_gives_what_one_with_a_file_does(in_pytorch, run_file, tmp_path):
    scene = networks([{}], data={"source": "xor", "examples": 40, "test_examples": 5}, precision="single")
    (path := tmp_path / "copied.py").write_text(script_of(scene).text(), "utf-8")
    assert run_file(path) == in_pytorch(scene)


@pytest.mark.parametrize("name", ["torch.py", "random.py"])
def test_a_name_that_would_hide_a_module_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="another name"):
        script_of(networks([{}])).save(tmp_path / name)
    assert not list(tmp_path.iterdir())
