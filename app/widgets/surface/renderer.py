"""Lights a grid of heights with OpenGL, off screen, and reads back the picture and its depths."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QImage, QMatrix4x4, QVector3D, QVector4D
from PySide6.QtOpenGL import QOpenGLBuffer, QOpenGLFramebufferObject, QOpenGLShader, QOpenGLShaderProgram
from shiboken6 import VoidPtr

from app.system import opengl
from app.widgets import theme
from app.widgets.surface.projection import BOX
from app.widgets.surface.scale import DEEP, LEVELS, coloured, contour_colours

TRIANGLES, UNSIGNED_BYTE, UNSIGNED_INT, FLOAT = 0x4, 0x1401, 0x1405, 0x1406
DEPTH_COMPONENT, BGRA, DEPTH_TEST, BLEND, LEQUAL = 0x1902, 0x80E1, 0xB71, 0xBE2, 0x203
COLOUR_AND_DEPTH, ONE, ONE_MINUS_SRC_ALPHA = 0x4100, 0x1, 0x303
LARGEST = 4096  # Every driver of the last fifteen years offers framebuffers of this side.
KEPT_PIXELS = 3_000_000  # A larger framebuffer, as an export needs, is given back at once.

VERTEX = """#version 120
attribute vec3 place, normal, colour;
uniform mat4 camera;
uniform vec3 light, shine, eye;
varying vec3 at, lit;
void main() {
    at = place;
    float facing = dot(normal, eye);
    float diffuse = 0.5 + 0.5 * dot(normal, light);
    vec3 shade = mix(vec3(0.42, 0.50, 0.63), vec3(1.05), smoothstep(0.15, 1.05, diffuse));
    vec3 top = colour * shade + 0.09 * pow(max(dot(normal, shine), 0.0), 36.0);
    vec3 underside = colour * vec3(0.66, 0.71, 0.79) * (1.0 - 0.25 * facing);
    lit = mix(underside, top, smoothstep(-0.2, 0.0, facing));
    gl_Position = camera * vec4(place, 1.0);
}"""

FRAGMENT = """#version 120
uniform vec4 deep_line, high_line, sheet;
uniform float levels, deep, thickness;
varying vec3 at, lit;
vec3 near(vec3 distance, vec3 pixel, float width) {
    return clamp(0.5 + 0.5 * width * thickness - distance / max(pixel, 1e-7), 0.0, 1.0);
}
void main() {
    vec3 pixel = sqrt(dFdx(at) * dFdx(at) + dFdy(at) * dFdy(at));
    vec3 rim = near(0.5 - abs(at - 0.5), pixel, 2.6);
#ifdef SHEET
    vec3 mesh = near(abs(fract(at * 10.0 + 0.5) - 0.5) / 10.0, pixel, 1.0);
    float opacity = 0.36 + 0.6 * max(max(rim.x, rim.y), 0.55 * max(mesh.x, mesh.y));
    gl_FragColor = vec4(sheet.rgb * lit, 1.0) * opacity * step(-0.06, at.z) * step(at.z, 1.12);
#else
    float contour = near(abs(fract(at * levels) - 0.5) / levels, pixel, 1.0).z;
    contour *= step(1e-6, pixel.z) * (1.0 - smoothstep(0.15, 0.6, pixel.z * levels / thickness));
    vec4 line = at.z < deep ? deep_line : high_line;
    vec3 colour = mix(lit, line.rgb, line.a * contour);
    gl_FragColor = vec4(mix(colour, high_line.rgb, 0.5 * max(rim.x, rim.y)), 1.0);
#endif
}"""


@lru_cache(maxsize=8)
def _triangles(rows: int, columns: int) -> np.ndarray:
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    corners = np.array([0, 1, columns + 1, 0, columns + 1, columns])
    return (first + corners).astype(np.uint32).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # Place, normal and colour.
    triangles: np.ndarray

    @classmethod
    def of(cls, heights: np.ndarray, corners: np.ndarray | None = None) -> "Mesh":
        """The ground, or a plain sheet between two `corners` of it. Holes get no triangles."""
        rows, columns = heights.shape
        (left, bottom), (right, top) = ((0, 0), (1, 1)) if corners is None else corners
        vertices = np.ones((rows, columns, 9), dtype=np.float32)
        vertices[..., 0] = np.linspace(left, right, columns)
        vertices[..., 1] = np.linspace(bottom, top, rows)[:, None]
        vertices[..., 2] = heights
        steps = BOX[1] * (top - bottom) / (rows - 1), BOX[0] * (right - left) / (columns - 1)
        north, east = np.nan_to_num(np.gradient(heights * BOX[2], *steps))
        upward = 1 / np.sqrt(1 + east * east + north * north)
        vertices[..., 3], vertices[..., 4], vertices[..., 5] = -east * upward, -north * upward, upward
        if corners is None:
            vertices[..., 6:] = coloured(heights)[..., :3] * np.float32(1 / 255)
        triangles, holes = _triangles(rows, columns), np.isnan(heights).ravel()
        if holes.any():
            triangles = triangles[~(holes[triangles[:, 0]] | holes[triangles[:, 1]] | holes[triangles[:, 2]])]
        return cls(vertices, triangles)


def _vector(colour: QColor) -> QVector4D:
    return QVector4D(colour.redF(), colour.greenF(), colour.blueF(), colour.alphaF())


def _direction(vector: np.ndarray) -> QVector3D:
    return QVector3D(*vector.tolist()).normalized()


class Renderer:
    def __init__(self) -> None:
        self._ground, self._sheet = self._program(""), self._program("#define SHEET\n")
        self._vertices = QOpenGLBuffer(QOpenGLBuffer.Type.VertexBuffer)
        self._indices = QOpenGLBuffer(QOpenGLBuffer.Type.IndexBuffer)
        self._vertices.create()
        self._indices.create()
        self._target: QOpenGLFramebufferObject | None = None
        self._look = theme.now

    @staticmethod
    def _program(definitions: str) -> QOpenGLShaderProgram:
        program = QOpenGLShaderProgram(opengl.current())
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Vertex, VERTEX)
        fragment = FRAGMENT.replace("\n", "\n" + definitions, 1)
        program.addShaderFromSourceCode(QOpenGLShader.ShaderTypeBit.Fragment, fragment)
        for location, name in enumerate(("place", "normal", "colour")):
            program.bindAttributeLocation(name, location)
        if not program.link():
            raise RuntimeError(program.log())
        return program

    def render(
        self,
        size: QSize,
        matrix: np.ndarray,
        axes: np.ndarray,
        thickness: float,
        ground: Mesh,
        sheet: tuple[Mesh, str] | None,
    ) -> tuple[QImage, np.ndarray]:
        """`axes` are the camera's right, up and back; `thickness` is a contour line's, in pixels."""
        gl, width, height = opengl.current().functions(), size.width(), size.height()
        if self._look is not theme.now:  # The window may have become smaller.
            self._look, self._target = theme.now, None
        if self._target is None or self._target.size().expandedTo(size) != self._target.size():
            room = size.expandedTo(self._target.size()) if self._target else size
            self._target = QOpenGLFramebufferObject(room, QOpenGLFramebufferObject.Attachment.Depth)
        self._target.bind()
        gl.glViewport(0, 0, width, height)
        gl.glDepthMask(True)
        gl.glClearColor(0, 0, 0, 0)
        gl.glClear(COLOUR_AND_DEPTH)
        gl.glEnable(DEPTH_TEST)
        gl.glDepthFunc(LEQUAL)
        gl.glDisable(BLEND)
        deep, high = contour_colours()
        light = _direction(np.array([-0.6, 0.55, 0.45]) @ axes + (0, 0, 0.35))
        uniforms = {
            "camera": QMatrix4x4(*matrix.ravel().tolist()),
            "light": light,
            "eye": _direction(axes[2]),
            "shine": (light + _direction(axes[2])).normalized(),
            "deep_line": _vector(deep),
            "high_line": _vector(high),
        }
        self._draw(self._ground, ground, uniforms, thickness)
        if sheet:
            gl.glDepthMask(False)
            gl.glEnable(BLEND)
            gl.glBlendFunc(ONE, ONE_MINUS_SRC_ALPHA)
            nearer = matrix.copy()
            nearer[2] -= 0.004 * matrix[3]  # Where the two touch, the sheet wins.
            own = {"sheet": _vector(QColor(sheet[1])), "camera": QMatrix4x4(*nearer.ravel().tolist())}
            self._draw(self._sheet, sheet[0], uniforms | own, thickness)
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        depths = np.empty((height, width), dtype=np.float32)
        gl.glReadPixels(0, 0, width, height, BGRA, UNSIGNED_BYTE, image.bits())  # type: ignore[arg-type]
        gl.glReadPixels(0, 0, width, height, DEPTH_COMPONENT, FLOAT, depths)  # type: ignore[arg-type]
        if width * height > KEPT_PIXELS:
            self._target = None
        return image, depths

    def _draw(self, program: QOpenGLShaderProgram, mesh: Mesh, uniforms: dict, thickness: float) -> None:
        program.bind()
        for name, value in uniforms.items():
            program.setUniformValue(program.uniformLocation(name), value)
        for name, number in (("levels", LEVELS), ("deep", DEEP), ("thickness", thickness)):
            program.setUniformValue1f(program.uniformLocation(name), number)
        for buffer, array in ((self._vertices, mesh.vertices), (self._indices, mesh.triangles)):
            buffer.bind()
            buffer.allocate(array.tobytes(), array.nbytes)
        for location in range(3):
            program.enableAttributeArray(location)
            program.setAttributeBuffer(location, FLOAT, 12 * location, 3, 36)
        gl = opengl.current().functions()
        gl.glDrawElements(TRIANGLES, mesh.triangles.size, UNSIGNED_INT, VoidPtr(0))  # type: ignore[arg-type]


@cache
def renderer() -> Renderer:
    return Renderer()
