"""The one OpenGL context. It draws off screen, so a bad driver cannot blank the window."""

import os
from functools import cache

from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext, QSurfaceFormat

OLDEST = (2, 1)


@cache
def _probe() -> tuple[QOpenGLContext, QOffscreenSurface] | None:
    application = QGuiApplication.instance()
    context = QOpenGLContext(application)
    wanted = QSurfaceFormat.defaultFormat()
    # Left to choose, Qt takes OpenGL ES from NVIDIA's EGL, which is what Wayland uses.
    wanted.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    context.setFormat(wanted)
    if not context.create() or context.isOpenGLES():
        return None
    surface = QOffscreenSurface(None, application)
    surface.setFormat(context.format())
    surface.create()
    if not context.makeCurrent(surface):
        return None
    version = context.format().majorVersion(), context.format().minorVersion()
    framebuffers = context.functions().hasOpenGLFeature(context.functions().OpenGLFeature.Framebuffers)
    return (context, surface) if version >= OLDEST and framebuffers else None


def available() -> bool:
    """Whether 3D can be drawn. SLOPEWISE_NO_OPENGL=1 turns it off."""
    return os.environ.get("SLOPEWISE_NO_OPENGL") != "1" and _probe() is not None


def current() -> QOpenGLContext:
    """The context, ready to draw. Ask `available` first."""
    probed = _probe()
    assert probed is not None
    context, surface = probed
    context.makeCurrent(surface)
    return context
