"""Which screens the monkey has met. Dialogs and popups go by the names of their classes."""

from collections import Counter

from app.lessons.homework_player import HomeworkPlayer
from app.view.tab import views_of
from compute.labs.registry import BOARD, LABS
from scripts.monkey.hands import Hands

PASSING = "Picker", "Preview", "SettingDialog", "MarksDialog", "Notes", "QFileDialog", "QProgressDialog"


def on_show(hands: Hands) -> dict[str, object]:
    """Every screen, with something true if it is on show."""
    window = hands.window
    lessons, presenter, tab = window.lessons, window.presenter, window.tab
    glass = window.tools.glass if presenter.active else None
    homework, board = isinstance(lessons.player, HomeworkPlayer), tab.lab is BOARD and tab.isVisible()
    in_lab = tab.isVisible() and tab.ready
    return {
        **({f"{tab.lab.name}/{tab.view.name}": True} if in_lab else {}),
        **{type(side).__name__: True for side in hands.side_windows()},
        "home": window.home.on_show,
        "guide": window.navigation.guide_open,
        "practice": hands.practice_page(),
        "lesson": lessons.player and not homework,
        "recap": lessons.recap and not homework,
        "editor": lessons.editor and lessons.editor.isVisible(),
        "text step": board and getattr(tab.document.scene, "text", ""),
        "picture step": board and getattr(tab.document.scene, "picture", None),
        "homework": homework and not lessons.recap,
        "hand-in sheet": homework and lessons.recap,
        "presenting": glass,
        "list of steps": presenter.steps.open_list is not None,
        **{tool: glass and glass.is_on(tool) for tool in ("pen", "spotlight", "zoom")},
        "ink": glass and glass.ink.strokes,
        "compact window": window.compact,
        "folded controls": in_lab and tab.inspector_folds_at(tab.width()),
    }


def count(hands: Hands) -> None:
    hands.watch.count(*(name for name, shown in on_show(hands).items() if shown))


def report(hands: Hands) -> str:
    """How many actions ended on each screen, and how often each dialog opened."""
    views = [f"{lab.name}/{view.name}" for lab in LABS.values() for view in views_of(lab)]
    seen: Counter[str] = hands.watch.screens
    missed = [name for name in dict.fromkeys([*views, *on_show(hands), *PASSING]) if not seen[name]]
    counts = ", ".join(f"{name} {count:,}" for name, count in sorted(seen.items()))
    return f"Screens: {counts}.\nNever reached: {', '.join(missed) or 'none'}."
