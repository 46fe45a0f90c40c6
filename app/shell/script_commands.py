"""The commands that take a run out as a PyTorch script."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QGuiApplication

from app.system.waiting import aside
from app.view.tabs import Tabs
from app.view.working import result_of
from app.widgets.controls.file_dialogs import ask_where_to_save, may_write
from compute.core.errors import Refusal
from compute.core.files import suffix_of
from compute.core.i18n import _
from compute.pytorch.script import MOST_COPIED_INLINE, Script


def _with_script(tabs: Tabs, take: Callable[[Script], str]) -> None:
    """`take` returns what to tell the user, or nothing if they thought better of it."""
    tab = tabs.current
    try:
        script = result_of(tab.lab.script_job(tab.document.scene), _("Computing…"), tabs.link, tabs)
        tabs.notice.say((script and take(script)) or _("Nothing was saved."))
    except Refusal as refusal:
        tabs.notice.say(refusal.message, bad=True, lasting=True)


def copy_script(tabs: Tabs) -> None:
    def copy(script: Script) -> str:
        if script.numbers <= MOST_COPIED_INLINE:
            QGuiApplication.clipboard().setText(script.text())
            return _("The PyTorch script is on the clipboard.")
        title, name = _("Save the script's examples and weights"), f"{tabs.current.lab.name}-data"
        if not (path := ask_where_to_save(tabs, title, name, {".zip": _("Zip archive")})):
            return ""
        aside(partial(script.save_data, path))
        QGuiApplication.clipboard().setText(script.text(path.name))
        message = _("The PyTorch script is on the clipboard. Put {file} in the folder where you run it.")
        return message.format(file=path.name)

    _with_script(tabs, copy)


def save_script(tabs: Tabs) -> None:
    def save(script: Script) -> str:
        kinds = {".py": _("Python script")}
        if not (path := ask_where_to_save(tabs, _("Save as a PyTorch script"), tabs.current.lab.name, kinds)):
            return ""
        suffix_of(path, *kinds)
        if (data := script.data_path(path)) and not may_write(tabs, data):
            return ""
        aside(partial(script.save, path))
        if data is None:
            return _("Saved {file}.").format(file=path)
        return _("Saved {file}. Keep {data} beside it.").format(file=path, data=data.name)

    _with_script(tabs, save)
