"""Keeps the stage on the step in hand, and the step in hand on the one that the stage has gone to."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from app.document import preferences
from app.lessons.editor import changes
from app.lessons.editor.desk import Desk
from app.lessons.editor.preview import Preview, with_unfinished
from app.lessons.player import Player


class Staging(QObject):
    preview_wanted = Signal(object, str, int, object)  # As for starting any lesson, with its kind of player.
    recap_wanted = Signal(bool)
    leaving = Signal()  # The lesson that is running should make way for the lab's controls.

    def __init__(self, desk: Desk, editor: QWidget) -> None:
        super().__init__(editor)
        self._desk, self._draft, self._editor = desk, desk.draft, editor
        self.player: Player | None = None  # Of whichever lesson is on show.
        self._presenting = self._steering = False
        desk.draft.changed.connect(self._draft_changed)
        desk.looked_at.connect(self._turn_to)
        desk.step_wanted.connect(self.show_step)

    @property
    def shows_step(self) -> bool:
        return self.preview is not None and not self.preview.strayed

    @property
    def preview(self) -> Preview | None:
        return self.player if isinstance(self.player, Preview) else None

    def follow(self, player: Player | None, presenting: bool) -> None:
        self.player = player
        if preview := self.preview:
            preview.being_written = not presenting
        switched, self._presenting = presenting != self._presenting, presenting
        draft = self._draft
        if preview and switched:
            # The class sees no unfinished question, and no step that is added while it watches.
            lesson = draft.lesson if presenting else with_unfinished(draft.lesson)
            self.steer(lambda: preview.revise(lesson, draft.row))
        elif preview and not (presenting or self._steering) and preview.index != draft.row:
            self.steer(lambda: draft.select(preview.index))

    def show_step(self, key: str = "") -> None:
        """As students see it, at the moment of one of its keys."""
        draft = self._draft
        if self._editor.isHidden() or not draft.lesson.steps:
            return
        if self.preview is None:
            self.steer(
                lambda: self.preview_wanted.emit(with_unfinished(draft.lesson), "", draft.row, Preview)
            )
        elif self.preview.strayed:
            self.steer(self.preview.come_back)
        self._turn_to(key)

    def set_up_scene(self) -> None:
        """The lab's controls come back in the place of the students' text."""
        preferences.change(folded_when_narrow=False)
        self.leaving.emit()
        self._desk.tabs.current.stage.setFocus()

    def take_scene(self) -> None:
        self._desk.edit(changes.showing(self._draft.step, self._desk.scene_on_stage()))
        self.show_step()

    def stop(self) -> None:
        if self.preview is not None:
            self.leaving.emit()

    def steer(self, action: Callable[[], object]) -> None:
        """Neither the draft nor the preview answers back meanwhile, and the editor keeps the keys."""
        focus = self._editor.window().focusWidget()
        steering, self._steering = self._steering, True
        try:
            action()
        finally:
            self._steering = steering
        if focus is not None and focus.isVisible() and self._editor.isAncestorOf(focus):
            focus.setFocus()

    def _draft_changed(self, key: str) -> None:
        draft = self._draft
        if not draft.lesson.steps:
            self.stop()
        elif not (self._steering or self._editor.isHidden()):
            if preview := self.preview:
                self.steer(lambda: preview.revise(with_unfinished(draft.lesson), draft.row))
            # An edit does not take away a scene that the writer is setting up.
            scenes = draft.step.opening(), draft.step.ending()
            untouched = self.preview is None and self._desk.tabs.current.document.scene in scenes
            if key in ("", "reveal") or self.shows_step or untouched:
                self.show_step(key)

    def _turn_to(self, key: str) -> None:
        if preview := self.preview:
            self.steer(lambda: self.recap_wanted.emit(key.startswith("lesson.recap")))
            if key:
                text = self._draft.get(key) if key.endswith("hint") else ""
                self.steer(lambda: preview.turn_to(key, text))
