"""Picture files as the classifiers take them: square, and laid on white."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from compute.data.pictures.fitting import fitted
from compute.data.pictures.opening import opened, upright_in
from compute.fast.kernels import kernel


def _pixels(image: Image.Image) -> NDArray[np.uint8]:
    """Of a grey or RGBA picture. `np.asarray` would copy them twice, while no other thread can run."""
    pixels = np.empty((image.height, image.width * len(image.mode)), np.uint8)
    shared = Image.frombuffer(image.mode, image.size, pixels)
    shared.readonly = 0
    shared.paste(image)
    return pixels


@kernel
def _grey_on_white(rgba: NDArray[np.uint32], grey: NDArray[np.uint8]) -> None:
    """Rec. 601 luma, mixed with white by the opacity. It rounds as Pillow does."""
    for i in range(rgba.size):
        red, green, blue, opacity = rgba[i] & 255, rgba[i] >> 8 & 255, rgba[i] >> 16 & 255, rgba[i] >> 24
        luma = (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16
        mixed = luma * opacity + 255 * (255 - opacity) + 128
        grey[i] = (mixed + (mixed >> 8)) >> 8


def grey_square(path: str) -> NDArray[np.uint8]:
    """What the edge detector is given."""
    with opened(path) as image:
        image.draft("L", None)  # A JPEG holds its grey apart from its colours.
        upright = upright_in(image, "L")
        grey = pixels = _pixels(upright)
        if upright.mode == "RGBA":
            grey = np.empty(upright.size[::-1], np.uint8)
            _grey_on_white(pixels.view("<u4").ravel(), grey.ravel())
        return fitted(grey)


def colour_square(path: str, side: int) -> NDArray[np.uint8]:
    """What is shown of the picture."""
    with opened(path) as image:
        image.draft(None, (side, side))
        sheet = upright = upright_in(image, "RGB")
        if upright.mode == "RGBA":
            sheet = Image.new("RGB", upright.size, "white")
            sheet.paste(upright, mask=upright)
        sheet.thumbnail((side, side))
        return np.asarray(ImageOps.pad(sheet, (side, side), Image.Resampling.LANCZOS, color="white"))
