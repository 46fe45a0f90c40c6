"""Arrays of pixels as Qt's pictures."""

import numpy as np
from PySide6.QtGui import QImage


def image_of(pixels: np.ndarray) -> QImage:
    """From rows of RGB or RGBA bytes, the top row first."""
    rows = np.ascontiguousarray(pixels)
    height, width, channels = rows.shape
    layout = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    image = QImage(rows.data, width, height, channels * width, layout)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)  # A copy, and quickest to draw.
