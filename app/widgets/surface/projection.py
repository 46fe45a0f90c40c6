"""The camera. Places are (u, v, height), each from 0 to 1."""

import math

import numpy as np
from PySide6.QtCore import QRectF

from compute.surfaces.grid import interpolated
from compute.surfaces.scene import Camera

BOX = np.array([2.0, 2.0, 0.95])
WIDEST = 1.2  # Panels are wider than they are tall, and the picture may stretch this much to suit.
FLOOR = -0.06
DISTANCE = 13.0
DEPTH = 3.0  # Everything lies within this distance of the box's centre.


class Projection:
    """Looks at the box's centre, and magnifies until `outline` fills `room`."""

    def __init__(self, camera: Camera, outline: np.ndarray, room: QRectF) -> None:
        turn, tilt = math.radians(camera.azimuth), math.radians(camera.elevation)
        right = np.array([math.cos(turn), math.sin(turn), 0])
        back = np.array([math.sin(turn) * math.cos(tilt), -math.cos(turn) * math.cos(tilt), math.sin(tilt)])
        self.axes = np.array([right, np.cross(back, right), back])
        self.focal, self.centre = np.ones(2), np.zeros(2)
        pixels = self(outline)[0]
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        across, up = np.maximum((room.width(), room.height()) / (high - low), 1)
        self.focal = camera.zoom * np.array([min(across, WIDEST * up), min(across, up)])
        self.centre = (room.center().x(), room.center().y()) - self.focal * (low + high) / 2

    def __call__(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels, and distances in front of the eye."""
        seen = ((places - 0.5) * BOX) @ self.axes.T
        distance = DISTANCE - seen[..., 2]
        return self.centre + seen[..., :2] * self.focal * (1, -1) / distance[..., None], distance

    def matrix(self, width: float, height: float, shift: tuple[float, float]) -> np.ndarray:
        """The same for OpenGL, upside down so that its rows are read back top first."""
        seen = np.eye(4)
        seen[:3, :3] = self.axes * BOX
        seen[:3, 3] = -0.5 * seen[:3, :3].sum(axis=1) - (0, 0, DISTANCE)
        x, y = 2 * (self.centre + shift) / (width, height) - 1
        near, far = DISTANCE - DEPTH, DISTANCE + DEPTH
        lens = [
            [2 * self.focal[0] / width, 0, -x, 0],
            [0, -2 * self.focal[1] / height, -y, 0],
            [0, 0, (far + near) / (near - far), 2 * far * near / (near - far)],
            [0, 0, -1, 0],
        ]
        return np.array(lens) @ seen

    @staticmethod
    def depth(distance: np.ndarray) -> np.ndarray:
        """What the depth buffer holds for a distance."""
        near, far = DISTANCE - DEPTH, DISTANCE + DEPTH
        return far * (distance - near) / (distance * (far - near))

    def pick(self, pixel: np.ndarray, heights: np.ndarray, clamped: bool) -> np.ndarray | None:
        """Marches the pointer's ray to where it first meets the surface, or if `clamped` comes nearest."""
        x, y = (pixel - self.centre) / self.focal
        distances = np.linspace(DISTANCE - 2, DISTANCE + 2, 1200)[:, None]
        ray = ((0, 0, DISTANCE) + distances * (x, -y, -1)) @ self.axes / BOX + 0.5
        within = ray[:, :2].clip(0, 1)
        above = ray[:, 2] - interpolated(heights, within[:, 0], within[:, 1])
        inside = (within == ray[:, :2]).all(axis=1)
        hits = np.flatnonzero((above[:-1] * above[1:] <= 0) & inside[:-1] & inside[1:])
        if len(hits):
            k = hits[0]
            return within[k] + (within[k + 1] - within[k]) * above[k] / ((above[k] - above[k + 1]) or 1)
        misses = ((ray[:, :2] - within) ** 2).sum(axis=1) * 4 + above**2
        return within[np.nanargmin(misses)] if clamped and not np.isnan(misses).all() else None
