"""The number of classes, the right one, and a slider for each logit."""

from typing import Any

from app.labs.softmax.symbols import SYMBOLS, numbered
from app.view.inspector import Section
from app.view.view import View
from compute.core.i18n import _
from compute.labs.softmax.scene import SoftmaxScene, one_hot

SLIDERS = 10  # Classes that get a control each.


class LogitControls:
    def __init__(self, view: View[SoftmaxScene], section: Section) -> None:
        self._view = view
        section.slider(
            "logits", _("classes"), 2, SLIDERS, read=lambda scene: len(scene.logits), write=self._with_classes
        )
        self._group = section.group()

    def arrange(self) -> None:
        count = len(self._view.scene.logits)
        if not self._view.fresh("classes", count):
            return
        self._group.clear()
        self._group.choice(
            "target",
            _("right class (the target ŷ)"),
            {one_hot(i, count): _("class {number}").format(number=i + 1) for i in range(count)},
        )
        for i in range(min(count, SLIDERS)):
            title = _("logit {symbol}").format(symbol=numbered("y", i))
            self._group.slider(f"logits.{i}", title, -10.0, 10.0, tip=_(SYMBOLS))

    def _with_classes(self, count: float) -> dict[str, Any]:
        scene, count = self._view.scene, min(max(int(count), 0), 1000)
        logits = (*scene.logits, *[0.0] * count)[:count]
        return {"logits": logits, "target": one_hot(min(scene.right_class, count - 1), count)}
