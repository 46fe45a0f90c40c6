"""Fitting a grey picture into the white square: the pixels of `ImageOps.pad` with Lanczos, but faster."""

import numpy as np
from numpy.typing import NDArray

from compute.data.pictures.collection import SIDE
from compute.fast.kernels import inlined, kernel

Bytes = NDArray[np.uint8]

BITS = 22  # Weights are whole multiples of 2⁻²², as Pillow's are.
STRIP = 64  # Rows that are turned on their side at a time; they stay in the cache.


@kernel
def _lanczos(length: int, new_length: int) -> tuple[NDArray, NDArray, NDArray]:
    """For each new pixel: the first old pixel that it mixes, how many, and their weights."""
    scale = length / new_length
    stretch = max(scale, 1.0)
    reach, step = 3 * stretch, np.pi / stretch
    step_sin, step_cos = np.sin(step / 3), np.cos(step / 3)
    firsts, taps = np.empty(new_length, np.int64), np.empty(new_length, np.int64)
    weights = np.zeros((new_length, 2 * int(reach) + 6), np.int32)
    wave = np.empty(weights.shape[1])
    for new in range(new_length):
        centre = (new + 0.5) * scale
        firsts[new] = max(int(centre - reach + 0.5), 0)
        taps[new] = min(int(centre + reach + 0.5), length) - firsts[new]
        x = np.pi * (firsts[new] + 0.5 - centre) / stretch
        sin, cos, total = np.sin(x / 3), np.cos(x / 3), 0.0
        for tap in range(taps[new]):
            # sinc(x) · sinc(x / 3), with the sines by rotation and the triple-angle rule.
            wave[tap] = 1.0 if abs(x) < 1e-6 else 3 * (3 * sin - 4 * sin**3) * sin / (x * x)
            x, sin, cos = x + step, sin * step_cos + cos * step_sin, cos * step_cos - sin * step_sin
            total += wave[tap]
        for tap in range(taps[new]):
            weights[new, tap] = round(wave[tap] / total * 2**BITS)
    return firsts, taps, weights


@kernel
def _mix_rows(old: Bytes, firsts: NDArray, taps: NDArray, weights: NDArray, new: Bytes) -> None:
    sums = np.empty(old.shape[1], np.int32)
    for y in range(len(new)):
        for x in range(len(sums)):
            sums[x] = 2 ** (BITS - 1)
        for tap in range(0, taps[y], 4):  # Weights past the last are zero.
            at, last = firsts[y] + tap, len(old) - 1
            a, b, c, d = old[at], old[min(at + 1, last)], old[min(at + 2, last)], old[min(at + 3, last)]
            wa, wb, wc, wd = weights[y, tap], weights[y, tap + 1], weights[y, tap + 2], weights[y, tap + 3]
            for x in range(len(sums)):
                sums[x] += a[x] * wa + b[x] * wb + c[x] * wc + d[x] * wd
        out = new[y]
        for x in range(len(sums)):
            out[x] = min(max(np.int32(sums[x] >> BITS), np.int32(0)), np.int32(255))


@kernel
def _turn(old: Bytes, new: Bytes) -> None:
    """Transpose into rows that are a multiple of eight long, moving eight pixels as one word."""
    words, packed = new.view(np.uint64), np.empty(old.shape[1], np.uint64)
    last = len(old) - 1
    for word in range(words.shape[1]):
        y = 8 * word
        a, b, c, d = old[min(y, last)], old[min(y + 1, last)], old[min(y + 2, last)], old[min(y + 3, last)]
        e, f, g, h = (
            old[min(y + 4, last)],
            old[min(y + 5, last)],
            old[min(y + 6, last)],
            old[min(y + 7, last)],
        )
        for x in range(len(packed)):
            packed[x] = _word(a[x], b[x], c[x], d[x]) | _word(e[x], f[x], g[x], h[x]) << np.uint64(32)
        for x in range(len(packed)):
            words[x, word] = packed[x]


@inlined
def _word(a: np.uint8, b: np.uint8, c: np.uint8, d: np.uint8) -> np.uint64:
    return np.uint64(np.int64(a) | np.int64(b) << 8 | np.int64(c) << 16 | np.int64(d) << 24)


@kernel
def _mix_columns(old: Bytes, firsts: NDArray, taps: NDArray, weights: NDArray, new: Bytes) -> None:
    """Whole rows mix many pixels at once, so each strip is turned, mixed and turned back."""
    width = new.shape[1]
    turned, mixed = np.empty((old.shape[1], STRIP), np.uint8), np.empty((width, STRIP), np.uint8)
    back = np.empty((STRIP, (width + 7) // 8 * 8), np.uint8)
    for top in range(0, len(old), STRIP):
        _turn(old[top:], turned)
        _mix_rows(turned, firsts, taps, weights, mixed)
        _turn(mixed, back)
        for y in range(min(STRIP, len(old) - top)):
            source, target = back[y], new[top + y]
            for x in range(width):
                target[x] = source[x]


def _read_only(array: Bytes) -> Bytes:
    """Pillow's arrays are read-only; if all are, one compiled version serves every picture."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _with_width(grey: Bytes, width: int) -> Bytes:
    new = np.empty((len(grey), width), np.uint8)
    _mix_columns(_read_only(grey), *_lanczos(grey.shape[1], width), new)
    return new


def _with_height(grey: Bytes, height: int) -> Bytes:
    new = np.empty((height, grey.shape[1]), np.uint8)
    _mix_rows(_read_only(grey), *_lanczos(len(grey), height), new)
    return new


def fitted(grey: Bytes) -> Bytes:
    old_height, old_width = grey.shape
    height, width = (round(length / max(grey.shape) * SIDE) for length in grey.shape)
    square = np.full((SIDE, SIDE), 255, np.uint8)
    if not width or not height:
        return square
    if max(grey.shape) != SIDE:
        # Each pass rounds, so their order matters. Pillow starts with the height of a tall picture.
        if old_height - height > max(0, 2 * (old_width - width)):
            grey = _with_width(_with_height(grey, height), width)
        else:
            grey = _with_height(_with_width(grey, width), height)
    left, top = round((SIDE - width) / 2), round((SIDE - height) / 2)
    square[top : top + height, left : left + width] = grey
    return square
