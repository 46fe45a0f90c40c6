"""The labs that study the same pictures follow each other's choice of data."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from app.document.document import Document

LABS = "edges", "generalization"


class SharedData:
    """An open file follows only an edit of the data that it shares: never a preset, a Reset or an Undo."""

    def __init__(self) -> None:
        self._data: dict[Document, object] = {}
        self._paused = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For putting back several tabs, each with the data that it had."""
        self._paused = True
        try:
            yield
        finally:
            self._paused = False

    def join(self, document: Document) -> None:
        for data in () if self._paused else self._data.values():
            document.edit({"data": data})
        self._data[document] = document.scene.get("data")
        document.changed.connect(partial(self._pass_on, document))

    def _pass_on(self, source: Document) -> None:
        before, data = self._data[source], source.scene.get("data")
        self._data[source] = data
        if self._paused or data is before or data == before:
            return
        for document, held in self._data.items():
            if held != data and (document.path is None or (held == before and source.just_edited)):
                document.edit({"data": data})
