"""The window's commands for setting, handing in and marking homework."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from app.homework.dialogs import MarksDialog, SettingDialog
from app.lessons.course import Lessons
from app.lessons.homework_player import HomeworkPlayer
from app.view.tabs import Tabs
from app.view.working import result_of
from app.widgets.controls import consent
from app.widgets.controls.file_dialogs import last_folder
from app.widgets.controls.question import confirm
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.homework.checks import WARNINGS
from compute.homework.gather import peek
from compute.homework.hand_in import HandIn, file_name
from compute.homework.marks import MARKS
from compute.homework.students_copy import check_lecturers_copy, students_copy
from compute.homework.variants import variant
from compute.labs.storage import SUFFIX
from compute.lessons.lesson import Lesson, load_lesson


def _open_lessons(lessons: Lessons) -> list[tuple[Lesson, Path | None]]:
    """What is playing may be only the editor's preview or trial."""
    editor, player = lessons.editor, lessons.player
    found = [(editor.lesson, editor.path)] if editor and editor.isVisible() and editor.lesson.steps else []
    if player and not found:
        found.append(lessons.varied or (player.lesson, lessons.path))
    return found


def _ask_for_lesson(tabs: Tabs) -> tuple[Lesson, Path] | None:
    title, kinds = _("Choose your own copy of the lesson"), f"{_('Slopewise lesson')} (*{SUFFIX} *.toml)"
    name = QFileDialog.getOpenFileName(tabs, title, str(last_folder()), f"{kinds};;{_('All files')} (*)")[0]
    if name and consent.ask(tabs, path := Path(name), lesson := load_lesson(path)):
        return lesson, path
    return None


def _checked(chosen: tuple[Lesson, Path | None]) -> Lesson:
    lesson, path = chosen
    check_lecturers_copy(lesson, path.name if path else f"“{_(lesson.title)}”")
    return lesson


def save_as_homework(tabs: Tabs, lessons: Lessons) -> None:
    editor = lessons.editor
    if editor and editor.isVisible() and editor.unsaved:
        question = _("The marking will need your own copy of the lesson, so save that first.")
        if not (confirm(tabs, question, _("Save my own copy")) and editor.save()):
            return
    try:
        if not (chosen := next(iter(_open_lessons(lessons)), None) or _ask_for_lesson(tabs)):
            return
        students_copy(lesson := _checked(chosen))  # What cannot be saved is refused before the wait.
        warnings = result_of(WARNINGS(lesson=lesson), _("Trying the questions…"), tabs.link, tabs)
    except Refusal as refusal:
        tabs.notice.say(str(refusal), bad=True, lasting=True)
        return
    if warnings is None:
        return
    path = chosen[1]

    def try_variant(student: str) -> None:
        try:
            lessons.start(
                variant(lesson, student), "", next(i for i, step in enumerate(lesson.steps) if step.vary)
            )
            lessons.varied = lesson, path
        except Refusal as refusal:
            tabs.notice.say(str(refusal), bad=True, lasting=True)

    dialog = SettingDialog(tabs, lesson, path.stem if path else file_name(_(lesson.title)), warnings)
    dialog.trial_wanted.connect(try_variant)
    dialog.saved.connect(lambda saved: tabs.notice.say(_("Saved {file}.").format(file=saved)))
    dialog.open()


def mark(tabs: Tabs, lessons: Lessons, places: list[Path], samples: list[HandIn]) -> None:
    """The lesson that is open is used if it is the one that the `samples` answer."""
    suited = (
        each
        for each in _open_lessons(lessons)
        if not each[0].homework and any(sample.is_for(each[0]) for sample in samples)
    )
    try:
        if not (chosen := next(suited, None) or _ask_for_lesson(tabs)):
            return
        job = MARKS(lesson=_checked(chosen), places=places)
        marks = result_of(job, _("Marking…"), tabs.link, tabs)
    except Refusal as refusal:
        tabs.notice.say(str(refusal), bad=True, lasting=True)
        return
    if marks is None:
        tabs.notice.say(_("The marking was cancelled."))
    elif marks.students or marks.left_out:
        MarksDialog(tabs, marks).show()
    else:
        tabs.notice.say(_("No hand-in for this lesson was found."), bad=True)


def mark_folder(tabs: Tabs, lessons: Lessons) -> None:
    if name := QFileDialog.getExistingDirectory(tabs, _("Choose the folder of hand-ins"), str(last_folder())):
        mark(tabs, lessons, [Path(name)], peek([Path(name)]))


def mark_zip(tabs: Tabs, lessons: Lessons) -> None:
    kinds = f"{_('Zip archive')} (*.zip *.ZIP);;{_('All files')} (*)"
    if name := QFileDialog.getOpenFileName(tabs, _("Choose the zip of hand-ins"), str(last_folder()), kinds)[
        0
    ]:
        mark(tabs, lessons, [Path(name)], peek([Path(name)]))


def take_hand_ins(tabs: Tabs, lessons: Lessons, places: list[Path]) -> bool:
    """Whether these are hand-ins. A student's own brings back its answers, and any others are marked."""
    if not (samples := peek(places)):
        return False
    player = lessons.player
    if isinstance(player, HomeworkPlayer) and len(samples) == 1 and samples[0].is_for(player.copy):
        try:
            player.take_up(samples[0])
            player.finished.emit()
        except Refusal as refusal:
            tabs.notice.say(str(refusal), bad=True, lasting=True)
    else:
        mark(tabs, lessons, places, samples)
    return True


def hand_in(tabs: Tabs, lessons: Lessons) -> None:
    if isinstance(lessons.player, HomeworkPlayer):
        tabs.needed.emit()
        lessons.finish()
    else:
        tabs.notice.say(_("Open the homework that your lecturer sent you first."))
