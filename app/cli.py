"""The commands. Qt is imported only by those that draw."""

import argparse
import gc
import multiprocessing
import os
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from app import __version__
from app.system import startup
from compute.core.i18n import LANGUAGES
from compute.core.threads import leave_the_cores_to_numba

COMMANDS = "open", "run", "render", "mark", "selftest"


def _open(options: argparse.Namespace) -> int:
    startup.start_log()
    startup.log.info("Slopewise %s is starting on %s.", __version__, sys.platform)
    try:
        from app.worker.process import WorkerProcess

        worker = WorkerProcess()
        gc.disable()  # Loading makes little garbage, and `IdleWork` collects from then on.
        from app.shell.launch import launch

        return launch(worker, options.file)
    except Exception as error:
        startup.report_failure(f"{type(error).__name__}: {error}", traceback.format_exc())
        return 1


def _run(options: argparse.Namespace) -> int:
    from compute.core.errors import Refusal, internal_error
    from compute.core.json_stream import json_pieces
    from compute.labs.registry import LABS
    from compute.labs.storage import load_scene

    status = 0
    for path in options.scenes:
        result: dict[str, Any]
        try:
            scene = load_scene(path)
            result = LABS[scene.lab].report(scene)
        except Exception as error:
            refusal = error if isinstance(error, Refusal) else internal_error(traceback.format_exc())
            result, status = {"error": str(refusal).encode(errors="replace").decode()}, 1
        sys.stdout.buffer.writelines(json_pieces(result))
        sys.stdout.buffer.write(b"\n")
        sys.stdout.buffer.flush()
    return status


def _render(options: argparse.Namespace) -> int:
    from app.export.headless import run
    from app.export.render import render
    from app.homework.commands import set_homework

    return run(set_homework if options.homework else render, options)


def _mark(options: argparse.Namespace) -> int:
    from app.export.headless import run
    from app.homework.commands import mark

    return run(mark, options)


def _size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{2,5})[x×](\d{2,5})", text.lower())
    if not sides or not int(sides[1]) / 4 <= int(sides[2]) <= 2 * int(sides[1]) > 0:
        raise argparse.ArgumentTypeError("give a size such as 1920x1080, between 4:1 and 1:2 in shape")
    return int(sides[1]), int(sides[2])


def _selftest(options: argparse.Namespace) -> int:
    from app.shell.selftest import selftest

    return selftest(options.shots)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="slopewise",
        usage="slopewise [FILE] | slopewise COMMAND ...",
        description="See how neural networks are trained. With no command, Slopewise opens its window, "
        "on the scene or lesson in FILE if one is given.",
    )
    parser.add_argument("--version", action="version", version=f"Slopewise {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="slopewise")

    window = commands.add_parser("open", help="open the window (the default)")
    window.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a scene or a lesson")
    window.set_defaults(command=_open)

    run = commands.add_parser("run", help="print each scene's result as one line of JSON")
    run.add_argument("scenes", nargs="+", type=Path, metavar="SCENE")
    run.set_defaults(command=_run)

    render = commands.add_parser("render", help="write a scene's figure, or a lesson's handout, to a file")
    render.add_argument("file", type=Path, metavar="FILE", help="a scene or a lesson")
    render.add_argument(
        "-o", "--output", type=Path, required=True, help=".png, .svg, .pdf, .gif, .csv or .py"
    )
    render.add_argument("--size", type=_size, metavar="WxH", help="default 1920x1080, or 960x540 for a GIF")
    render.add_argument(
        "--text-size", type=int, choices=range(70, 151, 10), default=100, help="per cent; default 100"
    )
    render.add_argument("--panel", default="", help="draw only this panel")
    render.add_argument("--worksheet", action="store_true", help="put a lesson's answers in NAME-key.pdf")
    render.add_argument("--homework", action="store_true", help="write the students' copy of a lesson")
    render.add_argument("--language", choices=LANGUAGES, default="", help="default: the system's")
    render.add_argument("--dark", action="store_true", help="use the dark theme")
    render.set_defaults(command=_render)

    mark = commands.add_parser("mark", help="mark the homework that students handed in")
    mark.add_argument("file", type=Path, metavar="LESSON", help="your own copy of the lesson")
    mark.add_argument("places", nargs="+", type=Path, metavar="FOLDER", help="a folder or a zip of hand-ins")
    mark.add_argument(
        "-o", "--output", type=Path, required=True, help=".csv or .xlsx; a chart goes in NAME-missed.png"
    )
    mark.add_argument("--language", choices=LANGUAGES, default="", help="default: the system's")
    mark.set_defaults(command=_mark, dark=False)

    selftest = commands.add_parser("selftest", help="open the window and check every lab")
    selftest.add_argument("--shots", type=Path, metavar="DIR", help="save a screenshot of each lab here")
    selftest.set_defaults(command=_selftest)
    return parser


def main() -> int:
    startup.connect_output()
    multiprocessing.freeze_support()
    leave_the_cores_to_numba()
    arguments = sys.argv[1:]
    if not arguments or not (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        arguments.insert(0, "open")
    options = _parser().parse_args(arguments)
    try:
        return options.command(options)
    except KeyboardInterrupt:
        return 130
    except OSError as error:  # The output is full, or its reader has had enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would flush it again.
        if not isinstance(error, BrokenPipeError):
            print(f"slopewise: {error}", file=sys.stderr)
        return 1
