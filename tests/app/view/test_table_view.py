"""A table's preview, in every lab that trains on tables."""

import numpy as np
import openpyxl
import pytest

from compute.labs.storage import load_scene, save_scene

LABS = pytest.mark.parametrize("lab", ["backprop", "batches", "networks"])


@pytest.fixture
def shop(tmp_path):
    """Its last column holds numbers and another holds text, so either could be the target."""
    rows = [
        f"{700 + 3 * n},{'FM'[n % 2]},{'NA' if n == 4 else 20 + n * 7 % 40},{int(n % 3 == 0)}"
        for n in range(30)
    ]
    path = tmp_path / "shop.csv"
    path.write_text("\n".join(["User ID,sex,age,bought", *rows]))
    return path


def give(driver, place, role):
    driver.click(driver.view.grid, driver.view.grid.role_centre(place, role))


def roles(driver):
    return [column.role for column in driver.view.grid.preview.columns]


def train(driver):
    driver.click(driver.button("Train on this table"))


@LABS
def test_a_doubtful_target_is_asked_for_and_then_named_on_the_stage(open_lab, shop, lab):
    driver = open_lab(lab)
    driver.drop(shop)
    assert "Which column" in driver.tab.caption.text()
    assert not driver.button("Train on this table").isEnabled()
    assert driver.view.table()["kind"] == ["ids", "categories", "numbers", "numbers"]
    assert driver.view.table()["missing cells"] == [0, 0, 1, 0]
    give(driver, 3, "target")
    assert roles(driver) == ["left_out", "input", "input", "target"]
    assert "1 row has a missing cell" in driver.tab.caption.text()
    train(driver)
    assert driver.view.name != "table"
    assert driver.tab.results.refusal is None
    assert "predicting “bought”. Rows used: 29 of 30." in driver.tab.stage.banner.text()


def test_roles_are_saved_by_name_and_each_click_is_one_undo_step(open_lab, shop, tmp_path):
    driver = open_lab("backprop")
    driver.drop(shop)
    for place, role in ((3, "target"), (2, "left_out"), (0, "input")):
        give(driver, place, role)
    assert "All 30 rows" in driver.tab.caption.text()
    save_scene(driver.scene, tmp_path / "shop.slopewise")
    data = load_scene(tmp_path / "shop.slopewise").data
    assert (data.target, data.ignore, data.use) == ("bought", ("age",), ("User ID",))
    driver.press("Ctrl+Z")
    assert roles(driver) == ["left_out", "input", "left_out", "target"]


def test_the_arrow_keys_change_a_role(open_lab, shop):
    driver = open_lab("batches")
    driver.drop(shop)
    driver.view.grid.setFocus()
    for key in ("Right", "Down"):
        driver.press(key)
    assert roles(driver) == ["left_out", "target", "input", "input"]


def test_a_workbooks_other_sheet_can_be_chosen(open_lab, tmp_path):
    book = openpyxl.Workbook()
    for name, count in (("春", 10), ("秋", 16)):
        sheet = book.create_sheet(name)
        for row in [["长度", f"{name}种"], *([n * 0.37, "猫狗"[n % 2]] for n in range(count))]:
            sheet.append(row)
    book.save(tmp_path / "pets.xlsx")
    driver = open_lab("backprop")
    driver.drop(tmp_path / "pets.xlsx")
    assert (driver.control("data.sheet").menu.currentText(), driver.view.facts()["rows"].value) == ("春", 10)
    give(driver, 1, "target")
    driver.choose(driver.control("data.sheet").menu, "秋")
    assert driver.view.facts()["rows"].value == 16
    assert "“秋种”" in driver.tab.caption.text()


def test_a_table_too_wide_for_backprop_opens_in_networks_with_its_roles(open_lab, tmp_path):
    path, numbers = tmp_path / "wide.csv", np.random.default_rng(0).normal(size=(40, 100))
    np.savetxt(path, numbers, "%.3f", ",", header=",".join(f"c{n}" for n in range(100)), comments="")
    driver = open_lab("backprop")
    driver.drop(path)
    assert "99 inputs" in driver.tab.caption.text()
    give(driver, 98, "left_out")
    driver.click(driver.button("Open it in Networks"))
    about = driver.result("runs")[0].about
    assert (driver.scene.lab, len(about.features), about.target) == ("networks", 98, "c99")


@LABS
def test_with_no_table_the_penguins_stand_in(open_lab, lab):
    driver = open_lab(lab, "table")
    assert "“species”, with 3 classes" in driver.tab.caption.text()
    train(driver)
    assert driver.scene.data.source == "penguins"
    assert "Rows used: 333 of 344." in driver.tab.stage.banner.text()


@pytest.mark.parametrize(("lab", "view"), [("backprop", "train"), ("batches", "training")])
def test_a_saved_scene_that_relied_on_a_guess_opens_and_asks(open_lab, shop, tmp_path, lab, view):
    path, network = tmp_path / "old.slopewise", "[draw]\nhidden = [3]\n" * (lab == "backprop")
    path.write_text(
        f'format = 1\nlab = "{lab}"\n{network}[data]\nsource = "table"\nexamples = 200\nseed = 0\n'
        f'table = "shop.csv"\ntarget = ""\nignore = ["User ID"]\ntask = "auto"\nstandardize = true\n'
        f'[view]\nname = "{view}"\n'
    )
    driver = open_lab(lab)
    driver.drop(path)
    assert "“sex”, “bought”" in driver.window.notice.text()
    driver.click(driver.button("Show the table"))
    give(driver, 1, "target")
    train(driver)
    assert (driver.view.name, driver.tab.ready, driver.scene.data.ignore) == (view, True, ("User ID",))


def test_a_name_that_the_file_has_lost_is_dropped_by_the_next_click(open_lab, shop):
    driver = open_lab("backprop")
    driver.drop(shop)
    give(driver, 3, "target")
    shop.write_text(shop.read_text().replace("bought", "paid"))
    driver.drop(shop)
    assert "no column called “bought”" in driver.tab.caption.text()
    give(driver, 3, "target")
    assert "The target is “paid”" in driver.tab.caption.text()


@pytest.mark.parametrize(
    ("lab", "view", "key", "offered"),
    [("backprop", "train", "data", False), ("batches", "training", "data.source", True)],
)
def test_the_clothes_are_offered_only_where_they_fit(open_lab, lab, view, key, offered):
    assert (open_lab(lab, view).control(key).menu.findText("Clothes") >= 0) == offered
