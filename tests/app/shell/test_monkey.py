"""A short run of the monkey, and proof that it notices what it is meant to."""

import subprocess
import sys
from pathlib import Path

import pytest

from app.system.waiting import wait
from compute.core.errors import internal_error
from scripts import memory
from scripts.watch import Watch


def test_a_short_run_finds_no_fault():
    command = [sys.executable, "-m", "scripts.monkey", "--actions", "1500", "--seed", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1,500 actions, 0 distinct faults" in done.stdout


def test_exceptions_and_blank_views_are_noticed_once_each(open_lab, monkeypatch):
    driver = open_lab("softmax", "shares")
    watch = Watch(driver.window)
    with watch:
        watch.look(closely=True)
        assert not watch.faults
        monkeypatch.setattr(driver.view, "draw", lambda: 1 / 0)
        for _repeat in range(2):
            driver.view.redraw()
            wait(0.05)
        driver.tab.caption.set_text("")
        watch.look(closely=False)
    assert [kind.split()[0] for kind in watch.faults] == ["ZeroDivisionError", "Blank:"]


def test_a_fault_that_a_command_only_tells_of_is_noticed(open_lab):
    window = open_lab("softmax", "shares").window
    watch = Watch(window)
    for message in ("Nothing was saved.", internal_error("KeyError: 3").message):
        window.notice.say(message, bad=True)
        watch.look(closely=False)
    assert list(watch.faults) == ["Something went wrong inside Slopewise: KeyError: 3"]


def test_memory_that_climbs_after_the_warm_up_is_told_from_level_memory():
    warm_up = [200, 240, 270, 290]
    assert memory.growth([*warm_up, 300, 303, 297, 301, 300]) == pytest.approx(0, abs=0.005)
    assert memory.growth([*warm_up, 280, 290, 300, 310, 320]) == pytest.approx(40 / 300)
