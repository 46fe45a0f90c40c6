"""A folder of pictures to edge counts, against Pillow with scikit-image and against OpenCV."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import skimage
from PIL import Image, ImageOps
from skimage.feature import canny

from benchmarks.harness import (
    Row,
    best_seconds,
    edit_to_pixels,
    playing_frames_per_second,
    stalls,
    through_run,
    window,
)
from compute.data.pictures.collection import Creatures
from compute.data.pictures.creatures import drawing

PHOTOGRAPHS = ("astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg", "ihc.png")
USUAL = 400


def _write_pictures(root: Path, number: int) -> list[Path]:
    """PNG artwork on a clear background in one class, and JPEG photographs of web sizes in the other."""
    random, paths = np.random.default_rng(1), []
    photographs = [Image.open(Path(skimage.__file__).parent / "data" / name) for name in PHOTOGRAPHS]
    for name in "ab":
        (root / name).mkdir(parents=True)
    for index in range(number // 2):
        artwork = drawing.colour_square(Creatures(seed=99), 9 * index % 1800, 475)
        opacity = np.where((artwork == 255).all(axis=2), 0, 255).astype(np.uint8)
        paths.append(root / "a" / f"{index:05}.png")
        Image.fromarray(np.dstack([artwork, opacity])).save(paths[-1])
        width = int(random.integers(400, 1000))
        paths.append(root / "b" / f"{index:05}.jpg")
        photographs[index % len(photographs)].resize((width, 3 * width // 4)).save(paths[-1], quality=88)
    return sorted(paths)


def _linked(paths: list[Path], root: Path, copies: int = 1) -> str:
    """A scene on the same pictures under new names, since counts are remembered by name."""
    for path in paths:
        (root / path.parent.name).mkdir(parents=True, exist_ok=True)
        for copy in range(copies):
            os.link(path, root / path.parent.name / f"{copy}-{path.name}")
    return f"format = 1\nlab = 'edges'\n[data]\nfolders = ['{root / 'a'}', '{root / 'b'}']"


def _scikit_image(path: Path) -> int:
    with Image.open(path) as opened:
        image = ImageOps.exif_transpose(opened)
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    grey = ImageOps.pad(image.convert("L"), (256, 256), Image.Resampling.LANCZOS, color=255)
    return int(canny(np.asarray(grey) / 255, sigma=1).sum())


def _opencv(path: Path) -> int:
    """The nearest that OpenCV comes to the definition."""
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED if path.suffix == ".png" else cv2.IMREAD_GRAYSCALE)
    if image.ndim == 3:
        darkness = cv2.bitwise_not(cv2.cvtColor(image, cv2.COLOR_BGRA2GRAY))
        image = cv2.bitwise_not(cv2.multiply(darkness, cv2.extractChannel(image, 3), scale=1 / 255))
    height, width = (round(256 * length / max(image.shape)) for length in image.shape)
    square = np.full((256, 256), 255, np.uint8)
    top, left = (256 - height) // 2, (256 - width) // 2
    square[top : top + height, left : left + width] = cv2.resize(
        image, (width, height), interpolation=cv2.INTER_AREA
    )
    return cv2.countNonZero(cv2.Canny(cv2.GaussianBlur(square, (0, 0), 1), 25.5, 51, L2gradient=True))


def _peer(count: Callable[[Path], int], paths: list[Path], threads: int) -> tuple[float, np.ndarray]:
    counts = np.zeros(len(paths), int)

    def work() -> None:
        counts[:] = list(pool.map(count, paths))

    with ThreadPoolExecutor(threads) as pool:
        return best_seconds(work, 1 if threads == 1 else 2), counts


def _folders(root: Path) -> Iterator[Row]:
    paths, cores = _write_pictures(root / "source", USUAL), os.cpu_count() or 1
    few = paths[:20] + paths[-20:]
    warm_up = _linked(few, root / "warm")

    def ours(
        name: str, files: list[Path], copies: int = 1, threads: int | None = None
    ) -> tuple[float, list[int]]:
        scenes = [
            _linked(files, root / f"{name}{repeat}", copies) for repeat in range(3 if copies == 1 else 1)
        ]
        seconds, result = min(through_run(scenes, threads, warm_up), key=lambda timed: timed[0])
        return seconds, result["counts"]["a"] + result["counts"]["b"]

    seconds, counts = ours("usual", paths)
    cv2.setNumThreads(1)  # A picture to a thread is faster than OpenCV's own threads.
    plain_loop, expected = _peer(_scikit_image, paths, 1)
    threaded, _counts = _peer(_scikit_image, paths, cores)
    opencv, near = _peer(_opencv, paths, cores)
    worst = float(np.abs(counts / expected - 1).max())
    what = f"{USUAL} PNG and JPEG files to edge counts"
    yield Row(
        f"{what}, against Pillow with scikit-image on every core",
        threaded / seconds,
        "×",
        4,
        detail=f"{seconds:.2f} s against {threaded:.2f} s",
    )
    yield Row(
        "The same, against those in a plain loop",
        plain_loop / seconds,
        "×",
        4,
        detail=f"against {plain_loop:.2f} s",
    )
    off = f"against {opencv:.2f} s; OpenCV's counts are off by up to {np.abs(near / expected - 1).max():.0%}"
    yield Row("The same, against OpenCV on every core", opencv / seconds, "×", 1, detail=off)
    yield Row("Largest difference from scikit-image's counts", 100 * worst, "%", at_most=2)
    yield Row("40 files", 1000 * ours("few", few)[0], "ms")
    yield Row("Time for ten times the files", ours("many", paths, 10)[0] / seconds, "×", at_most=11)
    yield Row(
        "Counting files, gain from one thread to two", ours("single", paths, threads=1)[0] / seconds, "×"
    )


def _in_the_window() -> Iterator[Row]:
    with window("edges") as driver:
        moves = [{"threshold": h} for h in range(3000, 6000, 75)]
        yield Row("Dragging the threshold to new pixels", edit_to_pixels(driver, moves), "ms", at_most=33)
        with stalls() as gaps:
            started = time.perf_counter()
            first = edit_to_pixels(driver, [{"data.creatures.seed": 1}], "counts")
            whole = time.perf_counter() - started
        yield Row("Drawing and counting 1,800 creatures: first partial picture", first, "ms", at_most=200)
        yield Row("The same, complete", whole, "s")
        yield Row("The same, longest stall", max(gaps), "ms", at_most=50)
        driver.open("edges", "counting")
        choices = [{"view.selected": index} for index in range(1, 30)]
        yield Row("Choosing a picture to its stages", edit_to_pixels(driver, choices, "specimen"), "ms")
        yield Row("Stepping through the stages", playing_frames_per_second(driver), "fps", 60)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _folders(Path(folder))
    yield from _in_the_window()
