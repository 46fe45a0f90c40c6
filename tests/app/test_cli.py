import json
import os
import subprocess
import sys

import pytest

from app import __version__
from compute.labs.registry import LABS


def slopewise(*arguments, **environment):
    command = [sys.executable, "-X", "importtime", "-m", "app", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)


def test_version_and_help():
    assert slopewise("--version").stdout == f"Slopewise {__version__}\n"
    assert all(command in slopewise("--help").stdout for command in ("run", "render", "selftest"))


def test_run_goes_on_after_a_refusal_and_never_loads_qt(tmp_path):
    (tmp_path / "bad").write_text('lab = "race"\nstpes = 1')
    (tmp_path / "good").write_text(
        'lab = "race"\nformula = "x^2"\nstart = [1, 0]\nsteps = 1\nracers = [{ optimizer = "gd", lr = 0.25 }]'
    )
    done = slopewise("run", tmp_path / "bad", tmp_path / "missing", tmp_path / "good")
    bad, missing, good = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert "stpes" in bad["error"]
    assert "missing" in missing["error"]
    assert good["racers"][0]["path"] == [[1, 0], [0.5, 0]]
    assert "PySide6" not in done.stderr


def test_results_do_not_depend_on_the_number_of_threads(tmp_path):
    def untimed(node):
        return {key: value for key, value in node.items() if not key.startswith("seconds")}

    for lab in LABS:
        (tmp_path / lab).write_text(f'lab = "{lab}"')
    runs = [
        slopewise("run", *(tmp_path / lab for lab in LABS), NUMBA_NUM_THREADS=threads) for threads in "13"
    ]
    one, three = ([json.loads(line, object_hook=untimed) for line in run.stdout.splitlines()] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert len(one) == len(LABS)
    assert one == three


@pytest.mark.parametrize(("no_opengl", "words"), [("0", "3D: available"), ("1", "3D: not available")])
def test_selftest(tmp_path, no_opengl, words):
    done = slopewise("selftest", "--shots", tmp_path / "shots", SLOPEWISE_NO_OPENGL=no_opengl)
    assert done.returncode == 0, done.stdout
    assert words in done.stdout
    assert {path.stem for path in (tmp_path / "shots").iterdir()} == {*LABS, "home"}
