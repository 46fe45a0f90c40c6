import dataclasses

import pytest

from app.system import typesetter
from compute.formula import parse
from compute.surfaces.gallery import GALLERY

FENCED = (
    r"\left( \frac{a}{b} \right)^2 + \left| \sum_{i=1}^{N} x_i \right|",
    r"H = \begin{pmatrix} 1 & \frac{1}{2} \\ 3 & 4 \end{pmatrix}",
    r"\sqrt{\alpha (\sigma^{t-1})^2 + \left\| \frac{g}{2} \right\|} \{ [x] \} |y|",
)


@pytest.mark.parametrize("latex", [*FENCED, *(parse(each.formula).latex for each in GALLERY.values())])
def test_the_shortcuts_change_nothing(monkeypatch, latex):
    quick = typesetter.svg(latex, 40, "#123456")
    monkeypatch.setattr(typesetter.Mrow, "_get_height_nostretch", typesetter._measure_row)
    monkeypatch.setattr(typesetter.styles, "asdict", dataclasses.asdict)
    assert quick == typesetter.svg(latex, 40, "#123456")
