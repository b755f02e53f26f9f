"""Text files as UTF-8 lines, and one JSON line as a value, within stated limits."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.io.streams import open_text, unpacking

MAX_ROW_BYTES = 64 << 20
MAX_DEPTH = 100
BLOCK_BYTES = 2 << 20
TOO_LONG = f"the row is longer than {MAX_ROW_BYTES >> 20} MiB. Split it into several rows."
TOO_DEEP = f"the row is nested more than {MAX_DEPTH} deep. Flatten it."

_HALF_PAIR = re.compile("[\ud800-\udfff]")


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line with its number and its ending. Lines end at LF alone. A byte-order mark is left off."""
    number = 1
    with open_text(path) as file, unpacking(path, lambda: number):
        while line := file.readline(MAX_ROW_BYTES + 1):
            if len(line) > MAX_ROW_BYTES:
                raise CurateError(f"{path}:{number}: {TOO_LONG}")
            yield number, line.removeprefix(codecs.BOM_UTF8) if number == 1 else line
            number += 1


def read_blocks(path: Path, span: range | None = None) -> Iterator[bytes]:
    """The same lines, many at a time. With a `span` of bytes, only those that start in it."""
    span = span or range(1 << 62)
    try:
        with open_text(path) as file, unpacking(path, lambda: 1):
            if at := span.start:
                file.seek(at - 1)
                at += len(file.readline(len(span) + 1)) - 1
            while at < span.stop and (data := file.read(min(BLOCK_BYTES, span.stop - at))):
                if not data.endswith(b"\n"):
                    last_line = data.rfind(b"\n") + 1
                    data += file.readline(MAX_ROW_BYTES)
                    if len(data) - last_line > MAX_ROW_BYTES:
                        raise CurateError(f"{path}: {TOO_LONG}")
                at, data = at + len(data), data if at else data.removeprefix(codecs.BOM_UTF8)
                yield data
    except CurateError:
        for _ in read_lines(path):  # The slower reader meets the same fault, and knows its line.
            pass
        raise


def split_lines(path: Path) -> Iterator[bytes]:
    """Lines with their endings, which in a table or plain text may be LF, CRLF or CR."""
    return chain.from_iterable(block.splitlines(keepends=True) for block in read_blocks(path))


def text_lines(path: Path) -> Iterator[str]:
    """The same lines as text, without their endings."""
    for number, line in enumerate(split_lines(path), 1):
        yield (line.decode() if line.isascii() and line[0] else decode_text(line, f"{path}:{number}")).rstrip("\r\n")


def decode_text(data: bytes, where: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:2]:
        raise CurateError(f"{where}: the file is binary, is damaged, or changes its encoding here. Save it as UTF-8.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise CurateError(
            f"{where}: byte {data[error.start]:#04x} is not UTF-8, so the file is damaged, mixes encodings, or is in "
            "one that curate does not read. Save it as UTF-8."
        ) from None


def decode_json(line: bytes, source: str, at: int | None = None) -> Any:
    """`source` and the line `at` say where it is, should it be faulty."""
    try:
        value = msgspec.json.decode(line)
        if line.count(b"[") + line.count(b"{") <= MAX_DEPTH:
            return value
    except (ValueError, RecursionError):
        value = None
    where = source if at is None else f"{source}:{at}"
    if value is None:
        value = _decode_as_python_wrote(decode_text(line, where), where)
    _check_depth(value, where)
    return value


def _decode_as_python_wrote(text: str, where: str) -> Any:
    """Python's `json` writes NaN and halves of surrogate pairs, which a strict reader refuses."""
    try:
        return _mend(json.loads(text))
    except RecursionError:
        raise CurateError(f"{where}: {TOO_DEEP}") from None
    except ValueError as error:
        fault = f"{error.msg.lower()}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
        raise CurateError(
            f"{where}: the line is not valid JSON ({fault}). JSONL holds one whole value a line: mend or remove it."
        ) from None


def _mend(value: Any) -> Any:
    """The value, with U+FFFD for each half of a surrogate pair, which no UTF-8 file can hold."""
    text, mended = _HALF_PAIR.subn("\ufffd", json.dumps(value, ensure_ascii=False))
    return json.loads(text) if mended else value


def _check_depth(value: Any, where: str) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise CurateError(f"{where}: {TOO_DEEP}")
