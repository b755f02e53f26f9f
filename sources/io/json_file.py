"""The rows of a .json file. An array, lists inside an object and values in sequence are read a piece at a time."""

import codecs
import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, NoReturn

import msgspec

from sources.errors import CurateError
from sources.io.json_shapes import AmbiguousShape, Keeps, is_one_row, sift
from sources.io.lines import MAX_ROW_BYTES, TOO_DEEP, TOO_LONG, decode_json, decode_text
from sources.io.streams import open_text, unpacking

_PIECE = 1 << 20
_SPACE = re.compile(r"[ \t\r\n]*")
_SCALAR = r'(?:"(?:[^"\\]|\\.){0,80}+"|[\w.+-]++)'
# An object that opens, after any plain facts such as a version, on a list of rows under a usual name.
_LISTS = "data|rows|records|examples|items|instances|samples|train|test|validation|dev"
_WRAPPER = re.compile(rf'\{{\s*(?:{_SCALAR}\s*:\s*{_SCALAR}\s*,\s*)*?"(?:{_LISTS})"\s*:\s*(?=\[)')
_DECODER = json.JSONDecoder()
_AS_LINES = 'Save it with one row a line, as pandas\' to_json(orient="records", lines=True) does.'


class _Element(NamedTuple):
    line: int
    before: bytes  # The file's text since the row before: brackets, commas, white space and any notes.
    text: bytes  # Valid JSON, if it is UTF-8. Empty for the end of the file, which is not a row.
    opens: bool  # It is the first of its list, or the end, so `before` is more than what parts two rows.


def rows(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each row's line and JSON text. Rows that are spread over an object have no line, and get their number."""
    if (whole := _sole_object(path)) is None:
        return ((row.line, row.text) for row in _elements(path) if row.text)
    found: list[bytes] = []
    _sift(path, whole, lambda row: bool(found.append(msgspec.json.encode(row))))  # type: ignore[func-returns-value]
    return enumerate(found, 1)


def notes(path: Path) -> list[tuple[int, str]]:
    """What an object holds beside its rows, as JSON text with the line on which it ends."""
    if (whole := _sole_object(path)) is not None:
        return [(1, json.dumps(_sift(path, whole, lambda _: False), ensure_ascii=False))]
    with open_text(path) as file:
        if not _Cursor(path, file).enter_wrapper():
            return []
    return [(row.line, decode_text(row.before, f"{path}:{row.line}")) for row in _elements(path) if row.opens]


def kept_pieces(path: Path, keeps_next: Callable[[], bool]) -> Iterator[bytes]:
    """The file with only the rows kept. Rows in lists keep their bytes."""
    if (whole := _sole_object(path)) is not None:
        yield json.dumps(_sift(path, whole, lambda _: keeps_next()), ensure_ascii=False).encode() + b"\n"
        return
    any_kept = False
    for row in _elements(path):
        if row.opens:
            any_kept = False
            yield row.before
        if row.text and keeps_next():
            yield (row.before if any_kept else b"") + row.text
            any_kept = True


def _sole_object(path: Path) -> dict[str, Any] | None:
    """The file's content, if it is one object that cannot be read a piece at a time."""
    with closing(_elements(path)) as elements:
        first = next(elements)
        if first.before.strip() or not first.text.startswith(b"{") or next(elements).text:
            return None
    return decode_json(first.text, str(path), first.line)


def _sift(path: Path, whole: dict[str, Any], keeps: Keeps) -> Any:
    try:
        return sift(whole, keeps)
    except AmbiguousShape:
        raise CurateError(f"{path}: its outer keys could be the columns or the rows. {_AS_LINES}") from None


def _elements(path: Path) -> Generator[_Element, None, None]:
    """Each row, then the end. Their `before` and `text` add up to the whole file."""
    with open_text(path) as file:
        cursor = _Cursor(path, file)
        if cursor.enter_wrapper():
            yield from _wrapped(cursor)
        elif cursor.take("["):
            yield from _array(cursor)
        elif cursor.peek():
            cursor.too_long = f"the file opens on one object of over {MAX_ROW_BYTES >> 20} MiB. {_AS_LINES}"
            yield cursor.element(opens=True)
            cursor.too_long = TOO_LONG
            while cursor.peek():
                yield cursor.element()
        if cursor.peek():
            cursor.fail("more follows the list of rows. If the file holds one value a line, name it .jsonl.")
        yield _Element(cursor.line, cursor.passed.encode("latin-1"), b"", True)


def _wrapped(cursor: "_Cursor") -> Iterator[_Element]:
    """The rows of every list from here to the end of the object."""
    while True:
        if cursor.take("["):
            yield from _array(cursor)
        else:
            cursor.pass_value()
        if not cursor.take(","):
            break
        cursor.pass_value()
        cursor.expect(":")
    cursor.expect("}")


def _array(cursor: "_Cursor") -> Iterator[_Element]:
    if cursor.take("]"):
        return
    yield cursor.element(opens=True)
    while cursor.take(","):
        yield cursor.element()
    cursor.expect("]")


class _Cursor:
    """It holds bytes as Latin-1 text, in which the decoder can find where a value ends at a byte a character."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self.file = path, file
        self.at, self.line, self.passed, self.too_long = 0, 1, "", TOO_LONG
        with unpacking(path, lambda: 1):
            opening = file.read(3).removeprefix(codecs.BOM_UTF8)
        if b"\0" in opening or opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            decode_text(opening, f"{path}:1")
        self.text = opening.decode("latin-1")
        self._read_more()

    def fail(self, problem: str, at: int = 0) -> NoReturn:
        line = self.line + self.text.count("\n", self.at, at)
        raise CurateError(f"{self.path}:{line}: {problem}")

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            self._pass(_SPACE.match(self.text, self.at).end())  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._read_more():
                return self.text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        if found := self.peek() == mark:
            self._pass(self.at + 1)
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            self.fail(f"the file is not valid JSON, or is cut off (expected ',' or '{mark}'). Mend it.")

    def enter_wrapper(self) -> bool:
        opening = _WRAPPER.match(self.text, self.at) if self.peek() == "{" else None
        if opening is None or re.search(r"\}[ \r]*\n\{", self.text):  # The latter is JSONL.
            return False
        with suppress(ValueError, RecursionError):  # One that goes on past this piece is no single row.
            if is_one_row(_DECODER.raw_decode(self.text, self.at)[0]):
                return False
        self._pass(opening.end())
        return True

    def pass_value(self) -> None:
        self._pass(self._value_end())

    def element(self, opens: bool = False) -> _Element:
        end = self._value_end()
        found = _Element(self.line, self.passed.encode("latin-1"), self.text[self.at : end].encode("latin-1"), opens)
        self.at, self.line, self.passed = end, self.line + found.text.count(b"\n"), ""
        return found

    def _value_end(self) -> int:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except RecursionError:
                self.fail(TOO_DEEP)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or len(self.text) - error.pos < 16
                if not (may_go_on and self._read_more()):
                    self.fail(f"the file is not valid JSON, or is cut off ({error.msg.lower()}). Mend it.", error.pos)
            except ValueError:
                self.fail("the row holds a number of thousands of digits. Put it in quotes.")
            else:
                if not isinstance(value, int | float) or len(self.text) - end > 2 or not self._read_more():
                    return end

    def _pass(self, end: int) -> None:
        self.line += self.text.count("\n", self.at, end)
        self.passed += self.text[self.at : end]
        self.at = end

    def _read_more(self) -> bool:
        held = len(self.text) - self.at
        if max(held, len(self.passed)) > MAX_ROW_BYTES:
            self.fail(self.too_long)
        line = self.line + self.text.count("\n", self.at)
        with unpacking(self.path, lambda: line):
            data = self.file.read(max(_PIECE, min(held, MAX_ROW_BYTES + 1 - held)))
        if data:
            self.text, self.at = self.text[self.at :] + data.decode("latin-1"), 0
        return bool(data)
