import json
import os
import subprocess

import pytest

from compute.labs.registry import LABS

# One process runs every script, since importing PyTorch takes longer than most of them.
RUNNER = """
import contextlib, io, json, runpy, sys, traceback
import torch
torch.set_num_threads(1)
for path in sys.stdin:
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            runpy.run_path(json.loads(path), run_name="__main__")
        except BaseException:
            print(json.dumps({"error": traceback.format_exc()}))
    print(out.getvalue().splitlines()[-1], flush=True)
"""


@pytest.fixture(scope="session")
def run_file():
    if not (python := os.environ.get("PYTORCH_PYTHON")):
        pytest.skip("PYTORCH_PYTHON must name a Python that has PyTorch.")
    command = [python, "-W", "ignore", "-c", RUNNER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def run(path):
            print(json.dumps(str(path)), file=process.stdin, flush=True)
            result = json.loads(process.stdout.readline(), parse_constant=pytest.fail)
            assert "error" not in result, result["error"]
            return result["losses"]

        yield run


@pytest.fixture(scope="session")
def in_pytorch(run_file, tmp_path_factory):
    """Each run's losses, as the scene's saved script prints them."""

    def run(scene):
        path = tmp_path_factory.mktemp("script") / "run.py"
        LABS[scene.lab].script_job(scene).result().save(path)
        return run_file(path)

    return run
