"""What a lecturer's keys do in the middle of the course."""

from PySide6.QtTest import QTest

from app.lessons.player import Phase
from compute.lessons.lesson import course, load_lesson


def at_first(driver, name, kind):
    steps = load_lesson(course()[name]).steps
    index = next(index for index, step in enumerate(steps) if step.question and step.question.kind == kind)
    driver.window.lessons.start_shipped(name, index)
    driver.settle()
    return driver.window.lessons.player


def test_the_next_lesson_opens_at_its_start_and_one_press_goes_back(open_lab):
    driver, (first, second, *_rest) = open_lab("race"), course()
    lessons, last = driver.window.lessons, len(load_lesson(course()[first]).steps) - 1
    lessons.start_shipped(second, 3)
    lessons.start_shipped(first, last)
    while lessons.player.key == first:
        driver.press("PgDown")
    assert (lessons.player.key, lessons.player.index) == (second, 0)
    driver.press("PgUp")
    assert (lessons.player.key, lessons.player.index) == (first, last)


def test_no_key_answers_a_question_that_is_out_of_sight(open_lab):
    driver = open_lab("race")
    player = at_first(driver, "momentum", "choice")
    driver.press("Ctrl+5")
    driver.press("1")
    driver.click(driver.button("Back to the step"))
    driver.press("F5")
    for key in "BAB":
        driver.press(key)
    assert player.phase is Phase.ASKING
    driver.press("2")
    assert (player.given, player.missed) in ((1, None), (None, 1))


def test_an_answer_that_was_typed_but_not_entered_counts(open_lab):
    driver = open_lab("race")
    player = at_first(driver, "edges", "number")
    QTest.keyClicks(driver.window.lessons.band.field, "0.25")
    driver.press("Ctrl+D")
    assert driver.window.lessons.band.field.text() == "0.25"
    driver.press("PgDown")
    assert player.missed == 0.25


def test_a_challenge_keeps_its_scene_in_another_view_and_is_marked_on_returning(open_lab):
    driver = open_lab("backprop")
    player = at_first(driver, next(iter(course())), "challenge")
    driver.click(driver.button("Training"))
    driver.edit({"activation": "tanh"})
    assert "marked in the view “Training problems”" in driver.window.lessons.band.prompt.text()
    driver.click(driver.button("Training problems"))
    assert player.solved


def test_a_training_set_alone_does_not_tell_the_loss_on_all_the_data(open_lab):
    driver = open_lab("generalization", preset="one-draw")
    true_loss = f"{driver.view.facts()['true_loss'].value:.3f}"
    assert true_loss in driver.view.losses.text()
    driver.press("Home")
    assert true_loss not in driver.view.losses.text()
