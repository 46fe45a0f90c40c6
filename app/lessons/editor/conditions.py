"""Conditions on the run, as claims, goals and choices have them, each with whether it holds."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QToolButton

from app.lessons.editor import entries
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import Bound, NumberField, Options, Rows
from app.lessons.editor.form import Form
from app.lessons.editor.picker import Picker
from app.lessons.editor.words import words_of
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.text.labels import tooltip
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons.lesson import Condition
from compute.lessons.marking import hold, written

MAX_CONDITIONS = 20
TESTS = "equals", "at_least", "below"


class NameButton(QPushButton):
    """It cuts a long name short, where Qt would widen the column."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_name(self, name: str) -> None:
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        room = self.rect().adjusted(theme.now.px(8), 0, -theme.now.px(8), 0)
        text = self.fontMetrics().elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, room.width())
        with QPainter(self) as painter:
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)


class FactField(Bound):
    input: NameButton

    def __init__(
        self,
        desk: Desk,
        key: str,
        unset: Callable[[], str],
        kinds: Callable[[], entries.Kinds],
        take: Callable[[str], Any],
    ) -> None:
        """`take` gives the changes for the fact that is picked."""
        super().__init__(desk, key, write=take)
        self._unset = unset
        self.input = self.top.add(NameButton(), stretch=1)
        self.input.clicked.connect(lambda: desk.pick_fact(self.input, self.submit, kinds()))

    def show_value(self, name: str) -> None:
        self.input.set_name(self.desk.label_of(name) if name else self._unset())


class ValueField(NumberField):
    """A number, or another fact. Beside a fact that is a word, a word."""

    def __init__(self, desk: Desk, key: str, name: str, subject: Callable[[], str] = str) -> None:
        super().__init__(desk, key, "", name)
        self._subject = subject
        self.input.setMinimumWidth(theme.now.px(40))
        self.input.setMaximumWidth(theme.now.px(400))
        self.pick = icon_button("down", _("Choose from a list"), 22)
        self.pick.clicked.connect(self._offer)
        self._equality = key.endswith(".equals")
        self.top.add(self.pick, lambda: self._worded or not self._equality)
        self.top.box.setSpacing(0)

    @property
    def _worded(self) -> bool:
        fact = (self.desk.evidence.facts() or {}).get(self._subject())
        return self._equality and fact is not None and isinstance(fact.value, str)

    @property
    def _words(self) -> dict[str, str]:
        return words_of(self._subject(), self.desk.evidence.facts() or {})

    def to_text(self, value: Any) -> str:
        if isinstance(value, str):
            return self._words.get(value, written(value)) if self._equality else self.desk.label_of(value)
        return super().to_text(value)

    def from_text(self, text: str) -> Any:
        if not self._worded:
            return super().from_text(text)
        text, words = text.strip(), self._words
        for word, wording in words.items():
            if text.casefold() in (word, wording.casefold()):
                return word
        if words:
            raise Refusal(_("Choose one of the words in the list."))
        return text

    def _offer(self) -> None:
        if self._worded:
            Picker(
                self.pick, entries.words_for(self._subject(), self.desk.evidence.facts() or {}), self.submit
            )
        else:
            self.desk.pick_fact(self.pick, self.submit, entries.NUMBER)


def _true_now(desk: Desk, name: str) -> Condition:
    """A condition on the fact that holds in this run, for the writer to adjust."""
    fact = (desk.evidence.facts() or {}).get(name)  # The run may have changed while the list was open.
    value = fact.value if fact else math.nan
    if isinstance(value, str | int):
        return Condition(fact=name, equals=value)
    assert isinstance(value, float)
    if not math.isfinite(value):
        return Condition(fact=name, at_least=0)
    return Condition(fact=name, below=float(f"{value + 0.1 * abs(value) or 0.001:.2g}"))


def conditions(desk: Desk, key: str, title: str, adding: str) -> Rows:
    rows = Rows(desk, key, title, _fill)
    rows.adds(
        adding,
        lambda: desk.pick_fact(
            rows.input, lambda name: rows.append(_true_now(desk, name)), entries.NUMBER | str
        ),
        MAX_CONDITIONS,
    )
    return rows


def _fill(row: Form, key: str, remove: QToolButton) -> None:
    desk, draft = row.desk, row.draft

    def tests() -> tuple[str, ...]:
        return tuple(test for test in TESTS if draft.get(f"{key}.{test}") is not None)

    def relations() -> dict[tuple[str, ...], str]:
        named: dict[tuple[str, ...], str] = {("equals",): _("is")}
        if not isinstance(draft.get(key).equals, str):
            named |= {("at_least",): _("is at least"), ("below",): _("is below"), TESTS[1:]: _("is between")}
        return named if tests() in named else named | {tests(): _("meets all of these")}

    def related(wanted: tuple[str, ...]) -> dict[str, Any]:
        old = draft.get(key)
        value = getattr(old, tests()[0])
        number = 0 if isinstance(value, str) else value
        new = {test: number if test == "equals" else value for test in wanted}
        return {
            key: Condition.parse({"fact": old.fact} | new | {t: getattr(old, t) for t in tests() if t in new})
        }

    def verdict() -> tuple[str, bool | None]:
        if (facts := desk.evidence.facts()) is None:
            return _("Computing…") if desk.evidence.busy else _("This step has no picture."), None
        condition = draft.get(key)
        try:
            holds = hold([condition], facts)
        except Refusal as refusal:
            return refusal.message[:200], False
        words = _("This holds: the run gives {value}.") if holds else _("This fails: the run gives {value}.")
        value = entries.reading_of(condition.fact, facts)
        if key.startswith("question.goals"):
            if not draft.step.reveal:
                return _("Before any change, the run gives {value}.").format(value=value), None
            met, missed = (
                _("Your solution meets this, with {value}."),
                _("Your solution misses this, with {value}."),
            )
            words = met if holds else missed
        return words.format(value=value), holds

    fact = FactField(
        desk, f"{key}.fact", str, lambda: entries.NUMBER | str, lambda name: {key: _true_now(desk, name)}
    )
    row.add(fact).top.add(remove)
    line = row.row()
    line.add(Options(desk, key, _("Relation"), relations, tests, related, titled=False), stretch=1)
    for test, name in zip(TESTS, (_("is"), _("is at least"), _("is below")), strict=True):
        field = ValueField(desk, f"{key}.{test}", name, lambda: draft.get(key).fact)
        line.add(field, lambda test=test: test in tests(), 1)  # type: ignore[misc]
    row.note(verdict)
