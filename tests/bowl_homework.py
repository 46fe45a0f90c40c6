"""A lesson with every kind of question, on a bowl where gradient descent has a closed form."""

import tomllib

import tomli_w

from compute.homework.variants import variant
from compute.lessons.lesson import parse_lesson

LESSON = """
title = "A bowl"
recap = ["SECRET recap"]

[[steps]]
scene = { lab = "board", text = "The loss is $x^2 + 4y^2$." }
notes = "SECRET notes"
why = "SECRET why"

[[steps]]
title = "Which way"
text = "The rate is [[racer1_lr]]."
play = [0, -1]
claims = [{ fact = "start_loss", at_least = 24.321 }]
after = { point = { panel = "map", at = [0, 0], text = "SECRET after" } }
[steps.scene]
lab = "race"
note = "SECRET note"
formula = "x^2 + 4y^2"
start = [-3, 2]
steps = 30
domain = [[-4, 4], [-3, 3]]
racers = [{ optimizer = "gd", lr = 0.02 }]
view.racer = 0
[steps.question]
ask = "Does the loss end below 1?"
reason = "SECRET reason"
hint = "SECRET hint"
choices = [
  { text = "No", when = [{ fact = "racer1_loss", at_least = 1 }], hint = "SECRET choice" },
  { text = "Yes", when = [{ fact = "racer1_loss", below = 1 }], correct = true },
]

[[steps]]
title = "The loss"
play = [0, -1]
vary.racers.0.lr = [0.01, 0.05]
[steps.question]
kind = "number"
ask = "With the rate [[racer1_lr]], what is the last loss?"
fact = "racer1_loss"
tolerance = 0.00123
worth = 2.5
slips = [{ value = 77.7, hint = "SECRET slip" }]

[[steps]]
title = "The end"
play = [0, -1]
enlarge = "map"
vary = { "start.0" = [-3.5, -1] }
question = { kind = "point", ask = "Where does it end?", fact = "racer1_point", within = 0.0456 }

[[steps]]
title = "Faster"
reveal.racers.0.lr = 0.0937
[steps.question]
kind = "challenge"
ask = "Make the last loss lower than 0.01."
goals = [{ fact = "racer1_loss", below = 0.01 }]
free = ["racers.0.lr"]

[[steps]]
text = "That is all."
"""


def bowl(text: str = LESSON):
    return parse_lesson(tomllib.loads(text))


def end_of_descent(lr: float = 0.02, x: float = -3) -> tuple[float, float]:
    return x * (1 - 2 * lr) ** 30, 2 * (1 - 8 * lr) ** 30


def right_answers(student: str) -> dict:
    steps = variant(bowl(), student).steps
    x, y = end_of_descent(lr=steps[2].scene.racers[0].lr)
    return {2: 2, 3: x**2 + 4 * y**2, 4: end_of_descent(x=steps[3].scene.start[0]), 5: {"racers.0.lr": 0.1}}


def hand_in(student, answers: dict | None = None, **keys) -> bytes:
    answers = right_answers(str(student)) if answers is None else answers
    entries = [{"step": step, "given": given} for step, given in answers.items()]
    return tomli_w.dumps(
        {"id": student, "name": "王小明", "lesson": "A bowl", "answers": entries} | keys
    ).encode()
