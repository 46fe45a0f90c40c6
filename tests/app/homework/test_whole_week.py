"""A lesson is written, set, answered by three students and marked, all through the window."""

import csv

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.homework.dialogs import MarksDialog
from app.homework.variants import VariantsEditor
from app.widgets.surface.contour_map import ContourMap
from tests.writing import Writer


def write_lesson(driver, picture):
    """Descent from (−4, 2) at the rate η has x = −4 (1 − η)ⁿ. The lab's controls set the scene."""
    driver.edit({"formula": "0.5x^2 + 5y^2", "start": (-4, 2), "domain": ((-5, 5), (-5, 5))})
    driver.edit({"steps": 20, "racers": [{"optimizer": "gd", "lr": 0.1}]})
    writer = Writer(driver)

    def add_question(kind, ask):
        if driver.window.lessons.editor:
            writer.press("Change the scene")
            driver.press("End")
        driver.press("Ctrl+L")
        writer.choose("question.kind", kind)
        writer.type("question.ask", ask)

    add_question("Meet a challenge", "Get the loss below 0.05.")
    writer.type("lesson.title", "Week 5")
    writer.open_list("question.goals")
    writer.pick("racer1_final_loss")
    writer.type("question.goals.0.below", "0.05")
    writer.open_list("question.free")
    writer.pick("rate η")
    driver.type(driver.control("racers.0.lr").field, "0.15")
    writer.press("Use the stage as the solution")
    writer.press("Change the scene")
    driver.type(driver.control("racers.0.lr").field, "0.1")

    driver.press("Ctrl+L")
    writer.choose("question.kind", "Pick a choice")
    writer.type("question.ask", "Does it diverge?")
    for index, text in enumerate(("Yes", "No")):
        writer.type(f"question.choices.{index}.text", text)
    writer.tick("question.choices.1.correct")

    add_question("Click on the map", "Where is the minimum?")
    writer.press("Click the place")
    canvas = driver.tab.stage.findChild(ContourMap)
    writer.click_stage(canvas, canvas.to_pixel((0.3, -0.3)))

    add_question("Type a number", "Where does x end?")
    writer.open_list("question.fact")
    writer.pick("racer1_x")
    writer.press("As homework")
    writer.type("question.worth", "2")
    ranges = driver.scroll_to(writer.editor.findChild(VariantsEditor))
    driver.choose(ranges.menu, "rate η")
    driver.type(driver.scroll_to(ranges.rows["racers.0.lr"].high), "0.12")
    assert writer.step.vary == {"racers.0.lr": (0.05, 0.12)}

    driver.command("Add a text step")
    writer.type("scene.text", "$$x_n = (1 - \\eta)^n x_0$$")
    driver.drop(picture)


def answer(driver, name, student, rate, choice, point, x_of):
    lessons = driver.window.lessons
    driver.type(lessons.recap.name, name)
    driver.type(lessons.recap.student, student)
    driver.type(driver.control("racers.0.lr").field, rate)
    driver.press("PgDown")
    driver.press(choice)
    driver.press("PgDown")
    canvas = driver.tab.stage.findChild(ContourMap)
    driver.click(canvas, canvas.to_pixel(point))
    driver.press("PgDown")
    own_rate = float(lessons.band.verdict.text().rpartition("= ")[2].rstrip("."))
    driver.type(lessons.band.field, f"{x_of(own_rate):.4f}")
    for _step in range(3):
        driver.press("PgDown")
    driver.click(driver.button("Save my hand-in…"))


def test_a_lesson_is_written_set_answered_by_three_students_and_marked(open_lab, answering, tmp_path):
    lecturer = open_lab("race")
    Image.new("RGB", (50, 30), "red").save(picture := tmp_path / "slide.png")
    write_lesson(lecturer, picture)
    answering("Save my own copy", tmp_path / "own", tmp_path / "week5")
    lecturer.command("Save as homework…")
    lecturer.click(lecturer.button("Save the students' copy…"))
    picture.unlink()

    (folder := tmp_path / "hand-ins").mkdir()
    students = open_lab("race")
    for person in (
        ("王小明", "b1", "0.16", "B", (0.2, 0), lambda rate: -4 * (1 - rate) ** 20),
        ("Bo", "b2", "0.3", "B", (0, -0.2), lambda rate: -4 * rate),
        ("=Cy", "003", "0.05", "A", (3, 3), lambda rate: -4 * (1 - rate) ** 20),
    ):
        students.drop(tmp_path / "week5.slopewise")
        answering(folder / person[1])
        answer(students, *person)

    lecturer.drop(folder)
    dialog = lecturer.window.findChild(MarksDialog)
    assert (dialog.marks.left_out, dialog.marks.remarks) == ([], [])
    answering(tmp_path / "marks.csv")
    QTest.mouseClick(lecturer.button("Save the marks…"), Qt.MouseButton.LeftButton)
    assert list(csv.reader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))[1:] == [
        ["003", "'=Cy", "2", "5", "0", "0", "0", "2"],
        ["b1", "王小明", "5", "5", "1", "1", "1", "2"],
        ["b2", "Bo", "2", "5", "0", "1", "1", "0"],
    ]
