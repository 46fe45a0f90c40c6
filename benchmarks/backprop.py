"""The Backprop lab in the window: stepping, dragging a weight, and playing a training run."""

from collections.abc import Iterator

from benchmarks.harness import Row, edit_to_pixels, playing_frames_per_second, stalls, window
from compute.labs.backprop import edits


def measure() -> Iterator[Row]:
    with window("backprop") as driver:
        for preset, name in (("lecture", "Hung-yi Lee's network"), ("deep", "8 layers")):
            view = driver.open("backprop", preset=preset)
            with stalls() as gaps:
                for frame in range(0, view.frames(), 1 + view.frames() // 40):
                    driver.edit({"view.frame": frame})
            yield Row(
                f"Backprop: longest stall on first stepping through {name}", max(gaps), "ms", at_most=50
            )
            rate = playing_frames_per_second(driver)
            yield Row(f"Backprop: stepping through {name}", rate, "fps", at_least=60)
            driver.edit({"view.frame": None})
            drags = (
                edits.with_weight(driver.scene, view.now.state, (0, 0, 0), step / 10) for step in range(40)
            )
            delay = edit_to_pixels(driver, drags, "pass")
            yield Row(f"Backprop: a dragged weight to new pixels, {name}", delay, "ms", at_most=33)

        for preset in ("circles", "spirals", "vanishing"):
            driver.open("backprop", preset=preset)
            rate = playing_frames_per_second(driver)
            yield Row(f"Backprop: playing the training run “{preset}”", rate, "fps", at_least=30)
        driver.open("backprop", preset="circles")
        delay = edit_to_pixels(driver, ({"train.lr": 0.01 + step / 1000} for step in range(30)), "training")
        yield Row("Backprop: a learning rate to the first picture of its run", delay, "ms", at_most=33)
