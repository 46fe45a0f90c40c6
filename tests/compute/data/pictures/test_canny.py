from pathlib import Path

import numpy as np
import pytest
import skimage
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from skimage.feature import canny

from compute.data.pictures.canny import edge_count, stages
from compute.data.pictures.collection import Creatures
from compute.data.pictures.creatures import drawing
from compute.data.pictures.fitting import fitted
from compute.data.pictures.reading import grey_square

PHOTOGRAPHS = Path(skimage.__file__).parent / "data"


def padded(grey):
    return np.asarray(ImageOps.pad(grey, (256, 256), Image.Resampling.LANCZOS, color=255))


def by_definition(image):
    sheet = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return canny(padded(sheet.convert("L")) / 255, sigma=1).sum()


@pytest.mark.parametrize(
    "name",
    [
        "astronaut.png",
        "camera.png",
        "chelsea.png",
        "coffee.png",
        "grass.png",
        "horse.png",
        "logo.png",
        "moon.png",
        "page.png",
        "hubble_deep_field.jpg",
        "retina.jpg",
        "rocket.jpg",
    ],
)
def test_counts_of_photographs_agree_with_scikit_image(name):
    with Image.open(PHOTOGRAPHS / name) as image:
        expected = by_definition(image)
    assert edge_count(grey_square(str(PHOTOGRAPHS / name))) == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize("block", [1, 2, 8, 32, 256])
def test_hard_edges_where_neighbours_tie_are_the_same_pixels(block):
    blocks = np.random.default_rng(block).integers(0, 256, (256 // block,) * 2)
    grey = np.kron(blocks, np.ones((block, block))).astype(np.uint8)
    steps = stages(grey)
    np.testing.assert_array_equal(steps.edges, canny(grey / 255, sigma=1))
    assert steps.count == edge_count(grey) == steps.edges.sum()


def test_the_stages_on_show_are_those_that_count():
    grey = np.asarray(fitted(skimage.data.camera()))
    steps = stages(grey)
    np.testing.assert_array_equal(steps.weak | steps.strong, canny(grey / 255, 1, 0.1, 0.1))
    np.testing.assert_array_equal(steps.strong, canny(grey / 255, 1, 0.2, 0.2))
    blurred = skimage.filters.gaussian(grey, 1, preserve_range=True)
    np.testing.assert_allclose(steps.blurred[4:-4, 4:-4], blurred[4:-4, 4:-4], atol=0.51)
    assert steps.gradient[steps.strong].min() >= 0.2 > steps.gradient[steps.weak].max()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(8, 700) | st.just(256), st.integers(8, 700) | st.just(256))
def test_fitting_gives_pillows_pixels(height, width):
    grey = np.random.default_rng(height).integers(0, 256, (height, width), np.uint8)
    np.testing.assert_array_equal(fitted(grey), padded(Image.fromarray(grey)))


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1), (2, 600)])
def test_slivers_are_fitted(shape):
    assert fitted(np.zeros(shape, np.uint8)).shape == (256, 256)


@pytest.mark.parametrize("index", [0, 5, 900, 1799])
def test_a_creature_is_counted_from_the_picture_that_is_shown(index):
    shown = Image.fromarray(drawing.colour_square(Creatures(), index, 256))
    assert edge_count(drawing.grey_square(Creatures(), index)) == by_definition(shown)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "L"])
def test_a_half_transparent_picture_is_laid_on_white_as_pillow_would(tmp_path, mode):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 256, 4), np.uint8)).convert(mode)
    image.save(tmp_path / "noise.png")
    sheet = Image.new("L", image.size, "white")
    sheet.paste(image.convert("L"), mask=image.convert("RGBA"))
    np.testing.assert_array_equal(grey_square(str(tmp_path / "noise.png")), padded(sheet))
