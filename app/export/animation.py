"""A view's frames as a GIF."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from app.export.figure import picture
from app.export.studio import Pace, settle
from app.system.waiting import wait, wait_until
from app.view.tab import LabTab
from app.widgets import theme
from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _

MAX_FRAMES = 120
MAX_WIDTH = 1920
LAST_FRAME_MS = 2000


def check_animation_width(width: int, key: str = "") -> None:
    if width > MAX_WIDTH:
        raise Refusal(_("An animation may be at most {width} pixels wide.").format(width=MAX_WIDTH), key)


def _with_palette(still: Image.Image, paper: QColor) -> Image.Image:
    """An octree is far quicker than median cut. It greys the paper a little, which a slide would show."""
    reduced = still.quantize(255, Image.Quantize.FASTOCTREE)
    exact = [paper.red(), paper.green(), paper.blue()]
    colours = np.reshape(reduced.getpalette() or (), (-1, 3))
    colours[abs(colours - exact).max(axis=1) <= 3] = exact
    reduced.putpalette(colours.ravel().tolist())
    return reduced


def save_gif(tab: LabTab, widget: QWidget, path: Path, width: int, pace: Pace) -> None:
    """It plays at the view's own speed, rests on the last frame, and loops."""
    view, shown_before = tab.view, tab.document.scene.view.frame
    if view.frames() < 2:
        raise Refusal(_("This view has only one frame, so it cannot be saved as an animation."))
    check_animation_width(width)
    frames = np.linspace(0, view.frames() - 1, min(view.frames(), MAX_FRAMES)).round().astype(int)
    seconds = (view.frames() - 1) / view.frames_per_second() / tab.playback.speed
    # A GIF counts in hundredths of a second, and players slow down anything under two of them.
    delay = 10 * min(500, max(4, round(100 * seconds / (len(frames) - 1))))
    pool, stills = ThreadPoolExecutor(1), []
    try:
        for done, frame in enumerate(frames):
            tab.document.edit({"view.frame": frame})
            settle(tab, pace, 0.9 * done / len(frames))
            image = picture(widget, width)
            still = Image.frombytes("RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "BGRX")
            stills.append(pool.submit(_with_palette, still, QColor(theme.now.paper)))
            wait_until(stills[max(0, done - 4)].done)  # Full-colour frames would pile up in memory.

        def encode() -> bytes:
            first, *rest = (still.result() for still in stills)
            file = io.BytesIO()
            first.save(
                file,
                "GIF",
                save_all=True,
                append_images=rest,
                loop=0,
                duration=[delay] * len(rest) + [LAST_FRAME_MS],
            )
            return file.getvalue()

        encoded = pool.submit(encode)
        while not encoded.done():
            pace(0.95)
            wait(0.01)
        write_atomically(path, encoded.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        tab.document.edit({"view.frame": shown_before})
