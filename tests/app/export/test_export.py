import csv
import io
import os
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageSequence
from PySide6.QtWidgets import QApplication, QInputDialog, QProgressDialog

from app.export.animation import save_gif
from app.export.figure import save_figure
from app.export.table import save_table
from app.shell import export_commands as commands
from app.view.host import DisplayMode
from compute.labs.registry import LABS
from scripts.tour import lab_stops

needs_viewers = pytest.mark.skipif(
    not (shutil.which("rsvg-convert") and shutil.which("pdftoppm")), reason="needs librsvg and poppler"
)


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


@pytest.mark.parametrize("lab", LABS)
def test_no_figure_asks_for_the_mouse(open_lab, tmp_path, lab):
    driver = open_lab(lab)
    driver.tab.set_mode(DisplayMode(folded=True, bare=True))
    for stop in lab_stops(driver, lab, with_presets=False):
        save_figure(driver.tab, tmp_path / "figure.svg", 0)
        words = " ".join(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
        assert not re.findall(r"(?i)\b(?:click|drag|press)\b.{0,30}", words), stop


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


def test_a_gif_plays_the_frames_and_leaves_the_view_as_it_was(open_lab, tmp_path):
    driver = open_lab("race")
    driver.edit({"steps": 9, "view.frame": 4})
    save_gif(driver.tab, driver.tab.stage, tmp_path / "race.gif", 400, lambda _done: None)
    gif = Image.open(tmp_path / "race.gif")
    assert (gif.n_frames, gif.width, gif.info["loop"]) == (10, 400, 0)
    assert min(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) >= 40
    assert driver.view.frame == 4
    assert gif.convert("RGB").getpixel((399, 0)) == (255, 255, 255)


def test_a_cancelled_animation_leaves_the_old_file(open_lab, tmp_path, monkeypatch):
    driver, path = open_lab("race"), tmp_path / "race.gif"
    path.write_text("old")
    monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: path)
    monkeypatch.setattr(QProgressDialog, "wasCanceled", lambda dialog: dialog.value() > 2)
    commands.save_animation(driver.window.tabs)
    assert path.read_text() == "old"
    assert driver.window.notice.text() == "Nothing was saved."


def test_copying_and_saving_by_keyboard(open_lab, tmp_path, monkeypatch):
    driver, path = open_lab("softmax"), tmp_path / "figure.png"
    driver.press("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() == 2 * driver.tab.stage.width()
    monkeypatch.setattr(commands, "ask_where_to_save", lambda *_arguments: path)
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_arguments: (3000, True))
    driver.press("Ctrl+E")
    assert Image.open(path).width == 3000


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


def test_render_names_what_it_refuses(tmp_path):
    (tmp_path / "scene").write_text('lab = "edges"\n[data]\ntable = "gone.csv"')
    for output, words in [("out.png", "gone.csv"), ("out.jpg", ".svg")]:
        done = render(tmp_path / "scene", "-o", tmp_path / output)
        assert (done.returncode, words in done.stderr) == (1, True)
        assert not (tmp_path / output).exists()
