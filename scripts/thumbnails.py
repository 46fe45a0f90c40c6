"""Draw the gallery's thumbnails from the real views, each as it first opens."""

import argparse

from PIL import Image, ImageOps
from PySide6.QtWidgets import QWidget

from app.export.figure import picture
from app.export.studio import Studio, settle
from app.shell.guide.views import THUMBNAIL_SIZE, ViewHelp, view_helps
from app.system.application import application
from app.view.host import DisplayMode
from app.view.tab import opening_scene
from app.widgets import theme
from app.widgets.style import apply_theme
from app.worker.link import WorkerLink
from compute.labs.registry import LABS

STAGE_SIZE = 860, 490  # Small, so that lines are still seen in the thumbnail.
QUALITY = 72


def thumbnail(entry: ViewHelp, studio: Studio) -> Image.Image:
    scene = opening_scene(LABS[entry.lab], entry.view).edit({"view.panel": entry.panel})
    tab = studio.load(scene, DisplayMode(folded=True, captioned=False, bare=True))
    tab.refresh()
    settle(tab, lambda _done: None)
    tab.inspector.pane.hide()
    settle(tab, lambda _done: None)
    shown: QWidget = tab.stage.panels[entry.panel] if entry.panel else tab.stage
    drawn = picture(shown, 2 * shown.width())
    pixels = Image.frombytes("RGB", drawn.size().toTuple(), bytes(drawn.constBits()), "raw", "BGRX")
    return ImageOps.pad(pixels, THUMBNAIL_SIZE, Image.Resampling.LANCZOS, theme.now.paper)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="labs, or LAB-VIEW; all views if none is given")
    names = set(parser.parse_args().names)
    apply_theme(application(), theme.LIGHT)
    link = WorkerLink()
    try:
        studio = Studio(link, STAGE_SIZE)
        for entry in view_helps().values():
            if not names or names & {entry.lab, entry.thumbnail.stem}:
                thumbnail(entry, studio).save(entry.thumbnail, quality=QUALITY, optimize=True)
                print(entry.thumbnail.name, flush=True)
    finally:
        link.close()


if __name__ == "__main__":
    main()
