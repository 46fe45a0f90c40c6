"""Screenshot every view and preset of a lab, or every step of a lesson, and list text that does not fit."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.lessons.player import Phase
from app.shell.driver import Driver
from app.system.application import application
from app.system.collector import collecting_between_events
from app.system.waiting import wait_until
from app.view.tab import views_of
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import Lesson, course, load_lesson
from scripts.layout import cramped, problems
from scripts.shot import add_window_options, open_window


def lab_stops(driver: Driver, lab: str, with_presets: bool = True) -> Iterator[str]:
    driver.window.tabs.show_scene(LABS[lab].default_scene())
    for view in views_of(LABS[lab]):
        driver.open(lab, view.name)
        yield f"{lab}-{view.name}"
    for preset in presets(lab) if with_presets else ():
        driver.open(lab, preset=preset)
        yield f"{lab}-preset-{preset}"


def lesson_stops(driver: Driver, lesson: Lesson) -> Iterator[str]:
    """Goes through with Page Down alone, stopping at each question, each finished step and the recap."""
    driver.window.notice.hide()
    driver.window.lessons.start(lesson, "")
    while player := driver.window.lessons.player:
        wait_until(lambda: player.at_rest or player.phase is Phase.PLAYING)
        if player.phase is not Phase.PLAYING:
            driver.settle()
            step = f"{player.index + 1:02}{'-question' * (player.phase is Phase.ASKING)}"
            yield "recap" if driver.window.lessons.recap else step
        driver.press("PgDown", settle=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", help="labs, or lesson:NAME")
    parser.add_argument("--into", type=Path, help="the folder for the screenshots")
    add_window_options(parser)
    parser.add_argument("--views-only", action="store_true", help="leave out the presets")
    parser.add_argument("--facts", action="store_true", help="print what a lesson can quote at each stop")
    options = parser.parse_args()

    application()
    with collecting_between_events():
        _run(options)


def _run(options: argparse.Namespace) -> None:
    driver = open_window(options, next(name for name in (*options.names, *LABS) if name in LABS))
    for name in options.names:
        lesson = name.removeprefix("lesson:") if name not in LABS else ""
        stops = (
            lesson_stops(driver, load_lesson(course()[lesson]))
            if lesson
            else lab_stops(driver, name, not options.views_only)
        )
        for stop in stops:
            stop, player = f"{lesson}-{stop}".lstrip("-"), driver.window.lessons.player
            found = [*filter(None, [driver.window.notice.text()]), *problems(driver.window)]
            found += cramped(driver.tab)
            if player and not player.outcome.as_written:
                found.append("the run does not bear out the text")
            print(stop, *found, sep="\n    ")
            if options.facts and driver.tab.ready:
                print(f"    {driver.view.frames()} frames; panels: {', '.join(driver.tab.stage.panels)}")
                for panel in driver.tab.stage.panels.values():
                    for widget in panel.findChildren(QWidget):
                        if widget.isVisible() and hasattr(widget, "parts"):
                            print(f"    parts of {panel.name}: {', '.join(widget.parts())}")
                for key, fact in driver.view.facts().items():
                    print(f"    {key} = {fact.value!r}  ({fact.label})")
            if options.into:
                options.into.mkdir(parents=True, exist_ok=True)
                driver.shot(options.into / f"{stop}.png")
    driver.window.link.close()


if __name__ == "__main__":
    main()
