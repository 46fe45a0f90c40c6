"""The editor's column beside the stage, and its commands."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QMenu, QMessageBox, QScrollArea, QVBoxLayout, QWidget

from app.document import preferences
from app.lessons.editor import boards, changes, entries
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import Bound, TextField
from app.lessons.editor.form import Form, button
from app.lessons.editor.lesson_form import LessonForm
from app.lessons.editor.picker import Picker
from app.lessons.editor.stage_links import StageLinks
from app.lessons.editor.staging import Staging
from app.lessons.editor.step_list import StepList, StepTools
from app.lessons.player import Player
from app.system.keyboard import as_printed
from app.system.waiting import take_out
from app.view.tabs import Tabs
from app.widgets import theme
from app.widgets.controls import consent
from app.widgets.controls.file_dialogs import place_to_save
from app.widgets.controls.icons import icon_button
from compute.core.i18n import _
from compute.homework.hand_in import file_name
from compute.lessons.lesson import Lesson, Step
from compute.lessons.wording import translated

WIDTH, SLIM_WIDTH = 380, 240
AMPLE_WIDTH = 1200  # In the design's pixels: a window with room for the editor, the stage and the controls.


class Editor(QFrame):
    trial_wanted = Signal(object, str, int)

    def __init__(self, tabs: Tabs) -> None:
        super().__init__()
        self._tabs, self.desk = tabs, Desk(tabs, self)
        self.draft, self.staging = self.desk.draft, Staging(self.desk, self)
        self.wanted = False  # It is then on show, unless a lesson is running or being presented.
        self._tried: Lesson | None = None
        self._outdated = False
        self._content: Form | None = None
        self._stage_state: tuple[object, ...] = ()
        self.setObjectName("editor")
        self.setProperty("keeps_focus", True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(True)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._refreshing = QTimer(self, singleShot=True, interval=0)
        self._refreshing.timeout.connect(self._refresh)
        self.draft.changed.connect(self._refresh)
        self.desk.evidence.changed.connect(self._refreshing.start)
        self.desk.refused.connect(lambda message: self._say(message, bad=True))
        tabs.refreshed.connect(self._stage_changed)
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._scroll_to)
        self.hide()
        self._build()

    @property
    def lesson(self) -> Lesson:
        return self.draft.lesson

    @property
    def origin(self) -> Lesson:
        return self.draft.origin

    @property
    def path(self) -> Path | None:
        return self.draft.path

    @property
    def unsaved(self) -> bool:
        return bool(self.lesson.steps) and self.lesson != self.origin

    @property
    def settled(self) -> bool:
        return not (self.desk.evidence.busy or self._refreshing.isActive())

    @property
    def has_keys(self) -> bool:
        focus = self.window().focusWidget()
        return self.isVisible() and focus is not None and (focus is self or self.isAncestorOf(focus))

    @property
    def _slim(self) -> bool:
        """In a narrow window the fields make way while a scene is being set up."""
        return self.staging.preview is None and self._tabs.window().width() < theme.now.px(AMPLE_WIDTH)

    @property
    def fields(self) -> dict[str, QWidget]:
        """The widgets that take input, by their keys in the draft. Of two for one key, the one on show."""
        found = sorted(self.findChildren(Bound), key=lambda field: field.isVisible())
        return {field.key: field.input for field in found}

    def load(self, lesson: Lesson, path: Path | None, origin: Lesson | None = None) -> bool:
        """False if the writer would rather go on with the present lesson."""
        if self.unsaved and lesson != self.lesson and not self._may_discard():
            return False
        self._tried = None
        self.staging.stop()
        self.staging.steer(lambda: self.draft.load(lesson, path, origin or lesson))
        return True

    def discard(self) -> None:
        self.draft.origin = self.lesson
        self.load(Lesson(), None)
        self.put_away()

    def open(self, row: int | None = None) -> None:
        """Call once it is `wanted`, to start on a step."""
        if self.isHidden():
            self._say(_("The editor will open when you stop presenting."))
        elif self.lesson.steps:
            self.draft.select(self.draft.row if row is None else row)
            self.steps.setFocus()
        else:
            self.staging.set_up_scene()

    def put_away(self) -> None:
        """The draft stays, for when it is opened again."""
        self.wanted = False
        self.staging.stop()
        self._set_shown(False)

    def continues(self, lesson: Lesson, path: Path | None) -> bool:
        """Whether the lesson being written is this one, as it is or with later changes."""
        previewed = self.staging.preview is not None and lesson is self.staging.preview.lesson
        own = previewed or lesson is self._tried or (lesson is self.lesson and path is None)
        return own or (self.unsaved and path is not None and path == self.path)

    def follow(self, player: Player | None, presenting: bool) -> None:
        """Call when another lesson or step is on show, and when presenting starts or stops."""
        self.staging.follow(player, presenting)
        self._set_shown(self.wanted and not presenting and player is self.staging.preview)
        self._stage_changed()

    def add_step(self) -> None:
        self.add([self.step_on_stage()])

    def step_on_stage(self) -> Step:
        step = Step(title=_(self._tabs.current.view.title), scene=self.desk.scene_on_stage())
        if (player := self.staging.player) and player.predicting and not player.strayed:
            return step.edit(changes.playing_like(player.step, step.scene))
        return step

    def add(self, steps: Sequence[Step]) -> None:
        """After the step in hand. While the editor is out of sight, at the end and without a word of it."""
        count = len(self.lesson.steps)
        row = count if self.isHidden() else min(self.draft.row + 1, count)
        if not self.desk.attempt(lambda: self.draft.insert(steps, row)):
            return
        if self.isHidden():
            self._say(_("Step {number} has been added to your lesson.").format(number=row + 1))
        else:
            self.fields["text" if self.draft.has_run else "scene.text"].setFocus()

    def add_text(self) -> None:
        self.add([boards.board_step()])

    def add_picture(self) -> None:
        if path := boards.ask_for_picture(self):
            self.add_pictures([path])

    def takes(self, path: Path) -> bool:
        return boards.is_picture_file(path)

    def add_pictures(self, paths: list[Path]) -> None:
        self.desk.attempt(lambda: self.add(list(map(boards.board_step, paths))))

    def duplicate(self) -> None:
        if self._require_step():
            self.add([self.draft.step])

    def copy_from_course(self) -> None:
        if self.isHidden():
            self.open()
        else:
            Picker(
                self._other_steps,
                entries.course_steps(),
                lambda steps: self.add(list(map(translated, steps))),
            )

    def save(self, ask: bool = False) -> bool:
        if not self._require_step():
            return False
        name = file_name(_(self.lesson.title), "lesson") if self.lesson.title else ""
        path = place_to_save(self, self.path, self.origin, ask, name)
        if path is None:
            return False
        if not self.lesson.title and path != self.path:  # Students' answers are kept by the title.
            self.draft.edit({"lesson.title": f"{path.stem[:150]} {time.strftime('%Y-%m-%d %H:%M')}"})
        if not self.desk.attempt(lambda: self.draft.save(path)):
            return False
        preferences.add_recent(path)
        consent.assume(path, self.lesson)
        message = _("Saved {file}.").format(file=path)
        if unfinished := [str(number) for number, step in enumerate(self.lesson.steps, 1) if step.unfinished]:
            words = _("Students are not asked the unfinished questions, in these steps: {steps}.")
            message += " " + words.format(steps=", ".join(unfinished))
        self._say(message)
        return True

    def restyle(self) -> None:
        """Build the widgets again in the present size and language, once they are needed."""
        self._outdated = self.isHidden()
        if not self._outdated:
            self._build()

    def _build(self) -> None:
        focus = next((key for key, field in self.fields.items() if field.hasFocus()), "")
        if self._content is not None:
            take_out(self._content)
        px = theme.now.px
        self._content = content = Form(self.desk)
        self._column.addWidget(content)
        head = content.group()
        head.box.setContentsMargins(px(10), px(8), px(10), 0)
        self._build_head(head)
        self.form = LessonForm(self.desk)
        self.form.box.setContentsMargins(px(10), px(2), px(10), px(10))
        self.form.setObjectName("inspector")
        self.form.setMinimumWidth(1)  # Long labels wrap; they never widen the column.
        self._scroller = scroller = content.add(QScrollArea(widgetResizable=True), lambda: not self._slim, 1)
        content.box.addStretch()
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(self.form)
        self.desk.evidence.follow(None)  # The facts' labels are in the old language.
        self._refresh()
        if focus in self.fields:
            self.fields[focus].setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self._take_pictures(QApplication.clipboard().mimeData())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if boards.holds_picture(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take_pictures(event.mimeData())

    def _take_pictures(self, data: QMimeData | None) -> None:
        if data is not None and boards.holds_picture(data):
            self.desk.attempt(lambda: self.add_pictures(boards.pictures_in(data)))

    def _build_head(self, head: Form) -> None:
        desk = self.desk
        top = head.row()
        title = TextField(desk, "lesson.title", _("The lesson's title"), quotes=False, inline=True)
        top.add(title, lambda: not self._slim, 1)
        top.box.addStretch()
        self._save = top.add(button(_("Save"), self.save, ""))
        self._menu_button(
            top,
            "more",
            _("More commands"),
            {
                _("Try the lesson as a student"): self.try_out,
                _("Save as…"): lambda: self.save(ask=True),
                _("New lesson"): lambda: self.load(Lesson(), None),
            },
        )
        top.add(icon_button("close", _("Close the editor"))).clicked.connect(self.put_away)
        self.steps = head.add(StepList(desk))
        tools = head.row()
        tools.add(button(_("Add this view as a step"), self.add_step, "primary", as_printed("Ctrl+L")))
        self._other_steps = self._menu_button(
            tools,
            "add",
            _("Other ways to add a step"),
            {
                _("Add a text step"): self.add_text,
                _("Add a picture…"): self.add_picture,
                _("Copy steps from the course…"): self.copy_from_course,
                _("Duplicate this step"): self.duplicate,
            },
        )
        tools.box.addStretch()
        tools.add(StepTools(desk), lambda: not self._slim)
        head.add(StageLinks(desk, self.staging))

    def _menu_button(
        self, row: Form, picture: str, name: str, commands: dict[str, Callable[[], object]]
    ) -> QWidget:
        tool = row.add(icon_button(picture, name))
        menu = QMenu(tool)
        for text, command in commands.items():
            menu.addAction(text, command)
        tool.clicked.connect(lambda: menu.popup(tool.mapToGlobal(tool.rect().bottomLeft())))
        return tool

    def try_out(self) -> None:
        if self._require_step():
            self._tried = self.lesson
            self.trial_wanted.emit(self.lesson, "", self.draft.row)

    def _require_step(self) -> bool:
        if not self.lesson.steps:
            self._say(_("Add a step first."), bad=True)
        return bool(self.lesson.steps)

    def _may_discard(self) -> bool:
        answer = QMessageBox.StandardButton
        question = _("Save the lesson that you are writing first?")
        choice = QMessageBox.question(
            self, "Slopewise", question, answer.Save | answer.Discard | answer.Cancel
        )
        return choice == answer.Discard or (choice == answer.Save and self.save())

    def _say(self, message: str, bad: bool = False) -> None:
        self._tabs.notice.say(message, bad=bad)

    def _set_shown(self, shown: bool) -> None:
        if shown == self.isHidden():
            self.setVisible(shown)
            (self.restyle if self._outdated else self._refresh)()
            if not shown and (popup := QApplication.activePopupWidget()):
                popup.close()

    def _scroll_to(self, _old: QWidget | None, focus: QWidget | None) -> None:
        if focus is not None and self.form.isAncestorOf(focus):
            self._scroller.ensureWidgetVisible(focus, 0, 0)

    def _stage_changed(self) -> None:
        """Not at each frame of a run that is playing."""
        if self.isHidden():
            return
        tab = self._tabs.current
        if (state := (id(tab.view), tab.ready, self.staging.shows_step, self._slim)) != self._stage_state:
            self._stage_state = state
            self._refreshing.start()

    def _refresh(self, _key: str = "") -> None:
        self._refreshing.stop()
        assert self._content is not None
        self.desk.evidence.follow(self.draft.step if self.lesson.steps and not self.isHidden() else None)
        self.setFixedWidth(theme.now.px(SLIM_WIDTH if self._slim else WIDTH))
        self.steps.refresh()
        self._content.refresh()
        self.form.refresh()
        self._save.setText(_("Save") + " •" * self.unsaved)
