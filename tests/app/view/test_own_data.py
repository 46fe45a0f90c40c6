"""The user's own files, in every lab that takes them."""

import pytest
from PIL import Image, ImageDraw
from PySide6.QtWidgets import QFileDialog

from compute.labs.storage import presets


def write_examples(path, count):
    path.write_text("u,v,label\n" + "".join(f"{row % 7},{row % 5},{'ab'[row % 2]}\n" for row in range(count)))


def write_counts(path, count):
    path.write_text("label,count\n" + "".join(f"{'ab'[row % 2]},{100 * row}\n" for row in range(count)))


def examples(driver):
    facts = {name: fact.value for name, fact in driver.view.facts().items()}
    return facts.get("examples") or facts["train_examples"] + facts["test_examples"]


@pytest.mark.parametrize(
    ("lab", "write"),
    [
        ("backprop", write_examples),
        ("batches", write_examples),
        ("networks", write_examples),
        ("edges", write_counts),
        ("generalization", write_counts),
    ],
)
def test_a_table_that_is_dropped_again_is_read_again(open_lab, tmp_path, lab, write):
    driver, path = open_lab(lab), tmp_path / "mine.CSV"
    for count in (20, 30):
        write(path, count)
        driver.drop(path)
        assert examples(driver) == count


@pytest.mark.parametrize(
    ("lab", "view", "key"), [("backprop", "train", "data"), ("batches", "training", "data.source")]
)
def test_a_table_that_is_chosen_again_is_read_again(open_lab, tmp_path, monkeypatch, lab, view, key):
    driver, path = open_lab(lab, view), tmp_path / "mine.csv"
    menu, before = driver.control(key).menu, driver.control(key).menu.currentText()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: ("", ""))
    driver.choose(menu, "Your own table…")
    assert menu.currentText() == before
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: (str(path), ""))
    for count in (20, 30):
        write_examples(path, count)
        driver.choose(driver.control(key).menu, "Your own table…")
        driver.click(driver.button("Train on this table"))
        assert (examples(driver), driver.control(key).menu.currentText()) == (count, "Your own table…")


def test_computing_again_renews_the_gallery_with_the_counts(open_lab, tmp_path):
    driver, path = open_lab("edges"), tmp_path / "mine.csv"
    write_counts(path, 4)
    driver.drop(path)
    write_counts(path, 6)
    driver.press("Ctrl+Shift+R")
    assert len(driver.view.gallery.page.thumbnails) == examples(driver) == 6


def test_a_picture_that_is_dropped_again_is_counted_again(open_lab, tmp_path):
    driver, picture, counts = open_lab("edges"), Image.new("L", (256, 256), "white"), []
    for _version in range(2):
        picture.save(tmp_path / "mine.png")
        driver.drop(tmp_path / "mine.png")
        counts.append(driver.view.facts()["count"].value)
        ImageDraw.Draw(picture).rectangle((50, 50, 150, 150), "black")
    assert counts[0] == 0
    assert counts[1] > 390


@pytest.mark.parametrize(
    ("lab", "write", "name"),
    [
        ("batches", write_examples, "equal-updates"),
        ("edges", write_counts, "mistakes"),
        ("generalization", write_counts, "worst-draw"),
    ],
)
def test_a_preset_keeps_the_users_table(open_lab, tmp_path, lab, write, name):
    driver, path, preset = open_lab(lab), tmp_path / "mine.csv", presets(lab)[name]
    write(path, 20)
    driver.drop(path)
    driver.choose(driver.tab.inspector.presets, preset.title)
    assert driver.scene == preset.edit({"data": {"table": path}, "note": ""})
    assert (examples(driver), driver.tab.inspector.presets.currentText()) == (20, preset.title)


def test_a_preset_keeps_the_users_folders_unless_it_is_about_data_of_its_own(open_lab, tmp_path):
    driver, folders = open_lab("edges"), (tmp_path / "a", tmp_path / "b")
    for folder in folders:
        folder.mkdir()
        Image.new("L", (20, 20)).save(folder / "one.png")
    driver.drop(*folders)
    driver.choose(driver.tab.inspector.presets, presets("edges")["counting"].title)
    assert (driver.view.name, driver.scene.data.folders) == ("counting", folders)
    for name in ("eight-counts", "creatures"):
        driver.choose(driver.tab.inspector.presets, presets("edges")[name].title)
        assert driver.scene == presets("edges")[name]
