"""All the fields of the step in hand and of the lesson: a few at first, and the rest folded away."""

from PySide6.QtWidgets import QToolButton

from app.homework.variants import VariantsEditor
from app.lessons.editor import entries
from app.lessons.editor.boards import BoardForm
from app.lessons.editor.conditions import conditions
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import NumberField, Rows, TextField
from app.lessons.editor.form import Form
from app.lessons.editor.picture_form import PictureForm
from app.lessons.editor.question_form import QuestionForm
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.labs.board.scene import BoardScene
from compute.lessons.marking import hold

MAX_RECAP = 10


class _Variants(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._ranges = self.add(VariantsEditor())
        self._ranges.setProperty("edits", "vary")
        self._ranges.changed.connect(lambda vary: desk.edit({"vary": vary}))

    def refresh(self) -> None:
        scene = self.draft.step.scene
        tab = self.desk.tab_showing(scene)
        settings = entries.settings_of(scene, tab.inspector.controls() if tab else ())
        self._ranges.show_step(self.draft.step, {each.value: each.text for each in settings})


class LessonForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        draft = self.draft
        step = self.group(lambda: draft.lesson.steps)
        step.add(TextField(desk, "title", _("The step's title"), quotes=False, inline=True))
        step.add(
            BoardForm(desk, "scene", _("Text and equations on the stage")),
            lambda: isinstance(draft.step.scene, BoardScene),
        )
        hint = _("Put mathematics between dollar signs, as in $\\eta = 0.1$.")
        step.add(TextField(desk, "text", _("Text under or beside the stage"), 3, hint=hint))
        step.add(QuestionForm(desk))

        picture = step.fold("picture", lambda: _("Play, enlarge and point"))
        picture.add(PictureForm(desk))
        words = step.fold("words", lambda: _("Explanation and your notes"))
        words.add(TextField(desk, "why", _("The explanation that “Why?” opens"), 2))
        words.add(TextField(desk, "notes", _("Notes for your own display"), 2))
        claims = step.fold("claims", self._claims_title, lambda: draft.has_run)
        claims.add(
            label(
                _("State what your text relies on. Slopewise warns if a run does not bear it out."), "small"
            )
        )
        claims.add(conditions(desk, "claims", "", _("+ Add a claim")))
        homework = step.fold("homework", lambda: _("As homework"), lambda: draft.question)
        homework.add(NumberField(desk, "question.worth", _("Marks for this question")))
        homework.add(_Variants(desk), lambda: draft.has_run)

        whole = self.fold("lesson", lambda: _("Summary and recap of the lesson"), lambda: draft.lesson.steps)
        whole.add(TextField(desk, "lesson.summary", _("Summary, in one sentence"), quotes=False))
        recap = whole.add(Rows(desk, "lesson.recap", _("Points to remember, shown at the end"), _fill_recap))
        recap.adds(_("+ Add a point"), lambda: recap.append(""), MAX_RECAP)
        self.box.addStretch()

    def _claims_title(self) -> str:
        """A claim that fails is told of even while the claims are folded away."""
        claims, facts = self.draft.step.claims, self.desk.evidence.facts()
        if not claims or facts is None:
            return _("Claims")
        try:
            holding = hold(claims, facts)
        except Refusal:
            holding = False
        return _("Claims: all hold ✓") if holding else _("Claims: some fail ✗")


def _fill_recap(row: Form, key: str, remove: QToolButton) -> None:
    row.add(TextField(row.desk, key, _("A point to remember"), quotes=False, inline=True)).top.add(remove)
