import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QFileDialog

from app.view.host import DisplayMode
from compute.data.pictures.counting import file_count
from compute.labs.edges.scene import SPECIMEN


def stripes(path, number):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.tile(np.arange(256) * number // 128 % 2 * 255, (256, 1)).astype(np.uint8)).save(path)
    return path


@pytest.fixture
def folders(tmp_path):
    for number in (1, 2, 3):
        stripes(tmp_path / "a&b" / f"{number}.png", number)
        stripes(tmp_path / "many" / f"{number}.png", number + 5)
    (tmp_path / "many" / "cut.png").write_bytes((tmp_path / "many" / "1.png").read_bytes()[:80])
    return tmp_path / "a&b", tmp_path / "many"


def value(driver, name):
    return driver.view.facts()[name].value


def test_it_opens_on_the_best_threshold_and_says_what_the_creatures_stand_for(open_lab):
    driver = open_lab("edges")
    assert driver.view.check()[1]
    assert value(driver, "threshold") == value(driver, "best_threshold")
    assert driver.control("threshold").field.text() == str(value(driver, "threshold"))
    assert "Pokémon" in driver.view.source.summary.text()
    assert len(driver.view.gallery.places()) == 12


@pytest.mark.parametrize("chart", ["histogram", "curve"])
def test_the_threshold_follows_the_mouse_and_the_keys(open_lab, chart):
    driver = open_lab("edges")
    chart = getattr(driver.view, chart)
    driver.drag(chart, chart.pixel_of(4400, 0.3), chart.pixel_of(5500, 0.3))
    h = driver.scene.threshold
    assert h == pytest.approx(5500, abs=20)
    assert value(driver, "excess_error_rate") > 0.05
    assert f"{h:,}" in driver.tab.caption.text()
    driver.press("Right")
    driver.press("Shift+Left")
    assert driver.scene.threshold == h + 9
    driver.click(driver.button("Use the best h"))
    assert value(driver, "excess_error_rate") == 0
    driver.press("Ctrl+Z")
    assert driver.scene.threshold == h + 9


def test_the_misclassified_are_a_click_away_and_follow_the_threshold(open_lab):
    driver = open_lab("edges")
    driver.click(driver.control("view.show").switch)
    gallery = driver.view.gallery
    first = {each.index for each, box in gallery.places()}
    assert first == gallery.wrong
    assert len(first) == 12
    driver.click(driver.button("More pictures"))
    assert not first & gallery.wrong
    driver.type(driver.control("threshold").field, "1")
    assert {each.label for each, box in gallery.places()} == {0}


def test_a_chosen_picture_goes_through_every_stage_to_its_count(open_lab):
    driver = open_lab("edges")
    chosen, box = driver.view.gallery.places()[7]
    driver.click(driver.view.gallery, box.center())
    assert driver.view.name == "counting"
    assert value(driver, "count") == chosen.count
    assert f"{chosen.count:,}" in driver.view.equation.text()
    driver.click(driver.view.pipeline, driver.view.pipeline.places()[1][0].center())
    captions = {driver.tab.caption.text()}
    for frame in range(1, 6):
        driver.press("Right")
        assert driver.view.frame == frame
        captions.add(driver.tab.caption.text())
    assert len(captions) == 6


def test_a_picture_can_be_chosen_by_keyboard(open_lab):
    driver = open_lab("edges", "gallery")
    driver.view.gallery.setFocus()
    driver.press("Right")
    driver.press("Return")
    assert driver.view.now[SPECIMEN].index == 1


def test_a_dropped_picture_is_classified_and_a_bad_one_leaves_it_on_show(open_lab, tmp_path):
    driver = open_lab("edges")
    path = stripes(tmp_path / "mine.png", 20)
    driver.drop(path)
    assert (value(driver, "count"), value(driver, "predicted")) == (file_count(str(path)), "ornate")
    (tmp_path / "cut.png").write_bytes(path.read_bytes()[:80])
    driver.drop(tmp_path / "cut.png")
    assert "cut.png" in driver.tab.results.refusal.message
    assert driver.view.now[SPECIMEN].name == "mine.png"


def test_two_folders_become_the_data_of_both_tabs(open_lab, folders, monkeypatch):
    driver = open_lab("edges")
    answers = iter(folders)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *asked: str(next(answers)))
    driver.click(driver.button("Two folders…"))
    assert (value(driver, "examples"), value(driver, "error_rate")) == (6, 0)
    assert driver.button("1 picture was skipped").isVisible()
    assert driver.view.gallery.headings == ("a&b (3)", "many (3)")
    driver.open("generalization")
    assert value(driver, "examples") == 6


def test_folders_can_be_dropped_one_by_one_and_again_after_a_change(open_lab, folders):
    driver = open_lab("edges")
    driver.drop(folders[0])
    driver.drop(folders[1])
    assert value(driver, "examples") == 6
    stripes(folders[0] / "4.png", 4)
    driver.drop(*folders)
    assert value(driver, "examples") == 7
    driver.click(driver.button("Back to the creatures"))
    assert value(driver, "examples") == 1800
    seed = driver.scene.data.creatures.seed
    driver.click(driver.button("Draw other creatures"))
    assert driver.scene.data.creatures.seed == seed + 1


def test_a_bad_table_is_named_and_the_last_picture_stays(open_lab, tmp_path):
    driver = open_lab("edges")
    (tmp_path / "bad.csv").write_text("label,count\na,1\nb,many\n")
    driver.drop(tmp_path / "bad.csv")
    assert "row 3" in driver.tab.results.refusal.message
    assert value(driver, "examples") == 1800


@pytest.mark.parametrize("counts", [{"a": [0], "b": [0]}, {"a": [1, 10**9], "b": [7]}])
def test_every_view_copes_with_odd_counts(open_lab, counts):
    driver = open_lab("edges")
    driver.edit({"data": {"counts": counts}, "view.selected": 500, "view.page": 9, "view.show": "mistakes"})
    for name in ("threshold", "counting", "gallery"):
        view = driver.open("edges", name)
        assert "nan" not in driver.tab.caption.text()
        assert sorted(view.table()["count"]) == sorted(counts["a"] + counts["b"])


def test_an_open_question_hides_the_best_threshold(open_lab):
    driver = open_lab("edges")
    best = value(driver, "best_threshold")
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    assert driver.view.now.h != best
    assert not driver.view.gallery.wrong
    assert driver.view.rule.text().endswith("?")
