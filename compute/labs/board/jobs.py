"""Reading a board's picture, which can take too long for the window to wait."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Update
from compute.data.pictures.opening import opened, upright_in
from compute.labs.board.scene import PICTURE, BoardScene

MAX_SIDE = 2560  # A larger picture is reduced to this many pixels.
PALE = 200  # Of 255.
DARK_SHEET = "#14181f"


def _sheet_for(drawing: Image.Image) -> str:
    """What shows through a transparent picture. It does not follow the theme, which could hide the lines."""
    counts = drawing.convert("L").histogram(drawing.getchannel("A"))
    made_for_dark_slides = sum(counts) and ImageStat.Stat(counts).mean[0] > PALE
    # Axes on a white ground are pale on average too, but their labels need a light sheet.
    has_dark_ink = sum(counts[: 255 - PALE]) > 0.002 * sum(counts)
    return DARK_SHEET if made_for_dark_slides and not has_dark_ink else "white"


def picture(path: Path) -> Iterator[Update[NDArray[np.uint8]]]:
    """Rows × columns × RGB."""
    try:
        with opened(str(path)) as image:
            image.draft(None, (MAX_SIDE, MAX_SIDE))
            sheet = drawing = upright_in(image, "RGB")
            drawing.thumbnail((MAX_SIDE, MAX_SIDE), Image.Resampling.LANCZOS)
            if drawing.mode == "RGBA":
                sheet = Image.new("RGB", drawing.size, _sheet_for(drawing))
                sheet.paste(drawing, mask=drawing)
            pixels = np.asarray(sheet)
    except Refusal as refusal:
        message = _("The picture {file} cannot be shown. {reason}")
        raise Refusal(message.format(file=path.name, reason=refusal.message), "picture") from None
    yield Update(pixels)


def report(scene: BoardScene) -> dict[str, Any]:
    if scene.picture is None:
        return {"text": scene.text}
    pixels = PICTURE(path=scene.picture).result()
    return {"text": scene.text, "picture": {"width": pixels.shape[1], "height": pixels.shape[0]}}
