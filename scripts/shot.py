"""Save a screenshot of one view of the real window."""

import argparse
import tomllib

from app.document import preferences
from app.shell.driver import Driver
from app.shell.launch import new_window
from app.system import language
from app.system.application import application
from app.system.collector import collecting_between_events
from app.system.waiting import wait_until
from app.worker.link import WorkerLink


def add_window_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--language", default="en")
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--presenting", action="store_true")


def open_window(options: argparse.Namespace, lab: str) -> Driver:
    application()
    language.speak(options.language)
    preferences.now = preferences.Preferences(dark=options.dark, told_of_no_opengl=True)
    width, height = map(int, options.size.split("x"))
    window = new_window(WorkerLink(), (width, height), lab)
    window.presenter.active = options.presenting
    window.restyle()
    window.activateWindow()
    wait_until(window.isActiveWindow)
    return Driver(window)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab")
    parser.add_argument("output")
    parser.add_argument("--view", default="")
    parser.add_argument("--preset", default="")
    add_window_options(parser)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=TOML", help="such as view.frame=3")
    options = parser.parse_args()

    application()
    with collecting_between_events():
        _run(options)


def _run(options: argparse.Namespace) -> None:
    driver = open_window(options, options.lab)
    driver.open(options.lab, options.view, options.preset)
    changes = (change.partition("=") for change in options.set)
    driver.edit({key: tomllib.loads(f"value = {value}")["value"] for key, _equals, value in changes})
    driver.shot(options.output)
    driver.window.link.close()


if __name__ == "__main__":
    main()
