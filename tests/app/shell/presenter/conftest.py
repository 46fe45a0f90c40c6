import pytest

LESSON = """
title = "A bowl"
[[steps]]
title = "The run"
text = "It ends at [[racer1_loss]]."
play = [2, 5]
by_click = true
enlarge = "map"
[steps.scene]
lab = "race"
formula = "x^2 + 4*y^2"
domain = [[-4, 4], [-4, 4]]
start = [3, 2]
steps = 12
racers = [{ optimizer = "gd", lr = 0.1 }]
[[steps]]
title = "A choice"
play = [0, -1]
question = { ask = "Does it fall?", choices = [{ text = "Yes", correct = true }, { text = "No" }] }
[[steps]]
title = "It falls"
play = [0, -1]
[[steps]]
title = "A board"
scene = { lab = "board", text = '$$L = x^2$$' }
[[steps]]
title = "A point"
enlarge = "map"
question = { kind = "point", ask = "Where?", fact = "racer1_final_point", within = 0.5 }
[[steps]]
title = "Covered"
question = { ask = "Well?", cover = true, choices = [{ text = "Yes", correct = true }, { text = "No" }] }
[[steps]]
title = "A challenge"
question = { kind = "challenge", ask = "Go", free = ["start"], goals = [{ fact = "racer1_loss", below = 0 }] }
"""


@pytest.fixture
def student(open_lab, tmp_path):
    (path := tmp_path / "bowl.slopewise").write_text(LESSON, "utf-8")
    driver = open_lab("race")
    driver.drop(path)
    assert driver.window.lessons.player, driver.window.notice.text()
    return driver


@pytest.fixture
def lecturer(student):
    student.press("F5")
    return student
