import pytest
from PySide6.QtGui import QColor

from app.widgets import theme


def contrast(one, other):
    """WCAG 2's ratio."""

    def luminance(colour):
        parts = [
            v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in QColor(colour).getRgbF()[:3]
        ]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    low, high = sorted(map(luminance, (one, other)))
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("look", [theme.LIGHT, theme.DARK])
def test_text_and_lines_stand_out(look):
    for colour in (
        look.ink,
        look.muted,
        look.accent,
        look.forward,
        look.backward,
        look.good,
        look.bad,
        *look.series,
    ):
        assert contrast(colour, look.paper) >= 4.5, colour
    for colour in (look.ink, look.muted, look.accent, look.forward, look.backward, look.good, look.bad):
        assert contrast(colour, look.panel) >= 4.5, colour
    assert contrast(look.faint, look.paper) >= 3
