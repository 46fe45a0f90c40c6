"""Make resources/data/clothes.npz from the files of Debian's package dataset-fashion-mnist."""

import argparse
import gzip
from pathlib import Path

import numpy as np

from compute.data.clothes import FILE, SIDE


def read(folder: Path, kind: str, header: int) -> np.ndarray:
    """The training set and then the test set. An IDX file is a header and then one byte for each number."""
    files = (folder / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
    return np.concatenate(
        [np.frombuffer(gzip.decompress(file.read_bytes())[header:], np.uint8) for file in files]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="/usr/share/datasets/fashion-mnist")
    folder = parser.parse_args().folder
    squares = read(folder, "images-idx3", 16).reshape(-1, SIDE, 2, SIDE, 2)
    pixels = ((squares.sum(axis=(2, 4)) + 2) // 4).astype(np.uint8)
    np.savez_compressed(FILE, pixels=pixels.reshape(len(pixels), -1), labels=read(folder, "labels-idx1", 8))


if __name__ == "__main__":
    main()
