import re
from typing import get_args

import pytest
from PySide6.QtWidgets import QWidget

from app.lessons.editor.fields import Bound
from app.widgets.surface.contour_map import ContourMap
from compute.core.scene import Scene, Settings
from compute.labs.board.scene import BoardScene
from compute.lessons.lesson import Lesson, parse_lesson

# The app writes the first five itself. A pointer's place is picked as a whole, by the buttons of its list.
NOT_TYPED = {
    "lesson.format",
    "lesson.homework",
    "lesson.steps",
    "id",
    "question.sealed",
    "unfinished",
}
NOT_TYPED |= {f"{prefix}point.{key}" for prefix in ("", "after.") for key in ("panel", "at", "part")}


def keys_of(model, prefix=""):
    for name, field in model.model_fields.items():
        if prefix + name not in NOT_TYPED:
            yield prefix + name
            for table in tables_in(field.annotation):
                yield from keys_of(table, f"{prefix}{name}.")


def tables_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return [] if issubclass(annotation, Scene) else [annotation]
    return [table for each in get_args(annotation) for table in tables_in(each)]


def test_every_key_of_a_lesson_has_a_control_on_show(writer):
    test = [{"fact": "step", "equals": 1, "at_least": 0, "below": 2}]
    questions = [
        {"choices": [{"text": "A", "when": test}, {"text": "B"}]},
        {"kind": "number", "fact": "step", "slips": [{"value": 1, "hint": ""}]},
        {"kind": "point", "fact": "start", "within": 1},
        {"kind": "challenge", "goals": test, "free": ["steps"]},
    ]
    shared = {
        "scene": writer.step.scene.model_dump(),
        "claims": test,
        "point": "map",
        "after": {"point": "map"},
    }
    steps = [shared | {"play": [0, 1], "question": {"ask": "?", **question}} for question in questions]
    editor, found = writer.editor, set()
    editor.draft.origin = editor.lesson
    editor.desk.unfolded |= {"picture", "words", "claims", "homework", "lesson", "hints", "choice 0"}
    editor.load(parse_lesson({"steps": [*steps, {"scene": {"lab": "board"}}], "recap": ["So."]}), None)
    for row in range(len(editor.lesson.steps)):
        editor.draft.select(row)
        writer.press("Change the scene")
        for widget in filter(QWidget.isVisible, editor.findChildren(QWidget)):
            key = widget.key if isinstance(widget, Bound) else widget.property("edits")
            found.add(re.sub(r"\.\d+", "", key or ""))
    step = tables_in(Lesson.model_fields["steps"].annotation)[0]
    board = {f"scene.{key}" for key in BoardScene.model_fields.keys() - Scene.model_fields.keys()}
    assert {*keys_of(Lesson, "lesson."), *keys_of(step), *board} - found == set()


def test_what_is_typed_shows_as_students_see_it_with_the_numbers_that_are_picked(writer):
    writer.type("text", "It starts at ")
    writer.press("Insert a number from the run")
    writer.pick("loss start")
    assert (writer.step.text, writer.band.words.text()) == ("It starts at [[start_loss]]", "It starts at 28")
    assert writer.field("text").hasFocus()


def test_a_fact_that_the_view_lacks_is_marked_in_place(writer):
    writer.type("text", "[[start_los]]")
    assert "Did you mean “start_loss”?" in writer.field("text").parent().error.text()
    writer.type("text", "[[start_loss]]")
    assert writer.field("text").parent().error.isHidden()
    assert writer.band.words.text() == "28"


def test_no_text_is_shown_that_saving_would_leave_out(writer):
    writer.type("text", "Short.")
    field = writer.field("text")
    field.insertPlainText("long " * 500)
    assert "at most 2000 characters" in field.parent().error.text()
    field.insertPlainText(" Next.")
    assert field.toPlainText() == writer.step.text == "Short. Next."


def test_a_step_enlarges_hides_and_points_at_what_is_picked(writer):
    writer.press("Play, enlarge and point")
    writer.press("+ Point by clicking")
    canvas = writer.driver.tab.stage.findChild(ContourMap)
    writer.click_stage(canvas, canvas.to_pixel((3, -2)))
    writer.type("point.0.text", "here")
    writer.press("+ Point from a list")
    writer.pick("whole panel")
    writer.press("+ Hide a panel")
    writer.pick("column on the right")
    writer.choose("enlarge", writer.driver.tab.stage.panels["map"].plain_title)
    writer.choose("beside", "Under the picture")
    step = writer.step
    assert (step.point[0].panel, step.point[0].at) == ("map", pytest.approx((3, -2), abs=0.1))
    assert (step.point[0].text, step.point[1].is_whole_panel) == ("here", True)
    assert (step.enlarge, step.hide, step.beside) == ("map", ("inspector",), False)
    assert writer.driver.tab.focus == step.focus(False)


def test_a_neuron_is_pointed_at_by_clicking_it(writer):
    writer.driver.open("backprop")
    writer.driver.press("Ctrl+L")
    writer.press("Play, enlarge and point")
    writer.press("+ Point by clicking")
    diagram = writer.driver.view.diagram
    writer.click_stage(diagram, diagram.parts()["neuron 1 2"].boundingRect().center())
    assert writer.step.point[0].part == "neuron 1 2"


def test_a_stretch_that_runs_backwards_is_refused_in_place(writer):
    writer.press("Play, enlarge and point")
    writer.tick("play")
    writer.type("play.0", "30")
    writer.driver.press("Tab")
    field = writer.field("play.0")
    assert (writer.step.play, field.text()) == ((0, 20), "0")
    assert field.parent().parent().error.text() == "The first frame must come before the second."


def test_the_recap_shows_as_it_is_typed_and_gives_way_to_the_step(writer):
    lessons = writer.driver.window.lessons
    writer.press("Summary and recap of the lesson")
    writer.press("+ Add a point")
    writer.type("lesson.recap.0", "Small steps are safe.")
    assert "Small steps are safe." in lessons.recap.points.text()
    assert writer.field("lesson.recap.0").hasFocus()
    writer.driver.click(writer.field("text"))
    assert (lessons.recap, writer.driver.tab.isVisible()) == (None, True)


def test_a_question_is_typed_from_field_to_field_with_enter(writer):
    writer.choose("question.kind", "Pick a choice")
    for text in ("Which?", "This", "That"):
        writer.driver.type(None, text)
    half = writer.step.unfinished
    assert (half.ask, *(choice.text for choice in half.choices)) == ("Which?", "This", "That")
