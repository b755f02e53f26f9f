"""Sentence vectors, each computed once and kept on disk. A run that finds them all there loads no model."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curation.defaults import EMBEDDER
from sources.errors import CurateError
from sources.io.offline import cache_folder
from sources.progress import Progress, silent

if TYPE_CHECKING:
    from trainer.embed import Embedder

_FORMAT = 1  # Part of every file's name, so that a release which embeds differently starts afresh.
_LOOKED_UP_AT_ONCE, _EMBEDDED_AT_ONCE = 900, 4096
_PATIENCE = 600  # Seconds to wait for another curate that is writing.


def embeddings_folder() -> Path:
    return cache_folder() / f"embeddings-{_FORMAT}"


class Embeddings:
    def __init__(self, model: str | None = None, device: str | None = None, progress: Progress = silent) -> None:
        self.model, self._device, self._progress = model or EMBEDDER, device, progress

    def of(self, texts: Sequence[str]) -> np.ndarray:
        """One vector of unit length for each text."""
        keys = [_digest(text) for text in texts]
        wanted = dict(zip(keys, texts, strict=True))
        with self._opened() as database:
            found = dict(_look_up(database, sorted(wanted)))
            # By length, so that each batch fills with texts of one size.
            missing = sorted(wanted.keys() - found.keys(), key=lambda key: (len(wanted[key]), key))
            for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
                batch, embedder = missing[start : start + _EMBEDDED_AT_ONCE], self._embedder
                self._progress("Embedding", start, len(missing))
                vectors = embedder.embed([wanted[key] for key in batch]).astype(np.float16)
                made = {key: vector.tobytes() for key, vector in zip(batch, vectors, strict=True)}
                with database:  # Each batch is saved, so an interrupted run loses little.
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", made.items())
                found |= made
                self._progress("Embedding", start + len(batch), len(missing))
        stored = np.frombuffer(b"".join([found[key] for key in keys]), np.float16)
        return stored.reshape(len(texts), -1).astype(np.float32)

    @cached_property
    def _embedder(self) -> "Embedder":
        self._progress(f"Loading {self.model}", 0, None)
        from trainer.embed import Embedder

        return Embedder(self.model, self._device)

    @cached_property
    def _file(self) -> Path:
        if not _weights_of(self.model):
            _ = self._embedder  # Downloads the model, or says why it cannot.
        return embeddings_folder() / f"{_digest(_weights_of(self.model)).hex()}.sqlite"

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        file = self._file
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # A vector gives much of its text away.
            with closing(sqlite3.connect(file, timeout=_PATIENCE)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield database
        except (sqlite3.Error, OSError) as fault:
            raise CurateError(
                f"The cache of embeddings, {file}, cannot be used ({fault}). "
                "Delete it, or set CURATE_CACHE_DIR to a folder that you can write in."
            ) from None


def _look_up(database: sqlite3.Connection, keys: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
    for start in range(0, len(keys), _LOOKED_UP_AT_ONCE):
        batch = keys[start : start + _LOOKED_UP_AT_ONCE]
        yield from database.execute(f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(batch))})", batch)


def _weights_of(model: str) -> str:
    """What tells one set of weights from another without loading torch, or nothing if they are not on this machine."""
    folder = Path(os.path.expanduser(model))
    if folder.is_dir():
        files = sorted(folder.resolve().glob("*.safetensors"))
        return "".join(f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files)
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(model, "config.json")
    except ValueError:  # Not a name that the Hub allows.
        return ""
    return f"{model} {Path(config).parent.name}" if isinstance(config, str) else ""


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
