import numpy as np
import pytest
from scipy.spatial import KDTree
from skimage.measure import find_contours

from app.widgets.segments import clipped
from app.widgets.surface.contours import contours
from app.widgets.surface.scale import LEVELS, HeightScale
from app.widgets.surface.thinning import BUDGET, Thinner
from app.widgets.ticks import ticks
from compute.formula import parse
from compute.surfaces.grid import Surface, grid

UNIT = ((0, 1), (0, 1))
SQUARE = ((-2, 2), (-2, 2))


def values_of(formula):
    return Surface.of(parse(formula).value(*grid(SQUARE)), SQUARE).values


def along(segments, count=300):
    times = np.linspace(0, 1, count)[:, None, None]
    return (segments[:, 0] * (1 - times) + segments[:, 1] * times).reshape(-1, 2)


def test_contours_match_scikit_image():
    heights = 0.5 + 0.45 * values_of("sin(2x) cos(y) + 0 sqrt(x + 1.5)")
    segments, levels = contours(heights)
    for level in (np.arange(1, LEVELS - 1) + 0.5) / LEVELS:
        expected = np.concatenate(find_contours(heights, level))[:, ::-1] / 200
        found = segments[np.isclose(levels, level)].reshape(-1, 2)
        assert KDTree(found).query(expected)[0].max() < 1e-9
        assert KDTree(expected).query(found)[0].max() < 1 / 200


@pytest.mark.parametrize("height", ["auto", "linear", "log"])
@pytest.mark.parametrize(
    "formula",
    ["3", "0", "log(-1 - x^2)", "1/x", "log(x)", "exp(400x)", "1e307 x y^2", "1e9 + 1e-3x^2", "1e-200 x"],
)
def test_awkward_surfaces_get_a_usable_scale(formula, height):
    values = values_of(formula)
    scale = HeightScale.fitted(values, height)
    assert scale.low < scale.high
    assert (np.isnan(scale(values)) == np.isnan(values)).all()
    assert scale([scale.low, scale.high]) == pytest.approx([0, 1])
    texts = [text for _at, text in scale.ticks(5)]
    assert 2 <= len(texts) == len(set(texts))


def test_poles_are_cut_but_narrow_wells_and_steep_walls_are_not():
    assert HeightScale.fitted(values_of("1/(x^2 + y^2)"), "linear").cut
    assert HeightScale.fitted(values_of("-exp(-200(x^2 + y^2))"), "linear").low == -1
    assert not HeightScale.fitted(values_of("exp(10(x + y))"), "linear").cut


def test_a_bounded_spike_is_not_called_a_pole():
    scale = HeightScale.fitted(values_of("exp(-3000(x^2 + y^2)) + 0.001x"), "linear")
    assert scale.title() == "Loss L (linear, extremes cut)"


def test_auto_is_log_only_where_walls_dwarf_the_floor():
    assert not HeightScale.fitted(values_of("x^2 + y^2"), "auto").knee
    assert HeightScale.fitted(values_of("(1 - x)^2 + 100(y - x^2)^2"), "auto").knee


def test_ticks_stay_distinct_when_zoomed_far_in():
    assert [text for _at, text in ticks(3.0000001, 3.0000003, 2)] == ["3.0000001", "3.0000002", "3.0000003"]


def test_segments_are_cut_at_the_edge_and_nan_is_dropped():
    segments = np.array(
        [[[0.5, 0.5], [2.5, 1.5]], [[2, 2], [3, 0]], [[0, 0], [np.nan, 1]], [[0, -1], [0, 2]]]
    )
    parts, inside = clipped(segments)
    assert inside.tolist() == [True, False, False, True]
    np.testing.assert_allclose(parts, [[[0.5, 0.5], [1, 0.75]], [[0, 0], [0, 1]]])


def test_a_smooth_path_is_thinned_to_within_a_pixel():
    turn = np.linspace(0, 12, 3000)
    path = 0.5 + 0.03 * turn[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    segments = Thinner()(path, UNIT).segments
    assert len(segments) < 300
    assert KDTree(along(segments)).query(path)[0].max() < 1 / 600


def test_a_million_points_keep_a_one_step_burst_and_hide_it_until_it_happens():
    path = np.c_[np.linspace(0.1, 0.9, 10**6), 0.5 + 0.002 * np.random.default_rng(0).normal(size=10**6)]
    path[654_321, 1] = 0.93
    thinned = Thinner()(path, UNIT)
    assert len(thinned.segments) <= BUDGET
    assert thinned.upto(654_320)[..., 1].max() < 0.52
    assert thinned.upto(654_321)[-1, 1].tolist() == path[654_321].tolist()
    assert thinned.upto(900_000)[..., 1].max() == pytest.approx(0.93)


def test_a_burst_costs_little_more_ink_than_its_widest_stroke():
    step = np.arange(800)
    swing = 0.4 * np.exp(-abs(step - 400) / 60) * (-1) ** step
    segments = Thinner()(np.c_[0.5 + swing, 0.5 + swing / 10], UNIT).segments
    assert np.hypot(*(segments[:, 1] - segments[:, 0]).T).sum() < 8
    assert KDTree(along(segments)).query(np.linspace((0.11, 0.461), (0.9, 0.54), 200))[0].max() < 1 / 300


def test_a_path_that_blows_up_keeps_its_part_inside():
    path = np.array([[0.5, 0.5], [0.6, 0.5], [1e300, 0.5], [np.inf, 0], [np.nan, np.nan]])
    thinned = Thinner()(path, UNIT)
    for last in (2, 3, 4):
        assert thinned.upto(last)[..., 0].max() == pytest.approx(1)
        assert np.isfinite(thinned.upto(last)).all()
