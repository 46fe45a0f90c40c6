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
        assert "[[" not in marking.filled(step.why, facts)
        if question := step.question:
            hints = " ".join(each.hint for each in (question, *question.choices, *question.slips))
            if "[[" in hints:
                marking.filled(hints, LABS[step.scene.lab].readout(step.opening()).facts())
            for slip in question.slips:
                value = facts[slip.value].value if isinstance(slip.value, str) else slip.value
                assert not marking.is_right(step, value, facts), (index, slip)
                assert marking.hint_for(step, value, facts) == slip.hint, (index, slip)


def test_marking_never_loads_qt():
    code = (
        "import sys; from compute.labs.registry import LABS; from compute.labs.storage import presets\n"
        "import compute.lessons.marking\n"
        "assert LABS['race'].readout(presets('race')['valley']).facts()\n"
        "assert 'PySide6' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
