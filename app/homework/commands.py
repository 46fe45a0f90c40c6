"""`slopewise render --homework` and `slopewise mark`."""

import argparse
from pathlib import Path

from app.export.headless import say
from app.homework.missed import save_missed_chart
from app.homework.spreadsheet import SUFFIXES, save_marks
from app.widgets.controls import consent
from compute.core.errors import Refusal
from compute.core.files import suffix_of
from compute.core.i18n import _
from compute.homework.checks import WARNINGS
from compute.homework.marks import MARKS
from compute.homework.students_copy import check_lecturers_copy, save_students_copy
from compute.lessons.lesson import Lesson, load


def _lecturers_copy(path: Path) -> Lesson:
    if not isinstance(lesson := load(path), Lesson):
        raise Refusal(_("{file} is a scene, not a lesson.").format(file=path.name))
    check_lecturers_copy(lesson, path.name)
    return lesson


def set_homework(options: argparse.Namespace) -> None:
    consent.require(options.file, lesson := _lecturers_copy(options.file))
    save_students_copy(lesson, options.output)
    say(*WARNINGS(lesson=lesson).result())


def mark(options: argparse.Namespace) -> None:
    lesson = _lecturers_copy(options.file)
    suffix_of(options.output, *SUFFIXES)  # Before the wait.
    marks = MARKS(lesson=lesson, places=options.places).result()
    say(*marks.left_out, *marks.remarks)
    nobody = _("No hand-in for this lesson was found.")
    if not marks.students and options.output.exists():  # A mistyped folder must not wipe out earlier marks.
        raise Refusal(f"{nobody} {_('Nothing was saved.')}")
    save_marks(marks, options.output)
    try:
        if not marks.students:
            raise Refusal(nobody)
        save_missed_chart(marks, options.output.with_name(f"{options.output.stem}-missed.png"))
    except Refusal as refusal:  # The marks have been written all the same.
        say(refusal.message)
