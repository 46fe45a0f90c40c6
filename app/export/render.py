"""`slopewise render`: a scene or lesson straight to a file."""

import argparse
from contextlib import closing

from app.export.files import check_lesson_name, write_files
from app.export.order import ANIMATION_SIZE, PICTURE_SIZE, FigureOrder, LessonOrder, Order, Subject
from app.export.produce import faults_refused, produce
from app.worker.link import WorkerLink
from compute.core.errors import Refusal
from compute.core.files import suffix_of
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.labs.registry import LABS
from compute.lessons.lesson import Lesson, load

SUFFIXES = ".png", ".svg", ".pdf", ".gif", ".csv", ".py"


def _order(loaded: Scene | Lesson, options: argparse.Namespace) -> Order:
    if isinstance(loaded, Lesson):
        check_lesson_name(options.output)
        return LessonOrder(loaded, "worksheet" if options.worksheet else "handout")
    suffix = suffix_of(options.output, *SUFFIXES)
    size = options.size or (ANIMATION_SIZE if suffix == ".gif" else PICTURE_SIZE)
    return FigureOrder(Subject(loaded, options.panel), suffix, size, options.text_size)


def render(options: argparse.Namespace) -> None:
    loaded = load(options.file)
    if isinstance(loaded, Scene) and options.worksheet:
        raise Refusal(_("A worksheet can be made only from a lesson."))
    if isinstance(loaded, Scene) and options.output.suffix.lower() == ".py":
        LABS[loaded.lab].script_job(loaded).result().save(options.output)
        return
    order = _order(loaded, options)
    with closing(WorkerLink()) as link, faults_refused():
        contents = produce(order, link, lambda _done: None)
    write_files(contents, options.output)
