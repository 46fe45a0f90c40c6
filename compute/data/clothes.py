"""Fashion-MNIST at 14 × 14 pixels: 60,000 pictures to train on, and then 10,000 to test."""

from functools import cache

import numpy as np

import resources
from compute.core.i18n import N_

FILE = resources.ROOT / "data" / "clothes.npz"
SIDE, TRAINING, TEST = 14, 60_000, 10_000
MEAN, DEVIATION = 73.0, 84.2  # Of all the pixels of the training pictures.
CLASSES = (
    *(N_("T-shirt"), N_("trousers"), N_("pullover"), N_("dress"), N_("coat")),
    *(N_("sandal"), N_("shirt"), N_("sneaker"), N_("bag"), N_("boot")),
)


@cache
def pictures() -> tuple[np.ndarray, np.ndarray]:
    """A row of pixels from 0 to 255 for each picture, and its class."""
    with np.load(FILE) as arrays:
        return arrays["pixels"], arrays["labels"]


def standardized(pixels: np.ndarray, dtype: type[np.floating] = np.float64) -> np.ndarray:
    return ((np.arange(256) - MEAN) / DEVIATION).astype(dtype)[pixels]
