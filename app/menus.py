"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from app import language, preferences
from app.autosave_files import left_behind
from app.lessons import progress
from app.waiting import retire
from compute.files import read_toml
from compute.i18n import LANGUAGES, _
from compute.registry import LABS
from compute.scenes.lesson import course

if TYPE_CHECKING:
    from app.window import Window

TEXT_SIZES = [tenths / 10 for tenths in range(7, 17)]
Key = QKeySequence.StandardKey


def build_menus(window: "Window") -> None:
    for action in window.actions():
        window.removeAction(action)
    for menu in window.menuBar().findChildren(QMenu):
        retire(menu)
    window.menuBar().clear()
    for build in (_file_menu, _edit_menu, _play_menu, _view_menu):
        build(window)
    lessons, export = _lessons_menu(window), _export_menu(window)
    _help_menu(window)
    window.bar.build(
        [
            (_("Lessons"), lessons),
            (_("Export"), export),
            (_("Present"), window.presenter.toggle),
        ]
    )


def _new_menu(parent: QMenu | QMenuBar, title: str) -> QMenu:
    """PySide would keep what is left of a menu that Qt had made, long after it is deleted."""
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def _later(function: str, *arguments: object) -> Callable[[], object]:
    """Loads the command when it is first used, which keeps the launch short."""
    return lambda: resolve_name(function)(*arguments)


def _offer_panel(window: "Window", menu: QMenu, panel: str) -> None:
    menu.addAction(_("Copy picture"), _later("app.export.commands:copy_picture", window, panel))
    menu.addAction(_("Save picture…"), _later("app.export.commands:save_picture", window, panel))
    if window.tab.playback.usable:
        menu.addAction(_("Save animation…"), _later("app.export.commands:save_animation", window, panel))


def show_panel_menu(window: "Window", panel: str, at: QPoint) -> None:
    menu = QMenu(window)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _offer_panel(window, menu, panel)
    menu.popup(at)


def _add(window: "Window", menu: QMenu, text: str, run: Callable[[], object], *keys: Key | str) -> QAction:
    action = menu.addAction(text)
    shortcuts = [
        each
        for key in keys
        for each in (QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)])
    ]
    action.setShortcuts(list({each.toString(): each for each in shortcuts}.values()))
    action.triggered.connect(lambda: run())
    window.addAction(action)  # Its shortcut then works while the menu bar is hidden.
    return action


def _file_menu(window: "Window") -> None:
    menu = _new_menu(window.menuBar(), _("&File"))
    add = partial(_add, window, menu)
    add(_("&Open…"), window.files.ask_and_open, Key.Open)
    recent = _new_menu(menu, _("Open &recent"))

    def list_recent() -> None:
        recent.clear()
        for name in preferences.now.recent:
            recent.addAction(name.replace("&", "&&"), partial(window.files.open, Path(name)))

    recent.aboutToShow.connect(list_recent)
    menu.aboutToShow.connect(lambda: recent.setEnabled(bool(preferences.now.recent)))
    add(_("&Save"), window.files.save, Key.Save)
    add(_("Save &as…"), partial(window.files.save, ask=True), "Ctrl+Shift+S")
    menu.addSeparator()
    add(_("Start a&fresh"), window.autosave.start_afresh)
    earlier = _new_menu(menu, _("&Earlier work"))
    earlier.setStyleSheet("menu-scrollable: 1;")

    def list_earlier() -> None:
        earlier.clear()
        for file in left_behind():
            earlier.addAction(file.title().replace("&", "&&"), partial(window.autosave.restore, file))

    earlier.aboutToShow.connect(list_earlier)
    menu.aboutToShow.connect(lambda: earlier.setEnabled(bool(left_behind())))
    menu.addSeparator()
    add(_("&Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def _edit_menu(window: "Window") -> None:
    menu = _new_menu(window.menuBar(), _("&Edit"))
    add = partial(_add, window, menu)
    undo = add(_("&Undo"), lambda: window.tab.document.undo(), Key.Undo)
    redo = add(_("&Redo"), lambda: window.tab.document.redo(), Key.Redo, "Ctrl+Y", "Ctrl+Shift+Z")

    def grey_out(showing: bool) -> None:
        undo.setEnabled(not showing or window.tab.document.can_undo)
        redo.setEnabled(not showing or window.tab.document.can_redo)

    menu.aboutToShow.connect(partial(grey_out, True))
    menu.aboutToHide.connect(partial(grey_out, False))
    menu.addSeparator()
    add(_("Re&set this scene"), lambda: window.tab.document.reset(), "Ctrl+R")
    add(_("Compute &again"), lambda: window.tab.compute_again(), "Ctrl+Shift+R")


def _play_menu(window: "Window") -> None:
    menu = _new_menu(window.menuBar(), _("&Play"))
    add = partial(_add, window, menu)
    # These keys are only named here: a focused field or plot has the first claim on them.
    add(_("Play or pause") + "\t" + _("Space"), lambda: window.tab.playback.toggle())
    add(_("Go to the start") + "\tHome", lambda: window.tab.playback.go_to(0))
    add(_("Go to the end") + "\tEnd", lambda: window.tab.playback.go_to(-1))
    add(_("Step forward"), partial(window.turn_page, 1), "PgDown")
    add(_("Step back"), partial(window.turn_page, -1), "PgUp")


def _view_menu(window: "Window") -> None:
    menu = _new_menu(window.menuBar(), _("&View"))
    add = partial(_add, window, menu)
    for number, lab in enumerate((lab for lab in LABS.values() if not lab.host), 1):
        add(_(lab.title), partial(window.bar.chosen.emit, lab.name), f"Ctrl+{number}")
    menu.addSeparator()

    def prefer(**changes: object) -> None:
        preferences.change(**changes)
        if "language" in changes:
            language.speak(preferences.now.language)
        window.restyle()

    def resize_text(direction: int) -> None:
        """To the next size that looks different: a small window does not have room for them all."""
        now = window.scale_at(preferences.now.text_size)
        others = (size for size in TEXT_SIZES[::direction] if direction * (window.scale_at(size) - now) > 0)
        if size := next(others, None):
            prefer(text_size=size)
        elif direction > 0:
            window.notice.say(_("The text is as large as this window allows."))

    add(_("&Larger text"), partial(resize_text, 1), Key.ZoomIn, "Ctrl+=")
    add(_("&Smaller text"), partial(resize_text, -1), Key.ZoomOut)
    add(_("&Usual text size"), partial(prefer, text_size=1.0), "Ctrl+0")
    dark = add(_("&Dark theme"), lambda: prefer(dark=not preferences.now.dark), "Ctrl+D")
    dark.setCheckable(True)
    dark.setChecked(preferences.now.dark)
    languages = _new_menu(menu, _("Language") + " · 语言")
    for code, name in {"": _("As the system"), **LANGUAGES}.items():
        _tick(languages, name, code == preferences.now.language, partial(prefer, language=code))
    menu.addSeparator()
    add(_("&Present"), window.presenter.toggle, "F5", "Shift+F5")
    add(_("Controls while presenting"), window.presenter.toggle_controls, "F6")
    add(_("Lecturer's notes"), window.presenter.open_notes)
    displays = _new_menu(menu, _("Present on"))

    def present_on(name: str) -> None:
        preferences.change(display=name)
        window.presenter.place()

    def list_displays() -> None:
        displays.clear()
        for screen in QGuiApplication.screens():
            name = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            _tick(
                displays, name, screen is window.presenter.chosen_screen(), partial(present_on, screen.name())
            )

    displays.aboutToShow.connect(list_displays)


def _tick(menu: QMenu, text: str, ticked: bool, run: Callable[[], object]) -> None:
    action = menu.addAction(text.replace("&", "&&"))
    action.setCheckable(True)
    action.setChecked(ticked)
    action.triggered.connect(lambda: run())


@cache
def _title(lesson: str) -> str:
    return str(read_toml(course()[lesson])["title"])


def _lessons_menu(window: "Window") -> QMenu:
    menu, lessons = _new_menu(window.menuBar(), _("&Lessons")), window.lessons
    add = partial(_add, window, menu)
    shipped = {name: add(name, partial(lessons.start_shipped, name)) for name in course()}
    menu.addSeparator()
    again = add(_("Start this lesson again"), lessons.start_again)
    leave = add(_("Leave the lesson"), lessons.leave)
    add(_("Save my answers…"), _later("app.export.commands:save_answers", window))
    menu.addSeparator()
    add(_("Add this view as a step"), lambda: lessons.edit().add_step(), "Ctrl+L")
    add(_("Write a lesson…"), lessons.edit)
    change = add(_("Edit this lesson…"), lessons.edit_running)

    def show_progress() -> None:
        records = lessons.progress.read().lessons
        for number, (name, action) in enumerate(shipped.items(), 1):
            record = records.get(name, progress.Record())
            state = (
                "✓"
                if record.finished
                else _("at step {step}").format(step=record.step + 1)
                if record.step
                else ""
            )
            action.setText(f"{number}. {_(_title(name))}\t{state}")
        for action in (again, leave, change):
            action.setEnabled(lessons.player is not None)

    menu.aboutToShow.connect(show_progress)
    return menu


def _export_menu(window: "Window") -> QMenu:
    menu = _new_menu(window.menuBar(), _("E&xport"))
    add = partial(_add, window, menu)
    add(_("Copy picture"), _later("app.export.commands:copy_picture", window), "Ctrl+Shift+C")
    add(_("Save picture…"), _later("app.export.commands:save_picture", window), "Ctrl+E")
    animation = add(_("Save animation…"), _later("app.export.commands:save_animation", window))
    panels = _new_menu(menu, _("One panel"))
    numbers = add(_("Save numbers…"), _later("app.export.commands:save_numbers", window))
    menu.addSeparator()

    def on_paper(kind: str) -> None:
        if player := window.lessons.player:
            _later("app.export.commands:save_on_paper", window, player.lesson, kind)()

    papers = [
        add(_("Save the lesson as a handout…"), partial(on_paper, "handout")),
        add(_("Save the lesson as a worksheet and key…"), partial(on_paper, "worksheet")),
    ]

    def suit_the_view() -> None:
        animation.setEnabled(window.tab.playback.usable)
        numbers.setEnabled(window.tab.ready and not window.tab.concealed)
        for action in papers:
            action.setEnabled(window.lessons.player is not None)
        for old in panels.findChildren(QMenu):
            old.deleteLater()
        panels.clear()
        for name, panel in window.tab.stage.panels.items():
            if not panel.isHidden():
                title = (panel.title.text() or _("Equation"))[:60].replace("&", "&&")
                _offer_panel(window, _new_menu(panels, title), name)

    menu.aboutToShow.connect(suit_the_view)
    return menu


def _help_menu(window: "Window") -> None:
    menu = _new_menu(window.menuBar(), _("&Help"))
    add = partial(_add, window, menu)
    add(_("&Keys and gestures"), _later("app.help:show_keys", window), "F1")
    add(_("&About Slopewise"), _later("app.about:show_about", window)).setMenuRole(QAction.MenuRole.AboutRole)
