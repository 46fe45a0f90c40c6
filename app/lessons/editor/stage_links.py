"""The links that go between a step as students see it and the lab's own controls."""

from app.lessons.editor.desk import Desk
from app.lessons.editor.form import Form, button
from app.lessons.editor.staging import Staging
from app.widgets.text.labels import label
from compute.core.i18n import _


class StageLinks(Form):
    def __init__(self, desk: Desk, staging: Staging) -> None:
        super().__init__(desk)
        draft = self.draft
        first = _("Set up a view with the lab's controls, and then add it as the first step.")
        self.add(label(first, "muted"), lambda: not draft.lesson.steps)
        tip = _("Bring back the lab's controls, to change this step's scene or to set up the next.")
        self.add(button(_("Change the scene"), staging.set_up_scene, tip=tip), lambda: staging.shows_step)
        away = self.card(lambda: draft.lesson.steps and not staging.shows_step)
        away.box.setSpacing(0)
        away.add(label(_("Set the scene with the lab's controls. Then add it as a step, or:"), "small"))
        take = away.add(button(_("Use it for this step"), staging.take_scene), lambda: draft.has_run)
        take.setProperty("edits", "scene")
        away.add(
            button(_("Show it after the answer"), desk.take_reveal),
            lambda: draft.has_run and draft.kind not in ("", "challenge"),
        )
        away.add(button(_("Use it as the solution"), desk.take_reveal), lambda: draft.kind == "challenge")
        away.add(button(_("Back to the step"), staging.show_step))
