"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar

from app.document import preferences
from app.document.autosave_files import left_behind
from app.lessons import progress
from app.lessons.course import Lessons
from app.lessons.displays import projector
from app.lessons.player import Phase
from app.shell.autosave import Autosave
from app.shell.file_commands import FileCommands
from app.shell.home.course_list import outline
from app.shell.navigation import Navigation
from app.shell.place_menus import PlaceMenus
from app.shell.presenter.presenter import Presenter
from app.shell.presenter.tools import Tools
from app.shell.tab_bar import TabBar, Tool, tabbed_labs
from app.system import language
from app.system.keyboard import menu_text
from app.system.waiting import retire
from app.view.inspector_pane import FOLD_KEYS
from app.view.tabs import Tabs
from compute.core.i18n import LANGUAGES, _
from compute.labs.registry import LABS
from compute.lessons.lesson import course, shipped_lesson

if TYPE_CHECKING:
    from app.document.document import Document
    from app.lessons.editor.draft import Draft

TEXT_SIZES = [tenths / 10 for tenths in range(7, 17)]
HOME_KEYS, SEARCH_KEYS, EXPLAIN_KEYS, PRESENT_KEYS = "Ctrl+Shift+H", "Ctrl+K", "F1", "F5"
Key = QKeySequence.StandardKey


class Commands(NamedTuple):
    """What the menus act on."""

    window: QMainWindow
    bar: TabBar
    tabs: Tabs
    lessons: Lessons
    files: FileCommands
    autosave: Autosave
    presenter: Presenter
    tools: Tools
    navigation: Navigation
    restyle: Callable[[], None]
    scale_at: Callable[[float], float]
    turn_page: Callable[[int], None]


def build_menus(app: Commands, compact: bool) -> None:
    for action in app.window.actions():
        app.window.removeAction(action)
    for menu in app.window.menuBar().findChildren(QMenu):
        retire(menu)
    app.window.menuBar().clear()
    for build in (_file_menu, _edit_menu, _play_menu, _view_menu, _lessons_menu, _export_menu, _help_menu):
        build(app)
    app.bar.build(
        Tool("home", _("Home"), HOME_KEYS, app.navigation.home.open),
        [
            Tool("help", _("What am I looking at?"), EXPLAIN_KEYS, app.navigation.explain_view),
            Tool("search", _("Search"), SEARCH_KEYS, app.navigation.search),
            Tool("present", _("Present"), PRESENT_KEYS, app.presenter.toggle),
        ],
        PlaceMenus(app.tabs, app.navigation.home) if compact else None,
    )


def _new_menu(parent: QMenu | QMenuBar, title: str) -> QMenu:
    """PySide would keep what is left of a menu that Qt had made, long after it is deleted."""
    menu = QMenu(title, parent)
    parent.addMenu(menu)
    return menu


def _later(function: str, *arguments: object) -> Callable[[], object]:
    """Loads the command when it is first used, which keeps the launch short."""
    return lambda: resolve_name(function)(*arguments)


def _offer_panel(tabs: Tabs, menu: QMenu, panel: str) -> None:
    menu.addAction(_("Copy picture"), _later("app.shell.export_commands:copy_picture", tabs, panel))
    menu.addAction(_("Save picture…"), _later("app.shell.export_commands:save_picture", tabs, panel))
    if tabs.current.playback.usable:
        menu.addAction(_("Save animation…"), _later("app.shell.export_commands:save_animation", tabs, panel))


def show_panel_menu(tabs: Tabs, panel: str, at: QPoint) -> None:
    menu = QMenu(tabs)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _offer_panel(tabs, menu, panel)
    menu.popup(at)


def _add(app: Commands, menu: QMenu, text: str, run: Callable[[], object], *keys: Key | str) -> QAction:
    action = QAction(text, menu)
    # macOS would guess from the text, and give ⌘Q to any command that starts with the Chinese for “quit”.
    action.setMenuRole(QAction.MenuRole.NoRole)
    menu.addAction(action)
    shortcuts = [
        each
        for key in keys
        for each in (QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)])
    ]
    action.setShortcuts(list({each.toString(): each for each in shortcuts}.values()))
    action.triggered.connect(lambda: run())
    app.window.addAction(action)  # Its shortcut then works while the menu bar is hidden.
    return action


def _add_for_lab(
    app: Commands, menu: QMenu, text: str, run: Callable[[], object], *keys: Key | str
) -> QAction:
    """A command that acts on the lab first brings it back in sight."""

    def show_and_run() -> None:
        app.tabs.needed.emit()
        run()

    return _add(app, menu, text, show_and_run, *keys)


def _file_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("&File"))
    add = partial(_add, app, menu)
    add(_("&Open…"), app.files.ask_and_open, Key.Open)
    recent = _new_menu(menu, _("Open &recent"))

    def list_recent() -> None:
        recent.clear()
        for name in preferences.now.recent:
            recent.addAction(name.replace("&", "&&"), partial(app.files.open, Path(name)))

    recent.aboutToShow.connect(list_recent)
    menu.aboutToShow.connect(lambda: recent.setEnabled(bool(preferences.now.recent)))
    add(_("&Save"), app.files.save, Key.Save)
    add(_("Save &as…"), partial(app.files.save, ask=True), "Ctrl+Shift+S")
    menu.addSeparator()
    add(_("Start a&fresh"), app.autosave.start_afresh)
    earlier = _new_menu(menu, _("&Earlier work"))
    earlier.setStyleSheet("menu-scrollable: 1;")

    def list_earlier() -> None:
        earlier.clear()
        for file in left_behind():
            earlier.addAction(file.title().replace("&", "&&"), partial(app.autosave.restore, file))

    earlier.aboutToShow.connect(list_earlier)
    menu.aboutToShow.connect(lambda: earlier.setEnabled(bool(left_behind())))
    menu.addSeparator()
    add(_("&Quit"), app.window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def _edit_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("&Edit"))
    add = partial(_add_for_lab, app, menu)

    def history() -> "Document | Draft":
        editor = app.lessons.editor
        return editor.draft if editor and editor.has_keys else app.tabs.current.document

    undo = add(_("&Undo"), lambda: history().undo(), Key.Undo)
    redo = add(_("&Redo"), lambda: history().redo(), Key.Redo, "Ctrl+Y", "Ctrl+Shift+Z")

    def grey_out(showing: bool) -> None:
        undo.setEnabled(not showing or history().can_undo)
        redo.setEnabled(not showing or history().can_redo)

    menu.aboutToShow.connect(partial(grey_out, True))
    menu.aboutToHide.connect(partial(grey_out, False))
    menu.addSeparator()
    add(_("Re&set this scene"), lambda: app.tabs.current.document.reset(), "Ctrl+R")
    add(_("Compute &again"), lambda: app.tabs.current.compute_again(), "Ctrl+Shift+R")


def _play_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("&Play"))
    add = partial(_add_for_lab, app, menu)
    # These keys are only named here: a focused field or plot has the first claim on them.
    add(menu_text(_("Play or pause"), _("Space")), lambda: app.tabs.current.playback.toggle())
    add(menu_text(_("Go to the start"), "Home"), lambda: app.tabs.current.playback.go_to(0))
    add(menu_text(_("Go to the end"), "End"), lambda: app.tabs.current.playback.go_to(-1))
    _add(app, menu, _("Step forward"), partial(app.turn_page, 1), "PgDown")
    _add(app, menu, _("Step back"), partial(app.turn_page, -1), "PgUp")


def _view_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("&View"))
    add = partial(_add, app, menu)
    add(_("Home"), app.navigation.home.open, HOME_KEYS)
    for number, lab in enumerate(tabbed_labs(), 1):
        add(_(LABS[lab].title), partial(app.bar.chosen.emit, lab), f"Ctrl+{number}")
    menu.addSeparator()

    def prefer(**changes: object) -> None:
        preferences.change(**changes)
        if "language" in changes:
            language.speak(preferences.now.language)
        app.restyle()

    def resize_text(direction: int) -> None:
        """To the next size that looks different: a small window does not have room for them all."""
        now = app.scale_at(preferences.now.text_size)
        others = (size for size in TEXT_SIZES[::direction] if direction * (app.scale_at(size) - now) > 0)
        if size := next(others, None):
            prefer(text_size=size)
        elif direction > 0:
            app.tabs.notice.say(_("The text is as large as this window allows."))

    def toggle_controls() -> None:
        player = app.lessons.player
        if player and app.tabs.current is player.tab:
            if player.phase is not Phase.ASKING:
                player.explore(not player.exploring)
        elif app.presenter.active:
            app.presenter.toggle_controls()
        else:
            app.tabs.current.toggle_inspector()

    _add_for_lab(app, menu, _("Show or hide the controls"), toggle_controls, FOLD_KEYS)
    add(_("&Larger text"), partial(resize_text, 1), Key.ZoomIn, "Ctrl+=")
    add(_("&Smaller text"), partial(resize_text, -1), Key.ZoomOut)
    add(_("&Usual text size"), partial(prefer, text_size=1.0), "Ctrl+0")
    dark = add(_("&Dark theme"), lambda: prefer(dark=not preferences.now.dark), "Ctrl+D")
    dark.setCheckable(True)
    dark.setChecked(preferences.now.dark)
    languages = _new_menu(menu, "Language · 语言")  # Whoever cannot read the rest can find it.
    for code, name in {"": _("As the system"), **LANGUAGES}.items():
        _tick(languages, name, code == preferences.now.language, partial(prefer, language=code))
    menu.addSeparator()
    add(_("&Present"), app.presenter.toggle, PRESENT_KEYS, "Shift+F5")
    _offer_tools(app, _new_menu(menu, _("Presenter's tools")))
    add(_("Lecturer's notes"), app.presenter.open_notes)
    displays = _new_menu(menu, _("Present on"))

    def present_on(name: str) -> None:
        preferences.change(display=name)
        app.presenter.place()

    def list_displays() -> None:
        displays.clear()
        for screen in QGuiApplication.screens():
            name = f"{screen.name()} ({screen.size().width()} × {screen.size().height()})"
            _tick(displays, name, screen is projector(), partial(present_on, screen.name()))

    displays.aboutToShow.connect(list_displays)


def _offer_tools(app: Commands, menu: QMenu) -> None:
    actions = {}
    for command in app.tools.commands():
        # A letter is only named here, since a field that is being typed in has the first claim on it.
        title = menu_text(command.title, "" if command.shortcut else command.key_name)
        actions[command] = _add(app, menu, title, command.run, command.shortcut)
        actions[command].setCheckable(command.is_on is not None)

    def show_state(showing: bool) -> None:
        for command, action in actions.items():
            action.setEnabled(not showing or command.applies())
            action.setChecked(bool(command.is_on and command.is_on()))

    menu.aboutToShow.connect(partial(show_state, True))
    menu.aboutToHide.connect(partial(show_state, False))


def _tick(menu: QMenu, text: str, ticked: bool, run: Callable[[], object]) -> None:
    action = menu.addAction(text.replace("&", "&&"))
    action.setCheckable(True)
    action.setChecked(ticked)
    action.triggered.connect(lambda: run())


def _lessons_menu(app: Commands) -> None:
    menu, lessons = _new_menu(app.window.menuBar(), _("&Lessons")), app.lessons
    add = partial(_add, app, menu)
    shipped = {name: add(name, partial(lessons.start_shipped, name)) for name in course()}
    menu.addSeparator()
    add(_("Practice"), _later("app.shell.practice:open_practice", app.window), "Ctrl+P")
    menu.addSeparator()
    again = add(_("Start this lesson again"), lessons.start_again)
    leave = add(_("Leave the lesson"), lessons.leave)
    add(_("Save my answers…"), _later("app.shell.export_commands:save_answers", app.tabs, lessons.progress))
    menu.addSeparator()
    _add_for_lab(app, menu, _("Add this view as a step"), lessons.add_view, "Ctrl+L")
    add_other = partial(_add, app, _new_menu(menu, _("Add another step")))  # The menu must fit a low screen.
    add_other(_("Add a text step"), lambda: lessons.edit().add_text())
    add_other(_("Add a picture…"), lambda: lessons.edit().add_picture())
    add_other(_("Copy steps from the course…"), lambda: lessons.edit().copy_from_course())
    add(_("Write a lesson…"), lessons.write)
    change = add(_("Edit this lesson…"), lessons.edit_running)
    menu.addSeparator()

    def homework(command: str) -> Callable[[], object]:
        return _later(f"app.shell.homework_commands:{command}", app.tabs, lessons)

    add(_("Save as homework…"), homework("save_as_homework"))
    add(_("Hand in my homework…"), homework("hand_in"))
    add_marking = partial(_add, app, _new_menu(menu, _("Mark homework")))
    add_marking(_("Mark a folder of homework…"), homework("mark_folder"))
    add_marking(_("Mark a zip of homework…"), homework("mark_zip"))

    def show_progress() -> None:
        records = lessons.progress.read().lessons
        for number, (name, action) in enumerate(shipped.items(), 1):
            record = records.get(name, progress.Record())
            state = (
                "✓"
                if record.finished
                else _("at step {step}").format(step=record.place_in(shipped_lesson(name)) + 1)
                if record.step
                else ""
            )
            action.setText(menu_text(f"{number}. {_(outline(name)[0])}", state))
        for action in (again, leave, change):
            action.setEnabled(lessons.player is not None)

    menu.aboutToShow.connect(show_progress)


def _export_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("E&xport"))
    add = partial(_add_for_lab, app, menu)
    add(_("Copy picture"), _later("app.shell.export_commands:copy_picture", app.tabs), "Ctrl+Shift+C")
    add(_("Save picture…"), _later("app.shell.export_commands:save_picture", app.tabs), "Ctrl+E")
    animation = add(_("Save animation…"), _later("app.shell.export_commands:save_animation", app.tabs))
    panels = _new_menu(menu, _("One panel"))
    numbers = add(_("Save numbers…"), _later("app.shell.export_commands:save_numbers", app.tabs))
    scripts = [
        add(_("Copy as a PyTorch script"), _later("app.shell.script_commands:copy_script", app.tabs)),
        add(_("Save as a PyTorch script…"), _later("app.shell.script_commands:save_script", app.tabs)),
    ]
    menu.addSeparator()

    def on_paper(kind: str) -> None:
        if player := app.lessons.player:
            _later("app.shell.export_commands:save_on_paper", app.tabs, player.lesson, kind)()

    papers = [
        add(_("Save the lesson as a handout…"), partial(on_paper, "handout")),
        add(_("Save the lesson as a worksheet and key…"), partial(on_paper, "worksheet")),
    ]

    def suit_the_view() -> None:
        animation.setEnabled(app.tabs.current.playback.usable)
        numbers.setEnabled(app.tabs.current.ready and not app.tabs.current.mode.concealed)
        for action in scripts:
            action.setEnabled(numbers.isEnabled() and app.tabs.current.lab.trains)
        for action in papers:
            action.setEnabled(app.lessons.player is not None and not app.lessons.player.lesson.homework)
        for old in panels.findChildren(QMenu):
            old.deleteLater()
        panels.clear()
        panels.setEnabled(not app.navigation.home.on_show)
        for name, panel in app.tabs.current.stage.panels.items():
            if not panel.isHidden():
                title = (panel.title.text() or _("Equation"))[:60].replace("&", "&&")
                _offer_panel(app.tabs, _new_menu(panels, title), name)

    menu.aboutToShow.connect(suit_the_view)


def _help_menu(app: Commands) -> None:
    menu = _new_menu(app.window.menuBar(), _("&Help"))
    add = partial(_add, app, menu)
    add(_("What am I looking at?"), app.navigation.explain_view, EXPLAIN_KEYS)
    add(_("Search"), app.navigation.search, SEARCH_KEYS)
    add(_("Glossary"), app.navigation.show_glossary, "Ctrl+G")
    add(_("Formula sheet"), app.navigation.show_formulas)
    menu.addSeparator()
    add(_("&Keys and gestures"), _later("app.shell.help:show_keys", app.window), "Shift+F1")
    add(_("&About Slopewise"), _later("app.shell.about:show_about", app.window)).setMenuRole(
        QAction.MenuRole.AboutRole
    )
