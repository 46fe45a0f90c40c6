"""Files that version 0.1 saved must always open whole. Never write these fixtures again."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from app.document import preferences
from app.lessons import progress
from compute.labs.storage import as_table
from compute.lessons.lesson import load

FOLDER = Path(__file__).parent / "fixtures" / "format-1"
NAMES = "backprop", "critical", "minimum_ratio", "batches", "race", "softmax", "edges", "generalization"


def leaves(node, key=""):
    if isinstance(node, dict | list | tuple):
        for name, inner in node.items() if isinstance(node, dict) else enumerate(node):
            yield from leaves(inner, f"{key}.{name}")
    elif not key.endswith(".format"):
        yield key, node


@pytest.mark.parametrize("name", [*NAMES, "lesson"])
def test_every_saved_setting_comes_back(name):
    path = FOLDER / f"{name}.slopewise"
    saved = set(leaves(tomllib.loads(path.read_text("utf-8"))))
    assert saved
    assert saved - set(leaves(as_table(load(path), FOLDER))) == set()


def test_saved_progress_still_belongs_to_its_lesson():
    saved = Path(shutil.copy(FOLDER / "progress.json", preferences.home())).read_text("utf-8")
    loaded = progress.load()
    assert set(leaves(json.loads(saved))) <= set(leaves(loaded.model_dump()))
    lesson = load(FOLDER / "lesson.slopewise")
    record = loaded.lessons["file:A saved lesson"]
    answered = [step for index, step in enumerate(lesson.steps) if record.answer_to(lesson, index)]
    assert [step.question.kind for step in answered] == ["number"]
