import pytest

from tests.writing import Writer

BOWL = {
    "formula": "0.5x^2 + 5y^2",
    "start": (-4, 2),
    "domain": ((-5, 5), (-5, 5)),
    "steps": 20,
    "racers": [{"optimizer": "gd", "lr": 0.1}, {"optimizer": "gd", "lr": 0.3}],
}


@pytest.fixture
def writer(open_lab):
    """With one step, of two descents into a bowl. The first has x = −4 × 0.9ⁿ, and the second diverges."""
    driver = open_lab("race")
    driver.edit(BOWL)
    driver.press("Ctrl+L")
    return Writer(driver)
