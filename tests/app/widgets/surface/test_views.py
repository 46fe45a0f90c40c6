import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from app.system import opengl
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Arrow, Curve, Dots, Handle, Marker, Trail
from app.widgets.surface.view3d import SurfaceView3D
from compute.formula import parse
from compute.surfaces.grid import Surface, grid
from compute.surfaces.scene import Camera

DOMAIN = ((-2.0, 2.0), (-1.0, 3.0))
RED = "#ff0000"
LEFT = Qt.MouseButton.LeftButton


def surface_of(formula):
    return Surface.of(parse(formula).value(*grid(DOMAIN)), DOMAIN)


def colour_at(canvas, point):
    return canvas.grab().toImage().pixelColor(canvas.to_pixel(point).toPoint())


def drag(qtbot, canvas, start, end):
    qtbot.mousePress(canvas, LEFT, pos=QPointF(start).toPoint())
    qtbot.mouseMove(canvas, QPointF(end).toPoint())
    qtbot.mouseRelease(canvas, LEFT, pos=QPointF(end).toPoint())


def heard(signal):
    calls = []
    signal.connect(lambda *values: calls.append(values))
    return calls


@pytest.fixture
def show(qtbot):
    def show(kind, formula="x^2 + y^2"):
        if kind is SurfaceView3D and not opengl.available():
            pytest.skip("no OpenGL")
        canvas = kind()
        qtbot.addWidget(canvas)
        canvas.set_surface(surface_of(formula))
        canvas.resize(520, 420)
        with qtbot.waitExposed(canvas):
            canvas.show()
        return canvas

    return show


both = pytest.mark.parametrize("kind", [ContourMap, SurfaceView3D])


@both
def test_low_ground_is_dark_and_high_ground_pale(show, kind):
    canvas = show(kind)
    assert colour_at(canvas, (0, 0)).lightness() + 40 < colour_at(canvas, (1.8, 2.8)).lightness() < 255


@both
def test_a_handle_follows_the_mouse_a_click_and_the_keys(qtbot, show, kind):
    canvas = show(kind)
    moves = heard(canvas.dragged)
    canvas.click_moves = "a"
    canvas.set_overlays("handles", [Handle("a", (1, 1), RED), Handle("b", (0, 0), RED)])
    drag(qtbot, canvas, canvas.to_pixel((0, 0)), canvas.to_pixel((-0.5, 2)))
    assert moves[-1] == ("b", pytest.approx(-0.5, abs=0.04), pytest.approx(2, abs=0.04))
    qtbot.mouseClick(canvas, LEFT, pos=canvas.to_pixel((0.5, 2.5)).toPoint())
    assert moves[-1] == ("a", pytest.approx(0.5, abs=0.04), pytest.approx(2.5, abs=0.04))
    qtbot.keyClick(canvas, Qt.Key.Key_Right)
    qtbot.keyClick(canvas, Qt.Key.Key_Return)
    qtbot.keyClick(canvas, Qt.Key.Key_Up, Qt.KeyboardModifier.ShiftModifier)
    assert moves[-2:] == [("a", 1.08, 1), ("b", 0, 0.008)]


@both
def test_a_trail_shows_only_as_far_as_its_frame(show, kind):
    canvas, path = show(kind), np.linspace((-1, 2), (1, 2), 101)
    canvas.set_overlays("trail", [Trail(path, RED, upto=50, width=5)])
    assert colour_at(canvas, (-0.5, 2)) == QColor(RED)
    assert colour_at(canvas, (0.5, 2)).red() < 240
    canvas.set_overlays("trail", [Trail(path, RED, upto=90, width=5)])
    assert colour_at(canvas, (0.5, 2)) == QColor(RED)


@both
@pytest.mark.parametrize("formula", ["3", "log(-1 - x^2)", "1/x", "sqrt(x)", "exp(400x)"])
def test_awkward_surfaces_and_overlays_still_draw(show, kind, formula):
    canvas, nowhere = show(kind, formula), (np.nan, np.inf)
    wild = np.array([(0, 0), (1e308, -1e308), nowhere, (1, 1), (1, 1), (-50, 0)])
    canvas.set_second(surface_of("sqrt(y) x"))
    trails = [Trail(wild, RED, upto, label="run", future=True, ghost=upto == 1) for upto in range(7)]
    others = [Curve(wild, RED, dashed=True, label="curve"), Dots(wild, RED), Trail(wild[:0], RED)]
    points = [Arrow((0, 0), end, RED) for end in wild] + [Marker(nowhere, RED), Handle("lost", nowhere, RED)]
    canvas.set_overlays("wild", [*trails, *others, *points, Marker((1, 2), RED, "square")])
    assert colour_at(canvas, (1, 2)).green() < 120


@both
def test_a_picture_is_redrawn_at_the_size_asked_for(show, kind):
    canvas = show(kind)
    canvas.set_overlays("mark", [Marker((1, 2), RED)])
    picture = QImage(canvas.size() * 3, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        painter.scale(3, 3)
        canvas.render(painter, QPoint())
    assert picture.pixelColor((3 * canvas.to_pixel((1, 2))).toPoint()) == QColor(RED)
    assert picture.pixelColor((3 * canvas.to_pixel((0, 0))).toPoint()).lightness() < 150


def test_the_map_exports_vector_lines_and_text(show, tmp_path):
    canvas, generator = show(ContourMap), QSvgGenerator()
    canvas.set_overlays("trail", [Trail(np.array([(0, 0), (1, 1), (1, 2)]), RED)])
    generator.setFileName(str(tmp_path / "map.svg"))
    with QPainter(generator) as painter:
        canvas.render(painter, QPoint())
    svg = (tmp_path / "map.svg").read_text("utf-8")
    assert RED in svg
    assert "Loss L (linear scale)" in svg
    assert svg.count(" L") > 1000


def test_the_map_pans_zooms_and_resets_once_it_has_a_domain(qtbot, show):
    canvas = show(ContourMap)
    domains = heard(canvas.domain_changed)
    qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    assert not domains
    canvas.set_domain(DOMAIN)
    drag(qtbot, canvas, canvas.to_pixel((0, 0)), canvas.to_pixel((1, 0)))
    np.testing.assert_allclose(domains[-1][0], ((-3, 1), (-1, 3)), atol=0.02)
    for _press in range(200):
        qtbot.keyClick(canvas, Qt.Key.Key_Plus)
    assert 0 < np.ptp(domains[-1][0][0]) < 1e-9
    canvas.grab()
    qtbot.keyClick(canvas, Qt.Key.Key_0)
    assert domains[-1] == (DOMAIN,)


def test_an_image_has_its_first_row_at_the_bottom(show):
    canvas, rgba = show(ContourMap, "3"), np.zeros((4, 4, 4), np.uint8)
    rgba[0, 0] = 255, 0, 0, 255
    canvas.set_image(rgba, DOMAIN)
    assert colour_at(canvas, (-1.8, -0.8)) == QColor(RED)
    assert colour_at(canvas, (-1.8, 2.8)) != QColor(RED)


def test_linked_views_orbit_together_sharpen_and_reset(qtbot, show):
    one, other = show(SurfaceView3D), show(SurfaceView3D)
    one.link(other)
    drag(qtbot, one, QPoint(200, 200), QPoint(300, 220))
    assert other.camera == one.camera != Camera()
    rough = other.grab().toImage()
    qtbot.waitUntil(lambda: not other.sharpening)
    assert other.grab().toImage() != rough
    qtbot.keyClick(other, Qt.Key.Key_0)
    assert one.camera == Camera()


def test_a_marker_behind_a_hill_is_faded(show):
    canvas = show(SurfaceView3D, "exp(-2(y - 1)^2)")
    canvas.set_camera(Camera(azimuth=0, elevation=10))
    canvas.set_overlays("marks", [Marker((-1, -0.5), RED), Marker((1, 2.5), RED)])
    assert colour_at(canvas, (-1, -0.5)) == QColor(RED) != colour_at(canvas, (1, 2.5))


def test_the_environment_can_turn_opengl_off(qapp, monkeypatch):
    monkeypatch.setenv("SLOPEWISE_NO_OPENGL", "1")
    assert not opengl.available()


def test_the_arrowhead_stands_where_the_path_leaves_the_map(show):
    canvas = show(ContourMap)
    canvas.set_overlays("trail", [Trail(np.array([(-1, 2.5), (1e5, 2.5)]), RED, width=1)])
    image = canvas.grab().toImage()
    column = round(canvas.to_pixel((2, 0)).x()) - 10
    red = [row for row in range(image.height()) if image.pixelColor(column, row) == QColor(RED)]
    assert len(red) > 4
    assert red == pytest.approx([canvas.to_pixel((2, 2.5)).y()] * len(red), abs=8)


def test_a_label_keeps_off_a_trail(show):
    canvas = show(ContourMap)
    trail = Trail(np.array([(0.0, 1), (1.5, 1)]), RED, width=5)
    canvas.set_overlays("trail", [trail, Handle("start", (0, 1), RED, "start")])
    assert {colour_at(canvas, (x, 1)).name() for x in np.linspace(0.25, 1, 12)} == {RED}
