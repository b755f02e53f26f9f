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
_SET_UP = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, answer TEXT, failure TEXT) WITHOUT ROWID;
    PRAGMA user_version = {FORMAT_VERSION};
"""


def cache_key(*asked: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode(asked)).digest()


class Cache:
    """It is opened at first use, so that a command that asks no teacher needs no cache."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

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
            if self._database:
                self._database.close()

    def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                self._database = self._database or self._open()
                return self._database.execute(statement, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            raise CurateError(f"The cache {self._file} cannot be used ({error}). Name another --cache.") from None

    def _open(self) -> sqlite3.Connection:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(self._file, _LOCK_PATIENCE, isolation_level=None, check_same_thread=False)
        if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise CurateError(f"{self._file} is from a newer curate. Upgrade curate, or name another --cache.")
        database.executescript(_SET_UP)
        return database
