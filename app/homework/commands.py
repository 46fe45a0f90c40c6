"""`slopewise render --homework` and `slopewise mark`."""

import argparse
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

from app.homework.missed import save_missed_chart
from app.homework.spreadsheet import check_name, save_marks
from app.system import language, startup
from app.system.application import application
from app.widgets import theme
from app.widgets.controls import consent
from app.widgets.style import apply_theme
from compute.core.errors import Refusal, internal_error
from compute.core.i18n import _
from compute.homework.checks import WARNINGS
from compute.homework.marks import MARKS
from compute.homework.students_copy import check_lecturers_copy, save_students_copy
from compute.lessons.lesson import Lesson, load


def _say(*lines: str) -> None:
    for line in lines:
        print(f"slopewise: {line}", file=sys.stderr)


def _lecturers_copy(path: Path) -> Lesson:
    if not isinstance(lesson := load(path), Lesson):
        raise Refusal(_("{file} is a scene, not a lesson.").format(file=path.name))
    check_lecturers_copy(lesson, path.name)
    return lesson


def set_homework(options: argparse.Namespace) -> None:
    consent.require(options.file, lesson := _lecturers_copy(options.file))
    save_students_copy(lesson, options.output)
    _say(*WARNINGS(lesson=lesson).result())


def mark(options: argparse.Namespace) -> None:
    lesson = _lecturers_copy(options.file)
    check_name(options.output)
    marks = MARKS(lesson=lesson, places=options.places).result()
    _say(*marks.left_out, *marks.remarks)
    save_marks(marks, options.output)
    try:
        if not marks.students:
            raise Refusal(_("No hand-in for this lesson was found."))
        save_missed_chart(marks, options.output.with_name(f"{options.output.stem}-missed.png"))
    except Refusal as refusal:  # The marks have been written all the same.
        _say(refusal.message)


def run(command: Callable[[argparse.Namespace], None], options: argparse.Namespace) -> int:
    if startup.lacks_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    apply_theme(application(), theme.LIGHT)
    language.speak(options.language)
    try:
        command(options)
    except Exception as error:
        _say(str(error if isinstance(error, Refusal) else internal_error(traceback.format_exc())))
        return 1
    return 0
