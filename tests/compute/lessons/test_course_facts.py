"""The course is marked with no window."""

import subprocess
import sys

import pytest

from compute.labs.registry import LABS
from compute.lessons import marking
from compute.lessons.lesson import course, load_lesson


@pytest.mark.parametrize("name", course())
def test_the_run_bears_out_every_step(name):
    for index, step in enumerate(load_lesson(course()[name]).steps):
        scene = step.ending()
        facts = LABS[scene.lab].readout(scene).facts()
        assert marking.outcome(step, facts).as_written, index
        assert "[[" not in marking.filled(step.question.reason if step.question else step.text, facts)


def test_marking_never_loads_qt():
    code = (
        "import sys; from compute.labs.registry import LABS; from compute.labs.storage import presets\n"
        "import compute.lessons.marking\n"
        "assert LABS['race'].readout(presets('race')['valley']).facts()\n"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
