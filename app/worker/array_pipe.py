"""Replies through the worker's pipe, where a long history would be copied six times if pickled whole."""

import pickle
from typing import Any

PIECE = 2**17  # Bytes. Pieces this small pass through memory that is used again, and is still in the cache.
KEPT_BYTES = 2**26


class ArrayPipe:
    """One end of the pipe. Both ends keep the read-only arrays of a message for the next that has any."""

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._kept: list[memoryview] = []

    def send(self, message: object) -> None:
        large: list[memoryview] = []

        def goes_inside(array: pickle.PickleBuffer) -> bool:
            if len(array.raw()) > PIECE:
                large.append(array.raw())
            return len(array.raw()) <= PIECE

        rest = pickle.dumps(message, 5, buffer_callback=goes_inside)
        known = {id(memory.obj): place for place, memory in enumerate(self._kept)}
        labels = [(len(memory), memory.readonly, known.get(id(memory.obj))) for memory in large]
        self._pipe.send((rest, labels))
        for memory, (size, _fixed, place) in zip(large, labels, strict=True):
            for start in range(0, size if place is None else 0, PIECE):
                self._pipe.send_bytes(memory[start : start + PIECE])
        self._keep(large)

    def receive(self) -> Any:
        rest, labels = self._pipe.recv()
        large = [
            self._fetch(size, fixed) if place is None else self._kept[place] for size, fixed, place in labels
        ]
        self._keep(large)
        return pickle.loads(rest, buffers=large)

    def _fetch(self, size: int, fixed: bool) -> memoryview:
        memory = memoryview(bytearray(size))
        for start in range(0, size, PIECE):
            self._pipe.recv_bytes_into(memory, start)
        return memory.toreadonly() if fixed else memory

    def _keep(self, large: list[memoryview]) -> None:
        if fixed := [memory for memory in large if memory.readonly]:
            self._kept = fixed if sum(map(len, fixed)) <= KEPT_BYTES else []
