import numpy as np
import pytest
from PIL import Image

from compute.core.errors import Refusal
from compute.labs.board.scene import PICTURE
from compute.labs.registry import LABS
from compute.lessons import marking
from compute.lessons.lesson import load_lesson, parse_lesson, save_lesson

BOARD = {"lab": "board", "text": "First:\n$$\\frac{a}{b} = c$$"}
CHOICE = {"ask": "Which?", "choices": [{"text": "one"}, {"text": "two", "correct": True}]}


def test_the_step_after_a_board_carries_on_from_the_last_lab(tmp_path):
    race = {"scene": {"lab": "race", "steps": 77}}
    asking = {"scene": BOARD, "question": CHOICE, "reveal": {"text": "Then"}}
    lesson = parse_lesson({"steps": [race, {"scene": BOARD}, asking, {}, {"scene": {"steps": 5}}]})
    assert lesson.steps[2].reveal.text == "Then"
    assert lesson.steps[3].scene == lesson.steps[0].scene
    assert lesson.steps[4].scene.steps == 5
    save_lesson(lesson, tmp_path / "a.slopewise")
    assert load_lesson(tmp_path / "a.slopewise") == lesson


def test_with_no_lab_before_it_the_step_after_a_board_must_name_one():
    with pytest.raises(Refusal, match=r"Step 2.*must name its lab"):
        parse_lesson({"steps": [{"scene": BOARD}, {}]})


def test_a_choice_on_a_board_is_marked_with_no_window():
    (step,) = parse_lesson({"steps": [{"scene": BOARD, "question": CHOICE}]}).steps
    facts = LABS[step.scene.lab].readout(step.ending()).facts()
    assert [marking.is_right(step, given, facts) for given in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    "keys",
    [
        {"question": {"kind": "number", "ask": "?", "fact": "loss"}},
        {"question": {"ask": "?", "choices": [{"text": "a", "when": [{"fact": "x", "equals": 1}]}] * 2}},
        {"claims": [{"fact": "loss", "below": 1}]},
    ],
)
def test_what_needs_a_run_is_refused(keys):
    with pytest.raises(Refusal, match=r"Step 1.*no run to check"):
        parse_lesson({"steps": [{"scene": BOARD} | keys]})


def test_a_photograph_is_turned_upright_and_reduced(tmp_path):
    sideways, exif = np.zeros((1500, 3000, 3), np.uint8), Image.Exif()
    sideways[:, :1500, 0], exif[0x0112] = 255, 6  # To be turned clockwise, which brings its left to the top.
    Image.fromarray(sideways).save(tmp_path / "a.jpg", exif=exif)
    pixels = PICTURE(path=tmp_path / "a.jpg").result()
    assert pixels.shape == (2560, 1280, 3)
    assert pixels[0, 0, 0] > 250 > 5 > pixels[-1, 0, 0]


@pytest.mark.parametrize(("ink", "sheet"), [("black", 255), ("blue", 255), ("white", 20)])
@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_transparent_drawing_gets_a_sheet_on_which_it_shows(tmp_path, ink, sheet, mode):
    drawing = Image.new("RGBA", (20, 20))
    drawing.paste(ink, (5, 5, 15, 6))
    drawing.convert(mode).save(tmp_path / "a.png")
    assert PICTURE(path=tmp_path / "a.png").result()[0, 0, 0] == sheet


def test_a_chart_with_white_axes_and_black_labels_gets_a_white_sheet(tmp_path):
    chart = Image.new("RGBA", (50, 50))
    chart.paste("white", (5, 5, 45, 45))
    chart.paste("black", (10, 47, 30, 48))
    chart.save(tmp_path / "a.png")
    assert PICTURE(path=tmp_path / "a.png").result()[0, 0, 0] == 255


@pytest.mark.parametrize(("name", "reason"), [("gone.png", "cannot be opened"), ("a.svg", "Try PNG or JPEG")])
def test_a_picture_that_cannot_be_shown_is_named(tmp_path, name, reason):
    (tmp_path / "a.svg").write_text("<svg/>")
    with pytest.raises(Refusal, match=f"{name}.*{reason}"):
        PICTURE(path=tmp_path / name).result()
