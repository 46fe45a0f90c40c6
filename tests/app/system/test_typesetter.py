import dataclasses

import numpy as np
import pytest
from PySide6.QtCore import QByteArray
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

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


def pixels(latex):
    renderer = QSvgRenderer(QByteArray(typesetter.svg(latex, 40, "#123456")))
    image = QImage(renderer.defaultSize(), QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        renderer.render(painter)
    return np.array(image.constBits(), int)


@pytest.mark.parametrize("latex", [*FENCED, r"x + \textcolor{#ff0000}{x}"])
def test_a_kept_outline_is_drawn_where_a_fresh_one_is(qapp, monkeypatch, latex):
    quick = pixels(latex)
    monkeypatch.setattr(typesetter.SimpleGlyph, "svgpath", typesetter._write_glyph)
    assert quick.min() < 100 and abs(quick - pixels(latex)).max() <= 8
