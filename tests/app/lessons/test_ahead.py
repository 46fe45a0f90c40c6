from app.lessons.ahead import TypesettingAhead
from app.shell.driver import wait_until
from app.system import typesetter

LESSON = """
title = "Ahead"
[[steps]]
text = "No formula yet."
scene = { lab = "softmax" }
[[steps]]
text = "Now $q_{81} + 17$ and **bold $q_{82}$**."
"""


def test_the_next_step_needs_no_typesetting(open_lab, path, monkeypatch):
    driver = open_lab("softmax")
    driver.drop(path)
    wait_until(lambda: not driver.window.lessons.player.findChild(TypesettingAhead).isActive())
    typeset, usual = [], typesetter.svg
    monkeypatch.setattr(typesetter, "svg", lambda latex, *rest: typeset.append(latex) or usual(latex, *rest))
    driver.press("PgDown")
    assert "q_{81}" in driver.window.lessons.band.words.text()
    assert not [latex for latex in typeset if "q_{8" in latex]
