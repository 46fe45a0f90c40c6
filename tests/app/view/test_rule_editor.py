import numpy as np
import pytest
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from app.system.waiting import wait_until
from compute.labs.storage import load_scene
from compute.lessons.lesson import parse_lesson
from compute.lessons.marking import broken_rules
from scripts.layout import problems


def type_at_end(driver, editor, text):
    editor.lines.setFocus()
    editor.lines.moveCursor(QTextCursor.MoveOperation.End)
    QTest.keyClicks(editor.lines, text)
    driver.settle()


def test_a_built_in_rule_is_copied_opened_and_changed_and_saved(open_lab, tmp_path):
    driver = open_lab("race")
    driver.click(driver.button("Add a copy of this optimizer"))
    driver.click(driver.button("Edit rule"))
    runs, editor = driver.view.now.paths.runs, driver.control("racers.5.rule")
    assert np.array_equal(runs[5].points, runs[1].points)
    assert editor.lines.hasFocus()
    type_at_end(driver, editor, " - shrink theta")
    assert list(driver.scene.racers[5].settings) == ["lambda", "shrink"]  # And no half-typed names.
    driver.type(driver.control("racers.5.settings.shrink").field, "0.01")
    driver.type(driver.control("racers.5.name").field, "<b>Mine")
    mine, start = driver.view.now.paths.runs[5], np.array(driver.scene.start)
    assert mine.points[1] == pytest.approx(runs[1].points[1] - 0.01 * start)
    assert "shrink" in driver.view.rule.text()
    assert driver.view.caption().startswith("<b>Mine")
    assert problems(driver.window) == []
    driver.tab.document.save(tmp_path / "mine.slopewise")
    assert load_scene(tmp_path / "mine.slopewise").racers == driver.scene.racers


def test_a_mistake_is_marked_at_its_place_and_outlives_a_change_of_view(open_lab):
    driver = open_lab("race", preset="build-adam")
    type_at_end(driver, driver.control("racers.0.rule"), "$ g")
    paths = driver.view.now.paths
    for view in ("race", "step"):
        driver.open("race", view)
        editor = driver.control("racers.0.rule")
        wait_until(editor.error.isVisible, 5)
        assert editor.error.text().startswith("Line 8")
        assert [mark.cursor.selectedText() for mark in editor.lines.extraSelections()] == ["$"]
        assert np.array_equal(driver.view.now.paths.runs[0].points, paths.runs[0].points)


def test_undo_and_the_menu_bring_a_rule_back(open_lab):
    driver = open_lab("race", preset="build-adam")
    editor, rule = driver.control("racers.0.rule"), driver.scene.racers[0].rule
    type_at_end(driver, editor, "/2")
    driver.press("Escape")
    driver.press("Ctrl+Z")
    assert editor.lines.toPlainText() == driver.scene.racers[0].rule == rule
    driver.choose(driver.control("racers.0.optimizer").menu, "Lion")
    assert (driver.view.now.names[0], editor.isVisible()) == ("Lion", False)
    driver.choose(driver.control("racers.0.optimizer").menu, "Your own rule")
    assert (driver.view.now.names[0], editor.lines.toPlainText()) == ("My Adam", rule)


def test_why_this_step_gives_the_value_of_each_line(open_lab):
    driver = open_lab("race", "step", "build-adam")
    driver.edit({"view.frame": 0})  # g = (−1.2, 7.5), and m = 0.1 g.
    assert "(−0.120, 0.750)" in driver.view.rule.text().splitlines()[0]


@pytest.mark.parametrize("view", ["standings", "basins", "settings"])
def test_every_view_takes_a_typed_rule(open_lab, view):
    assert open_lab("race", view, "build-adam").view.caption()


def test_a_challenge_frees_a_rule_with_its_settings():
    question = {
        "kind": "challenge",
        "ask": "Beat Adam.",
        "free": ["racers.0.rule"],
        "goals": [{"fact": "loss", "below": 1.0}],
    }
    step = parse_lesson({"steps": [{"preset": "race/build-adam", "question": question}]}).steps[0]
    changes = step.scene.racers[0].retyped("θ ← θ − c g", {})
    scene = step.scene.edit({f"racers.0.{key}": value for key, value in changes.items()})
    assert broken_rules(step, scene) == []
    assert broken_rules(step, scene.edit({"racers.0.lr": 1.0})) == ["racers.0.lr"]
