import tomllib

import pytest

from compute.core.errors import Refusal
from compute.homework.hand_in import edition
from compute.homework.students_copy import give_aways, save_students_copy, students_copy
from compute.homework.variants import variant
from compute.lessons.lesson import (
    Choice,
    Lesson,
    Question,
    Step,
    course,
    load_lesson,
    save_lesson,
    shipped_lesson,
)
from tests.bowl_homework import LESSON, bowl


def test_the_file_holds_nothing_that_gives_an_answer(tmp_path):
    save_students_copy(bowl(), path := tmp_path / "week5.slopewise")
    text = path.read_text("utf-8")
    numbers = "0.0937", "0.00123", "0.0456", "77.7", "24.321"
    words = (
        "SECRET",
        "correct",
        "when",
        "racer1_loss",
        "racer1_point",
        "goals",
        "reveal",
        "hint",
        "tolerance =",
    )
    assert [
        each
        for each in (*numbers, *words)
        if each in text.replace("switch_tolerance", "").replace("bias_correction", "")
    ] == []
    assert tomllib.loads(text)["steps"][1]["question"]["choices"] == [{"text": "No"}, {"text": "Yes"}]
    copy = load_lesson(path)
    assert edition(copy) == edition(bowl())
    own, theirs = variant(bowl(), "b1").steps[2], variant(copy, "b1").steps[2]
    assert theirs.opening() == own.opening().edit({"note": ""})
    assert (theirs.question.ask, theirs.question.worth) == (own.question.ask, 2.5)


def test_a_key_of_the_future_does_not_leak():
    def extended(settings, kind, **changes):
        future = type("Future", (kind,), {"__annotations__": {"solution": str}, "solution": ""})
        return future.model_construct(**dict(settings) | changes, solution="SECRET")

    step = bowl().steps[1]
    choices = tuple(extended(choice, Choice) for choice in step.question.choices)
    step = extended(step, Step, question=extended(step.question, Question, choices=choices))
    lesson = extended(bowl(), Lesson, steps=(step,))
    assert repr(lesson).count("solution='SECRET'") == 5
    assert "SECRET" not in repr(students_copy(lesson))


def test_a_step_after_a_challenge_goes_back_to_the_settings_from_before_its_solution():
    assert bowl().steps[5].scene.racers[0].lr == 0.0937
    assert students_copy(bowl()).steps[5].scene.racers[0].lr == 0.02
    assert [line[:49] for line in give_aways(bowl())] == ["Step 6 carries on from the answer to step 5. Stud"]


def test_the_solution_is_followed_past_a_board_and_past_other_changes():
    more = '[[steps]]\nscene = { lab = "board", text = "Now" }\n[[steps]]\nscene.steps = 9'
    last = students_copy(bowl(LESSON + more)).steps[-1].scene
    assert (last.steps, last.racers[0].lr) == (9, 0.02)


def test_a_question_that_starts_from_a_solution_is_refused_unless_the_challenge_is_worth_nothing():
    text = LESSON + 'question = { kind = "number", ask = "And now?", fact = "racer1_x" }'
    with pytest.raises(
        Refusal, match=r"Step 6 starts from the solution of the challenge in step 5.*racers.0.lr"
    ):
        students_copy(bowl(text))
    assert students_copy(bowl(text.replace("free =", "worth = 0\nfree ="))).homework


def test_a_step_that_shows_the_run_just_asked_about_is_pointed_out():
    text = LESSON.replace('[[steps]]\ntitle = "The loss"', '[[steps]]\n[[steps]]\ntitle = "The loss"')
    assert give_aways(bowl(text))[0].startswith("Step 3 shows the run that step 2 asks about.")


def test_the_fact_stays_only_where_the_picture_must_hide_it():
    lesson = bowl(LESSON.replace('"The loss"\nplay = [0, -1]', '"The loss"'))
    assert students_copy(lesson).steps[2].withheld == "racer1_loss"


def test_the_lecturers_copy_is_never_replaced(tmp_path):
    save_lesson(bowl(), own := tmp_path / "own.slopewise")
    before = own.read_bytes()
    (link := tmp_path / "link.slopewise").hardlink_to(own)
    for path in (own, link):
        with pytest.raises(Refusal, match="not a students' copy"):
            save_students_copy(bowl(), path)
    assert own.read_bytes() == before
    for title in ("First", "Corrected"):
        save_students_copy(bowl().edit({"title": title}), tmp_path / "theirs.slopewise")
    assert load_lesson(tmp_path / "theirs.slopewise").title == "Corrected"


@pytest.mark.parametrize("name", course())
def test_each_lesson_of_the_course_can_be_set(name, tmp_path):
    lesson = shipped_lesson(name)
    save_students_copy(lesson, tmp_path / "copy.slopewise")
    copy = load_lesson(tmp_path / "copy.slopewise")
    for own, theirs in zip(lesson.steps, copy.steps, strict=True):
        if own.question:
            assert theirs.opening() == own.opening().edit({"title": "", "note": ""})
