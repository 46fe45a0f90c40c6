"""The field for a scene's `formula`: typeset at rest, and plain text while it is edited."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QHBoxLayout

from app.view.controls import TextControl
from app.view.host import SceneEditor
from app.view.inspector_pane import WIDTH
from app.widgets import theme
from app.widgets.surface.gallery import GalleryPicker
from app.widgets.text.equation import Equation, Tex
from compute.core.i18n import _
from compute.formula.reading import read
from compute.surfaces.gallery import Landscape

SIZE = 20
LONGEST = 240  # Characters of LaTeX; a longer formula would be too small to read, and stays as typed.


def terms(latex: str) -> list[str]:
    """Cuts before each + and − that is outside all brackets, where a line may break."""
    depth, cuts = 0, [0]
    for place, character in enumerate(latex):
        depth += (character in "({") - (character in ")}")
        depth += latex.startswith(r"\left|", place) - latex.startswith(r"\right|", place)
        if depth == 0 and latex.startswith((" + ", " - "), place):
            cuts.append(place)
    first, *rest = (latex[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True))
    return [first, *(rf"{{{term[1]}}}\: {term[3:]}" for term in rest)]


class FormulaField(TextControl):
    def __init__(
        self,
        view: SceneEditor[Any],
        picked: Callable[[Landscape], Mapping[str, Any]] | None = None,
        key: str = "formula",
        variables: int = 2,
    ) -> None:
        """With `picked`, which turns a named surface into changes to the scene, it offers the gallery."""
        tip = _(
            "Click to type a formula, such as x² + sin(3y), or paste one from LaTeX, Python or MATLAB. "
            "Press Enter to use it, or Escape to cancel."
        )
        self._variables = variables
        super().__init__(view, key, _("Loss formula"), tip=tip)
        self.typeset = Equation(SIZE, height=20)
        self.typeset.setAutoFillBackground(True)
        self.typeset.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        inside = QHBoxLayout(self.field)
        inside.setContentsMargins(theme.now.px(5), 3, theme.now.px(4), 3)
        inside.addWidget(self.typeset)
        self.field.installEventFilter(self)
        self.gallery = None
        if picked and not view.tab.mode.folded:
            self.gallery = GalleryPicker()
            self.gallery.picked.connect(lambda landscape: view.edit(picked(landscape)))
            self.grid.addWidget(self.gallery, 0, 1, 1, 2)

    def show_value(self, value: str) -> None:
        super().show_value(value)
        latex = read(value, self._variables).latex
        pieces = [Tex(term) for term in terms(f"L = {latex}")] if len(latex) <= LONGEST else []
        self.typeset.set_lines(pieces)
        width = sum(piece.box(SIZE).width() for piece in pieces)
        lines = min(max(math.ceil(0.74 * width / (WIDTH - 34)), 1), 4, max(len(pieces), 1))
        tallest = max((piece.box(SIZE).height() for piece in pieces), default=0)
        self.field.setFixedHeight(theme.now.px(14 + lines * min(max(0.85 * tallest, 24), 44)))
        self._cover(self.field.hasFocus())
        if self.gallery:
            self.gallery.show_formula(value)

    def _cover(self, editing: bool) -> None:
        self.typeset.setVisible(bool(self.typeset.lines) and not editing and not self.field.isModified())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._cover(event.type() == QEvent.Type.FocusIn)
        return False
