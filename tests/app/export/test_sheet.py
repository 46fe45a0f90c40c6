import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from app.export.figure import figure_of, picture
from app.export.order import FigureOrder, Subject
from app.export.produce import produce
from app.export.sheet import MARGIN, Sheet
from app.view.host import DisplayMode
from app.view.racer_legend import Legend
from app.view.tab import opening_scene, views_of
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.charts.parts import Curve, Label
from app.widgets.style import apply_theme
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.overlays import Trail
from app.widgets.text.equation import Equation
from compute.core.errors import Refusal
from compute.formula import parse
from compute.labs.registry import LABS
from compute.lessons.focus import Focus

VIEWS = [(name, view.name) for name, lab in LABS.items() for view in views_of(lab)]
TRAINED = {  # The views that show training at a chosen rate.
    *(("backprop", view) for view in ("train", "layers")),
    *(("critical", view) for view in ("probe", "escape")),
    *(("batches", view) for view in ("twenty", "training", "wells")),
    *((lab, view) for lab, view in VIEWS if lab in ("race", "networks", "minimum_ratio") and view != "table"),
    ("softmax", "losses"),
}


@pytest.fixture
def sheet(qapp, link):
    apply_theme(qapp, theme.LIGHT)
    sheet = Sheet(link, (1280, 720))
    yield sheet
    sheet.clear()
    sheet.deleteLater()


def no_pace(_done):
    pass


def words_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def on_show(sheet, kind):
    return [each for each in sheet.findChildren(kind) if each.isVisible()]


def unnamed_colours(sheet):
    """Of the lines that must be told apart in a chart or on a surface."""
    named = {entry.colour for legend in on_show(sheet, Legend) for entry in legend.entries}
    named |= {piece.colour for each in on_show(sheet, Equation) for line in each.lines for piece in line}
    groups = []
    for chart in on_show(sheet, Chart):
        items = chart._items.values()
        named |= {entry.colour for entry in chart._entries}
        named |= {item.color.name() for item in items if isinstance(item, Label)}
        curves = [
            item for name, item in chart._items.items() if isinstance(item, Curve) and "future" not in name
        ]
        groups.append({each.colour for each in (*curves, *getattr(chart, "series", ()))})
    for canvas in on_show(sheet, Canvas):
        groups.append({trail.colour for trail in canvas.overlays(Trail) if not trail.label})
    look = theme.now
    data = {*look.series, look.accent, look.forward, look.backward, look.good, look.bad}
    return {colour for group in groups if len(group & data) > 1 for colour in group & data} - named


def faults(sheet, tab, trained):
    words = words_of(figure_of(sheet, ".svg", (0, 0)))
    yield from re.findall(r"(?i)\b(?:click|drag|press)\b.{0,30}", words)
    yield from (
        f"a field: {each.text()}" for each in on_show(sheet, QLineEdit) if not each.findChild(Equation)
    )
    yield from (f"no legend for {colour}" for colour in unnamed_colours(sheet))
    for chart in on_show(sheet, Chart):
        for axis in (chart.x_axis, chart.y_axis):
            names = axis._named and not any(re.fullmatch(r"[−\d.,]+", each) for each in axis._named.values())
            if not (axis.labelText or names):
                yield f"no name on the {axis.orientation} axis"
    if trained and not re.search(r"η( =|:) \d", words):
        yield "no learning rate"
    if tab.lab.name in ("race", "critical") or tab.view.name == "wells":
        typeset = "".join("".join(each.text().split()) for each in on_show(sheet, Equation))
        if re.sub(r"[{}]|\\:|\s", "", parse(tab.view.scene.formula).latex) not in re.sub(
            r"[{}]|\\:", "", typeset
        ):
            yield "no formula"
    image = picture(sheet, sheet.width() // 2)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()
    pixels[MARGIN // 2 : -MARGIN // 2, MARGIN // 2 : -MARGIN // 2] = 0xFFFFFFFF
    if (pixels != 0xFFFFFFFF).any():
        yield "no margin"


@pytest.mark.parametrize(("lab", "view"), VIEWS)
def test_every_view_and_every_panel_stands_alone(sheet, lab, view):
    tab = sheet.compose(Subject(opening_scene(LABS[lab], view)), no_pace)
    found = {"": list(faults(sheet, tab, (lab, view) in TRAINED))}
    panels = [name for name, panel in tab.stage.panels.items() if panel.isVisible()]
    whole = Subject.on_screen(tab)
    for name in panels if len(panels) > 1 else ():
        tab = sheet.compose(replace(whole, panel=name), no_pace)
        assert tab.stage.panels[name].isVisible()
        found[name] = list(faults(sheet, tab, (lab, view) in TRAINED))
    assert {name: each for name, each in found.items() if each} == {}


def test_a_map_of_starts_takes_its_key_with_it(sheet):
    tab = sheet.compose(Subject(opening_scene(LABS["race"], "settings"), "settings"), no_pace)
    assert [name for name, panel in tab.stage.panels.items() if panel.isVisible()] == ["settings", "key"]


def test_a_figure_states_schedules_and_typed_rules(sheet):
    racers = [
        {"optimizer": "adam", "lr": 0.1, "schedule": {"decay": "step", "gamma": 0.5, "every": 20}, "sam": {}},
        {"optimizer": "custom", "name": "<b>Mine", "lr": 0.01, "rule": "theta = theta - eta * sign(g)"},
    ]
    sheet.compose(
        Subject(LABS["race"].default_scene().edit({"racers": racers, "noise": 0.5}), "map"), no_pace
    )
    words = words_of(figure_of(sheet, ".svg", (0, 0)))
    assert sheet.legend.texts[0] == (
        "Adam + SAM: η = 0.1, β₁ = 0.9, β₂ = 0.999, Step decay (γ = 0.5, every = 20), SAM (radius = 0.05)"
    )
    assert "<b>Mine: theta = theta - eta * sign(g)" in words
    assert "gradient noise: 0.5" in words


def test_an_open_question_adds_nothing_to_what_is_on_screen(sheet, link):
    scene = LABS["race"].default_scene().at(3)
    focus = Focus(hide=("inspector", "legend"))
    told = DisplayMode(focus=focus, focused_view=scene.view.name)
    asking = replace(told, concealed=True)

    def made(mode, suffix=".svg"):
        return produce(FigureOrder(Subject(scene, mode=mode), suffix, (640, 360)), link, no_pace)[0]

    telling = re.compile(r"Adam|η|lowest loss|/ 150")
    assert set(telling.findall(words_of(made(told)))) == {"Adam", "η", "lowest loss", "/ 150"}
    assert telling.findall(words_of(made(asking))) == []
    for mode, suffix in ((asking, ".gif"), (replace(asking, covered=True), ".svg")):
        with pytest.raises(Refusal, match="prediction"):
            made(mode, suffix)
