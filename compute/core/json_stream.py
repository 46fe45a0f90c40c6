"""A result as JSON, in pieces, so that a long history needs no more memory than its arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

NUMBERS = 4096  # In one piece.


def _json(value: Any) -> bytes:
    return orjson.dumps(value, lambda array: array.tolist(), orjson.OPT_SERIALIZE_NUMPY)


def json_pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, dict) and value:
        for index, (key, item) in enumerate(value.items()):
            yield (b"," if index else b"{") + _json(key) + b":"
            yield from json_pieces(item)
        yield b"}"
    elif isinstance(value, list) and 0 < len(value) < 100:  # Such as the racers.
        for index, item in enumerate(value):
            yield b"," if index else b"["
            yield from json_pieces(item)
        yield b"]"
    elif isinstance(value, np.ndarray) and value.size > NUMBERS:
        for index, rows in enumerate(np.array_split(value, min(len(value), value.size // NUMBERS))):
            yield (b"," if index else b"[") + _json(rows)[1:-1]
        yield b"]"
    else:
        yield _json(value)
