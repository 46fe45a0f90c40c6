import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from app.view.host import DisplayMode
from app.widgets import theme
from app.widgets.surface.overlays import Arrow, Curve, Marker, Trail
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.racer import Racer
from compute.surfaces.gallery import GALLERY

VIEWS = ("race", "step", "standings", "basins", "settings")


def test_it_opens_on_a_finished_race_and_steps_both_ways(open_lab):
    driver = open_lab("race")
    view = driver.view
    assert view.check()[1]
    assert "Momentum is near a minimum" in view.caption()
    driver.press("Home")
    driver.press("Right")
    facts = view.facts()
    driver.press("Right")
    driver.press("Left")
    assert view.facts() == facts
    assert {trail.upto for trail in view.pair.map.overlays(Trail)} == {1}


def test_the_start_moves_by_drag_click_and_key_in_both_views(open_lab):
    driver = open_lab("race")
    for canvas in driver.view.pair.canvases:
        driver.drag(canvas, canvas.to_pixel(driver.scene.start), canvas.to_pixel((0.5, 1.0)))
        assert math.dist(driver.view.now.run.points[0], (0.5, 1.0)) < 0.25
        driver.press("Ctrl+Z")
        assert driver.view.now.paths.start == (-0.6, -0.7)
    driver.click(canvas, canvas.to_pixel((2, -3)))
    driver.press("Up")
    driver.press("Up")
    assert driver.view.now.paths.start == pytest.approx((2, -2.6), abs=0.06)


def test_a_slider_changes_only_its_own_racer(open_lab):
    driver = open_lab("race")
    before = driver.view.now.paths.runs
    driver.click(driver.button("Adam"))
    slider = driver.control("racers.4.lr").slider
    driver.drag(slider, None, QPoint(slider.width() // 3, 8))
    after = driver.view.now.paths.runs
    assert after[4].racer.lr == driver.scene.racers[4].lr < 0.01
    assert after[4].losses[-1] > before[4].losses[-1]
    assert after[0].points is before[0].points
    assert driver.control("racers.4.beta2").isVisible()
    assert not driver.control("racers.4.momentum").isVisible()


def test_trails_kept_as_a_picture_look_like_fresh_ones(open_lab):
    driver = open_lab("race")
    canvas = driver.view.pair.map

    def pixels():
        image = canvas.grab().toImage()
        return np.frombuffer(image.constBits(), np.uint8).astype(int)

    for changes in ({"racers.1.lr": 0.002}, {"racers.0.lr": 0.01}, {"view.frame": 20}):
        driver.edit(changes)
        canvas.repaint()
        assert canvas.kept_lines[1] is not None
        kept = pixels()
        canvas.kept_lines = [], None
        assert abs(pixels() - kept).max() < 16


def test_racers_are_added_changed_and_removed(open_lab):
    driver = open_lab("race")
    racers = driver.view.racer_list
    for _count in range(3):
        driver.click(driver.button("+ Add"))
    assert not racers.add_button.isEnabled()
    menu = driver.control("racers.7.optimizer").menu
    assert menu.findText("Adam") < menu.findText("More") < menu.findText("RAdam")
    driver.choose(menu, "Adam")
    assert driver.view.now.names[4::3] == ["Adam 1", "Adam 2"]
    driver.click(driver.button("Schedule and more"))
    driver.click(driver.control("racers.7.bias_correction").switch)
    driver.click(driver.control("racers.7.lookahead").switch)
    assert "hat" not in driver.view.rule.text()
    assert driver.view.marks()[0].frame == 5
    for _count in range(7):
        driver.click(driver.button("Remove this optimizer"))
    assert len(driver.view.now.paths.runs) == 1
    assert not racers.remove_button.isEnabled()


def test_a_bad_formula_or_setting_is_marked_and_the_picture_stays(open_lab):
    driver = open_lab("race")
    paths = driver.view.now.paths
    for key, text in (("formula", "x^2 + )"), ("racers.1.momentum", "1")):
        driver.type(driver.control(key).field, text)
        assert driver.control(key).error.text()
        driver.press("Escape")
    assert driver.view.now.paths is paths


def test_restart_and_pin(open_lab):
    driver = open_lab("race")
    driver.edit({"view.frame": 10})
    old = driver.view.now.run.points
    driver.click(driver.button("Pin path"))
    driver.click(driver.button("Restart here"))
    assert driver.scene.start == tuple(old[10])
    (ghost,) = [trail for trail in driver.view.pair.map.overlays(Trail) if trail.ghost]
    assert np.array_equal(ghost.points, old)
    driver.click(driver.button("Unpin"))
    assert not any(trail.ghost for trail in driver.view.pair.map.overlays(Trail))


def test_a_diverging_racer_leaves_the_axes_alone(open_lab):
    driver = open_lab("race")
    ranges = [chart.y_range for chart in driver.view.charts]
    driver.edit({"racers": (*driver.scene.racers, Racer(lr=0.5))})
    assert [chart.y_range for chart in driver.view.charts] == ranges
    assert driver.view.racer_list.rows[5].reading == "diverged"


def test_charts_are_chosen_zoomed_and_scrubbed_to_a_burst(open_lab):
    driver = open_lab("race", preset="valley")
    chart = driver.view.charts[1]
    for action in chart.menu.actions():
        action.trigger()
        driver.settle()
        assert driver.scene.view.charts[1] == action.data()
        assert chart.series
    for _turn in range(2):
        driver.wheel(chart, 6, chart.pixel_of(0, chart.y_range[0]))
    first, last = driver.scene.view.span
    assert first < 720 < last < 3000
    driver.click(chart, chart.pixel_of(720, sum(chart.y_range) / 2))
    assert driver.view.now.run.gradient_norms[driver.view.frame] > 1e5


def test_the_arrows_of_a_step_add_up_to_the_next_point(open_lab):
    driver = open_lab("race", "step")
    view = driver.view
    driver.press("Right")
    arrows = {arrow.label: arrow for arrow in view.close_up.overlays(Arrow)}
    assert arrows["λm"].end == pytest.approx(arrows["−ηg"].start)
    assert arrows["−ηg"].end == pytest.approx(view.now.run.points[view.frame + 1])
    assert arrows["step"].end == pytest.approx(view.now.run.points[view.frame + 1])
    assert {piece.colour for piece in view.terms.lines[0]} == {arrows["λm"].colour}
    driver.click(driver.control("view.close_up").switch)
    assert view.map.isVisible()
    assert len(view.map.overlays(Arrow)) == 3


def test_the_newest_gradient_has_its_bar_on_screen(open_lab):
    view = open_lab("race", "step").view
    picture = view.memory.grab().toImage()
    share = 100 * view.facts()["newest_in_m"].value
    assert (
        picture.pixelColor(view.memory.pixel_of(view.frame, share / 2).toPoint()).name() == theme.now.forward
    )


def test_every_optimizer_explains_its_steps(open_lab):
    driver = open_lab("race", "step", "swats")
    for name, entry in OPTIMIZERS.items():
        for frame in (0, 200) if entry.for_surfaces else ():
            driver.edit(
                {"racers.1.optimizer": name, "racers.1.rule": "θ ← θ − η tanh(g)", "view.frame": frame}
            )
            assert driver.view.caption().startswith(entry.title)
            move = driver.view.now.run.points[frame + 1] - driver.view.now.run.points[frame]
            assert driver.view.facts()["move"].value == pytest.approx(move, abs=1e-12)


def test_the_search_is_one_button_and_one_undo_step(open_lab):
    driver = open_lab("race", preset="fair-race")
    table, before = driver.view.standings, driver.scene.racers
    assert dict(table.rows)[2][2] == "not reached"
    driver.click(driver.button("Find the best learning rates"))
    steps = [int(cells[2]) for _racer, cells in table.rows]
    assert steps == sorted(steps)
    driver.click(table, table.row_box(4).center())
    assert driver.scene.chosen == table.rows[4][0]
    driver.press("Ctrl+Z")
    assert driver.scene.racers == before
    assert not driver.scene.view.searching


def test_a_click_on_a_basin_loads_its_run_and_a_zoom_recomputes(open_lab):
    driver = open_lab("race", preset="basins")
    view, found = driver.view, driver.view.found
    driver.click(view.maps[1], view.maps[1].to_pixel((2, 1)))
    assert view.found is found
    assert view.now.paths.runs[1].points[-1] == pytest.approx((3, 2))
    assert [marker.label for marker in view.maps[0].overlays(Marker)] == list("ABCD")
    driver.wheel(view.maps[0], 3)
    assert view.found.domain == driver.scene.domain != found.domain
    driver.choose(driver.control("view.rival").menu, "No comparison")
    assert len(view.found.racers) == 1


def test_a_click_on_the_settings_map_loads_its_run(open_lab):
    driver = open_lab("race", preset="stability")
    view = driver.view
    assert view.chart.overlays(Curve)
    driver.click(view.chart, view.chart.to_pixel((math.log10(0.6), 0.3)))
    assert (view.now.run.racer.lr, view.now.run.racer.momentum) == pytest.approx((0.6, 0.3), rel=0.03)
    assert view.now.run.verdict.status == "diverged"
    driver.wheel(view.chart, 2)
    assert 0 < view.found.sweeps[1].low < view.found.sweeps[1].high < 0.99
    driver.choose(driver.control("map.y").menu, "warm-up")
    assert view.found.sweeps[1].key == "schedule.warmup"


def test_every_surface_of_the_gallery_starts_a_sensible_race(open_lab):
    driver = open_lab("race")
    for name, landscape in GALLERY.items():
        driver.control("formula").gallery.picked.emit(landscape)
        driver.settle()
        assert driver.view.now.paths.formula == landscape.formula
        if "saddle" not in name:
            assert all(run.losses[-1] < run.losses[0] for run in driver.view.now.paths.runs), name


@pytest.mark.parametrize("view", VIEWS)
def test_awkward_scenes_still_draw(open_lab, view):
    driver = open_lab("race", view)
    for changes in (
        {"formula": "0x + 3", "steps": 20, "map": {"size": 8}},
        {"formula": "log(x) + y"},
        {"formula": "1/(x y)", "start": (0, 1)},
        {"formula": "exp(exp(x^2)) + y", "start": (2.5, 1e300)},
        {"formula": "x^2 + y^2", "start": (1, 1), "steps": 0},
        {"racers": [Racer(lr=1e12)], "steps": 100, "view.racer": 9, "view.rival": 7, "view.frame": 50},
        {"view.charts": ("sigma", "distance"), "view.arrows": True, "view.span": (90, 5), "view.frame": 12},
    ):
        driver.edit(changes)
        assert "nan" not in driver.view.caption().lower()
        assert driver.view.facts()
        assert len({len(column) for column in driver.view.table().values()}) == 1


@pytest.mark.parametrize("view", VIEWS)
def test_an_open_question_hides_the_answers(open_lab, view):
    driver = open_lab("race", view)
    driver.edit({"view.frame": 3})
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    shown = driver.view
    if view in ("race", "step"):
        assert not shown.terms.lines
    elif view == "standings":
        assert {cells[-1] for _racer, cells in shown.standings.rows} == {"?"}
    else:
        assert not (shown.key if view == "settings" else shown.keys[0]).entries
