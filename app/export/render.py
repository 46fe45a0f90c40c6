"""`slopewise render`: a scene or lesson straight to a file."""

import argparse
import logging
import os
import sys

from app.export.files import check_lesson_name, suffix_of, write_files
from app.export.order import ANIMATION_SIZE, PICTURE_SIZE, FigureOrder, LessonOrder, Order, Subject
from app.export.produce import faults_refused, produce
from app.system import language, startup
from app.system.application import application
from app.widgets import theme
from app.widgets.style import apply_theme
from app.worker.link import WorkerLink
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.lessons.lesson import Lesson, load

SUFFIXES = ".png", ".svg", ".pdf", ".gif", ".csv"


def _order(loaded: Scene | Lesson, options: argparse.Namespace) -> Order:
    if isinstance(loaded, Lesson):
        check_lesson_name(options.output)
        return LessonOrder(loaded, "worksheet" if options.worksheet else "handout")
    suffix = suffix_of(options.output, *SUFFIXES)
    if options.worksheet:
        raise Refusal(_("A worksheet can be made only from a lesson."))
    size = options.size or (ANIMATION_SIZE if suffix == ".gif" else PICTURE_SIZE)
    return FigureOrder(Subject(loaded, options.panel), suffix, size, options.text_size)


def render(options: argparse.Namespace) -> int:
    if startup.lacks_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    apply_theme(application(), theme.DARK if options.dark else theme.LIGHT)
    language.speak(options.language)
    link = WorkerLink()
    logging.disable()  # A fault is reported once, below.
    try:
        with faults_refused():
            contents = produce(_order(load(options.file), options), link, lambda _done: None)
        write_files(contents, options.output)
    except Refusal as refusal:
        print(f"slopewise: {refusal}", file=sys.stderr)
        return 1
    finally:
        link.close()
    return 0
