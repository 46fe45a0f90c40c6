"""Ordinary sequences of commands never lose or overwrite what the user made."""

from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from app.lessons import progress
from app.system import language
from app.widgets.controls import file_dialogs
from compute.labs.registry import LABS
from compute.labs.storage import presets, save_scene
from compute.lessons.lesson import Lesson, course, load, save_lesson


@pytest.fixture
def saving_as(tmp_path, monkeypatch):
    def choose(name):
        path = tmp_path / f"{name}.slopewise"
        monkeypatch.setattr(file_dialogs, "ask_where_to_save", lambda *_arguments: path)
        return path

    return choose


@pytest.fixture
def first(tmp_path):
    path = tmp_path / "first.slopewise"
    path.write_text('lab = "race"\nsteps = 111')
    return path


def writer_of(driver, text):
    editor = driver.window.lessons.edit()
    editor.add_step()
    QTest.keyClicks(editor.fields["text"], text)
    return editor


def test_undo_after_save_as_stays_in_the_new_file(open_lab, first, saving_as):
    driver, second = open_lab("race"), saving_as("second")
    driver.drop(first)
    driver.edit({"steps": 222})
    driver.edit({"steps": 333})
    driver.press("Ctrl+Shift+S")
    driver.press("Ctrl+Z")
    assert driver.window.windowTitle().startswith("second.slopewise •")
    driver.press("Ctrl+S")
    assert (load(first).steps, load(second).steps) == (111, 222)


def test_the_title_compares_every_undo_step_with_the_file_as_it_is_now(open_lab, first):
    driver = open_lab("race")
    driver.drop(first)
    driver.open("race", preset="valley")
    driver.drop(first)
    driver.edit({"steps": 222})
    driver.press("Ctrl+S")
    titles = []
    for _step in range(3):
        driver.press("Ctrl+Z")
        titles.append(driver.window.windowTitle().removesuffix(" — Slopewise"))
    assert titles == ["first.slopewise •", "Optimizers", "first.slopewise •"]


def test_an_open_file_follows_edits_of_its_own_data_and_nothing_else(open_lab, tmp_path):
    path = tmp_path / "mine.slopewise"
    path.write_text('lab = "edges"\ndata.counts = { cats = [3, 4], dogs = [5, 6] }')
    driver = open_lab("edges")
    driver.drop(path)
    mine = driver.tab.document
    driver.open("generalization")
    assert driver.scene.data == mine.scene.data
    driver.edit({"data": {"counts": {"cats": [3], "dogs": [5]}}})
    assert mine.scene.data == driver.scene.data
    mine.undo()
    driver.press("Ctrl+R")
    assert driver.scene.data.is_creatures
    for _step in range(6):
        driver.press("Ctrl+Z")
        assert mine.scene == load(path)
    driver.choose(driver.tab.inspector.presets, presets("generalization")["how-often"].title)
    assert driver.scene.data.is_creatures
    driver.edit({"data": {"counts": {"c": [1], "d": [9]}}})
    assert mine.scene == load(path)


def test_going_back_from_a_trial_leaves_the_lesson_unsaved(open_lab):
    driver = open_lab("softmax")
    editor = writer_of(driver, "Tried")
    editor.try_out()
    editor.fields["text"].insertPlainText("Since: ")
    written = editor.lesson
    driver.window.lessons.edit_running()
    assert editor.lesson == written
    assert editor.unsaved


@pytest.mark.parametrize("then", ["nothing", "save", "save and begin another"])
def test_editing_a_running_lesson_again_never_brings_back_its_old_text(open_lab, saving_as, then):
    driver, path = open_lab("softmax"), saving_as("lesson")
    editor = writer_of(driver, "Old")
    editor.save()
    driver.drop(path)
    old = driver.window.lessons.player.lesson
    driver.window.lessons.edit_running()
    editor.fields["text"].setPlainText("New")
    if then != "nothing":
        editor.save()
    if then == "save and begin another":
        editor.load(Lesson(), None)
    driver.window.lessons.start_file(old, path)
    driver.window.lessons.edit_running()
    assert (editor.lesson.steps[0].text, editor.path, editor.unsaved) == ("New", path, then == "nothing")


def test_one_question_on_two_scenes_has_two_answers(open_lab, tmp_path):
    step = """
        [[steps]]
        scene = {{ lab = "race", steps = {} }}
        question = {{ kind = "number", ask = "The loss?", fact = "racer1_final_loss" }}
    """
    path = tmp_path / "twice.slopewise"
    path.write_text(step.format(5) + step.format(9))
    driver = open_lab("race")
    driver.drop(path)
    for given in "12":
        driver.type(driver.window.lessons.band.field, given)
        driver.press("PgDown")
        driver.press("PgDown")
    assert progress.answers_table(progress.load())["Your answer"] == ["1", "2"]


def test_the_score_in_practice_outlives_the_page_but_not_the_network(open_lab):
    driver = open_lab("backprop", preset="practice")
    driver.click(driver.view.row.reveal)
    for keys in ("Ctrl+D", "Ctrl+D"):
        driver.press(keys)
        assert driver.view.row.score.text().endswith("0 of 1")
    driver.click(driver.button("A new network"))
    assert driver.view.row.score.text() == ""


@pytest.mark.parametrize("kind", ["scene", "lesson"])
def test_a_file_that_has_changed_on_disk_is_replaced_only_by_consent(open_lab, saving_as, monkeypatch, kind):
    driver, path, asked = open_lab("race"), saving_as("mine"), []
    driver.edit({"steps": 111})
    save = driver.window.files.save if kind == "scene" else writer_of(driver, "Mine").save

    def answer(*_arguments):
        asked.append(True)
        return QMessageBox.StandardButton.Yes if len(asked) > 1 else QMessageBox.StandardButton.No

    monkeypatch.setattr(QMessageBox, "question", answer)
    save()
    save()
    assert not asked
    path.write_text(path.read_text().replace("111", "999"))
    save()
    assert "999" in path.read_text()
    save()
    assert "111" in path.read_text()


def test_no_file_looks_changed_just_for_having_been_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(QMessageBox, "question", lambda *_arguments: pytest.fail("It asked."))
    paths = list((Path(__file__).parents[2] / "fixtures" / "format-1").glob("*.slopewise"))
    copy = tmp_path / "copy.slopewise"
    scenes = [scene for lab in LABS for scene in presets(lab).values()]
    for known in (*map(load, (*paths, *course().values())), *scenes):
        (save_lesson if isinstance(known, Lesson) else save_scene)(known, copy)
        assert file_dialogs.may_replace(None, copy, known)


def test_a_second_window_keeps_the_first_ones_answers():
    def answered(name):
        return [progress.Answer(step=0, identity=name, question="?", given=name, expected="", right=False)]

    first, second = progress.ProgressFile(pytest.fail), progress.ProgressFile(pytest.fail)
    first.keep("lesson", progress.Record(answers=answered("first"), finished=True))
    second.keep("lesson", progress.Record(step=3, answers=answered("second")))
    record = progress.load().lessons["lesson"]
    assert ([each.given for each in record.answers], record.step) == (["first", "second"], 3)
    assert record.finished


def test_the_editor_changes_language_with_its_lesson_in_hand(open_lab, saving_as):
    driver, path = open_lab("softmax"), saving_as("lesson")
    old = writer_of(driver, "Saved")
    old.save()
    assert load(path).title.startswith("lesson 2")
    QTest.keyClicks(old.fields["text"], " and more")
    lesson, english = old.lesson, old.steps.accessibleName()
    language.speak("zh_CN")
    driver.window.restyle()
    driver.settle()
    editor = driver.window.lessons.editor
    assert editor.steps.accessibleName() != english
    assert (editor.lesson, editor.path, editor.unsaved, editor.isVisible()) == (lesson, path, True, True)
    language.speak("en")
