"""The Batches lab: its default sweep, and how its three views answer the hand."""

import time
from collections.abc import Iterator

import numpy as np

from app.shell.driver import Driver
from app.system.waiting import wait_until
from benchmarks.harness import Row, edit_to_pixels, playing_frames_per_second, stalls, through_run, window

SCENE = 'format = 1\nlab = "batches"\n'
SEEDS = 10


def _through_run() -> Iterator[Row]:
    timed = through_run([f"{SCENE}seed = {seed}\n" for seed in range(SEEDS)] + [f"{SCENE}epochs = 200\n"])
    *usual, (longer, _result) = timed
    seconds = float(np.median([seconds for seconds, _result in usual]))
    yield Row("Default sweep through `run`", seconds, "s", at_most=5)
    yield Row("Sweep of ten times the epochs, over the default's time", longer / seconds, "×", at_most=11)

    def shows_the_claims(runs: list[dict[str, float]]) -> bool:
        small, large = runs[0], runs[-1]
        return (
            small["seconds_per_epoch"] > large["seconds_per_epoch"]
            and large["seconds_per_update"] > small["seconds_per_update"]
            and large["train_accuracy"] < small["train_accuracy"]
            and max(run["test_accuracy"] for run in runs) > 0.93
        )

    shown = sum(shows_the_claims(result["runs"]) for _seconds, result in usual)
    yield Row("Seeds whose sweep shows the expected timings and accuracies", shown, "seeds", at_least=SEEDS)


def _live_sweep(driver: Driver) -> Iterator[Row]:
    before, pictures = driver.result("sweep"), {}

    def note_picture() -> None:
        if driver.result("sweep") is not before:
            pictures.setdefault(driver.result("sweep").last, time.perf_counter())

    driver.tab.refreshed.connect(note_picture)
    with stalls() as gaps:
        started = time.perf_counter()
        driver.tab.document.edit({"seed": 1})
        wait_until(lambda: driver.tab.settled)
        seconds = time.perf_counter() - started
    driver.tab.refreshed.disconnect(note_picture)
    yield Row("Default sweep in the window", seconds, "s", at_most=5, detail=f"drawn {len(pictures)} times")
    yield Row("Sweep: first partial picture", 1000 * (min(pictures.values()) - started), "ms", at_most=200)
    yield Row("Sweep: longest stall", max(gaps), "ms", at_most=50)


def in_the_window() -> Iterator[Row]:
    shares = np.linspace(0.1, 0.9, 30).tolist()

    def latency(what: str, key: str, values: list, job: str = "") -> Row:
        return Row(
            f"{what} to pixels",
            edit_to_pixels(driver, [{key: value} for value in values], job),
            "ms",
            at_most=33,
        )

    def playing(what: str, target: int = 60) -> Row:
        return Row(f"{what}: playing", playing_frames_per_second(driver), "fps", at_least=target)

    with window("batches", "twenty") as driver:
        yield latency("Batches and epochs: the start", "fit.start", [(-3 * s, -3 + s) for s in shares], "fit")
        yield latency("Batches and epochs: the batch size", "fit.batch_size", list(range(20, 0, -1)), "fit")
        yield playing("Batches and epochs")
        driver.edit({"view.solid": True})
        yield playing("Batches and epochs in 3D", 30)

        driver.open("batches", "training")
        yield from _live_sweep(driver)
        yield latency("Compare batch sizes: the learning rate", "train.lr", [s / 10 for s in shares], "sweep")
        yield playing("Compare batch sizes")

        driver.open("batches", "wells")
        yield playing("Flat and sharp in 3D", 30)
        driver.edit({"view.solid": False})
        yield playing("Flat and sharp")
        yield latency("Flat and sharp: the shift", "wells.shift", shares)
        yield latency("Flat and sharp: the noise", "wells.noise", [4 * s for s in shares], "crowd")


def measure() -> Iterator[Row]:
    yield from _through_run()
    yield from in_the_window()
