"""What the jobs of the Edges lab give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from compute.data.pictures.collection import Collection, Stages


@dataclass(frozen=True)
class Specimen:
    """The picture being counted. Data that are bare counts have no `pixels` or `stages`."""

    name: str
    index: int | None  # None for a picture from outside the data.
    label: int | None
    count: int
    pixels: NDArray[np.uint8] | None = None
    stages: Stages | None = None


def misclassified(collection: Collection, label: int, h: int) -> NDArray[np.intp]:
    """The pictures of one class that f_h gets wrong, those farthest from the threshold first."""
    members = collection.known[collection.labels[collection.known] == label]
    counts = collection.counts[members]
    wrong = collection.classes.predicted(counts, h) != label
    return members[wrong][np.argsort(-np.abs(counts[wrong] - h), kind="stable")]
