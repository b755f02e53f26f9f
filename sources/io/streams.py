"""From a file's name to its format, and from the file to its bytes."""

import bz2
import gzip
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any, BinaryIO

from sources.errors import CurateError
from sources.io.encoding import PIECE_BYTES, UTF8, as_utf8, encoding_of, is_plain

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMATS = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".parquet": "parquet", ".csv": "csv", ".tsv": "csv",
    ".xlsx": "xlsx", ".txt": "text", ".text": "text", ".md": "text", ".markdown": "text", ".rst": "text",
}  # fmt: skip
KNOWN = "JSONL, JSON, Parquet, CSV, TSV, XLSX, text or Markdown"
_DAMAGE = EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError
_MOST_PLAIN_PIECES = 1 << 12  # A gigabyte.


def _open_gzip(path: Path, mode: str) -> Any:
    return gzip.GzipFile(path, mode, compresslevel=6, mtime=0)


def _open_zstd(path: Path, mode: str) -> Any:
    if mode == "rb":
        window = zstd.DecompressionParameter.window_log_max  # `zstd --long` passes the default.
        return zstd.open(path, "rb", options={window: window.bounds()[1]})
    file = zstd.open(path, "wb")
    file.write(b"")  # Or a file with no rows would have no frame, and count as cut off.
    return file


_CODECS: dict[str, Callable[..., Any]] = {
    ".gz": _open_gzip, ".zst": _open_zstd, ".zstd": _open_zstd, ".bz2": bz2.open, ".xz": lzma.open,
}  # fmt: skip


def is_compressed(path: PurePath) -> bool:
    return path.suffix.lower() in _CODECS


def inner_suffix(path: PurePath) -> str:
    return (path.with_suffix("") if is_compressed(path) else path).suffix.lower()


def format_of(path: PurePath) -> str:
    """jsonl, json, parquet, csv, xlsx or text, from the file's name."""
    if found := FORMATS.get(inner_suffix(path)):
        return found
    raise CurateError(f"{path} is not named as a {KNOWN} file. Save it as one of those, with that ending.")


def create(path: Path) -> BinaryIO:
    """A new file to write bytes to, compressed as its name says."""
    return _CODECS.get(path.suffix.lower(), Path.open)(path, "wb")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """The file's bytes, decompressed as its name says."""
    try:
        with _CODECS.get(path.suffix.lower(), Path.open)(path, "rb") as file:
            yield file
    except FileNotFoundError:
        raise CurateError(f"{path} does not exist. Check the path.") from None


@contextmanager
def open_text(path: Path) -> Iterator[BinaryIO]:
    """The file's text as UTF-8 bytes, however it was saved."""
    with open_bytes(path) as file:
        yield as_utf8(file, encoding(path))


def version(path: Path) -> tuple[int, ...]:
    """It changes when the file does."""
    try:
        about = path.stat()
    except FileNotFoundError:
        raise CurateError(f"{path} does not exist. Check the path.") from None
    return about.st_dev, about.st_ino, about.st_size, about.st_mtime_ns


def encoding(path: Path) -> str:
    return _encoding(path, version(path))


@lru_cache(maxsize=64)
def _encoding(path: Path, version: tuple[int, ...]) -> str:
    """Judged on the first piece that is not ASCII. JSON is nearly always UTF-8, so only its first piece is tried."""
    with open_bytes(path) as file, suppress(*_DAMAGE):  # The reader meets the damage again, and knows its line.
        for _ in range(_MOST_PLAIN_PIECES if FORMATS.get(inner_suffix(path)) in ("csv", "text") else 1):
            if not is_plain(piece := file.read(PIECE_BYTES)):
                return encoding_of(piece)
            if not piece:
                break
    return UTF8


@contextmanager
def unpacking(path: Path, line: Callable[[], int]) -> Iterator[None]:
    """Turn what the decompressors and decoders raise into a message with the line that was reached."""
    try:
        yield
    except _DAMAGE as error:
        raise CurateError(f"{path}:{line()}: the file is cut off or damaged ({error}). Fetch it again.") from None
    except UnicodeError as error:
        raise CurateError(
            f"{path}: after line {line() - 1}, the file is damaged or changes its encoding ({error}). Save it as UTF-8."
        ) from None
