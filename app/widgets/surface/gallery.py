"""A button that opens the named surfaces as thumbnails."""

import numpy as np
from PySide6.QtCore import QPoint, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QImage, QKeyEvent, QPixmap
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QToolButton, QWidget

from app.system import opengl
from app.widgets import theme
from app.widgets.controls.icons import icon
from app.widgets.surface.contour_map import relief
from app.widgets.surface.projection import Projection
from app.widgets.surface.renderer import Mesh, renderer
from app.widgets.surface.scale import HeightScale
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.formula import parse
from compute.surfaces.gallery import GALLERY, Landscape
from compute.surfaces.grid import grid
from compute.surfaces.scene import Camera

COLUMNS = 4


def thumbnail(landscape: Landscape, size: QSize) -> QImage:
    values = parse(landscape.formula).value(*grid(landscape.domain, 61))
    heights = HeightScale.fitted(values, "auto")(values).clip(0, 1)
    if not opengl.available():
        return relief(heights).scaledToHeight(size.height(), Qt.TransformationMode.SmoothTransformation)
    mesh = Mesh.of(heights)
    room = QRectF(2, 2, size.width() - 4, size.height() - 4)
    projection = Projection(Camera(), mesh.vertices[..., :3].reshape(-1, 3).astype(np.float64), room)
    matrix = projection.matrix(size.width(), size.height(), (0, 0))
    return renderer().render(size, matrix, projection.axes, 1.2, mesh, None)[0]


class GalleryPopup(QFrame):
    picked = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("card")
        self.buttons: dict[str, QToolButton] = {}
        cells, px = QGridLayout(self), theme.now.px
        cells.setSpacing(px(2))
        for index, (name, landscape) in enumerate(GALLERY.items()):
            button = self.buttons[name] = QToolButton()
            button.setText(_(landscape.title))
            button.setToolTip(tooltip(landscape.formula))
            button.setFont(theme.now.font(14))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setIconSize(QSize(px(124), px(92)))
            button.setFixedSize(px(164), px(126))
            button.clicked.connect(lambda _checked=False, chosen=landscape: self._pick(chosen))
            cells.addWidget(button, *divmod(index, COLUMNS))
        self._undrawn = list(GALLERY)
        self._draw_next()

    def _draw_next(self) -> None:
        """One at a time, so that the popup opens at once."""
        name = self._undrawn.pop(0)
        picture = thumbnail(GALLERY[name], self.buttons[name].iconSize() * 2)
        self.buttons[name].setIcon(QIcon(QPixmap.fromImage(picture)))
        if self._undrawn:
            QTimer.singleShot(0, self, self._draw_next)

    def _pick(self, landscape: Landscape) -> None:
        self.hide()
        self.picked.emit(landscape)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(chosen, QToolButton):
            chosen.click()
        else:
            super().keyPressEvent(event)


class GalleryPicker(QPushButton):
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.popup: GalleryPopup | None = None
        self._current = ""
        self.setProperty("role", "link")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(_("Gallery of surfaces"))
        self.setIcon(icon("down", theme.now.accent))
        self.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # Puts the icon after the text.
        self.clicked.connect(self._open)

    def show_formula(self, formula: str) -> None:
        tree = parse(formula).tree
        known = (name for name, landscape in GALLERY.items() if parse(landscape.formula).tree is tree)
        self._current = next(known, "")
        self.setText(_(GALLERY[self._current].title) if self._current else _("Gallery"))

    def _open(self) -> None:
        if self.popup is None:
            self.popup = GalleryPopup(self)
            self.popup.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            self.popup.picked.connect(self.picked)
        self.popup.adjustSize()
        corner = self.mapToGlobal(self.rect().bottomRight()) - QPoint(self.popup.width(), 0)
        screen = self.screen().availableGeometry()
        self.popup.move(
            max(corner.x(), screen.left()), min(corner.y(), screen.bottom() - self.popup.height())
        )
        self.popup.show()
        self.popup.buttons[self._current or next(iter(GALLERY))].setFocus()
