"""Where in the plane a classifier gives each class, as a wash of colour and the lines between."""

import numpy as np
from PySide6.QtGui import QColor

from app.widgets import theme
from app.widgets.surface.contours import contours
from app.widgets.surface.scale import LEVELS


def class_colour(number: int) -> str:
    """Blue and orange come last, since they also mean forward and backward."""
    return theme.now.series[(6, 2, 3, 5, 7, 0, 4, 1)[number % 8]]


def channels(colour: str) -> np.ndarray:
    return np.array(QColor(colour).getRgb(), dtype=float)


def washed(strength: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """RGBA pixels, from the paper's colour at strength 0 to `colours` at 1."""
    paper = channels(theme.now.paper)
    return (paper + np.nan_to_num(strength).clip(0, 1)[..., None] * (colours - paper)).astype(np.uint8)


def regions(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From a grid of scores for each class: its pixels, and the boundary's segments in shares of the grid."""
    scores = np.nan_to_num(scores).clip(-1e9, 1e9)
    best, (second, first) = scores.argmax(axis=0), np.sort(scores, axis=0)[-2:]
    colours = np.array([channels(class_colour(number)) for number in range(len(scores))])
    segments = [np.empty((0, 2, 2))]
    for number in np.unique(best)[1:]:
        lead = scores[number] - np.where(best == number, second, first)
        # Scaled so that it crosses only one level, where it is 0.
        segments.append(contours((0.5 + 0.4 * lead / (np.abs(lead).max() or 1)) / LEVELS)[0])
    return washed(0.26 * np.tanh(2 * (first - second)), colours[best]), np.concatenate(segments)
