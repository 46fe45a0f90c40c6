"""What a job has worked out lately, so that the next move of a slider need not do it again."""

from typing import Generic, TypeVar

T = TypeVar("T")


class Recent(Generic[T]):
    """Keys need only compare with `==`. The least recently used values go when the room is full."""

    def __init__(self, room: int = 1) -> None:
        self._room = room
        self._entries: list[tuple[object, T, int]] = []

    def get(self, key: object) -> T | None:
        for index, (known, value, _size) in enumerate(self._entries):
            if known == key:
                self._entries.append(self._entries.pop(index))
                return value
        return None

    def clear(self) -> None:
        self._entries = []

    def keep(self, key: object, value: T, size: int = 1) -> T:
        self._entries = [*(entry for entry in self._entries if entry[0] != key), (key, value, size)]
        while sum(entry[2] for entry in self._entries) > self._room:
            del self._entries[0]
        return value
