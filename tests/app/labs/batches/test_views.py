import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QFileDialog

from app.view.host import DisplayMode
from app.widgets.surface.overlays import Arrow, Trail
from compute.labs.storage import presets

QUICK = {"epochs": 3, "batch_sizes": (1, 20, 1400)}


def fact(driver, name):
    return driver.view.facts()[name].value


def test_the_first_preset_is_the_default_and_passes_the_self_test(open_lab):
    driver = open_lab("batches")
    first = next(iter(presets("batches").values()))
    assert first.edit({"title": "", "note": ""}) == driver.scene
    assert driver.view.check()[1]


def test_a_step_moves_to_the_next_batch_and_its_surface(open_lab):
    driver = open_lab("batches")
    view = driver.view
    driver.click(view.strip, view.strip.tile(3).center())
    assert (view.frame, view.strip.current) == (23, 3)
    driver.press("Right")
    example, data = view.strip.order[4], driver.result("fit").examples
    assert view.now.batch.tolist() == [example]
    own = (2 * data.x[example] - 1 - data.targets[example]) ** 2
    assert view.right.map.surface.value_at(2, -1) == pytest.approx(own, abs=0.01)
    assert view.right.map.second is view.left.map.surface
    assert (fact(driver, "update"), fact(driver, "epoch")) == (24, 1)


def test_the_start_moves_by_mouse_and_key_in_one_undo_step(open_lab):
    driver = open_lab("batches")
    canvas, before = driver.view.right.map, driver.scene.fit.start
    driver.drag(canvas, canvas.to_pixel(before), canvas.to_pixel((2, -2)))
    assert driver.result("fit").full.points[0] == pytest.approx((2, -2), abs=0.1)
    driver.press("Ctrl+Z")
    assert driver.scene.fit.start == before
    driver.press("Up")
    assert driver.result("fit").small.points[0, 1] > before[1]


def test_zooming_one_map_zooms_both_and_keeps_the_runs(open_lab):
    driver = open_lab("batches")
    view, fit, before = driver.view, driver.result("fit"), driver.scene.fit.domain
    driver.wheel(view.left.map, 2)
    assert view.right.map.surface.domain == view.left.map.domain != before
    assert driver.result("fit") is fit


def test_the_wave_traps_the_full_batch_only(open_lab):
    driver = open_lab("batches")
    driver.choose(driver.control("fit.model").menu, "A wave: y = sin(wx + b)")
    driver.press("End")
    assert "escaped and reached" in driver.view.caption()
    assert driver.view.marks()[0].frame == fact(driver, "escape_update")
    driver.type(driver.control("fit.batch_size").field, "20")
    assert "both runs are the same" in driver.view.caption()


def test_the_sweep_follows_its_controls(open_lab):
    driver = open_lab("batches", "training")
    assert fact(driver, "claim_training") == "supported"
    assert "not overfitting" in driver.view.caption()
    driver.type(driver.control("batch_sizes").field, "50，5 9999")
    assert [fact(driver, f"run{n}_batch_size") for n in (1, 2, 3)] == [5, 50, 1400]
    driver.edit({"updates": 30})
    driver.choose(driver.control("compare").menu, "Compare at equal updates")
    assert [fact(driver, f"run{n}_updates") for n in (1, 2, 3)] == [30, 30, 30]
    assert "equal updates" in driver.view.claims.evidence["training"].text()
    sweep = driver.result("sweep")
    driver.click(driver.control("view.quoted").switch)
    assert driver.result("sweep") is sweep
    assert driver.view.per_epoch.getViewBox().viewRange()[1][1] > np.log10(365)
    driver.click(driver.button("Measure again"))
    assert driver.result("sweep") is not sweep


@pytest.mark.parametrize("text", ["1, ten", "1, 1,000", "2.5", "0", "-4"])
def test_a_bad_list_of_sizes_is_marked_and_changes_nothing(open_lab, text):
    driver = open_lab("batches", "training")
    control = driver.control("batch_sizes")
    driver.type(control.field, text)
    assert control.error.text()
    assert driver.scene.batch_sizes == (1, 10, 100, 1000, 1400)


def test_tables_by_drop_and_dialog(open_lab, tmp_path, monkeypatch):
    path, good = tmp_path / "pets.csv", "size;kind\r\n" + "1,5;cat\r\n7,5;dog\r\n" * 10
    path.write_text(good, "utf-8-sig")
    driver = open_lab("batches")
    driver.drop(path)
    driver.click(driver.button("Train on this table"))
    assert (driver.view.name, driver.result("sweep").network.sizes) == ("training", (1, 64, 2))
    path.write_text("size,kind\n1,cat\n2,dog\nbig,cat\n4,dog\n", "utf-8")
    driver.press("Ctrl+Shift+R")
    assert "row 4" in driver.tab.results.refusal.message.lower()
    assert fact(driver, "train_examples") == 16
    driver.choose(driver.control("data.source").menu, "Handwritten digits")
    assert fact(driver, "train_examples") == 1400
    path.write_text(good, "utf-8")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_arguments: (str(path), ""))
    driver.choose(driver.control("data.source").menu, "Your own table…")
    driver.click(driver.button("Train on this table"))
    assert fact(driver, "best_test_accuracy") == 1


def test_dragging_the_test_loss_changes_the_costs_and_not_the_runs(open_lab):
    driver = open_lab("batches", "wells")
    view, crowd = driver.view, driver.result("crowd")
    assert fact(driver, "better_on_test") == fact(driver, "most_end") == "flat"
    driver.drag(view.slice, view.slice.pixel_of(2, -0.5), view.slice.pixel_of(1.83, -0.5))
    assert driver.scene.wells.shift == pytest.approx(0.03, abs=0.03)
    assert fact(driver, "better_on_test") == "sharp"
    assert driver.result("crowd") is crowd
    driver.click(driver.control("wells.noise").slider, QPoint(1, 8))
    assert fact(driver, "sharp_final_runs") == 200
    driver.click(view.surface.map, view.surface.map.to_pixel((2, 1)))
    assert fact(driver, "flat_final_runs") == 200


def test_a_cost_far_beyond_the_chart_still_has_its_bar(open_lab):
    driver = open_lab("batches", "wells")
    driver.edit({"formula": "(x^2-1)^2+0.3x+y^2+exp(30(x^2-2.5))", "wells.shift": 1, "wells.runs": 10})
    chart = driver.view.slice
    assert fact(driver, "sharp_cost") > 1e20
    assert chart.grab().toImage().pixelColor(chart.pixel_of(0, 1).toPoint()).name() == driver.view.colours[0]


def test_an_open_question_is_not_given_away(open_lab):
    driver = open_lab("batches")
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    canvas = driver.view.right.map
    assert not canvas.overlays(Arrow)
    assert not any(trail.future for trail in canvas.overlays(Trail))
    driver.open("batches", "training")
    assert driver.view.concealed
    assert not any(cell.text() for cell in driver.view.claims.evidence.values())


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("twenty", {"fit.train.lr": 1e12}),
        ("twenty", {"fit.train.lr": 0.6, "view.solid": True}),
        ("twenty", {"fit.examples": 2, "fit.noise": 0, "fit.epochs": 1, "fit.start": (1.5, 1)}),
        ("twenty", {"fit.examples": 100, "fit.batch_size": 7, "fit.train.optimizer": "radam"}),
        ("training", QUICK | {"train.lr": 1e12, "activation": "linear", "view.charts": "learning"}),
        ("training", {"batch_sizes": (9,), "epochs": 1, "hidden": ()}),
        ("training", QUICK | {"compare": "accuracy", "most_updates": 1, "view.charts": "learning"}),
        ("wells", {"formula": "3", "wells.steps": 1, "wells.runs": 1}),
        ("wells", {"formula": "sqrt(x^2 - 0.2) + (x^2-2)^2 + y^2", "wells.shift": 1.3, "view.solid": True}),
        ("wells", {"wells.train.lr": 1e9, "wells.shift": 1e15}),
    ],
)
def test_settings_at_their_edges_leave_every_frame_sensible(open_lab, name, changes):
    driver = open_lab("batches", name)
    driver.edit(changes)
    for frame in (0, 1, 40, 10**6):
        driver.edit({"view.frame": frame})
        driver.window.grab()
        caption = driver.view.caption()
        assert caption
        assert "{" not in caption
        assert "nan" not in caption
        assert driver.view.facts()
        assert len({len(column) for column in driver.view.table().values()}) == 1


def test_a_long_typed_rule_gets_more_lines_instead_of_tiny_type(open_lab):
    driver = open_lab("batches", "twenty")
    usual = driver.view.equation.height()
    lines = [f"m{n} = 0.{n} * m{n} + (1 - 0.{n}) * g / sqrt(1 + g^2)" for n in range(1, 7)]
    rule = "\n".join([*lines, "theta = theta - eta * (m1 + m2 + m3 + m4 + m5 + m6)"])
    driver.edit({"fit.train": {"optimizer": "custom", "rule": rule, "lr": 0.01}})
    assert driver.view.equation.height() > 1.4 * usual
    driver.press("Ctrl+Z")
    assert driver.view.equation.height() == usual
