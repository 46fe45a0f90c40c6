"""The export commands of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QProgressDialog, QWidget

from app.export import figure
from app.export.animation import save_gif
from app.export.handout import key_path, save_lesson_pdf
from app.export.studio import Pace, settle
from app.export.table import save_table
from app.lessons import progress
from app.system.waiting import aside
from app.view.tabs import Tabs
from app.widgets.controls.file_dialogs import ask_where_to_save, may_write
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.lessons.lesson import Lesson

GIF_WIDTH = 960


class _Cancelled(Exception):
    pass


def _export(tabs: Tabs, path: Path, work: Callable[[Pace], object]) -> None:
    """The dialog is modal, so that the scene holds still while it is drawn."""
    tabs.current.playback.pause()
    dialog = QProgressDialog(_("Saving…"), _("Cancel"), 0, 100, tabs)
    dialog.setWindowTitle("Slopewise")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.show()

    def pace(done: float) -> None:
        if dialog.wasCanceled():
            raise _Cancelled
        dialog.setValue(int(99 * done))

    try:
        work(pace)
    except _Cancelled:
        tabs.notice.say(_("Nothing was saved."))
    except Refusal as refusal:
        tabs.notice.say(refusal.message, bad=True, lasting=True)
    else:
        tabs.notice.say(_("Saved {file}.").format(file=path))
    finally:
        dialog.reset()
        dialog.deleteLater()


def _widget(tabs: Tabs, panel: str) -> QWidget:
    """Looked up late: the page is built again if the window is resized while a dialog is open."""
    return tabs.current.stage.panels.get(panel, tabs.current.stage)


def copy_picture(tabs: Tabs, panel: str = "") -> None:
    if not tabs.current.on_show:
        QTimer.singleShot(10, tabs, partial(copy_picture, tabs, panel))
        return
    widget = _widget(tabs, panel)
    QGuiApplication.clipboard().setImage(figure.picture(widget, 2 * widget.width()))
    tabs.notice.say(_("The picture is on the clipboard."))


def save_picture(tabs: Tabs, panel: str = "") -> None:
    kinds = {".png": _("PNG picture"), ".svg": _("SVG drawing"), ".pdf": _("PDF drawing")}
    path = ask_where_to_save(tabs, _("Save picture"), panel or tabs.current.lab.name, kinds)
    if path is None:
        return
    width = 2 * _widget(tabs, panel).width()
    if path.suffix.lower() == ".png":
        width, chosen = QInputDialog.getInt(
            tabs, _("Save picture"), _("Width in pixels"), width, 16, figure.MAX_WIDTH
        )
        if not chosen:
            return

    def work(pace: Pace) -> None:
        settle(tabs.current, pace)
        figure.save_figure(_widget(tabs, panel), path, width)

    _export(tabs, path, work)


def save_animation(tabs: Tabs, panel: str = "") -> None:
    def work(pace: Pace) -> None:
        assert path is not None
        settle(tabs.current, pace, 0)
        widget = _widget(tabs, panel)
        save_gif(tabs.current, widget, path, min(GIF_WIDTH, 2 * widget.width()), pace)

    if path := ask_where_to_save(
        tabs, _("Save animation"), tabs.current.lab.name, {".gif": _("GIF animation")}
    ):
        _export(tabs, path, work)


def save_numbers(tabs: Tabs) -> None:
    def work(pace: Pace) -> None:
        assert path is not None
        settle(tabs.current, pace)
        aside(partial(save_table, tabs.current.view.table(), path))  # A million rows take seconds.

    if path := ask_where_to_save(tabs, _("Save numbers"), tabs.current.lab.name, {".csv": _("CSV table")}):
        _export(tabs, path, work)


def save_answers(tabs: Tabs, file: progress.ProgressFile) -> None:
    answers = progress.answers_table(file.read())
    if path := ask_where_to_save(tabs, _("Save my answers"), "answers", {".csv": _("CSV table")}):
        _export(tabs, path, lambda _pace: save_table(answers, path))


def save_on_paper(tabs: Tabs, lesson: Lesson, kind: Literal["handout", "worksheet"]) -> None:
    path = ask_where_to_save(tabs, _("Save the lesson as PDF"), kind, {".pdf": _("PDF document")})
    if path is None:
        return
    if kind == "worksheet" and not may_write(tabs, key_path(path)):
        tabs.notice.say(_("Nothing was saved."))
        return
    _export(tabs, path, lambda pace: save_lesson_pdf(lesson, kind, path, tabs.link, pace))
