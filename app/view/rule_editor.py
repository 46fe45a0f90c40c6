"""The lines of a typed update rule. The scene follows as they are typed, and keeps the last rule that ran."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from app.view.controls import Control
from app.view.host import SceneEditor
from app.widgets import theme
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.formula.source import Mistake
from compute.optimizers.racer import Racer
from compute.optimizers.rule import read_rule

PAUSE_MS = 500  # Every line is wrong while it is half typed, so a mistake waits for a pause.
MOST_ROWS = 12
DRAFT = "rule draft"  # In `tab.kept`: a racer's key, its rule, and the text that has not replaced it yet.


class _FaintComments(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if "#" in text:
            self.setFormat(_units(text.partition("#")[0]), _units(text), QColor(theme.now.faint))


def _units(text: str) -> int:
    """Qt counts places in UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


class _Lines(QPlainTextEdit):
    """As tall as its text. Escape gives the keyboard back to the transport."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("rule")
        self.setTabChangesFocus(True)
        self._comments = _FaintComments(self.document())
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def _fit(self) -> None:
        document, row = self.document(), self.fontMetrics().lineSpacing() + 1
        blocks = map(document.findBlockByNumber, range(min(document.blockCount(), MOST_ROWS)))
        height = sum(
            max(row, document.documentLayout().blockBoundingRect(block).height()) for block in blocks
        )
        self.setFixedHeight(round(min(max(height, 2 * row), MOST_ROWS * row)) + theme.now.px(14))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clearFocus()
        else:
            super().keyPressEvent(event)
            event.accept()  # An arrow at the end of the text must not step the race.

    def underline(self, place: int | None) -> None:
        marks = []
        if place is not None and (text := self.toPlainText()):
            place = min(place, len(text) - 1)
            while place and text[place].isspace():  # Something is missing after this character.
                place -= 1
            mark: Any = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document())
            mark.cursor.setPosition(_units(text[:place]))
            mark.cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            mark.format = QTextCharFormat()
            mark.format.setBackground(QColor(theme.now.bad))
            mark.format.setForeground(QColor(theme.now.paper))
            marks.append(mark)
        self.setExtraSelections(marks)


class RuleEditor(Control):
    def __init__(self, view: SceneEditor[Any], racer_key: Callable[[], str]) -> None:
        self._racer_key, self._text = racer_key, ""
        super().__init__(view, "", "", read=lambda scene: scene.get(racer_key()), write=self._changes)
        self.lines = _Lines()
        self.lines.setAccessibleName(_("Update rule"))
        self.lines.textChanged.connect(self._typed)
        self.grid.addWidget(self.lines, 1, 0, 1, 3)
        self.hint = label(role="small")
        self.grid.addWidget(self.hint, 3, 0, 1, 3)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._show_mistake)
        self._values: dict[str, float] = {}  # A setting that is deleted and typed again keeps its value.

    def _changes(self, text: str) -> dict[str, Any]:
        racer: Racer = self._read(self.view.scene)
        self._values |= racer.settings or {}
        return {f"{self._racer_key()}.{key}": new for key, new in racer.retyped(text, self._values).items()}

    def _refusal(self) -> Refusal | None:
        try:
            read_rule(self.lines.toPlainText())
        except Refusal as refusal:
            return refusal
        return None

    def _typed(self) -> None:
        text, kept = self.lines.toPlainText(), self.view.tab.kept
        if text == self._text:
            return  # Qt also reports a change of colours.
        self._text = text
        self.lines.underline(None)
        if self._refusal() is None:
            kept.pop(DRAFT, None)
            self.submit(text)
        elif not self.outlived:
            kept[DRAFT] = self._racer_key(), self._read(self.view.scene).rule, text
        self._pause.start()

    def _show_mistake(self) -> None:
        refusal = self._refusal()
        self.mark(
            f"{refusal.message} {_('Until you fix this, the last valid rule is run and saved.')}"
            if refusal
            else ""
        )
        self.lines.underline(refusal.place if isinstance(refusal, Mistake) else None)

    def mark(self, message: str) -> None:
        super().mark(message)
        self.hint.setHidden(bool(message))

    def show_scene(self) -> None:
        if self.outlived or (racer := self._read(self.view.scene)).optimizer != "custom":
            return
        usual = _(
            "Use θ, g, η and the step k, or type theta and eta. A new name that you assign is remembered, "
            "and starts at 0. Any other name gets a slider."
        )
        unused = _("This rule does not use η, so the learning rate and its schedule have no effect.")
        self.hint.setText(usual if racer.uses_rate else unused)
        *replaces, draft = self.view.tab.kept.get(DRAFT, ("",))
        text = draft if replaces == [self._racer_key(), racer.rule] else racer.rule
        if text != self._text:
            with QSignalBlocker(self.lines):
                self.lines.setPlainText(text)
            self._text = self.lines.toPlainText()
            self._show_mistake()
