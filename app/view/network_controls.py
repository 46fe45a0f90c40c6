"""The controls of a network's shape, for scenes that have `hidden` and `activation`."""

from app.view.inspector import Section
from compute.core.i18n import _
from compute.core.numbers import shown_list, typed_widths
from compute.network.model import ACTIVATION_TITLES


def add_layer_controls(section: Section, tip: str) -> None:
    section.text(
        "hidden",
        _("neurons in hidden layers"),
        tip=tip,
        read=lambda scene: shown_list(scene.hidden),
        write=lambda text: {"hidden": typed_widths(text)},
    )
    section.choice("activation", _("activation"), {key: _(title) for key, title in ACTIVATION_TITLES.items()})
