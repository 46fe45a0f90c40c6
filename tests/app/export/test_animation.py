import io

import numpy as np
from PIL import Image, ImageFilter, ImageSequence

from app.export.animation import Palette
from app.export.order import FigureOrder, Subject
from app.export.produce import produce
from app.widgets import theme
from app.widgets.style import apply_theme
from compute.labs.registry import LABS


def blurred(image):
    return np.asarray(image.convert("RGB").filter(ImageFilter.BoxBlur(3)), float)


def test_a_gif_plays_the_frames_with_a_counter_and_a_still_background(qapp, link):
    apply_theme(qapp, theme.LIGHT)
    scene = LABS["race"].default_scene().edit({"steps": 9})

    def made(scene, suffix):
        order = FigureOrder(Subject(scene, "map"), suffix, (640, 360))
        return Image.open(io.BytesIO(produce(order, link, lambda _done: None)[0]))

    gif = made(scene, ".gif")
    assert (gif.n_frames, gif.size, gif.info["loop"]) == (10, (640, 360), 0)
    assert min(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) >= 40
    frames = np.array([np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)])
    assert (frames[:, 0] == 255).all()
    assert len({frame[-30:, -100:].tobytes() for frame in frames}) == 10  # The counter.
    assert (frames[0] != frames[-1]).any(axis=2).mean() < 0.02
    assert np.percentile(abs(blurred(gif) - blurred(made(scene, ".png")))[:-40], 99.9) <= 3


def test_a_gradient_of_many_shades_shows_no_bands():
    across, down = np.meshgrid(np.linspace(0, 1, 400), np.linspace(0.5, 1, 300))
    shades = (
        np.dstack([60 + 180 * across, 100 + 140 * across, 150 + 60 * np.sin(3 * across)]) * down[..., None]
    )
    lit = Image.fromarray(shades.round().astype(np.uint8))
    banded, reduced = lit.quantize(255, Image.Quantize.FASTOCTREE), Palette([lit]).reduce(lit)
    errors = [abs(blurred(each) - blurred(lit)).mean() for each in (reduced, banded)]
    assert errors[0] < 0.5 < errors[1] / 3
