"""The descents on squared error and on cross-entropy as a PyTorch script."""

from collections.abc import Iterator

from compute.core.i18n import _
from compute.core.jobs import Update
from compute.labs.softmax.facts import LOSS_TITLES
from compute.labs.softmax.jobs import formulas
from compute.labs.softmax.scene import SoftmaxScene
from compute.pytorch.script import Script
from compute.pytorch.surfaces import SurfaceRun, surface_script


def script(scene: SoftmaxScene) -> Iterator[Update[Script]]:
    runs = [
        SurfaceRun(_(LOSS_TITLES[loss]), formula, scene.start, scene.racer, scene.steps)
        for loss, formula in formulas(scene.third_logit).items()
    ]
    about = (
        f"Squared error and cross-entropy after a softmax of the logits (x, y, {scene.third_logit}), "
        "where the first class is right. Both are written so that no exponential overflows."
    )
    yield Update(surface_script(about, runs))
