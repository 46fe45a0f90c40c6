"""Runs a command that draws or writes files, with no window and perhaps no display."""

import argparse
import logging
import os
import sys
from collections.abc import Callable

from app.export.produce import faults_refused
from app.system import language, startup
from app.system.application import application
from app.widgets import theme
from app.widgets.style import apply_theme
from compute.core.errors import Refusal


def say(*lines: str) -> None:
    for line in lines:
        print(f"slopewise: {line}", file=sys.stderr)


def run(command: Callable[[argparse.Namespace], None], options: argparse.Namespace) -> int:
    if startup.lacks_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    apply_theme(application(), theme.DARK if options.dark else theme.LIGHT)
    language.speak(options.language)
    logging.disable()  # A fault is reported once, below.
    try:
        with faults_refused():
            command(options)
    except Refusal as refusal:
        say(str(refusal))
        return 1
    return 0
