"""The settings that a figure states, in the words of the controls that set them."""

from collections.abc import Iterator
from typing import Any

from app.view.controls import ChoiceControl, Control, TextControl
from app.view.inspector import Inspector
from app.view.view import View
from compute.core.i18n import _
from compute.optimizers.names import rules_of, summary
from compute.optimizers.racer import Racer


def _worded(control: Control) -> str:
    assert isinstance(control, ChoiceControl | TextControl)
    value = control.menu.currentText() if isinstance(control, ChoiceControl) else control.field.text()
    title = control.title.text().removesuffix(" =")
    return _("{setting}: {value}").format(setting=title, value=value) if title and value else value


def stated_settings(view: View[Any], inspector: Inspector) -> Iterator[str]:
    yield from view.figure_notes()
    controls = {control.key: control for control in reversed(inspector.controls())}
    for key in view.stated():
        if key in controls:
            yield _worded(controls[key])
        else:
            racer: Racer = view.scene.get(key)
            yield summary(racer.title, racer)
            yield from rules_of([racer])
