"""A list that may outgrow memory."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
IN_MEMORY = 100_000


class Spool(Sequence[Item]):
    """The first items stay in memory. The rest go to a nameless temporary file, and are read back when asked for."""

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._first: list[Item] = []
        self._ends = array("q", [0])
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for item in items:
            self.append(item)

    def append(self, item: Item) -> None:
        if len(self._first) < IN_MEMORY:
            self._first.append(item)
            return
        if self._file.tell() != self._ends[-1]:
            self._file.seek(self._ends[-1])
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(item)))

    def __len__(self) -> int:
        return len(self._first) + len(self._ends) - 1

    def __getitem__(self, place: Any) -> Any:
        if place < len(self._first):
            return self._first[place]
        start, end = self._ends[place - len(self._first)], self._ends[place - len(self._first) + 1]
        self._file.seek(start)
        return pickle.loads(self._file.read(end - start))
