import math

import pytest

from compute.core.errors import Refusal
from compute.practice.marking import Verdict, read_answer
from compute.practice.problem import key_of
from compute.practice.record import Outcome, Record


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("−0.25", -0.25),
        ("0,5", 0.5),
        ("37.5%", 0.375),
        ("3/8", 0.375),
        ("３／８", 0.375),
        ("1e-3", 0.001),
        ("ln(20)/0.5", math.log(20) / 0.5),
        ("1 - 0.5/sqrt(2)", 1 - 0.5 / 2**0.5),
    ],
)
def test_answers_are_read_as_students_type_them(text, value):
    assert read_answer(text) == pytest.approx(value)


@pytest.mark.parametrize("text", ["dunno", "x + 1", "1/0", "ln(-1)", "2 +", "1,234", "%", "9^9^9^9"])
def test_what_is_no_number_is_refused(text):
    with pytest.raises(Refusal):
        read_answer(text)


def test_a_short_answer_is_asked_for_again_without_costing_the_first_try():
    key = key_of(0.1192, {}, half=0.0596)
    assert key.mark(0.12) == Verdict(False, "figures")
    assert Outcome.OPEN.after(key.mark(0.12)).after(key.mark(0.119)) is Outcome.RIGHT
    assert Outcome.OPEN.after(key.mark(0.13)).after(key.mark(0.119)) is Outcome.CORRECTED
    assert key.mark(-0.119) == Verdict(False, "sign")


def test_a_count_must_be_exact():
    key = key_of(611, {}, True, down=610, fraction=610.3)
    assert [key.mark(each) for each in (611, 610, 610.3, 612)] == [
        Verdict(True),
        Verdict(False, "down"),
        Verdict(False, "fraction"),
        Verdict(False),
    ]


def test_a_key_whose_values_could_be_confused_is_unfair():
    assert key_of(1, {}, first=2, second=3).is_fair
    for first, second in ((1.01, 3), (2, 2.02), (-1, 3), (math.nan, 3)):
        assert not key_of(1, {}, first=first, second=second).is_fair


def test_a_bad_start_can_be_outgrown():
    def record(*outcomes):
        return Record({str(number): outcome for number, outcome in enumerate(outcomes, 1)})

    start = [Outcome.REVEALED, Outcome.CORRECTED] * 10
    assert not record(*start[:2]).weak
    assert record(*start[:3]).weak
    assert record(*start, *[Outcome.RIGHT] * 5).weak
    later = record(*start, *[Outcome.RIGHT] * 6)
    assert (later.weak, later.tried, later.right_at_first_try, later.revealed) == (False, 26, 6, 10)
