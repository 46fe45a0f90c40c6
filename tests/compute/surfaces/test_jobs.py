import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from compute.core.errors import Refusal
from compute.formula import parse
from compute.surfaces.gallery import GALLERY
from compute.surfaces.grid import Surface, grid
from compute.surfaces.scene import SurfaceScene


def surface_of(formula, domain=((-2, 2), (-1, 3))):
    return SurfaceScene.parse({"lab": "any", "formula": formula, "domain": domain}).surface_job().result()


def test_rows_ascend_in_y_and_include_the_corners():
    surface = surface_of("w1 + 10w2")
    assert surface.values[[0, 0, -1, -1], [0, -1, 0, -1]].tolist() == [-12, -8, 28, 32]
    assert surface.variables == ("w₁", "w₂")


def test_holes_and_poles_have_no_value_and_a_constant_fills_the_grid():
    assert np.isnan(surface_of("log(x)").values[:, :101]).all()
    assert np.isnan(surface_of("1/x").values).sum() == 201
    assert (surface_of("3").values == np.full((201, 201), 3)).all()


def test_values_between_grid_points_match_scipy():
    random = np.random.default_rng(0)
    surface = Surface.of(random.normal(size=(5, 7)), ((-1, 2), (10, 30)))
    x, y = random.uniform(-2, 3, 200), random.uniform(5, 35, 200)
    axes = np.linspace(10, 30, 5), np.linspace(-1, 2, 7)
    expected = RegularGridInterpolator(axes, surface.values, bounds_error=False)((y, x))
    np.testing.assert_allclose(surface.value_at(x, y), expected, atol=1e-12)


@pytest.mark.parametrize("across", [(1, 1), (2, 1), (0, 1e300), (1, 1 + 1e-14), (0, float("nan")), (0,)])
def test_a_domain_that_cannot_be_drawn_is_refused(across):
    with pytest.raises(Refusal, match="domain"):
        surface_of("x", (across, (0, 1)))


@pytest.mark.parametrize("landscape", GALLERY.values(), ids=GALLERY)
def test_gradient_descent_goes_downhill_from_each_gallery_start(landscape):
    loss, point = parse(landscape.formula), np.array(landscape.start)
    assert np.isfinite(loss.value(*grid(landscape.domain))).all()
    assert np.isfinite(surface_of(landscape.formula, landscape.domain).value_at(*point))
    for _step in range(50):
        before, point = loss.value(*point), point - landscape.lr * loss.gradient(*point)
        assert loss.value(*point) <= before + 1e-12
