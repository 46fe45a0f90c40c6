"""Opening a picture file in any encoding, and turning it upright."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from compute.core.errors import Refusal
from compute.core.i18n import _

MAX_PIXELS = 210_000_000
LARGE = 30_000_000  # Pictures above this many pixels are read one at a time, to bound the memory.
# Not all that Pillow knows: for EPS it would run another program.
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000", "ICO")
# A file with one of these endings is meant as a picture, so a failure to read it is reported.
SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".jp2", ".ico"}
    | {".pbm", ".pgm", ".ppm", ".heic", ".heif", ".jxl", ".svg", ".psd", ".tga", ".dng", ".eps"}
)
FILE_PATTERNS = "*.png *.jpg *.jpeg *.jfif *.gif *.bmp *.tif *.tiff *.webp *.avif"  # For a file dialog.

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # Such a picture is refused below.
_one_at_a_time = threading.Lock()


class NotAPicture(Refusal):
    """A file that neither looks like a picture nor is named like one."""


@contextmanager
def opened(path: str) -> Iterator[Image.Image]:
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


def is_picture(path: str) -> bool:
    """By its header alone."""
    try:
        with opened(path):
            return True
    except Refusal:
        return False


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


def upright_in(image: Image.Image, mode: str) -> Image.Image:
    """In `mode`, or in RGBA if any of it may be transparent."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":
        image = _eight_bit(image)
    if image.mode == "LAB":
        image = image.convert("RGB")
    mode = "RGBA" if image.has_transparency_data else mode
    return image if image.mode == mode else image.convert(mode)
