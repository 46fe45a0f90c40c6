"""ziamath, relieved of three kinds of repeated work, which were most of its time."""

from functools import lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import ziamath
from ziafont.glyph import SimpleGlyph
from ziamath import operators, styles
from ziamath.nodes.mrow import Mrow
from ziamath.nodes.mtable import Mtable
from ziamath.nodes.nodetools import elementtext

FONT = Path(ziamath.__file__).parent / "fonts" / "STIXTwoMath-Regular.ttf"
_STRETCHY = {text for (text, _form), traits in operators.operators.items() if "stretchy" in traits}
_measure_row = Mrow._get_height_nostretch
_set_table = Mtable._setup
_write_glyph = SimpleGlyph.svgpath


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


@lru_cache(maxsize=1000)
def _outline(glyph: SimpleGlyph, scale: float) -> Element | None:
    return _write_glyph(glyph, 0, 0, scale)


def _move_outline(
    glyph: SimpleGlyph, x0: float = 0, y0: float = 0, scale_factor: float = 1
) -> Element | None:
    """ziafont would write out every point of a letter again for each place where it stands."""
    if (outline := _outline(glyph, scale_factor)) is None:
        return None
    return Element("path", outline.attrib, transform=f"translate({x0:.3f} {y0:.3f})")


SimpleGlyph.svgpath = _move_outline  # type: ignore[assignment, method-assign]
Mtable._setup = _set_with_room
Mrow._get_height_nostretch = _measure_if_needed
styles.asdict = vars  # It deep-copies the parent's style for every node, and then only reads it.
ziamath.config.svg2 = False  # Qt cannot draw the symbols of SVG 2.


def svg(latex: str, size: int, colour: str) -> bytes:
    return ziamath.Latex(latex, size=size, color=colour).svg().encode()
