"""What `slopewise run` prints."""

from typing import Any

import numpy as np

from compute.labs.backprop.problem import prepare
from compute.labs.backprop.results import Problem
from compute.labs.backprop.scene import MAX_HESSIAN_PARAMETERS, TRAINING, BackpropScene
from compute.labs.backprop.setup import check_parameters
from compute.network.hessian import hessian
from compute.network.model import trace


def report(scene: BackpropScene) -> dict[str, Any]:
    problem = prepare(scene.setup)
    traced = trace(problem.network, problem.theta, problem.inputs, problem.targets)
    weight_gradients, bias_gradients = problem.network.split(traced.gradient)
    result = {
        "loss": traced.loss,
        "weight_gradients": weight_gradients,
        "bias_gradients": bias_gradients,
        "examples": [
            {
                "z": [layer.z[:, example] for layer in traced.layers],
                "dC_dz": [layer.dC_dz[:, example] for layer in traced.layers],
                "output": traced.layers[-1].a[:, example],
            }
            for example in range(len(problem.inputs))
        ],
    }
    if scene.hessian:
        result["hessian_eigenvalues"] = _eigenvalues(problem)
    if "train" in scene.model_fields_set:
        result["training"] = {"losses": TRAINING(setup=scene.setup, train=scene.train).result().losses}
    return result


def _eigenvalues(problem: Problem) -> np.ndarray:
    check_parameters(problem.network, MAX_HESSIAN_PARAMETERS, "hessian")
    matrix = hessian(problem.network, problem.theta, problem.inputs, problem.targets)
    return np.linalg.eigvalsh(matrix) if np.isfinite(matrix).all() else np.full(len(matrix), np.nan)
