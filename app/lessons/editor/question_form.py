"""The controls of a step's question, for each of its kinds."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolButton

from app.lessons.editor import changes, entries
from app.lessons.editor.conditions import FactField, ValueField, conditions
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import NumberField, Options, Rows, TextField, Tick
from app.lessons.editor.form import Form, button
from app.lessons.editor.picker import Entry, Picker
from app.lessons.editor.stage_picker import pointer_at
from app.view.panel import Panel
from app.widgets.surface.canvas import Canvas
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown, shown_pair
from compute.lessons.lesson import Choice, Question, Slip
from compute.lessons.marking import LETTERS, hold, outcome, written

MAX_SLIPS, MAX_FREE = 10, 50


class QuestionForm(Form):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.setProperty("edits", "question")
        self._settings: dict[str, Entry] = {}
        kind = self.add(
            Options(desk, "question.kind", _("Question"), self._kinds, lambda: self.draft.kind, self._asking)
        )
        body = self.group(lambda: self.draft.question)
        ask = body.add(TextField(desk, "question.ask", _("What do you ask?"), inline=True))
        kind.input.activated.connect(lambda index: index and ask.input.setFocus())
        self._choices(body.group(self._is("choice")))
        self._answer(body.group(self._is("number", "point")))
        self._challenge(body.group(self._is("challenge")))
        body.note(self._verdict)
        body.add(Tick(desk, "question.cover", _("Hide the picture until the answer")))
        body.add(TextField(desk, "question.reason", _("Reason, shown with the answer"), 2))
        more = body.fold("hints", lambda: _("Hints and more"))
        more.add(TextField(desk, "question.hint", _("Hint for the question")))
        slips = more.add(Rows(desk, "question.slips", _("Usual mistakes"), _fill_slip), self._is("number"))
        slips.adds(
            _("+ Add a wrong number with its own hint"),
            lambda: slips.append(Slip(value=0, hint="")),
            MAX_SLIPS,
        )

    @property
    def _question(self) -> Question:
        assert self.draft.question
        return self.draft.question

    def _is(self, *kinds: str) -> Callable[[], bool]:
        return lambda: self.draft.kind in kinds

    def _kinds(self) -> dict[str, str]:
        kinds = {"": _("No question"), "choice": _("Pick a choice")}
        by_run = {
            "number": _("Type a number"),
            "point": _("Click on the map"),
            "challenge": _("Meet a challenge"),
        }
        return kinds | by_run if self.draft.has_run else kinds

    def _asking(self, kind: str) -> changes.Changes:
        step, old = self.draft.step, self.draft.question
        tab = self.desk.tab_showing(step.scene)
        unframed = step.scene.view.frame is None and not step.play  # It was added before its run had ended.
        if unframed and tab and not tab.results.busy:
            step = step.edit({"scene": step.scene.at(tab.view.frame)})
        is_still = tab is not None and not tab.results.busy and tab.view.frames() == 1
        new = changes.asking(step, old, kind, is_still) if kind else changes.not_asking(step, self._question)
        return new | ({"id": self.draft.new_id()} if old else {})  # The old answers do not fit it.

    def _choices(self, form: Form) -> None:
        rows = form.add(Rows(self.desk, "question.choices", _("Choices: tick the right one"), _fill_choice))
        rows.adds(_("+ Add a choice"), lambda: rows.append(Choice(text="")), len(LETTERS))

    def _answer(self, form: Form) -> None:
        desk, number, point = self.desk, self._is("number"), self._is("point")

        def unset() -> str:
            place = self._question.place
            return shown_pair(place) if place else _("Choose the answer…")

        fact = form.add(
            FactField(desk, "question.fact", unset, lambda: entries.NUMBER if number() else tuple, self._for)
        )
        click = fact.top.add(button(_("Click the place"), self._pick_place, ""), point)
        click.setProperty("edits", "question.place")
        share = NumberField(
            desk,
            "question.tolerance",
            _("An answer may be off by this percentage"),
            read=lambda: 100 * self._question.tolerance,
            write=lambda percent: {"question.tolerance": percent / 100},
        )
        form.add(share, number)
        form.add(NumberField(desk, "question.within", _("or by this difference")), number)
        form.add(NumberField(desk, "question.within", _("A click may be off by this distance")), point)

    def _for(self, name: str) -> changes.Changes:
        question, label_of = self._question, self.desk.label_of
        return changes.asking_for(question, name, label_of(name), label_of(question.fact))

    def _pick_place(self) -> None:
        def take(panel: Panel, at: QPoint) -> bool:
            place = pointer_at(panel, at, self.desk.evidence.facts() or {}).at
            if place is None or panel.findChild(Canvas) is None:
                return False
            fixed: dict[str, Any] = {"question.place": place, "question.fact": ""}
            self.desk.edit(self._for(place) if isinstance(place, str) else fixed)
            return True

        self.desk.pick_on_stage("question.reason", _("Click the right place on the map. Esc cancels."), take)

    def _challenge(self, form: Form) -> None:
        form.add(conditions(self.desk, "question.goals", _("Goals"), _("+ Add a goal")))
        free = form.add(Rows(self.desk, "question.free", _("Students may change"), self._fill_free))

        def offer() -> None:
            unused = [each for each in self._known_settings().values() if each.value not in free.read()]
            Picker(free.input, unused, free.append)

        free.adds(_("+ Add a setting"), offer, MAX_FREE)
        solve = button(_("Use the stage as the solution"), self.desk.take_reveal, "")
        form.add(solve).setToolTip(_("First meet the goals with the lab's controls."))

    def _known_settings(self) -> dict[str, Entry]:
        """The names stay while the stage shows something else."""
        scene = self.draft.step.scene
        tab = self.desk.tab_showing(scene)
        found = {
            each.value: each for each in entries.settings_of(scene, tab.inspector.controls() if tab else ())
        }
        self._settings = found if tab else self._settings | found
        return found

    def _fill_free(self, row: Form, key: str, remove: QToolButton) -> None:
        def name() -> str:
            self._known_settings()
            entry = self._settings.get(setting := self.draft.get(key))
            return entries.setting_title(entry) if entry else setting

        row.named(name, remove)

    def _verdict(self) -> tuple[str, bool | None]:
        """What the run makes of the question."""
        step, question, facts = self.draft.step, self._question, self.desk.evidence.facts()
        if step.unfinished:
            return _("This question is not finished. It is kept, but students are not asked it yet."), None
        if facts is None:
            return "", None
        try:
            found = outcome(step.model_copy(update={"claims": ()}), facts)
            solved = hold(question.goals, self.desk.evidence.facts(asked=True) or facts)
        except Refusal as refusal:
            return refusal.message[:200], False
        if question.kind == "challenge":
            if solved:
                return _("The goals are met before the student changes anything."), False
            if step.reveal is None:
                return _("There is no solution yet to show to a student who gives up."), None
            met = found.as_written
            return _("Your solution meets the goals.") if met else _("Your solution misses the goals."), met
        if question.kind == "choice":
            right = ", ".join(LETTERS[index] for index in found.right_choices)
            if not right:
                return _("The run makes none of the choices right."), False
            if not found.as_written:
                return _("The run makes {choices} right, which is not what you ticked.").format(
                    choices=right
                ), False
            return _("The right answer is {answer}.").format(answer=right), True
        if question.kind == "point":
            return _("The right answer is {answer}.").format(answer=found.answer), True
        value = facts[question.fact].value
        assert isinstance(value, int | float)
        off = max(question.within, question.tolerance * abs(value))
        words = _("The run gives {answer}. Answers from {low} to {high} are right.")
        return words.format(answer=written(value, 4), low=shown(value - off), high=shown(value + off)), True


def _fill_choice(row: Form, key: str, remove: QToolButton) -> None:
    desk, index = row.desk, int(key.rpartition(".")[2])
    letter = LETTERS[index]
    text = row.add(TextField(desk, f"{key}.text", _("Choice {letter}").format(letter=letter), inline=True))
    tick = Tick(desk, f"{key}.correct", letter)
    tick.input.setAccessibleName(_("Choice {letter} is right").format(letter=letter))
    tick.setToolTip(_("Tick the choice that you expect to be right."))
    text.top.lead_with(tick)
    more = text.top.add(row.opener(f"choice {index}", _("This choice's hint and conditions")))
    text.top.add(remove)
    details = row.card(more.isChecked)
    details.add(TextField(desk, f"{key}.hint", _("Hint for a student who picks it wrongly")))
    by_run = details.group(lambda: desk.draft.has_run)
    by_run.add(label(_("With conditions, the run decides whether this choice is right."), "small"))
    by_run.add(conditions(desk, f"{key}.when", "", _("+ Add a condition")))


def _fill_slip(row: Form, key: str, remove: QToolButton) -> None:
    line = row.row()
    line.add(ValueField(row.desk, f"{key}.value", _("The wrong number")), stretch=1)
    line.add(remove)
    row.add(TextField(row.desk, f"{key}.hint", _("Hint for this mistake"), inline=True))
