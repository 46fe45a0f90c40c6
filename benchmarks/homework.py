"""Marking a large class, whose students each have their own variant and their own try at the challenge."""

import csv
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import tomli_w

from app.homework.dialogs import MarksDialog
from benchmarks.harness import Row, stalls, window

STUDENTS = 300
LESSON = """
title = "Week 5"

[[steps]]
preset = "race/valley"
scene.steps = 2000
play = [0, -1]
vary = { "racers.0.lr" = [1e-8, 1e-6], "start.0" = [-2, 2] }
[steps.question]
ask = "Does the first racer end below a loss of 20?"
choices = [
  { text = "Yes", when = [{ fact = "racer1_loss", below = 20 }] },
  { text = "No", when = [{ fact = "racer1_loss", at_least = 20 }] },
]

[[steps]]
scene = { lab = "race" }
vary = { "start.0" = [-4, 4], "start.1" = [-4, 4] }
question = { kind = "number", ask = "What is Adam's last loss?", fact = "racer5_loss" }

[[steps]]
vary = { "start.0" = [-4, 4], "racers.1.momentum" = [0.5, 0.95] }
question = { kind = "point", ask = "Where does momentum end?", fact = "racer2_point", within = 0.5 }

[[steps]]
vary = { "start.1" = [-4, 4] }
reveal.racers.0.lr = 0.01
[steps.question]
kind = "challenge"
ask = "Bring gradient descent below a loss of 10⁻²⁰."
goals = [{ fact = "racer1_loss", below = 1e-20 }]
free = ["racers.0.lr"]
"""


def _write_class(path: Path) -> None:
    draw = random.Random(0)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in range(STUDENTS):
            given = draw.randint(1, 2), draw.random(), [3, 2], {"racers.0.lr": draw.uniform(0.001, 0.02)}
            answers = [{"step": step, "given": each} for step, each in enumerate(given, 1)]
            table = {"id": f"b{student:04}", "name": "王小明", "lesson": "Week 5", "answers": answers}
            archive.writestr(f"{student}_assignsubmission_file_/answers.toml", tomli_w.dumps(table))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        lesson, hand_ins, marks = (Path(folder, name) for name in ("own.slopewise", "class.zip", "marks.csv"))
        lesson.write_text(LESSON, "utf-8")
        _write_class(hand_ins)
        for _run in ("to compile", "to time"):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", "app", "mark", lesson, hand_ins, "-o", marks], check=True)
        seconds = time.perf_counter() - started
        rows = list(csv.DictReader(marks.read_text("utf-8-sig").splitlines()))
        assert len(rows) == STUDENTS
        assert len({row["score"] for row in rows}) > 2
        what, detail = f"Marking {STUDENTS} hand-ins with variants", "four questions, one of each kind"
        yield Row(f"{what}, by `slopewise mark`", seconds, "s", at_most=30, detail=detail)
        with window("race") as driver:
            driver.drop(lesson)
            with stalls() as gaps:
                started = time.perf_counter()
                driver.drop(hand_ins)
                seconds = time.perf_counter() - started
            dialog = driver.window.findChild(MarksDialog)
            assert dialog is not None
            assert (len(dialog.marks.students), dialog.marks.remarks) == (STUDENTS, [])
            yield Row(f"{what}, dropped on the window", seconds, "s", at_most=30)
            yield Row("Longest stall meanwhile", max(gaps), "ms")
