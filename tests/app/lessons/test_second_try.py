"""Hints, second tries, explanations and the recap."""

import pytest
from PySide6.QtTest import QTest

from app.lessons import progress
from compute.lessons.lesson import load
from scripts.layout import painted_texts, problems

# Each step halves x, so the loss goes 16, 4, 1.
LESSON = """
title = "A bowl"
recap = ["Each step **halves** $x$."]

[[steps]]
id = 4
title = "A choice"
why = "The loss ends at [[racer1_loss]]."
notes = "Only for the lecturer."
enlarge = "map"
hide = ["legend"]
point = { panel = "map", at = "racer1_point", text = "here" }
after = { enlarge = "chart1" }
scene.lab = "race"
scene.formula = "x^2 + y^2"
scene.start = [4, 0]
scene.steps = 2
scene.racers = [{ optimizer = "gd", lr = 0.1 }]
reveal.racers.0.lr = 0.25
play = [0, 2]
[steps.question]
ask = "Where does the loss end?"
hint = "It starts at [[racer1_loss]]."
reason = "It falls to a quarter twice."
choices = [
  { text = "Above 10", when = [{ fact = "racer1_loss", at_least = 10 }], hint = "It does fall." },
  { text = "From 2 to 10", when = [{ fact = "racer1_loss", at_least = 2, below = 10 }] },
  { text = "Below 2", when = [{ fact = "racer1_loss", below = 2 }] },
]

[[steps]]
title = "Words"

[[steps]]
title = "A number"
scene.view.frame = 1
[steps.question]
kind = "number"
ask = "What is the loss now?"
fact = "racer1_loss"
slips = [{ value = 2, hint = "That is x." }, { value = "racer1_final_loss", hint = "That is a step later." }]

[[steps]]
title = "A challenge"
reveal.racers.0.lr = 0.5
[steps.question]
kind = "challenge"
ask = "Get there."
hint = "Raise the rate."
free = ["racers.0.lr"]
goals = [{ fact = "racer1_final_loss", below = 1e-6 }]
"""


def parts(driver, index=0):
    driver.window.lessons.player.go_to(index)
    driver.settle()
    return driver.window.lessons.player, driver.window.lessons.band


def score(driver):
    player = driver.window.lessons.player
    return progress.standing(player.lesson, progress.load().lessons[player.key])


@pytest.mark.parametrize(("key", "hint"), [("A", "It does fall."), ("B", "It starts at 16.")])
def test_a_wrong_choice_gets_its_hint_and_gives_nothing_away(student, key, hint):
    player, band = parts(student)
    student.press(key)
    student.press(key)
    assert (band.feedback.text(), player.predicting, band.why.isVisible()) == (hint, True, False)
    assert (student.view.concealed, student.view.frame, student.scene.racers[0].lr) == (True, 0, 0.1)
    assert progress.answers_table(progress.load())["The answer"] == [""]


@pytest.mark.parametrize(
    ("keys", "verdict", "counts"),
    [
        (["C"], "**Right.**", (1, 0, 0, 0)),
        (["A", "C"], "**Right at the second try.**", (0, 1, 0, 0)),
        (["A", "PgDown"], "", (0, 0, 0, 1)),
        (["A", "B"], "**Not this time.**", (0, 0, 1, 0)),
        (["PgDown"], "", (0, 0, 0, 1)),
        (["A", "PgUp", "C"], "**Right at the second try.**", (0, 1, 0, 0)),
        (["A", "PgDown", "PgUp", "A", "C"], "**Right at the second try.**", (0, 0, 0, 1)),
        (["A", "B", "PgUp", "C"], "**Right.**", (0, 0, 1, 0)),
    ],
)
def test_each_way_to_the_answer_is_recorded_for_what_it_is(student, keys, verdict, counts):
    _player, band = parts(student)
    for key in keys:
        student.press(key)
    kept = score(student)
    assert (kept.first_try, kept.second_try, kept.wrong, kept.revealed) == counts
    assert kept.mistakes == (() if counts[0] else (0,))
    assert (band.verdict.text(), band.feedback.text()) == (verdict, "It falls to a quarter twice.")
    assert (band.question.text(), band.question.isVisible()) == ("**Where does the loss end?**", True)
    assert progress.answers_table(progress.load())["The answer"] == ["C. Below 2"]


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("2.05", "That is x."),
        ("1", "That is a step later."),
        ("-4", "Check the sign."),
        ("9", "Your number is too high."),
    ],
)
def test_a_wrong_number_gets_the_hint_for_its_slip(student, typed, hint):
    player, band = parts(student, 2)
    student.type(band.field, typed)
    assert (band.feedback.text(), band.field.text()) == (hint, "")
    student.type(None, "4")
    assert (player.right, score(student).second_try) == (True, 1)


def test_the_inspector_keeps_back_the_number_that_is_asked_for(student):
    def readings():
        return [row.reading for row in student.view.racer_list.rows]

    parts(student)
    assert readings() == ["L = 16.0"]
    parts(student, 2)
    assert readings() == ["L = ?"]
    assert not [text for text, *_boxes in painted_texts(student.window) if "4.00" in text]
    student.press("PgDown")
    assert readings() == ["L = 4.00"]


def test_why_opens_the_explanation_and_keeps_the_question(student):
    _player, band = parts(student)
    student.press("C")
    student.click(student.button("Why?"))
    assert (band.feedback.text(), band.question.isVisible()) == ("The loss ends at 1.", True)
    student.press("PgDown")
    assert not band.why.isVisible()
    assert not band.feedback.isVisible()


def test_a_challenge_has_a_hint_and_its_solution_keeps_the_controls(student):
    _player, band = parts(student, 3)
    student.click(student.button("Hint"))
    assert band.feedback.text() == "Raise the rate."
    student.press("PgDown")
    rate = student.control("racers.0.lr").field
    assert (rate.isVisible(), rate.text()) == (True, "0.5")


def test_the_recap_gives_the_score_and_only_mistakes_are_redone(student):
    lessons = student.window.lessons
    player, band = parts(student)
    for key in ("A", "C", "PgDown", "PgDown"):
        student.press(key)
    student.type(band.field, "4")
    for _press in range(3):
        student.press("PgDown")
    assert "**halves**" in lessons.recap.points.text()
    assert "1 out of 3" in lessons.recap.score.text()
    assert (score(student).finished, score(student).weak, problems(student.window)) == (True, True, [])
    student.press("Ctrl+D")
    student.click(student.button("Redo my mistakes (2)"))
    assert (player.index, lessons.recap, student.tab.isVisible()) == (0, None, True)
    student.press("C")
    student.press("PgDown")
    assert player.index == 3
    student.press("PgDown")
    student.press("PgDown")
    assert (score(student).first_try, score(student).mistakes, score(student).weak) == (1, (3,), False)
    student.press("PgUp")
    assert (player.index, lessons.recap) == (3, None)
    student.press("PgDown")
    student.press("PgDown")
    assert (lessons.player, student.tab.isVisible()) == (None, True)


def test_the_editor_keeps_every_key_when_it_saves(student, path):
    before = load(path)
    student.window.lessons.edit_running()
    editor = student.window.lessons.editor
    QTest.keyClicks(editor.fields["text"], "New.")
    editor.draft.edit({"lesson.recap": (*editor.lesson.recap, "One more.")})
    assert editor.save()
    assert load(path) == before.edit({"steps.0.text": "New.", "recap": (*before.recap, "One more.")})
    step = load(path).steps[0]
    assert (step.id, step.after.enlarge, step.point[0].text) == (4, "chart1", "here")
