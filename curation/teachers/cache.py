"""Teachers' answers on disk, by a hash of what was asked. Each is stored as it arrives, so a kill loses none."""

import hashlib
import sqlite3
import threading
from pathlib import Path
from typing import Any

import msgspec

from curation.teachers.answers import Failed
from sources.errors import CurateError

FILE, FORMAT_VERSION = "replies.sqlite", 1
_LOCK_PATIENCE = 60  # Seconds to wait for another curate that shares the cache.


def cache_key(*asked: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(asked)).digest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self.file = folder / FILE
        self._lock = threading.Lock()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._database = sqlite3.connect(self.file, _LOCK_PATIENCE, isolation_level=None, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._unusable(error) from None
        [(version,)] = self._run("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise CurateError(f"{self.file} is from a newer curate. Upgrade curate, or name another --cache.")
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = NORMAL")
        self._run("CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, answer TEXT, failure TEXT) WITHOUT ROWID")
        self._run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def get(self, key: bytes) -> Any:
        """The answer, a `Failed`, or None if there is neither."""
        for answer, failure in self._run("SELECT answer, failure FROM replies WHERE key = ?", key):
            return Failed(failure) if failure else msgspec.json.decode(answer)
        return None

    def put(self, key: bytes, answer: Any) -> None:
        stored = (None, answer.reason) if isinstance(answer, Failed) else (msgspec.json.encode(answer).decode(), None)
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", key, *stored)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: sqlite3.Error) -> CurateError:
        return CurateError(f"The cache {self.file} cannot be used ({error}). Name another folder with --cache.")
