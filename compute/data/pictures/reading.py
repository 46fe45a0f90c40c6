"""Picture files in any encoding, made upright and laid on white."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.data.pictures.fitting import fitted
from compute.fast.kernels import kernel

MAX_PIXELS = 210_000_000
LARGE = 30_000_000  # Pictures above this many pixels are read one at a time, to bound the memory.
# Not all that Pillow knows: for EPS it would run another program.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000", "ICO")
# A file with one of these endings is meant as a picture, so a failure to read it is reported.
SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".jp2", ".ico"}
    | {".pbm", ".pgm", ".ppm", ".heic", ".heif", ".jxl", ".svg", ".psd", ".tga", ".dng", ".eps"}
)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Such a picture is refused below.
_one_at_a_time = threading.Lock()


class NotAPicture(Refusal):
    """A file that neither looks like a picture nor is named like one."""


@contextmanager
def _opened(path: str) -> Iterator[Image.Image]:
    too_large = _("It is larger than the limit of {limit} megapixels.").format(limit=MAX_PIXELS // 10**6)
    recognised = False
    try:
        if Path(path).exists() and not Path(path).is_file():  # Reading a pipe might never end.
            raise NotAPicture(_("It is not a picture."))
        with Image.open(path, formats=FORMATS) as image:
            recognised = True
            if image.width * image.height > MAX_PIXELS:
                raise Refusal(too_large)
            with _one_at_a_time if image.width * image.height > LARGE else nullcontext():
                yield image
    except Refusal:
        raise
    except Exception as error:  # Decoders fail in many ways on damaged files.
        if not recognised and Path(path).suffix.lower() not in SUFFIXES:
            raise NotAPicture(_("It is not a picture.")) from None
        if isinstance(error, Image.DecompressionBombError):
            raise Refusal(too_large) from None
        if isinstance(error, UnidentifiedImageError):
            raise Refusal(_("It is damaged, or in a format that cannot be read. Try PNG or JPEG.")) from None
        if isinstance(error, OSError) and error.strerror:
            raise Refusal(_("It cannot be opened: {reason}.").format(reason=error.strerror)) from None
        raise Refusal(_("It is cut off or damaged ({reason}).").format(reason=error)) from None


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep values; they are scaled instead."""
    values = np.asarray(image)
    if image.mode.startswith("I;16") or (image.format == "PPM" and image.mode == "I"):
        white = 65535.0
    else:  # Such files do not say which value is white.
        brightest = float(np.nan_to_num(values).max())
        white = next((usual for usual in (1.0, 255.0, 65535.0) if brightest <= usual), brightest)
    scaled = np.nan_to_num(values * np.float32(255 / white), copy=False, nan=255)
    grey = np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _upright(image: Image.Image, mode: str) -> Image.Image:
    """In `mode`, or in RGBA if any of it may be transparent."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":
        image = _eight_bit(image)
    if image.mode == "LAB":
        image = image.convert("RGB")
    mode = "RGBA" if image.has_transparency_data else mode
    return image if image.mode == mode else image.convert(mode)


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
    with _opened(path) as image:
        image.draft("L", None)  # A JPEG holds its grey apart from its colours.
        upright = _upright(image, "L")
        grey = pixels = _pixels(upright)
        if upright.mode == "RGBA":
            grey = np.empty(upright.size[::-1], np.uint8)
            _grey_on_white(pixels.view("<u4").ravel(), grey.ravel())
        return fitted(grey)


def colour_square(path: str, side: int) -> NDArray[np.uint8]:
    """What is shown of the picture."""
    with _opened(path) as image:
        image.draft(None, (side, side))
        sheet = upright = _upright(image, "RGB")
        if upright.mode == "RGBA":
            sheet = Image.new("RGB", upright.size, "white")
            sheet.paste(upright, mask=upright)
        sheet.thumbnail((side, side))
        return np.asarray(ImageOps.pad(sheet, (side, side), Image.Resampling.LANCZOS, color="white"))
