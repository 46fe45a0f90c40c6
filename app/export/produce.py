"""From an order to the contents of its files. `slopewise render` and the window's exports both come here."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from app.export.animation import gif_of
from app.export.figure import figure_of
from app.export.handout import lesson_pdfs
from app.export.order import FigureOrder, LessonOrder, Order
from app.export.sheet import Sheet, layout_size
from app.export.studio import Pace
from app.export.table import csv_of
from app.system.collector import collecting_between_events
from app.worker.link import WorkerLink
from compute.core.errors import Refusal, internal_error


@collecting_between_events()
def produce(order: Order, link: WorkerLink, pace: Pace) -> list[bytes]:
    if isinstance(order, LessonOrder):
        return lesson_pdfs(order.lesson, order.kind, link, pace)
    return [_figure(order, link, pace)]


def _figure(order: FigureOrder, link: WorkerLink, pace: Pace) -> bytes:
    sheet = Sheet(link, layout_size(order))
    try:
        tab = sheet.compose(order.subject, pace)
        if order.suffix == ".csv":
            return csv_of(tab.view.table())
        if order.suffix == ".gif":
            return gif_of(sheet, tab, order.size, order.subject.speed, pace)
        return figure_of(sheet, order.suffix, order.size)
    finally:
        sheet.clear()
        sheet.deleteLater()


@contextmanager
def faults_refused() -> Iterator[None]:
    """The first fault comes out as a `Refusal`, even if it was in a slot, after which Qt carries on."""
    errors: list[BaseException] = []
    usual, sys.excepthook = sys.excepthook, lambda _kind, error, _trace: errors.append(error)
    try:
        yield
    except Exception as error:
        errors.append(error)
    finally:
        sys.excepthook = usual
    for first in errors[:1]:
        if isinstance(first, Refusal):
            raise first
        raise internal_error("".join(traceback.format_exception(first))) from first
