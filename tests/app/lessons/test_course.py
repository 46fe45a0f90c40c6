"""Every lesson, from end to end with Page Down alone, in every language and without OpenGL."""

from collections import defaultdict

import pytest

from app.document import preferences
from app.lessons.player import Phase
from app.system import language
from app.system.waiting import wait_until
from compute.core.i18n import LANGUAGES
from compute.lessons.lesson import course, load_lesson
from scripts.layout import problems
from scripts.tour import lesson_stops


@pytest.mark.parametrize("name", course())
def test_a_lesson_has_its_parts(name):
    lesson = load_lesson(course()[name])
    assert 8 <= len(lesson.steps) <= 15
    questions = [step.question for step in lesson.steps if step.question]
    assert len(questions) >= 3
    assert all(question.reason for question in questions)
    for question in filter(lambda question: question.kind == "choice", questions):
        assert 0 < sum(choice.correct for choice in question.choices) < len(question.choices)
    assert all(step.reveal for step in lesson.steps if step.question and step.question.kind == "challenge")


@pytest.mark.parametrize("name", course())
def test_the_numbers_read_while_a_step_plays_are_those_it_ends_on(open_lab, name):
    lesson = load_lesson(course()[name])
    driver = open_lab(lesson.steps[0].scene.lab)
    for index, step in enumerate(lesson.steps):
        if step.play and not step.question and "[[" in step.text:
            driver.window.lessons.start(lesson, "", index)
            player = driver.window.lessons.player
            wait_until(lambda player=player: player.phase in (Phase.PLAYING, Phase.SHOWN))
            early = player.text(step.text)
            if player.phase is Phase.PLAYING:
                driver.press("PgDown")
            assert early == player.text(step.text), index


@pytest.mark.parametrize("code", LANGUAGES)
@pytest.mark.parametrize("name", course())
def test_the_run_bears_out_every_step_and_nothing_is_clipped(open_lab, monkeypatch, name, code):
    monkeypatch.setenv("SLOPEWISE_NO_OPENGL", "1")
    preferences.change(told_of_no_opengl=True)
    language.speak(code)
    lesson = load_lesson(course()[name])
    driver = open_lab(lesson.steps[0].scene.lab)
    stops, faults, panels, lit = [], [], defaultdict(set), defaultdict(bool)
    for stop in lesson_stops(driver, lesson):
        player = driver.window.lessons.player
        stops.append(stop)
        panels[player.index, player.step.focus(player.phase is not Phase.ASKING)] |= {
            *driver.tab.stage.panels
        }
        assert driver.window.notice.text() == "", stop
        for pointer in driver.tab.mode.focus.point:
            lit[player.index, pointer] |= driver.tab.stage.spotlight.outline(pointer) is not None
        assert not player.strayed, stop
        assert driver.view.concealed == player.predicting, stop
        if player.phase is Phase.SHOWN:
            assert player.facts, stop
            assert player.outcome.as_written, stop
            assert not player.solved, f"{stop} is solved before it starts"
        faults += [f"{stop}: {problem}" for problem in problems(driver.window)]
    assert len(stops) == 1 + sum(1 + bool(step.question) for step in lesson.steps)
    for (index, focus), known in panels.items():
        faults += [f"{index + 1:02}: no panel {name} among {known}" for name in focus.panels() - known]
    faults += [
        f"{index + 1:02}: not in sight: {pointer}" for (index, pointer), seen in lit.items() if not seen
    ]
    assert faults == []
