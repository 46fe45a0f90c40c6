"""ziamath, relieved of two kinds of repeated work, which were two thirds of its time."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import ziamath
from ziamath import operators, styles
from ziamath.nodes.mrow import Mrow
from ziamath.nodes.mtable import Mtable
from ziamath.nodes.nodetools import elementtext

FONT = Path(ziamath.__file__).parent / "fonts" / "STIXTwoMath-Regular.ttf"
_STRETCHY = {text for (text, _form), traits in operators.operators.items() if "stretchy" in traits}
_measure_row = Mrow._get_height_nostretch
_set_table = Mtable._setup


def _may_stretch(element: Element) -> bool:
    """Whether anything here can grow to the height of the row. An inner row has a height of its own."""
    if element.tag in ("mo", "mi"):
        return element.get("stretchy", str(elementtext(element) in _STRETCHY)).lower() != "false"
    return element.tag == "mfenced" or (element.tag != "mrow" and any(map(_may_stretch, element)))


def _measure_if_needed(row: Mrow, line: list[Element], **options: Any) -> tuple[float, float]:
    """Measuring sets the whole row once more, which doubles the work at each level of nesting."""
    return _measure_row(row, line, **options) if any(map(_may_stretch, line)) else (0, 0)


def _set_with_room(table: Mtable, **options: Any) -> None:
    """The lines of a derivation would be 3 points apart at any size of type, so fractions would touch."""
    if table.element.get("rowspacing") == "3pt":
        table.element.set("rowspacing", "0.5em")
    _set_table(table, **options)


Mtable._setup = _set_with_room
Mrow._get_height_nostretch = _measure_if_needed
styles.asdict = vars  # It deep-copies the parent's style for every node, and then only reads it.
ziamath.config.svg2 = False  # Qt cannot draw the symbols of SVG 2.


def svg(latex: str, size: int, colour: str) -> bytes:
    return ziamath.Latex(latex, size=size, color=colour).svg().encode()
