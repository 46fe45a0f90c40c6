"""The list of steps, the jump by number, and runs that go by clicks."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.lessons.player import Phase
from app.shell.driver import wait, wait_until
from compute.core.jobs import JobHandle
from compute.homework.students_copy import save_students_copy
from tests.bowl_homework import bowl


def press(driver, *keys):
    for key in keys:
        driver.press(key)
    return driver.window.lessons.player


def thumbnails_of(driver):
    thumbnails = driver.window.presenter.steps.thumbnails
    wait(0.05)
    wait_until(lambda: not thumbnails.busy)
    return thumbnails


@pytest.fixture
def slow_double_press(qapp):
    hints = QApplication.styleHints()
    usual = hints.mouseDoubleClickInterval()
    hints.setMouseDoubleClickInterval(10**6)
    yield
    hints.setMouseDoubleClickInterval(usual)


def test_a_student_opens_the_list_and_clicks_a_step(student):
    student.click(student.button("List of steps (G)"))
    steps, lesson = student.window.presenter.steps.sheet.steps, student.window.lessons.player.lesson
    thumbnails = thumbnails_of(student)
    pictures = [thumbnails.of(lesson, index) for index in range(len(lesson.steps))]
    assert [not picture.isNull() for picture in pictures] == [True] * 5 + [False, True]
    assert pictures[0].toImage() != pictures[2].toImage()
    assert student.scene.view.frame == 2
    student.click(steps.viewport(), steps.visualItemRect(steps.item(3)).center())
    assert student.window.presenter.steps.sheet is None
    assert student.scene.lab == "board"
    assert press(student, "G", "Left", "Return").index == 2


def test_nothing_in_the_list_gives_away_the_open_question(lecturer):
    player = press(lecturer, "2", "Return", "G")
    steps = lecturer.window.presenter.steps.sheet.steps
    thumbnails = thumbnails_of(lecturer)
    assert [steps.item(row).text() for row in (1, 2)] == ["2. A choice", "3. "]
    assert thumbnails.of(player.lesson, 2) is None
    asked = thumbnails.of(player.lesson, 1).toImage()
    press(lecturer, "A")
    assert player.predicting
    press(lecturer, "Escape", "PgDown", "G")
    assert lecturer.window.presenter.steps.sheet.steps.item(2).text() == "3. It falls"
    # The two steps end on the same picture.
    assert thumbnails_of(lecturer).of(player.lesson, 2).toImage() != asked


def test_a_jump_does_not_wait_for_a_thumbnail(open_lab, tmp_path, monkeypatch):
    monkeypatch.setattr("app.worker.link.STALL_SECONDS", float("inf"))
    driver = open_lab("race")
    driver.window.lessons.start_shipped("momentum", 0)
    thumbnails = driver.window.presenter.steps.thumbnails
    player = press(driver, "Ctrl+J", "7")
    wait_until(lambda: thumbnails._loaded)
    link, started, until = thumbnails._loaded.link, tmp_path / "started", tmp_path / "until"
    stall = JobHandle("stall", "tests.app.worker.sample_jobs:stall")(started=started, until=until)
    link.submit([("thumbnail/stall", stall, lambda _reply: None)])
    try:
        wait_until(started.exists)
        QTest.keyClick(driver.window.windowHandle(), Qt.Key.Key_Return)
        wait_until(lambda: (player.index, player.phase) == (6, Phase.SHOWN), 120)
    finally:
        until.touch()
    assert not link.worker.process.is_alive()


def test_a_question_revealed_before_its_picture_came_still_has_its_numbers(open_lab):
    driver = open_lab("race")
    driver.window.lessons.start_shipped("momentum", 0)
    player = press(driver, "F5", "F")
    player.go_to(7)
    player.forward()
    wait_until(lambda: player.phase is Phase.PLAYING)
    assert "= 0.1" in player.text(player.step.text, asked=True)


def test_homework_lists_every_step(open_lab, tmp_path):
    save_students_copy(bowl(), path := tmp_path / "week5.slopewise")
    driver = open_lab("race")
    driver.drop(path)
    driver.type(driver.window.lessons.recap.name, "Lin")
    driver.type(driver.window.lessons.recap.student, "B1104")
    player = press(driver, "Ctrl+J", "2", "Return", "G")
    assert (player.index, player.predicting, driver.window.lessons.recap) == (1, True, None)
    assert driver.window.presenter.steps.sheet.steps.item(2).text() == f"3. {player.lesson.steps[2].title}"
    assert thumbnails_of(driver).of(player.lesson, 2)
    assert press(driver, "A", "Escape").answers() == {}


def test_a_digit_answers_an_open_choice_and_else_starts_a_number(lecturer):
    player = press(lecturer, "2", "Return")
    assert player.index == 1
    press(lecturer, "2")
    assert (player.index, player.missed) == (1, 1)
    assert press(lecturer, "G", "9", "4", "Return").index == 3
    assert press(lecturer, "1", "Escape").index == 3
    assert lecturer.window.presenter.active


def test_a_number_of_two_digits(open_lab):
    driver = open_lab("backprop")
    driver.window.lessons.start_shipped("backprop", 0)
    assert press(driver, "Ctrl+J", "1", "2", "Return").index == 11


def test_a_clicker_alone_opens_the_list_and_chooses(lecturer, slow_double_press):
    player = press(lecturer, ".", ".", "PgDown", "PgDown", "PgDown", "PgUp")
    assert (player.index, lecturer.window.presenter.blank.isHidden()) == (0, True)
    assert press(lecturer, ".").index == 2
    assert lecturer.window.presenter.blank.isHidden()


def test_with_a_display_of_their_own_the_hall_does_not_see_the_list(lecturer, monkeypatch):
    window = lecturer.window
    monkeypatch.setattr("app.lessons.displays.lecturers_display", window.screen)
    window.presenter.place()
    wait_until(window.isActiveWindow)
    player, steps = press(lecturer, "2", "Return", "G", "PgDown"), window.presenter.notes.steps
    assert (player.index, window.presenter.steps.sheet) == (1, None)
    assert steps.currentItem().text() == "3. It falls"
    assert press(lecturer, "Return").index == 2
    steps.scrollToTop()
    lecturer.click(steps.viewport(), steps.visualItemRect(steps.item(0)).center())
    assert player.index == 0


def test_the_clicker_works_in_the_notes_after_the_menus_are_built_again(student):
    presenter = student.window.presenter
    presenter.open_notes()
    student.window.restyle()
    student.settle()
    presenter.notes.activateWindow()
    wait_until(presenter.notes.isActiveWindow)
    QTest.keyClick(presenter.notes.windowHandle(), Qt.Key.Key_PageDown)
    assert student.view.frame == 3


def test_a_step_can_go_one_frame_for_each_click(student):
    player, frames = student.window.lessons.player, []
    assert student.window.lessons.band.next.text() == "Next frame"
    for key in ("PgDown", "PgDown", "PgUp", "PgDown", "PgDown", "PgUp", "PgDown"):
        student.press(key)
        frames.append(student.view.frame)
    assert (frames, player.index, player.phase) == ([3, 4, 3, 4, 5, 4, 5], 0, Phase.SHOWN)
    assert press(student, "PgDown").index == 1


@pytest.mark.parametrize("key", ["End", "Space"])
def test_a_run_is_finished_at_the_steps_own_last_frame(student, key):
    player = press(student, key)
    assert (student.view.frame, player.phase) == (5, Phase.SHOWN)


def test_the_lecturers_switch_holds_every_run_and_lets_it_go(lecturer):
    player = press(lecturer, "F", "2", "Return", "PgDown", "PgDown")
    assert (player.index, player.phase, lecturer.view.frame) == (1, Phase.PLAYING, 1)
    assert press(lecturer, "G") and lecturer.window.presenter.steps.sheet.steps.item(2).text() == "3. "
    press(lecturer, "Escape", "F")
    assert (player.phase, lecturer.view.frame) == (Phase.SHOWN, 12)
    press(lecturer, "F", "PgDown", "PgUp")
    assert (player.index, player.phase) == (1, Phase.ASKING)
    press(lecturer, "F5", "PgDown")
    assert lecturer.view.frame == 12
