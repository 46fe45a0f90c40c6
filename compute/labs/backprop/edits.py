"""Changes to a scene that must keep its network and its examples in step. Each gives dotted keys."""

from pathlib import Path
from typing import Any

import numpy as np

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.examples import TrainingData
from compute.labs.backprop.results import Pass
from compute.labs.backprop.scene import LECTURE_BIASES, LECTURE_WEIGHTS, BackpropScene
from compute.labs.backprop.setup import MAX_LAYERS, MAX_WIDTH, Draw

Changes = dict[str, Any]


def drawn(scene: BackpropScene, **settings: Any) -> Changes:
    """Seeded weights in place of the typed ones."""
    draw = dict(scene.draw or Draw(hidden=scene.setup.hidden)) | settings
    return {"draw": draw, "weights": LECTURE_WEIGHTS, "biases": LECTURE_BIASES, "view.update": 0}


def _resized(old: Any, shape: tuple[int, ...], fresh: np.ndarray) -> np.ndarray:
    kept = tuple(slice(min(pair)) for pair in zip(np.shape(old), shape, strict=True))
    fresh[kept] = np.asarray(old)[kept]
    return fresh


def reshaped(scene: BackpropScene, sizes: tuple[int, ...]) -> Changes:
    """Typed numbers stay where their neurons do; new weights come from the seed."""
    if len(sizes) > MAX_LAYERS + 1 or not all(1 <= size <= MAX_WIDTH for size in sizes):
        message = _("A network may have up to {layers} layers, each of 1 to {width} neurons.")
        raise Refusal(message.format(layers=MAX_LAYERS, width=MAX_WIDTH))
    generator = np.random.default_rng([scene.seed, *sizes])
    changes: Changes = {"view.whole_chain": False, "view.frame": None}
    if scene.data is None:
        inputs, targets = ((len(scene.inputs), width) for width in (sizes[0], sizes[-1]))
        changes["inputs"] = _resized(scene.inputs, inputs, np.ones(inputs))
        changes["targets"] = _resized(scene.targets, targets, np.zeros(targets))
    if scene.draw is not None:
        return changes | {"draw.hidden": sizes[1:-1]}
    weights, biases = [], []
    for layer, shape in enumerate(zip(sizes[1:], sizes, strict=False)):
        fresh = generator.integers(2, 13, shape) * generator.choice([-1, 1], shape) / 10
        old = -1 if layer == len(sizes) - 2 else layer if layer < len(scene.weights) - 1 else None
        weights.append(fresh if old is None else _resized(scene.weights[old], shape, fresh))
        zeros = np.zeros(shape[0])
        biases.append(zeros if old is None else _resized(scene.biases[old], shape[:1], zeros))
    return changes | {"weights": weights, "biases": biases}


def with_weight(scene: BackpropScene, state: Pass, weight: tuple[int, int, int], value: float) -> Changes:
    """Weights that were drawn or trained become the scene's own when one of them is changed."""
    layer, neuron, source = weight
    changes: Changes = {}
    if scene.draw is not None or scene.view.update:
        changes = {"draw": None, "view.update": 0}
        changes["weights"] = [each[:, :-1].tolist() for each in state.parameters]
        changes["biases"] = [each[:, -1].tolist() for each in state.parameters]
    elif scene.sizes != state.network.sizes:
        return {}  # The picture is of an earlier network.
    is_bias = source == state.network.sizes[layer]
    return changes | {f"biases.{layer}.{neuron}" if is_bias else f"weights.{layer}.{neuron}.{source}": value}


def with_new_example(scene: BackpropScene) -> Changes:
    count = len(scene.inputs)
    inputs = np.random.default_rng([scene.seed, count]).integers(-10, 11, len(scene.inputs[0])) / 10
    return {
        "inputs": (*scene.inputs, inputs),
        "targets": (*scene.targets, np.roll(scene.targets[-1], 1)),
        "view.example": count,
    }


def without_example(scene: BackpropScene, example: int) -> Changes:
    example = min(example, len(scene.inputs) - 1)
    rows = {key: scene.get(key)[:example] + scene.get(key)[example + 1 :] for key in ("inputs", "targets")}
    return rows | {"view.example": max(0, example - 1)}


def with_source(scene: BackpropScene, source: str | None, table: Path | None = None) -> Changes:
    """None means the typed examples. A first data set also brings a network that can learn it."""
    changes = drawn(scene) | {"view.example": 0, "view.frame": None}
    if source is None:
        return changes | {"data": None}
    changes["data"] = TrainingData.parse({"source": source, "table": table})
    # Squared error on a linear output suits a table whether it holds classes or numbers.
    linear = source in ("curve", "table", "penguins")
    output = "linear" if linear else "softmax" if source == "digits" else "sigmoid"
    changes |= {"output": output, "loss": "squared" if output == "linear" else "cross_entropy"}
    if scene.data is None:
        changes |= drawn(scene, hidden=(8, 6), equal=False, scale=1.0)
        changes |= {"activation": "tanh", "train": {"optimizer": "adam", "lr": 0.03, "steps": 500}}
    return changes


def with_loss(scene: BackpropScene, loss: str) -> Changes:
    if loss == "cross_entropy" and scene.output not in ("sigmoid", "softmax"):
        return {"loss": loss, "output": "sigmoid"}
    return {"loss": loss}


def with_output(output: str) -> Changes:
    return {"output": output} if output in ("sigmoid", "softmax") else {"output": output, "loss": "squared"}
