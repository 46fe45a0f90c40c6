import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidgetItem
from shiboken6 import Shiboken

from app.widgets.surface.contour_map import ContourMap
from compute.lessons.lesson import Condition


def test_a_choice_is_written_with_its_conditions_and_the_run_says_which_is_right(writer):
    writer.choose("question.kind", "Pick a choice")
    writer.type("question.ask", "What happens to the second?")
    writer.type("question.choices.0.text", "It arrives")
    assert writer.step.question is None
    assert "unfinished" in writer.editor.steps.item(0).text()
    assert writer.band.choices[0].accessibleName() == "It arrives"
    writer.type("question.choices.1.text", "It diverges")
    writer.tick("question.choices.0.correct")
    assert "✓ The right answer is A." in writer.notes()

    for index in range(2):
        writer.press("This choice's hint and conditions", index)
        writer.open_list(f"question.choices.{index}.when")
        writer.pick("racer2_status")
    writer.press("Choose from a list")
    writer.pick("minimum")
    assert [choice.when[0].equals for choice in writer.step.question.choices] == ["minimum", "diverged"]
    assert "✗ The run makes B right, which is not what you ticked." in writer.notes()
    assert "✗ This fails: the run gives diverged." in writer.notes()
    writer.type("question.choices.0.hint", "Work out one step.")
    assert writer.band.feedback.text() == "Work out one step."
    writer.tick("question.choices.0.correct")
    assert "✓ The right answer is B." in writer.notes()


def test_a_number_is_asked_for_with_a_tolerance_and_a_slip(writer):
    writer.type("text", "It ends at [[racer1_x]].")
    writer.choose("question.kind", "Type a number")
    writer.open_list("question.fact")
    writer.pick("racer1_x")
    writer.type("question.tolerance", "10")
    writer.press("Hints and more")
    writer.open_list("question.slips")
    writer.type("question.slips.0.value", "-4")
    writer.type("question.slips.0.hint", "That is the start.")
    step, x = writer.step, -4 * 0.9**20
    assert (step.text, step.question.reason, step.play) == ("", "It ends at [[racer1_x]].", (0, 20))
    expected = f"✓ The run gives {x:.4}. Answers from {1.1 * x:.4} to {0.9 * x:.4} are right."
    assert expected.replace("-", "−") in writer.notes()

    writer.driver.type(writer.band.field, "-3.9")
    assert writer.band.feedback.text() == "That is the start."
    writer.driver.click(writer.field("question.reason"))
    assert writer.band.feedback.text() == "It ends at −0.486."
    writer.choose("question.kind", "No question")
    assert writer.step.text == "It ends at [[racer1_x]]."
    writer.press("Undo")
    assert writer.step == step


@pytest.mark.parametrize(("clicked", "fact"), [((2, -3), ""), ((-4, 2), "start")])
def test_the_right_place_is_clicked_on_the_map(writer, clicked, fact):
    writer.choose("question.kind", "Click on the map")
    writer.type("question.ask", "Where?")
    writer.press("Click the place")
    canvas = writer.driver.tab.stage.findChild(ContourMap)
    writer.click_stage(canvas, canvas.to_pixel(clicked))
    question = writer.step.question
    assert (question.fact, question.ask, question.within) == (fact, "Where?", 0.8)
    assert question.place == (None if fact else pytest.approx(clicked, abs=0.1))
    assert writer.driver.scene.start == (-4, 2)

    def marked():
        return [each.at for each in writer.driver.tab.stage.findChild(ContourMap).layers["answer"][1:]]

    assert marked() == ([] if fact else [question.place])
    writer.driver.click(writer.field("question.ask"))
    assert marked() == []


def test_a_challenge_is_written_and_its_solution_is_taken_from_the_stage(writer):
    writer.choose("question.kind", "Meet a challenge")
    assert not writer.driver.window.lessons.player.solved
    writer.type("question.ask", "Get lower.")
    writer.open_list("question.goals")
    writer.pick("racer1_final_loss")
    writer.open_list("question.free")
    writer.pick("rate η")
    assert "✗ The goals are met before the student changes anything." in writer.notes()
    writer.type("question.goals.0.below", "0.05")
    assert writer.step.question.goals == (Condition(fact="racer1_final_loss", below=0.05),)
    assert writer.step.question.free == ("racers.0.lr",)

    writer.driver.edit({"racers.0.lr": 0.15, "start": (-3, 2)})
    writer.press("Use the stage as the solution")
    assert (writer.step.scene.racers[0].lr, writer.step.reveal.racers[0].lr) == (0.1, 0.15)
    assert writer.step.question.free == ("racers.0.lr", "start")
    assert {"✓ Your solution meets the goals.", "the start"} <= set(writer.notes())


def test_a_claim_says_whether_it_holds_as_it_is_typed(writer):
    writer.press("Claims")
    writer.open_list("claims")
    writer.pick("racer1_final_loss")
    assert "✓ This holds: the run gives 0.1182." in writer.notes()
    writer.type("claims.0.below", "0.1")
    assert "✗ This fails: the run gives 0.1182." in writer.notes()
    writer.choose("claims.0", "is at least")
    writer.press("Choose from a list")
    writer.pick("start_loss")
    assert writer.step.claims == (Condition(fact="racer1_final_loss", at_least="start_loss"),)
    assert writer.band.words.text().startswith("**This run does not show")
    writer.press("Claims: some fail ✗")


def test_rows_that_come_and_go_leave_no_wrapper_of_a_freed_layout_item(writer):
    """PySide would take the next object at that address for the item, and crash."""

    def wrappers():
        return sum(isinstance(each, QWidgetItem) for each in Shiboken.getAllValidWrappers())

    writer.choose("question.kind", "Pick a choice")
    before = wrappers()
    writer.press("+ Add a choice")
    writer.press("Remove", 2)
    assert wrappers() == before


def test_a_question_on_a_run_that_has_not_ended_is_still_asked_at_its_first_frame(writer):
    writer.press("Change the scene")
    writer.driver.tab.document.edit({"steps": 40, "view.frame": None})
    writer.editor.add_step()
    (kind := writer.editor.fields["question.kind"]).activated.emit(kind.findText("Pick a choice"))
    writer.driver.settle()
    assert (writer.step.play, writer.driver.view.frame) == ((0, -1), 0)


@pytest.mark.parametrize("keys", ["25", "0.25", "1e-10"])
def test_a_goal_is_typed_key_by_key_and_the_attempt_on_the_stage_stays(writer, keys):
    writer.choose("question.kind", "Meet a challenge")
    writer.open_list("question.goals")
    writer.pick("racer1_final_loss")
    writer.driver.edit({"racers.0.lr": 0.15})
    writer.driver.click(writer.field("question.goals.0.below"))
    writer.driver.press("Ctrl+A")
    for key in keys:
        QTest.keyClick(writer.driver.window.windowHandle(), key)
        writer.driver.settle()
    assert writer.step.unfinished.goals[0].below == float(keys)
    assert "Before any change, the run gives 0.1182." in writer.notes()
    writer.press("Use it as the solution")
    assert (writer.step.scene.racers[0].lr, writer.step.reveal.racers[0].lr) == (0.1, 0.15)


def test_a_number_question_at_the_first_frame_of_a_run_shows_its_picture(writer):
    writer.choose("question.kind", "Pick a choice")
    writer.press("Change the scene")
    writer.driver.press("Ctrl+L")
    writer.choose("question.kind", "Type a number")
    assert (writer.step.scene.view.frame, writer.driver.tab.mode.covered) == (0, False)
    writer.tick("question.cover")
    assert writer.driver.tab.mode.covered
    writer.open_list("question.fact")
    writer.pick("racer1_final_loss")
    writer.type("question.ask", "How low?")
    assert writer.editor.steps.item(1).text() == "2. Race · How low?"


def test_a_number_question_on_a_still_picture_hides_it(writer):
    writer.press("Change the scene")
    writer.driver.open("softmax", "shares")
    writer.driver.press("Ctrl+L")
    assert writer.driver.view.frames() == 1
    writer.choose("question.kind", "Type a number")
    assert writer.field("question.cover").isChecked()


def test_a_word_is_typed_as_it_is_shown_and_one_that_cannot_occur_is_refused(writer):
    writer.press("Claims")
    writer.open_list("claims")
    writer.pick("racer2_status")
    writer.type("claims.0.equals", "On a plateau")
    assert writer.step.claims[0].equals == "plateau"
    writer.type("claims.0.equals", "converged")
    writer.driver.press("Return")
    assert writer.step.claims[0].equals == "plateau"
    assert writer.editor.fields["claims.0.equals"].text() == "on a plateau"


def test_only_students_are_told_to_undo_a_change_that_a_challenge_keeps_fixed(writer):
    driver = writer.driver
    writer.choose("question.kind", "Meet a challenge")
    writer.type("question.ask", "Get lower.")
    writer.open_list("question.goals")
    writer.pick("racer1_final_loss")
    writer.type("question.goals.0.below", "0.05")
    driver.edit({"racers.0.lr": 0.15})
    assert writer.band.prompt.text().endswith("use it as the solution.")
    writer.press("Use it as the solution")
    driver.press("F5")
    driver.press("PgUp")
    driver.edit({"steps": 30})
    assert "Undo it" in writer.band.prompt.text()


def test_a_fact_can_be_picked_while_the_facts_are_computed_again(writer):
    writer.press("Claims")
    writer.open_list("claims")
    writer.editor.desk.evidence.follow(None)
    writer.pick("racer1_final_loss")
    assert writer.step.claims == (Condition(fact="racer1_final_loss", at_least=0),)
