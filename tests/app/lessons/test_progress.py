"""Scores, and progress that outlives changes to a lesson."""

from pathlib import Path

import pytest

from app.lessons import progress
from compute.lessons.lesson import course, parse_lesson, shipped_lesson

# Version 0.1 wrote this: every question of its course is answered, and each place is the last question.
RELEASED = Path(__file__).parents[2] / "fixtures" / "course-0.1" / "progress.json"


def lesson_of(*steps):
    question = {"kind": "number", "ask": "The loss?", "fact": "racer1_loss"}
    return parse_lesson(
        {"steps": [{"scene": {"lab": "race"}, "question": question, **each} for each in steps]}
    )


def answer(lesson, index, **result):
    kept = {"identity": progress.identity(lesson, index), "step_id": progress.step_id(lesson, index)}
    return progress.Answer(step=index, question="", given="", expected="", **kept, **result)


@pytest.mark.parametrize("name", course())
def test_every_answer_from_the_released_course_still_has_its_question(name):
    """If this fails, see “Changing a lesson that students have begun” in docs/lessons.md."""
    record = progress.Progress.model_validate_json(RELEASED.read_bytes()).lessons.get(name, progress.Record())
    lesson = shipped_lesson(name)
    found = [record.answer_to(lesson, index) for index in range(len(lesson.steps))]
    assert sorted(each.step + 1 for each in found if each) == [each.step + 1 for each in record.answers]
    if record.answers:
        assert found[record.place_in(lesson)] == record.answers[-1]


def test_answers_and_the_place_follow_ids_through_new_and_reworded_steps():
    old = lesson_of({"title": "One"}, {"title": "Two"})
    record = progress.Record(step=1, answers=[answer(old, 0, right=True), answer(old, 1, right=False)])
    new = lesson_of({"title": "New"}, {"title": "First", "id": 1}, {"title": "Second", "id": 2})
    assert [record.answer_to(new, index) for index in range(3)] == [None, *record.answers]
    assert record.place_in(new) == 2
    later = progress.Record(answers=[answer(new, 0, right=True)])
    assert [later.answer_to(new, index) for index in range(3)] == [*later.answers, None, None]


def test_the_score_tells_the_kinds_of_answer_apart():
    lesson = lesson_of(*[{}] * 7)
    results = [
        {"right": True},
        {"right": False, "second_right": True},
        {"right": False, "second_right": False},
        {"right": False, "revealed": True},
        {"right": False, "redone": True},
        {"right": None},
    ]
    record = progress.Record(answers=[answer(lesson, index, **each) for index, each in enumerate(results)])
    score = progress.standing(lesson, record)
    assert (score.questions, score.first_try, score.second_try, score.wrong, score.revealed) == (
        7,
        1,
        1,
        2,
        1,
    )
    assert (score.mistakes, score.weak) == ((1, 2, 3), True)
    assert not progress.standing(
        lesson, record.edit({"answers.1.redone": True, "answers.2.redone": True})
    ).weak
    assert not any(each.weak or each.started for each in progress.standings(progress.Progress()).values())
