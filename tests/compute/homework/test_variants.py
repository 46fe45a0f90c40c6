import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compute.homework.checks import WARNINGS
from compute.homework.variants import drawn_values, readable_values, settings_to_vary, variant
from compute.labs.registry import LABS
from compute.lessons.lesson import Step
from tests.bowl_homework import LESSON, bowl, end_of_descent


def test_a_variant_is_fixed_for_ever_by_the_title_the_range_and_the_id():
    digest = hashlib.sha256(b'["abowl", "racers.0.lr", [0.01, 0.05], "b1104"]').hexdigest()
    expected = (10 + int(digest, 16) % 41) / 1000
    for spelling in ("b1104", " B1104 ", "Ｂ１１０４", "b 1104\u200b"):
        assert variant(bowl(), spelling).steps[2].scene.racers[0].lr == expected


def test_students_get_different_values_and_leading_zeros_count():
    step = bowl().steps[2]
    plain, padded = (
        [drawn_values("A", step, f"{n:{form}}")["racers.0.lr"] for n in range(99)] for form in ("", "03")
    )
    assert len(set(plain)) > 30
    assert plain != padded


@pytest.mark.parametrize(
    ("low", "high", "whole", "expected"),
    [
        (0.01, 0.05, False, [n / 1000 for n in range(10, 51)]),
        (-3.5, -1.0, False, [n / 10 for n in range(-35, -9)]),
        (3.0, 6.0, True, [3, 4, 5, 6]),
        (100.0, 900.0, True, list(range(100, 901, 10))),
        (0.001, 0.1, False, [n / 10000 for n in range(10, 100)] + [n / 1000 for n in range(10, 101)]),
        (1.0, 200.0, True, [*range(1, 100), *range(100, 201, 10)]),
    ],
)
def test_values_are_round(low, high, whole, expected):
    assert list(readable_values(low, high, whole)) == expected


@given(st.lists(st.floats(-1e12, 1e12), min_size=2, max_size=2, unique=True).map(sorted))
def test_any_range_has_values_and_all_lie_in_it(ends):
    values = readable_values(*ends, False)
    assert values
    assert ends[0] <= values[0] <= values[-1] <= ends[1]


def test_the_answers_scene_follows_the_variant_except_where_it_has_its_own_value():
    text = LESSON.replace('title = "Faster"', 'vary = { "start.0" = [1, 2], "racers.0.lr" = [0.001, 0.002] }')
    step = variant(bowl(text), "7").steps[4]
    assert 1 <= step.reveal.start[0] == step.scene.start[0] <= 2
    assert step.scene.racers[0].lr <= 0.002
    assert step.reveal.racers[0].lr == 0.0937


@pytest.mark.parametrize("lab", LABS)
def test_the_settings_on_offer_can_be_varied(lab):
    scene = LABS[lab].default_scene()
    keys = settings_to_vary(scene)
    assert keys
    for key, ends in keys.items():
        assert Step(scene=scene, vary={key: ends}).vary
    assert not [key for key in keys if key.startswith("view") or key == "racers.0.rho"]


def test_a_fraction_whose_default_is_written_as_a_whole_number_is_drawn_as_a_fraction():
    step = Step(scene=LABS["networks"].default_scene(), vary={"racers.0.dropout": (0.0, 0.5)})
    assert 0 < max(drawn_values("A", step, student)["racers.0.dropout"] for student in "abc") <= 0.5


def warnings_with(old, new):
    assert old in LESSON
    return [line for line in WARNINGS(lesson=bowl(LESSON.replace(old, new))).result() if ": " in line]


def test_a_sound_lesson_has_no_unsolvable_variant():
    assert warnings_with("A bowl", "A sound bowl") == []


def test_the_variants_in_which_a_challenge_is_already_solved_are_counted():
    (line,) = warnings_with('title = "Faster"', "vary.racers.0.lr = [0.02, 0.08]")
    ends = [end_of_descent(rate / 1000) for rate in range(20, 81)]
    solved = sum(x**2 + 4 * y**2 < 0.01 for x, y in ends)
    assert line.startswith(
        f"Step 5: The challenge is already solved at the start. This is so for {solved} of the 61"
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('title = "Faster"', 'vary = { "start.0" = [-90, -3] }', "Step 5: Your solution misses the goals."),
        ("reveal.racers.0.lr = 0.0937", "", "Step 5: The challenge has no solution to try."),
        ('"racer1_loss", below = 1 }', '"racer1_loss", below = 0.1 }', "Step 2: No choice is right."),
        ("worth = 2.5", "within = 0.05", "Step 3: The answer is smaller than the difference"),
        ("worth = 2.5", "cover = true", "Step 3: Its picture stays hidden"),
        ("24.321", "26", "Step 2: A claim of the step does not hold."),
        ('fact = "racer1_loss"\n', 'fact = "racer1_los"\n', "Step 3: The lesson uses “racer1_los”"),
    ],
)
def test_what_cannot_be_solved_is_named(old, new, said):
    assert [line[: len(said)] for line in warnings_with(old, new)] == [said]


def test_a_number_that_is_not_finite_in_some_variants_is_named():
    text = LESSON.replace('fact = "racer1_loss"\n', 'fact = "racer1_steps_to_target"\n')
    lines = WARNINGS(lesson=bowl(text.replace("steps = 30", "steps = 30\ntarget = 0.5"))).result()
    assert any(line.startswith("Step 3: The answer is not a finite number. This is so for") for line in lines)
