from app.lessons.editor.words import words_of
from compute.core.facts import Fact
from compute.lessons.lesson import course, shipped_lesson
from compute.runs.results import STATUSES


def offered(name, word):
    return words_of(name, {name: Fact("", word)})


def test_every_outcome_of_a_descent_is_offered():
    assert set(offered("newton_status", "diverged")) == set(STATUSES)


def test_views_that_share_a_name_keep_their_own_words():
    assert [set(offered("verdict", word)) for word in ("bad", "short")] == [
        {"good", "bad"},
        {"enough", "short"},
    ]


def test_every_word_that_the_course_uses_is_offered():
    conditions = []
    for step in (step for name in course() for step in shipped_lesson(name).steps):
        conditions += step.claims
        if step.question:
            conditions += [
                *step.question.goals,
                *(each for choice in step.question.choices for each in choice.when),
            ]
    worded = {(each.fact, each.equals) for each in conditions if isinstance(each.equals, str)}
    assert len(worded) > 20
    assert [pair for pair in worded if not offered(*pair)] == []
