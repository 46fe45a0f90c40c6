import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.lessons import marking
from compute.lessons.lesson import Question, load, parse_lesson, save_lesson
from compute.lessons.marking import written_answer
from tests.fuzzing import damaged

DOCS = Path(__file__).parents[3] / "docs"
EXAMPLE = tomllib.loads(re.search(r"```toml\n(.*?)```", (DOCS / "lessons.md").read_text("utf-8"), re.S)[1])


def test_a_step_changes_the_scene_before_it():
    first, second = parse_lesson(EXAMPLE).steps
    assert second.scene == first.scene.edit({"racers.0.lr": 0.3})
    assert (second.opening().view.frame, second.ending().view.frame) == (0, 40)


def test_a_saved_lesson_opens_whole(tmp_path):
    lesson = parse_lesson(EXAMPLE)
    save_lesson(lesson, tmp_path / "lesson.slopewise")
    assert load(tmp_path / "lesson.slopewise") == lesson


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"scene": {"stpes": 1}}, "Step 3: scene.stpes"),
        ({"scene": {"racers": {"7": {"lr": 1}}}}, "racers.7"),
        ({"preset": "race/nowhere"}, "Step 3: preset"),
        ({"question": {"ask": "?", "kind": "number"}}, "question.fact"),
        ({"play": [9, 2]}, "play"),
    ],
)
def test_a_bad_step_is_refused_by_number_and_key(step, words):
    with pytest.raises(Refusal, match=words):
        parse_lesson({**EXAMPLE, "steps": [*EXAMPLE["steps"], step]})


@settings(max_examples=500)
@given(data=st.data())
def test_a_damaged_lesson_loads_or_is_refused(data):
    try:
        lesson = parse_lesson(damaged(EXAMPLE, data))
    except Refusal as refusal:
        assert "Input should" not in refusal.message
    else:
        assert all(step.opening().jobs() and step.ending().jobs() for step in lesson.steps)


@pytest.mark.parametrize(
    ("reason", "answer"), [("[[share:%]]", "39.2%"), ("[[share]] [[other:%]]", "0.3921")]
)
def test_an_answer_is_a_percentage_if_its_reason_writes_one(reason, answer):
    question = Question(kind="number", ask="?", fact="share", reason=reason)
    assert written_answer(question, 0.39214) == answer


def test_a_point_is_marked_by_its_place_where_it_names_no_fact():
    question = {"kind": "point", "ask": "Where?", "place": [1, 2], "within": 0.5}
    step = parse_lesson({"steps": [{"scene": {"lab": "race"}, "question": question}]}).steps[0]
    assert [marking.is_right(step, given, {}) for given in ((1.3, 2.3), (1.4, 2.4))] == [True, False]
    assert marking.outcome(step, {}).answer == "(1, 2)"
    with pytest.raises(Refusal, match="names no fact"):
        step.edit({"question.fact": "start"})


def test_an_unfinished_question_is_kept_but_is_no_question():
    half = {"ask": "Which?", "choices": [{"text": "This"}]}
    step = parse_lesson({"steps": [{"scene": {"lab": "race"}, "unfinished": half}]}).steps[0]
    assert (step.question, step.unfinished.choices[0].text) == (None, "This")
    with pytest.raises(Refusal, match="two choices"):
        step.edit({"question": half})
