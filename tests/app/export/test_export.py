import csv
import io
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.export.figure import figure_of
from app.export.order import LessonOrder
from app.export.table import save_table
from app.widgets.charts.chart import Chart
from compute.core.errors import Refusal
from compute.labs.registry import LABS
from compute.lessons.lesson import Lesson, Step

needs_viewers = pytest.mark.skipif(
    not (shutil.which("rsvg-convert") and shutil.which("pdftoppm")), reason="needs librsvg and poppler"
)


def save_figure(widget, path, width):
    path.write_bytes(figure_of(widget, path.suffix, (width, 0)))


def viewed(path, size):
    """As a program that knows nothing of Qt draws it."""
    width, height = map(str, size)
    if path.suffix == ".png":
        return Image.open(path).resize(size)
    command = (
        ["rsvg-convert", "-w", width, "-h", height]
        if path.suffix == ".svg"
        else ["pdftoppm", "-png", "-scale-to-x", width, "-scale-to-y", height]
    )
    return Image.open(io.BytesIO(subprocess.run([*command, path], capture_output=True, check=True).stdout))


def unlike(one, other):
    """The share of pixels that differ plainly, once the edges of type are blurred away."""
    blurred = [
        np.asarray(each.convert("RGB").filter(ImageFilter.GaussianBlur(3)), float) for each in (one, other)
    ]
    return (np.abs(blurred[0] - blurred[1]).max(axis=2) > 40).mean()


@needs_viewers
@pytest.mark.parametrize("lab", LABS)
def test_figures_match_the_screen_in_other_viewers(open_lab, tmp_path, lab):
    stage = open_lab(lab).tab.stage
    for panel in stage.panels.values():
        panel.set_title(panel.plain_title)  # Exports leave out the hints.
    stage.grab().save(str(tmp_path / "screen.png"))
    screen = Image.open(tmp_path / "screen.png")
    assert unlike(screen, Image.new("RGB", screen.size, "white")) > 0.01  # So a blank figure would fail.
    for suffix in (".png", ".svg", ".pdf"):
        save_figure(stage, path := tmp_path / f"figure{suffix}", 2 * stage.width())
        assert unlike(screen, viewed(path, screen.size)) < 0.01, suffix


def test_an_svg_has_real_text_and_users_text_stays_text(open_lab, tmp_path):
    driver = open_lab("edges")
    name = "<script>&x"
    driver.edit({"data": {"counts": {name: [1, 2, 3], "b": [3, 4]}}})
    save_figure(driver.tab.stage, tmp_path / "figure.svg", 0)
    elements = list(ElementTree.parse(tmp_path / "figure.svg").iter())
    assert any(name in (element.text or "") for element in elements if element.tag.endswith("}text"))
    assert not any(element.tag.endswith("script") for element in elements)
    assert any(element.tag.endswith("}path") for element in elements)


def test_a_title_keeps_its_hint_on_screen(open_lab, tmp_path):
    panel = open_lab("edges").tab.stage.panels["histogram"]
    save_figure(panel, tmp_path / "panel.svg", 0)
    assert ">The two classes<" in (tmp_path / "panel.svg").read_text("utf-8")
    assert panel.title.text() == "The two classes: drag the threshold"


def test_a_zoomed_map_is_exported_without_its_button(open_lab, tmp_path):
    driver = open_lab("critical")
    driver.wheel(driver.view.map, 2)
    assert driver.view.map.reset_button.isVisible()
    save_figure(driver.tab.stage, tmp_path / "figure.svg", 0)
    assert "Reset view" not in (tmp_path / "figure.svg").read_text("utf-8")


def test_each_label_of_a_chart_keeps_its_size(qtbot):
    holder, chart = QWidget(), Chart("")
    QVBoxLayout(holder).addWidget(chart)
    qtbot.addWidget(holder)
    with chart.drawing((0, 1), (0, 1)):
        for size in (15, 14, 17):
            chart.text(f"{size}", 0.5, size / 20, "label", size=size)
    holder.show()
    drawing = ElementTree.fromstring(figure_of(holder, ".svg", (0, 0)))
    assert [each.get("font-size") for each in drawing.iter() if each.text == "label"] == ["15", "14", "17"]


def test_a_table_keeps_every_digit_and_runs_no_formula(tmp_path):
    save_table(
        {"=name": ["=1+1", '猫, "cat"'], "loss": np.array([-1 / 3, np.nan, 1e-300])}, tmp_path / "t.csv"
    )
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["'=name", "loss"], ["'=1+1", repr(-1 / 3)], ['猫, "cat"', ""], ["", "1e-300"]]


def render(*arguments):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "app", "render", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("lab", LABS)
def test_render_needs_no_display(tmp_path, lab):
    (tmp_path / "scene").write_text(f'lab = "{lab}"')
    done = render(tmp_path / "scene", "-o", tmp_path / "out.png", "--size", "1000x600")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    picture = Image.open(tmp_path / "out.png")
    assert picture.size == (1000, 600)
    assert unlike(picture, Image.new("RGB", picture.size, "white")) > 0.01


def test_render_draws_one_panel_with_its_legend_in_larger_text(tmp_path):
    (tmp_path / "scene").write_text('lab = "race"')
    done = render(tmp_path / "scene", "-o", tmp_path / "out.svg", "--panel", "chart1", "--text-size", 120)
    assert done.returncode == 0, done.stderr
    drawing = ElementTree.parse(tmp_path / "out.svg").getroot()
    words = " ".join(" ".join(drawing.itertext()).split())
    assert ("Momentum: η = 0.004, λ = 0.9" in words, "Gradient norm" in words) == (True, False)
    assert drawing.get("viewBox") == "0 0 830 467"


def test_the_students_copy_of_homework_gives_no_handout():
    with pytest.raises(Refusal, match="students' copy"):
        LessonOrder(
            Lesson(
                title="Week 5", steps=(Step(title="One", scene=LABS["race"].default_scene()),), homework=True
            ),
            "handout",
        )


def test_render_names_what_it_refuses(tmp_path):
    (tmp_path / "scene").write_text('lab = "edges"\n[data]\ntable = "gone.csv"')
    for output, words in [("out.png", "gone.csv"), ("out.jpg", ".svg")]:
        done = render(tmp_path / "scene", "-o", tmp_path / output)
        assert (done.returncode, words in done.stderr) == (1, True)
        assert not (tmp_path / output).exists()


def test_render_writes_a_pytorch_script_or_says_why_not(tmp_path):
    for lab, status in (("race", 0), ("edges", 1)):
        (tmp_path / "scene").write_text(f'lab = "{lab}"')
        done = render(tmp_path / "scene", "-o", tmp_path / f"{lab}.PY")
        assert done.returncode == status
    assert "torch.optim.Adam" in (tmp_path / "race.PY").read_text()
    assert "no race or training run" in done.stderr
