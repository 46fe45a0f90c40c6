import tomllib

import pytest

from compute.core.errors import Refusal
from compute.lessons.lesson import load_lesson, parse_lesson, save_lesson


def lesson_with(lines: str):
    return parse_lesson(tomllib.loads(f'[[steps]]\npreset = "race/valley"\n{lines}'))


@pytest.mark.parametrize("key", ["racers.0.lr", '"racers.0.lr"', "Racers.0.LR"])
def test_a_range_is_kept_under_its_dotted_key_through_saving(key, tmp_path):
    lesson = lesson_with(f"vary.{key} = [0.01, 1]\nvary.steps = [20, 40]")
    assert lesson.steps[0].vary == {"racers.0.lr": (0.01, 1.0), "steps": (20.0, 40.0)}
    save_lesson(lesson, tmp_path / "lesson.slopewise")
    assert load_lesson(tmp_path / "lesson.slopewise") == lesson


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("racers.0.lrr = [1, 2]", "Did you mean “racers.0.lr”"),
        ("racers.99.lr = [1, 2]", "no number with this name"),
        ("title = [1, 2]", "no number with this name"),
        ("racers.0.lr = [2, 1]", "below the second"),
        ("steps = [1.5, 9]", "whole number"),
        ("racers.0.lr = [-1, 1]", "vary.racers.0.lr"),
        ("racers.0.lr = [1, nan]", "vary"),
        ("racers.0.lr = 3", "vary"),
    ],
)
def test_a_range_that_cannot_be_drawn_from_is_refused(line, said):
    with pytest.raises(Refusal, match=said):
        lesson_with(f"vary.{line}")


def test_only_a_students_copy_may_hold_a_question_that_cannot_be_marked():
    step = {"preset": "race/valley", "question": {"kind": "number", "ask": "How far?", "sealed": True}}
    assert parse_lesson({"homework": True, "steps": [step]}).steps[0].question.worth == 1
    with pytest.raises(Refusal, match="students' copy"):
        parse_lesson({"steps": [step]})
