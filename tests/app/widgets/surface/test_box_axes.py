from itertools import combinations

import pytest

from app.widgets.surface.box_axes import BoxAxes


@pytest.mark.parametrize("azimuth", [0, 30, 90, 180])
def test_no_name_or_number_on_the_box_covers_another(open_lab, monkeypatch, azimuth):
    drawn, draw = [], BoxAxes.draw_in_front
    monkeypatch.setattr(BoxAxes, "draw_in_front", lambda axes: (draw(axes), drawn.append(axes.written)))
    driver = open_lab("race")
    driver.edit({"view.camera.azimuth": azimuth, "view.camera.elevation": 20})
    driver.window.grab()
    assert len(drawn[-1]) > 6
    assert not any(
        one.adjusted(1, 1, -1, -1).intersects(other.adjusted(1, 1, -1, -1))
        for one, other in combinations(drawn[-1], 2)
    )
