"""Opening, saving and dropping files."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from app.document import preferences
from app.lessons.course import Lessons
from app.view.tabs import Tabs
from app.widgets.controls import consent
from app.widgets.controls.file_dialogs import last_folder, place_to_save
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.labs.storage import SUFFIX
from compute.lessons.lesson import Lesson, load


def _is_only_a_table(path: Path) -> bool:
    """A text file may also be a scene."""
    from app.view.own_data import is_table  # Loaded late, which keeps the launch short.

    return is_table(path) and path.suffix.lower() != ".txt"


class FileCommands:
    def __init__(self, tabs: Tabs, lessons: Lessons) -> None:
        self._tabs, self._lessons = tabs, lessons
        self._complaint = ""  # About the last file that was not opened.

    def ask_and_open(self) -> None:
        kinds = f"{_('Scenes and lessons')} (*{SUFFIX} *.toml);;{_('All files')} (*)"
        if name := QFileDialog.getOpenFileName(self._tabs, _("Open"), str(last_folder()), kinds)[0]:
            if _is_only_a_table(path := Path(name)):
                self.drop([path])
            else:
                self.open(path)

    def open(self, path: Path) -> None:
        try:
            loaded = load(path)
        except Refusal as refusal:
            if self._took_hand_ins([path]):
                return
            reason = str(refusal)
            if _is_only_a_table(path):
                reason = _(
                    "It is a table. To train on it, go to Backpropagation, Batches or Networks, "
                    "and open it there."
                )
            self._complaint = _("{file} was not opened. {reason}").format(file=path.name, reason=reason)
            self._tabs.notice.say(self._complaint, bad=True, lasting=True)
            return
        if not consent.ask(self._tabs, path, loaded):
            return
        self._withdraw_complaint()
        preferences.add_recent(path)
        self._tabs.needed.emit()
        if isinstance(loaded, Lesson):
            self._lessons.start_file(loaded, path.absolute())
        else:
            self._lessons.leave()
            self._tabs.show_scene(loaded, path.absolute()).compute_again()  # Its files may have changed.

    def save(self, ask: bool = False) -> None:
        tab, editor = self._tabs.current, self._lessons.editor
        if editor is not None and editor.isVisible() and (editor.has_keys or tab.document.path is None):
            editor.save(ask)
            return
        path = place_to_save(self._tabs, tab.document.path, tab.document.origin, ask)
        if path is None:
            return
        try:
            tab.document.save(path)
        except Refusal as refusal:
            self._tabs.notice.say(refusal.message, bad=True, lasting=True)
        else:
            preferences.add_recent(path)
            consent.assume(path, tab.document.scene)

    def drop(self, paths: list[Path]) -> None:
        if (len(paths) > 1 or paths[0].is_dir()) and self._took_hand_ins(paths):
            return
        if paths[0].suffix.lower() in (SUFFIX, ".toml", ".zip"):
            self.open(paths[0])
        elif self._tabs.current.drop(paths):
            self._withdraw_complaint()
            self._tabs.needed.emit()
        elif (editor := self._lessons.editor) and editor.isVisible() and editor.takes(paths[0]):
            editor.add_pictures(paths)
        else:
            self.open(paths[0])  # A scene may have any name; anything else is refused with the reason.

    def _withdraw_complaint(self) -> None:
        if self._complaint:
            self._tabs.notice.withdraw(self._complaint)
            self._complaint = ""

    def _took_hand_ins(self, paths: list[Path]) -> bool:
        from app.shell.homework_commands import take_hand_ins

        return take_hand_ins(self._tabs, self._lessons, paths)
