"""The export commands of the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtGui import QGuiApplication, QImage

from app.export.files import check_lesson_name, key_path, write_files
from app.export.order import ANIMATION_SIZE, PICTURE_SIZE, LessonOrder, Order, Subject
from app.export.preview import Format, Preview
from app.export.process import exporter
from app.export.studio import Pace, settle
from app.export.table import save_table
from app.lessons import progress
from app.system.waiting import aside, wait
from app.view.tabs import Tabs
from app.view.working import progress_dialog
from app.widgets.controls.file_dialogs import ask_where_to_save, may_write
from compute.core.errors import Refusal
from compute.core.files import suffix_of
from compute.core.i18n import _
from compute.lessons.lesson import Lesson

# What was last chosen in the preview, for a picture and for an animation.
_formats = {False: Format(PICTURE_SIZE[0]), True: Format(ANIMATION_SIZE[0])}


class _Cancelled(Exception):
    pass


def _with_progress(tabs: Tabs, text: str, work: Callable[[Pace], object]) -> bool:
    """Whether it was finished."""
    tabs.current.playback.pause()
    dialog = progress_dialog(text, tabs)

    def pace(done: float) -> None:
        if dialog.wasCanceled():
            raise _Cancelled
        dialog.setValue(int(99 * done))

    dialog.show()
    try:
        work(pace)
    except _Cancelled:
        tabs.notice.say(_("Nothing was saved."))
    except Refusal as refusal:
        tabs.notice.say(refusal.message, bad=True, lasting=True)
    else:
        return True
    finally:
        dialog.reset()
        dialog.deleteLater()
    return False


def _export(tabs: Tabs, path: Path, work: Callable[[Pace], object], news: str = "") -> None:
    if _with_progress(tabs, _("Saving…"), work):
        tabs.notice.say(news or _("Saved {file}.").format(file=path))


def _made(order: Order, pace: Pace) -> list[bytes]:
    export = exporter().start(order)
    try:
        while not export.contents.done():
            pace(export.progress)
            wait(0.01)
    finally:
        export.cancelled.set()
    return export.contents.result()


def _save(tabs: Tabs, path: Path, order: Callable[[], Order], news: str = "") -> None:
    """The window writes the files itself, so a cancelled export leaves none."""
    _export(tabs, path, lambda pace: aside(partial(write_files, _made(order(), pace), path)), news)


def copy_picture(tabs: Tabs, panel: str = "") -> None:
    def work(pace: Pace) -> None:
        settle(tabs.current, pace)
        (bitmap,) = _made(_formats[False].order(Subject.on_screen(tabs.current, panel), ".bmp"), pace)
        QGuiApplication.clipboard().setImage(QImage.fromData(bitmap))

    if _with_progress(tabs, _("Copying…"), work):
        tabs.notice.say(_("The picture is on the clipboard."))


def _save_figure(tabs: Tabs, panel: str, title: str, kinds: dict[str, str]) -> None:
    tab, animated = tabs.current, ".gif" in kinds
    tab.playback.pause()
    if not (tab.settled and tab.ready) and not _with_progress(tabs, _("Computing…"), partial(settle, tab)):
        return
    subject = Subject.on_screen(tab, panel)
    preview = Preview(tabs, subject, _formats[animated], list(kinds))
    accepted, chosen = preview.exec(), preview.chosen
    preview.deleteLater()
    if accepted:
        _formats[animated] = chosen
        kinds = {chosen.suffix: kinds[chosen.suffix]} | kinds  # The dialog opens on the first.
        if path := ask_where_to_save(tabs, title, panel or tab.lab.name, kinds):
            _save(tabs, path, lambda: chosen.order(subject, suffix_of(path, *kinds)))


def save_picture(tabs: Tabs, panel: str = "") -> None:
    kinds = {".png": _("PNG picture"), ".svg": _("SVG drawing"), ".pdf": _("PDF drawing")}
    _save_figure(tabs, panel, _("Save picture"), kinds)


def save_animation(tabs: Tabs, panel: str = "") -> None:
    _save_figure(tabs, panel, _("Save animation"), {".gif": _("GIF animation")})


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

    def order() -> Order:
        check_lesson_name(path)
        return LessonOrder(lesson, kind)

    both = _("Saved {file}. Its answers are beside it, in {key}.").format(file=path, key=key_path(path).name)
    _save(tabs, path, order, both if kind == "worksheet" else "")
