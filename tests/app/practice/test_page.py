import pytest
from PySide6.QtWidgets import QApplication

from app.document import preferences
from app.practice.page import PracticePage
from app.practice.records import keep, records
from app.shell.practice import open_practice
from compute.practice.catalogue import TOPICS
from compute.practice.record import Outcome
from scripts.layout import problems

ON_THE_PAGE = [name for name, topic in TOPICS.items() if not topic.lab]


@pytest.fixture
def practise(open_lab):
    def practise(topic):
        driver = open_lab("softmax")
        open_practice(driver.window, topic)
        driver.settle()
        return driver, driver.window.findChild(PracticePage)

    return practise


def go_to(driver, page, number):
    driver.type(page.number_field, str(number))


def test_a_slip_is_named_and_a_second_try_is_not_right_at_first(open_lab):
    driver = open_lab("softmax")
    driver.press("Ctrl+P")
    page = driver.window.findChild(PracticePage)
    driver.press("Down")
    driver.press("Down")
    driver.press("Down")
    sheet, key = page.sheet, page.problem.key
    assert (page.title.text(), sheet.heading.text()) == ("Momentum", "What to use")
    driver.type(None, f"{dict(key.slips)['undamped']:.3g}")
    assert "Multiply it by λ" in sheet.feedback.text()
    assert "1.06" not in sheet.card.text() + sheet.givens.text() + sheet.feedback.text()
    driver.type(None, "-1.2 + 0.8*(-0.2) + 0.1*3")
    assert sheet.feedback.text().startswith("✓")
    assert sheet.card.text().endswith("1.06")
    driver.press("Return")
    assert (page.number, sheet.row.field.text()) == (2, "")
    driver.type(None, f"{page.problem.key.answer:.3g}")
    assert records()["momentum"].outcomes == {"1": Outcome.CORRECTED, "2": Outcome.RIGHT}
    assert sheet.row.score.text() == "Right at the first try: 1 of 2"


def test_text_that_is_no_number_costs_no_try(practise):
    driver, page = practise("adam")
    driver.type(None, "")
    driver.type(None, "dunno")
    assert "is not a number" in page.sheet.feedback.text()
    assert records()["adam"].tried == 0


def test_a_revealed_answer_stays_revealed(practise):
    driver, page = practise("softmax")
    driver.click(page.sheet.row.reveal)
    assert page.sheet.heading.text() == "The working"
    driver.press("PgDown")
    driver.press("PgUp")
    assert (page.number, page.sheet.heading.text()) == (1, "What to use")
    assert "does not count" in page.sheet.row.score.text()
    driver.type(None, f"{page.problem.key.answer:.3g}")
    assert page.sheet.feedback.text().startswith("✓")
    assert records()["softmax"].outcomes == {"1": Outcome.REVEALED}


def test_choices_are_made_by_their_numbers(practise):
    driver, page = practise("thresholds")
    go_to(driver, page, 2)
    driver.press("Return")
    assert records()["thresholds"].tried == 0
    right = page.problem.key.answer
    driver.press(str(wrong := (right + 1) % 4 + 1))
    assert "This threshold is too" in page.sheet.feedback.text()
    assert page.sheet.row.choices[wrong - 1].text().startswith("✗")
    driver.press(str(right + 1))
    assert page.sheet.row.choices[right].text().startswith("✓")
    driver.press("Return")
    assert (page.number, records()["thresholds"].outcome(2)) == (3, Outcome.CORRECTED)
    assert page.sheet.row.field.hasFocus()


def test_another_window_carries_on_and_remembers_a_miss(practise):
    driver, page = practise("adagrad")
    driver.press("PgDown")
    driver.press("PgDown")
    driver.type(None, "12345")
    driver.window.close()
    driver, page = practise("adagrad")
    assert page.number == 2
    driver.type(None, f"{page.problem.key.answer:.3g}")
    assert records()["adagrad"].outcomes == {"1": Outcome.REVEALED, "2": Outcome.CORRECTED}


def test_keys_stay_on_the_page_until_it_is_left(practise):
    driver, page = practise("chain_rule")
    driver.edit({"steps": 77})
    scene, stops = driver.scene, set()
    for _press in range(8):
        driver.press("Tab")
        driver.press("Ctrl+Z")
        driver.press("End")
        stops.add(QApplication.focusWidget())
    row = page.sheet.row
    assert stops == {row.field, row.submit, row.reveal, page.number_field, page.lesson, page.back}
    assert driver.scene == scene
    driver.press("Esc")
    assert page.isHidden()
    driver.press("Ctrl+Z")
    assert driver.scene.steps != 77


def test_a_change_of_theme_keeps_the_question_and_the_hint(practise):
    driver, page = practise("schedules")
    go_to(driver, page, 40)
    driver.type(None, "12345")
    hint = page.sheet.feedback.text()
    driver.press("Ctrl+D")
    assert (page.number, page.sheet.feedback.text(), page.sheet.row.field.text()) == (40, hint, "12345")
    assert page.sheet.row.field.hasFocus()


def test_a_topic_leads_to_its_lesson(practise):
    driver, page = practise("sample_sizes")
    driver.click(page.lesson)
    assert page.isHidden()
    assert driver.window.lessons.player.lab == "generalization"


def test_backprop_is_practised_in_its_lab_and_counts_here(practise):
    driver, page = practise("chain_rule")
    driver.click(page.topics.buttons["backprop"])
    driver.press("Return")
    assert (page.isHidden(), driver.scene.view.name) == (True, "practice")
    row = driver.view.row
    driver.type(row.field, f"{row.question.key.answer:.3g}")
    driver.press("Return")
    driver.click(row.reveal)
    assert [*records()["backprop"].outcomes.values()] == [Outcome.RIGHT, Outcome.REVEALED]


def test_a_damaged_line_costs_only_itself():
    keep("adam", 1, Outcome.RIGHT)
    with (preferences.home() / "practice.csv").open("ab") as file:
        file.write(b"\n\xff\xfe\nunknown,1,right\nadam,2,rig")
    keep("adam", 3, Outcome.REVEALED)
    assert records()["adam"].outcomes == {"1": Outcome.RIGHT, "3": Outcome.REVEALED}


def test_practice_goes_on_when_it_cannot_be_recorded(practise):
    (preferences.home() / "practice.csv").mkdir()
    driver, page = practise("rmsprop")
    driver.press("PgDown")
    assert driver.window.notice.isVisible()
    driver.press("PgDown")
    assert page.number == 2


@pytest.mark.parametrize("topic", ON_THE_PAGE)
def test_every_kind_fits_the_page_before_and_after_its_working(practise, topic):
    driver, page = practise(topic)
    for _press in range(2 * len(TOPICS[topic].kinds)):
        assert problems(page) == [], page.number
        driver.press("PgDown")
    assert records()[topic].revealed == len(TOPICS[topic].kinds)


def test_the_choices_fit_at_the_largest_text(practise):
    driver, page = practise("hessians")
    go_to(driver, page, 3)
    for _press in range(3):
        driver.press("Ctrl+=")
    assert len(page.sheet.row.choices) == 5
    assert problems(page) == []
