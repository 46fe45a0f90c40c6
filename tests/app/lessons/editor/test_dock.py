import pytest
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from app.system import language
from app.system.waiting import wait
from app.widgets.controls import file_dialogs
from compute.core.i18n import _
from compute.lessons.lesson import course, load, parse_lesson, shipped_lesson
from tests.writing import Writer


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(file_dialogs, "ask_where_to_save", lambda *_arguments: tmp_path / "mine.slopewise")
    return tmp_path / "mine.slopewise"


def titles(writer):
    return [step.title for step in writer.editor.lesson.steps]


def test_the_editor_stands_beside_the_stage_and_the_controls_come_back(writer):
    driver, editor = writer.driver, writer.editor
    stage = driver.tab.stage
    assert editor.window() is driver.window
    assert stage.mapTo(driver.window, stage.rect().topLeft()).x() >= editor.width()
    assert driver.tab.mode.folded
    writer.press("Change the scene")
    driver.type(driver.control("steps").field, "30")
    writer.type("text", "Typing leaves the stage alone.")
    assert (driver.scene.steps, writer.step.scene.steps) == (30, 20)
    writer.press("Use it for this step")
    assert (writer.step.scene.steps, writer.band.words.text()) == (30, "Typing leaves the stage alone.")


def test_a_written_lesson_is_saved_and_followed(writer, path, open_lab):
    writer.type("text", "Watch closely.")
    writer.choose("question.kind", "Type a number")
    writer.open_list("question.fact")
    writer.pick("racer1_x")
    writer.driver.open("softmax")
    for text in ("Add this view as a step", "Move up"):
        writer.press(text)
    writer.driver.press("Ctrl+S")
    assert [step.scene.lab for step in load(path).steps] == ["softmax", "race"]

    reader = open_lab("softmax")
    reader.drop(path)
    reader.press("PgDown")
    assert (reader.view.frame, reader.window.lessons.band.words.text()) == (0, "Watch closely.")
    reader.type(reader.window.lessons.band.field, f"{-4 * 0.9**20:.3}")
    assert reader.window.lessons.player.right


def test_removing_and_moving_steps_are_undone_and_ids_follow_the_steps(writer):
    for title in "ABC":
        writer.type("title", title)
        writer.editor.duplicate()
    writer.press("Remove this step")
    before = writer.editor.lesson
    ids = {step.title: step.id for step in before.steps}
    assert len(set(ids.values()) - {None}) == 3
    writer.press("Move up")
    writer.editor.steps.model().moveRow(
        writer.editor.steps.rootIndex(), 0, writer.editor.steps.rootIndex(), 3
    )
    assert [(step.title, step.id) for step in writer.editor.lesson.steps] == [
        (each, ids[each]) for each in "CBA"
    ]
    writer.press("Remove this step")
    for _change in range(3):
        writer.driver.press("Ctrl+Z")
    assert writer.editor.lesson == before
    writer.driver.press("Ctrl+Y")
    assert titles(writer) == list("ACB")


def test_steps_without_ids_get_their_numbers_before_one_is_put_in(writer):
    editor = writer.editor
    editor.draft.origin = editor.lesson
    editor.load(parse_lesson({"steps": [{"scene": {"lab": "softmax"}}, {}]}), None)
    editor.add_step()
    first, new, second = (step.id for step in editor.lesson.steps)
    assert (first, second, new > 200) == (1, 2, True)


def test_a_half_written_question_outlasts_other_steps_a_language_autosave_and_saving(writer, path):
    driver = writer.driver
    writer.choose("question.kind", "Pick a choice")
    writer.type("question.ask", "Which?")
    writer.type("question.choices.1.text", "This")
    half = writer.step
    driver.press("Ctrl+L")
    language.speak("zh_CN")
    driver.window.restyle()
    driver.settle()
    driver.click(
        writer.editor.steps.viewport(),
        writer.editor.steps.visualItemRect(writer.editor.steps.item(0)).center(),
    )
    assert writer.field("question.choices.1.text").toPlainText() == "This"
    assert writer.field("question.choices.0.text").parent().parent().error.isVisible()
    assert writer.field("lesson.title").placeholderText() == _("The lesson's title") != "The lesson's title"
    assert driver.window.autosave.save()
    kept = driver.window.autosave._file.read().draft
    driver.press("Ctrl+S")
    assert kept.lesson.steps[0] == load(path).steps[0] == half


@pytest.mark.parametrize("name", course())
def test_opening_a_lesson_of_the_course_visiting_every_step_and_saving_changes_nothing(open_lab, path, name):
    lessons = open_lab("softmax").window.lessons
    lessons.start_shipped(name)
    lessons.edit_running()
    editor = lessons.editor
    editor.desk.unfolded |= {"picture", "words", "claims", "homework", "lesson", "hints"}
    editor.desk.unfolded |= {f"choice {index}" for index in range(5)}
    for row in range(len(shipped_lesson(name).steps)):
        editor.steps.setCurrentRow(row)
        for field in editor.fields.values():
            field.setFocus()
        wait(0)
        assert lessons.player.index == row
    assert not editor.unsaved
    assert editor.save()
    assert load(path) == shipped_lesson(name)


def test_a_step_is_copied_from_the_course_in_the_language_on_screen(writer):
    original = next(
        step for step in shipped_lesson("momentum").steps if step.question and step.question.choices
    )
    language.speak("zh_CN")
    writer.editor.copy_from_course()
    writer.pick(f"{_(shipped_lesson('momentum').title)} {_(original.title)}")
    copy, choice = writer.step, original.question.choices[0]
    assert (copy.scene, copy.question.choices[0].when) == (original.scene, choice.when)
    assert copy.question.choices[0].text == _(choice.text) != choice.text
    assert copy.question.ask == _(original.question.ask) != original.question.ask


def test_the_class_never_sees_the_editor_nor_a_step_that_is_added(writer):
    driver, editor = writer.driver, writer.editor
    writer.choose("question.kind", "Pick a choice")
    driver.press("F5")
    player = driver.window.lessons.player
    assert (editor.isVisible(), player.step.question) == (False, None)
    driver.press("Ctrl+L")
    driver.window.lessons.write()
    assert (editor.isVisible(), len(editor.lesson.steps), len(player.lesson.steps)) == (False, 2, 1)
    driver.press("F5")
    assert editor.isVisible()
    assert (editor.steps.count(), editor.lesson.steps[0].unfinished.kind) == (2, "choice")


def test_adding_a_step_while_presenting_leaves_the_lesson_running(open_lab):
    driver = open_lab("softmax")
    lessons = driver.window.lessons
    lessons.start_shipped("classification", 1)
    driver.press("F5")
    player = lessons.player
    driver.press("Ctrl+L")
    assert (lessons.player, lessons.editor.isVisible()) == (player, False)
    assert lessons.editor.lesson.steps[0].scene.view.name == driver.scene.view.name


def test_the_editor_follows_the_lessons_own_buttons(writer):
    writer.driver.press("Ctrl+L")
    writer.type("title", "Second")
    writer.driver.click(writer.band.back)
    assert writer.field("title").toPlainText() != "Second"
    writer.driver.click(writer.band.next)
    assert writer.field("title").toPlainText() == "Second"


def test_text_and_pictures_are_steps_and_travel_in_the_file(open_lab, path, tmp_path):
    driver = open_lab("softmax")
    writer = Writer(driver)
    driver.window.lessons.edit().add_text()
    driver.settle()
    writer.type("scene.text", "$$y = x^2$$")
    assert driver.scene.text == "$$y = x^2$$"
    assert writer.field("scene.text").hasFocus()

    image = QImage(30, 20, QImage.Format.Format_RGB32)
    image.fill(0xFF0000)
    QApplication.clipboard().setImage(image)
    driver.press("Ctrl+V")
    Image.new("RGB", (50, 10)).save(dropped := tmp_path / "slide.png")
    driver.drop(dropped)
    (damaged := tmp_path / "damaged.png").write_text("no picture")
    driver.drop(damaged)
    assert driver.window.notice.warning
    assert writer.editor.save()
    dropped.unlink()
    assert writer.editor.save()
    pictures = [step.scene.picture for step in load(path).steps[1:]]
    assert [Image.open(each).copy().size for each in pictures] == [(30, 20), (50, 10)]


def test_in_a_small_window_no_text_is_clipped_and_the_fields_make_way_for_the_controls(writer):
    writer.type("text", "A sentence that takes up more than one line of the field. " * 4)
    writer.driver.resize(850, 480)
    assert writer.field("text").verticalScrollBar().maximum() == 0
    writer.press("Change the scene")
    assert writer.driver.tab.inspector.isVisible()
    assert writer.driver.tab.stage.width() > writer.editor.width()
    writer.press("Back to the step")
    assert (writer.editor.fields["text"].isVisible(), writer.driver.window.width()) == (True, 850)


def test_duplicating_in_an_empty_lesson_asks_for_a_step(writer):
    writer.press("Remove this step")
    writer.press("Other ways to add a step")
    menu = QApplication.activePopupWidget()
    next(each for each in menu.actions() if each.text() == "Duplicate this step").trigger()
    menu.close()
    assert (writer.driver.window.notice.warning, titles(writer)) == (True, [])


def test_a_view_that_is_added_while_its_question_is_open_plays_its_run(open_lab):
    driver = open_lab("race")
    question = {"kind": "number", "ask": "How low?", "fact": "racer1_loss"}
    step = {"scene": {"lab": "race", "steps": 20}, "play": [0, 3], "question": question}
    driver.window.lessons.start(parse_lesson({"steps": [step]}, None), "")
    driver.settle()
    assert driver.view.frame == 0
    driver.press("Ctrl+L")
    added = Writer(driver).step
    assert (added.play, added.question, added.ending().view.frame) == ((0, 3), None, 3)
