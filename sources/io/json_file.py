"""The rows of a .json file, read a piece at a time: an array, an array inside an object, or values in sequence."""

import codecs
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, NoReturn

from sources.errors import CurateError
from sources.io.files import open_bytes, unpacking
from sources.io.lines import MAX_ROW_BYTES, TOO_DEEP, TOO_LONG, decode_text

_PIECE, _NOTE = 1 << 20, 200
_SPACE = re.compile(r"[ \t\r\n]*")
_SCALAR = r'(?:"(?:[^"\\]|\\.){0,80}+"|[\w.+-]++)'
# An object that opens, after any plain facts such as a version, on a list of rows under a usual name.
_WRAPPER = re.compile(
    rf'\{{\s*(?:{_SCALAR}\s*:\s*{_SCALAR}\s*,\s*)*?"(?:data|rows|records|examples|items|instances|samples)"\s*:\s*\['
)
_DECODER = json.JSONDecoder()


class Element(NamedTuple):
    line: int
    before: bytes  # The file's text since the row before: brackets, commas and white space.
    text: bytes  # Valid JSON, if it is UTF-8. Empty for the end of the file, which is not a row.


def elements(path: Path) -> Iterator[Element]:
    """Each row, then the end. Their `before` and `text` add up to the whole file."""
    with open_bytes(path) as file:
        cursor = _Cursor(path, file)
        wrapped = cursor.peek() == "{" and cursor.enter_wrapper()
        if wrapped or cursor.take("["):
            yield from _array(cursor)
            if wrapped:
                cursor.leave_wrapper()
            if cursor.peek():
                cursor.fail("more follows the list of rows. If the file holds one value a line, name it .jsonl.")
        while cursor.peek():
            yield cursor.element()
        yield Element(cursor.line, cursor.passed.encode("latin-1"), b"")


def _array(cursor: "_Cursor") -> Iterator[Element]:
    if cursor.take("]"):
        return
    yield cursor.element()
    while cursor.take(","):
        yield cursor.element()
    cursor.expect("]")


class _Cursor:
    """It holds bytes as Latin-1 text, in which the decoder can find where a value ends at a byte a character."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self.file = path, file
        self.at, self.line, self.passed = 0, 1, ""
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
        opening = _WRAPPER.match(self.text, self.at)
        if opening is None or re.search(r"\}[ \r]*\n\{", self.text):  # The latter is JSONL.
            return False
        self._pass(opening.end())
        return True

    def leave_wrapper(self) -> None:
        while self.take(","):
            self._pass(self._value_end())
            self.expect(":")
            end = self._value_end()
            if self.peek() == "[" or end - self.at > _NOTE:
                self.fail("the file holds more than one list of rows. Save each list as a file of its own.")
            self._pass(end)
        self.expect("}")

    def element(self) -> Element:
        end = self._value_end()
        found = Element(self.line, self.passed.encode("latin-1"), self.text[self.at : end].encode("latin-1"))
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
            self.fail(TOO_LONG)
        line = self.line + self.text.count("\n", self.at)
        with unpacking(self.path, lambda: line):
            data = self.file.read(max(_PIECE, min(held, MAX_ROW_BYTES + 1 - held)))
        if data:
            self.text, self.at = self.text[self.at :] + data.decode("latin-1"), 0
        return bool(data)
