"""A view's frames as a GIF."""

import io
from dataclasses import astuple

import numpy as np
from PIL import Image, ImageColor

from app.export.figure import picture
from app.export.sheet import Sheet
from app.export.studio import Pace, settle
from app.view.tab import LabTab
from app.widgets import theme
from compute.core.errors import Refusal
from compute.core.i18n import _

MAX_FRAMES = 120
LAST_FRAME_MS = 2000
PALETTE_FRAMES = 5  # The colours are chosen from this many,
PALETTE_PIXELS = 60_000  # and from about this many of their pixels.


class Palette:
    """One set of colours for all frames. Shades between them are dithered, so that no bands show."""

    def __init__(self, samples: list[Image.Image]) -> None:
        named = [each for each in astuple(theme.now) if isinstance(each, str)] + list(theme.now.series)
        self._exact = list(dict.fromkeys(ImageColor.getrgb(name) for name in named))
        pixels = np.concatenate([np.asarray(each).reshape(-1, 3) for each in samples])
        pixels = pixels[~np.isin(_packed(pixels), _packed(np.array(self._exact)))]
        # Each shade counts once, so that a small surface is not crowded out by a large flat area.
        pixels = pixels[np.unique(_packed(pixels), return_index=True)[1]]
        pixels = pixels[:: 1 + len(pixels) // PALETTE_PIXELS]
        # One place is left free, to stand for "as in the last frame".
        fitted = Image.fromarray(pixels[None]).quantize(255 - len(self._exact), kmeans=PALETTE_PIXELS // 100)
        self.colours = bytes([*np.ravel(self._exact), *(fitted.getpalette() or ())])
        self._model = Image.new("P", (1, 1))
        self._model.putpalette(self.colours)
        self._last: tuple[np.ndarray, np.ndarray] | None = None

    def reduce(self, still: Image.Image) -> Image.Image:
        """What is as in the last frame keeps its dithering, which would otherwise flicker."""
        colours, places = _packed(np.asarray(still)), np.array(still.quantize(palette=self._model))
        for place, colour in enumerate(_packed(np.array(self._exact))):
            places[colours == colour] = place  # The paper and the lines get no speckles.
        if self._last:
            places = np.where(colours == self._last[0], self._last[1], places)
        self._last = colours, places
        reduced = Image.fromarray(places)
        reduced.putpalette(self.colours)
        return reduced


def _packed(pixels: np.ndarray) -> np.ndarray:
    """One number for each colour."""
    red, green, blue = np.moveaxis(pixels.astype(np.uint32), -1, 0)
    return red << 16 | green << 8 | blue


def gif_of(sheet: Sheet, tab: LabTab, size: tuple[int, int], speed: float, pace: Pace) -> bytes:
    """It plays at the view's own speed, rests on the last frame, and loops."""
    count = tab.view.frames()
    if tab.mode.concealed:
        raise Refusal(_("Make your prediction first."))
    if count < 2:
        raise Refusal(_("This view has only one frame, so it cannot be saved as an animation."))
    frames = np.linspace(0, count - 1, min(count, MAX_FRAMES)).round().astype(int)
    seconds = (count - 1) / tab.view.frames_per_second() / speed
    # A GIF counts in hundredths of a second, and players slow down anything under two of them.
    delay = 10 * min(500, max(4, round(100 * seconds / (len(frames) - 1))))
    sheet.hold_still()

    def still(frame: int, done: float) -> Image.Image:
        tab.document.edit({"view.frame": frame})
        settle(tab, pace, done)
        sheet.show_frame(tab)
        image = picture(sheet, *size)  # Its bits do not keep it alive.
        return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")

    palette = Palette([still(round(frame), 0) for frame in np.linspace(0, count - 1, PALETTE_FRAMES)])
    first, *rest = (palette.reduce(still(each, 0.9 * n / len(frames))) for n, each in enumerate(frames))
    file, delays = io.BytesIO(), [delay] * len(rest) + [LAST_FRAME_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, loop=0, duration=delays)
    return file.getvalue()
