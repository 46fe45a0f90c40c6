"""`slopewise render`: a scene or lesson straight to a file."""

import argparse
import logging
import os
import sys
import traceback

from app.export.animation import check_animation_width, save_gif
from app.export.figure import check_picture_size, save_figure
from app.export.handout import save_lesson_pdf
from app.export.studio import Studio, settle
from app.export.table import save_table
from app.system import language, startup
from app.system.application import application
from app.view.host import DisplayMode
from app.widgets import theme
from app.widgets.style import apply_theme
from app.worker.link import WorkerLink
from compute.core.errors import Refusal, internal_error
from compute.core.i18n import _
from compute.core.scene import Scene, unknown
from compute.lessons.lesson import Lesson, load

LAYOUT_WIDTH = 1280  # Figures are laid out this wide, and then drawn at the size that is asked for.
SUFFIXES = ".png", ".svg", ".pdf", ".gif", ".csv"


def _render_scene(scene: Scene, options: argparse.Namespace, link: WorkerLink) -> None:
    output, suffix = options.output, options.output.suffix.lower()
    if suffix not in SUFFIXES:
        raise Refusal(
            _("The name {file} must end in one of {endings}.").format(
                file=output.name, endings=", ".join(SUFFIXES)
            )
        )
    if options.worksheet:
        raise Refusal(_("A worksheet can be made only from a lesson."))
    width, height = options.size or ((960, 540) if suffix == ".gif" else (1920, 1080))
    if suffix == ".gif":
        check_animation_width(width, "--size")
    if suffix in (".png", ".gif"):
        check_picture_size(width, height, "--size")
    studio = Studio(link, (LAYOUT_WIDTH, round(LAYOUT_WIDTH * height / width)))
    if options.panel:
        scene = scene.edit({"view.panel": options.panel})
    tab = studio.load(scene, DisplayMode(folded=True, bare=True))
    settle(tab, lambda _done: None)
    if options.panel and options.panel not in tab.stage.panels:
        raise unknown(options.panel, tab.stage.panels, "--panel")
    if suffix == ".csv":
        save_table(tab.view.table(), output)
    elif suffix == ".gif":
        save_gif(tab, tab, output, width, lambda _done: None)
    else:
        save_figure(tab, output, width, height)


def render(options: argparse.Namespace) -> int:
    if startup.lacks_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    apply_theme(application(), theme.DARK if options.dark else theme.LIGHT)
    language.speak(options.language)
    link = WorkerLink()
    logging.disable()  # A fault is reported once, below.
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)  # Qt carries on after one in a slot.
    try:
        loaded = load(options.file)
        if isinstance(loaded, Lesson):
            kind = "worksheet" if options.worksheet else "handout"
            save_lesson_pdf(loaded, kind, options.output, link, lambda _done: None)  # type: ignore[arg-type]
        else:
            _render_scene(loaded, options, link)
    except Exception as error:
        errors.append(error)
    finally:
        link.close()
    for first in errors[:1]:
        refusal = (
            first
            if isinstance(first, Refusal)
            else internal_error("".join(traceback.format_exception(first)))
        )
        print(f"slopewise: {refusal}", file=sys.stderr)
    return 1 if errors else 0
