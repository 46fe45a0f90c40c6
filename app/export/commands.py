"""The export commands of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QProgressDialog, QWidget

from app.export import figure
from app.export.animation import save_gif
from app.export.handout import key_path, save_lesson_pdf
from app.export.studio import Pace, settle
from app.export.table import save_table
from app.file_commands import ask_where_to_save, may_write
from app.lessons import progress
from app.waiting import aside
from compute.errors import Refusal
from compute.i18n import _
from compute.scenes.lesson import Lesson

if TYPE_CHECKING:
    from app.window import Window

GIF_WIDTH = 960


class _Cancelled(Exception):
    pass


def _export(window: "Window", path: Path, work: Callable[[Pace], object]) -> None:
    """The dialog is modal, so that the scene holds still while it is drawn."""
    window.tab.playback.pause()
    dialog = QProgressDialog(_("Saving…"), _("Cancel"), 0, 100, window)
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
        window.notice.say(_("Nothing was saved."))
    except Refusal as refusal:
        window.notice.say(refusal.message, bad=True, lasting=True)
    else:
        window.notice.say(_("Saved {file}.").format(file=path))
    finally:
        dialog.reset()
        dialog.deleteLater()


def _widget(window: "Window", panel: str) -> QWidget:
    """Looked up late: the page is built again if the window is resized while a dialog is open."""
    return window.tab.stage.panels.get(panel, window.tab.stage)


def copy_picture(window: "Window", panel: str = "") -> None:
    if not window.tab.on_show:
        QTimer.singleShot(10, window, partial(copy_picture, window, panel))
        return
    widget = _widget(window, panel)
    QGuiApplication.clipboard().setImage(figure.picture(widget, 2 * widget.width()))
    window.notice.say(_("The picture is on the clipboard."))


def save_picture(window: "Window", panel: str = "") -> None:
    kinds = {".png": _("PNG picture"), ".svg": _("SVG drawing"), ".pdf": _("PDF drawing")}
    path = ask_where_to_save(window, _("Save picture"), panel or window.tab.lab.name, kinds)
    if path is None:
        return
    width = 2 * _widget(window, panel).width()
    if path.suffix.lower() == ".png":
        width, chosen = QInputDialog.getInt(
            window, _("Save picture"), _("Width in pixels"), width, 16, figure.MAX_WIDTH
        )
        if not chosen:
            return

    def work(pace: Pace) -> None:
        settle(window.tab, pace)
        figure.save_figure(_widget(window, panel), path, width)

    _export(window, path, work)


def save_animation(window: "Window", panel: str = "") -> None:
    def work(pace: Pace) -> None:
        assert path is not None
        settle(window.tab, pace, 0)
        widget = _widget(window, panel)
        save_gif(window.tab, widget, path, min(GIF_WIDTH, 2 * widget.width()), pace)

    if path := ask_where_to_save(
        window, _("Save animation"), window.tab.lab.name, {".gif": _("GIF animation")}
    ):
        _export(window, path, work)


def save_numbers(window: "Window") -> None:
    def work(pace: Pace) -> None:
        assert path is not None
        settle(window.tab, pace)
        aside(partial(save_table, window.tab.view.table(), path))  # A million rows take seconds.

    if path := ask_where_to_save(window, _("Save numbers"), window.tab.lab.name, {".csv": _("CSV table")}):
        _export(window, path, work)


def save_answers(window: "Window") -> None:
    answers = progress.answers_table(window.lessons.progress.read())
    if path := ask_where_to_save(window, _("Save my answers"), "answers", {".csv": _("CSV table")}):
        _export(window, path, lambda _pace: save_table(answers, path))


def save_on_paper(window: "Window", lesson: Lesson, kind: Literal["handout", "worksheet"]) -> None:
    path = ask_where_to_save(window, _("Save the lesson as PDF"), kind, {".pdf": _("PDF document")})
    if path is None:
        return
    if kind == "worksheet" and not may_write(window, key_path(path)):
        window.notice.say(_("Nothing was saved."))
        return
    _export(window, path, lambda pace: save_lesson_pdf(lesson, kind, path, window.link, pace))
