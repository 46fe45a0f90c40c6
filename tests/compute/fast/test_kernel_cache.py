import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import compute

SOURCES = Path(compute.__file__).parent
MODULES = {
    "rate": "from compute.fast.kernels import inlined\n@inlined\ndef rate():\n    return 2\n",
    "scale": "from compute.fast.kernels import kernel\nfrom compute.rate import rate\n"
    "@kernel\ndef scale(x):\n    return rate() * x\n",
    "shift": "from compute.fast.kernels import kernel\n@kernel\ndef shift(x):\n    return x + 1\n",
}
PROGRAM = """
import json, sys
sys.frozen = "frozen" in sys.argv
from compute.fast import kernel_cache
if "seeding" in sys.argv:
    kernel_cache.compile_for_most_processors()
from compute.scale import scale
from compute.shift import shift
x = 10.5 if "float" in sys.argv else 10
print(json.dumps([[scale(x), shift(x)], [f.__name__ for f in (scale, shift) if f.stats.cache_misses]]))
"""
BOTH = ["scale", "shift"]


class Copy:
    """A `compute` with two small kernels, run in processes of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.kernels = folder / "compute" / "__pycache__" / "kernels"
        for name in "__init__", "core/jobs", "fast/kernel_cache", "fast/kernels":
            (target := folder / "compute" / f"{name}.py").parent.mkdir(exist_ok=True)
            shutil.copy(SOURCES / f"{name}.py", target)
        for name, text in MODULES.items():
            (folder / "compute" / f"{name}.py").write_text(text)
        # The user's cache, on every system.
        (folder / "platformdirs.py").write_text(
            "from pathlib import Path\ndef user_cache_path(*a, **k):\n    return Path('user')\n"
        )

    def start(self, *words):
        command = [sys.executable, "-B", "-c", PROGRAM, *words]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE)

    def run(self, *words):
        return json.loads(self.start(*words).communicate()[0])

    def change_the_rate(self):
        (self.folder / "compute" / "rate.py").write_text(MODULES["rate"].replace("2", "3"))


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def test_an_edit_compiles_again_only_the_kernels_that_depend_on_it(copy):
    assert copy.run() == [[20, 11], BOTH]
    copy.change_the_rate()
    assert copy.run() == [[30, 11], ["scale"]]
    assert len([*copy.kernels.iterdir()]) == 2


def test_damaged_files_are_replaced(copy):
    copy.run()
    cut, changed = copy.kernels.iterdir()
    cut.write_bytes(cut.read_bytes()[:500])
    changed.write_bytes(changed.read_bytes().replace(b"\0\0\0\0", b"\0\1\0\0", 1))
    assert copy.run() == [[20, 11], BOTH]
    assert copy.run() == [[20, 11], []]


def test_with_nowhere_to_write_kernels_still_run(copy):
    copy.kernels.parent.touch()
    (copy.folder / "user").touch()
    assert copy.run() == [[20, 11], BOTH]


def test_two_processes_at_once_each_keep_their_own_signature(copy):
    for process in [copy.start(), copy.start("float")]:
        process.communicate()
    assert copy.run() == [[20, 11], []]
    assert copy.run("float") == [[21, 11.5], []]


def test_a_release_loads_its_own_kernels_and_never_those_of_another_release(copy):
    copy.run("seeding")
    assert copy.run("frozen") == [[20, 11], []]
    shipped = {path: path.read_bytes() for path in copy.kernels.iterdir()}
    copy.change_the_rate()
    assert copy.run("frozen") == [[30, 11], ["scale"]]
    assert copy.run("frozen") == [[30, 11], []]
    assert {path: path.read_bytes() for path in copy.kernels.iterdir()} == shipped


def test_compute_is_imported_only_in_the_form_that_the_stamp_follows():
    for path in SOURCES.rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, path
            elif isinstance(node, ast.Import):
                assert not any(alias.name.startswith("compute") for alias in node.names), path
