"""Tables at the size limits, dropped on the window."""

import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from app.shell.driver import Driver
from benchmarks.harness import Row, stalls, window
from compute.data.tables.limits import MAX_BYTES, MAX_COLUMNS


def _numbers(path: Path, rows: int, columns: int) -> Path:
    """Cells of five bytes and a comma, so that 4,900,000 of them come near two limits at once."""
    values = np.random.default_rng(0).uniform(10, 99, (rows, columns))
    values[:, -1] = values[:, 0] > 50
    headings = ",".join([*(f"x{column}" for column in range(1, columns)), "label"])
    np.savetxt(path, values, "%.2f", ",", header=headings, comments="")
    assert 0.95 * MAX_BYTES < path.stat().st_size <= MAX_BYTES
    return path


def _bomb(path: Path, megabytes: int) -> Path:
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _megabyte in range(megabytes):
            sheet.write(b" " * 1_000_000)
    return path


def _dropping(driver: Driver, path: Path) -> tuple[float, float]:
    """The seconds until its preview is on show, and the longest stall in ms."""
    with stalls() as gaps:
        started = time.perf_counter()
        driver.drop(path)
        return time.perf_counter() - started, max(gaps)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, window("networks", "table") as driver:
        for rows, columns in ((100_000, 49), (490, MAX_COLUMNS)):
            seconds, stall = _dropping(driver, _numbers(Path(folder, f"{rows}.csv"), rows, columns))
            assert driver.result("preview").rows == rows
            size = f"{rows:,} rows of {columns:,} cells"
            yield Row(f"A table of {size}, to its preview", seconds, "s", detail="29 MB")
            yield Row("Longest stall meanwhile", stall, "ms", at_most=50)
            started = time.perf_counter()
            driver.click(driver.view.grid, driver.view.grid.role_centre(columns - 2, "left_out"))
            yield Row("Changing a column's role in it", 1000 * (time.perf_counter() - started), "ms")
        seconds, _stall = _dropping(driver, _bomb(Path(folder, "bomb.xlsx"), 1000))
        assert "unpacks" in driver.result("preview").problem
        yield Row("Refusing a workbook that unpacks to 1 GB", 1000 * seconds, "ms", at_most=1000)
