"""The files that `label` and `write` leave. The cache keeps their hashes, to tell them from files of the user's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from curation.teachers.cache import Cache, cache_key
from sources.errors import CurateError
from sources.io.files import create
from sources.io.output import sha256, whole_file
from sources.record import Record


class Output:
    """Make it before any request is paid for, so that a bad destination costs nothing."""

    def __init__(self, path: Path, cache: Cache, inputs: Sequence[Path] = ()) -> None:
        self.path, self._cache, self._inputs = path, cache, inputs
        if path.suffix.lower() != ".jsonl":
            raise CurateError(f"{path} needs the ending .jsonl, since it will hold decision records.")
        self._check_ours()

    def write(self, records: Iterable[Record]) -> None:
        with whole_file(self.path, self._inputs) as partial:
            with create(partial) as file:
                file.writelines(record.to_line() for record in records)
            self._cache.put(_receipt(partial), True)
            self._check_ours()

    def remove(self) -> None:
        self._check_ours()
        self.path.unlink(missing_ok=True)

    def _check_ours(self) -> None:
        if any(self.path.resolve() == path.resolve() for path in self._inputs):
            raise CurateError(f"Writing {self.path} would replace an input. Write somewhere else.")
        if self.path.exists() and not (self.path.is_file() and self._cache.get(_receipt(self.path))):
            raise CurateError(f"{self.path} exists, and is not known as curate's own. Move it, or write elsewhere.")


def _receipt(file: Path) -> bytes:
    return cache_key("wrote", sha256(file))
