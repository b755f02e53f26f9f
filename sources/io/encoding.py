"""Text in UTF-16 or Windows-1252 as UTF-8, which is all that the readers know."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

UTF8 = "utf-8"
PIECE_BYTES = 1 << 18
_MOST_MESS = 0.5  # The default refuses a line of French. Other alphabets read as Windows-1252 score about 1 or more.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]


def is_plain(sample: bytes) -> bool:
    """Whether the bytes say nothing of their encoding."""
    return sample.isascii() and b"\0" not in sample[:2]


def encoding_of(sample: bytes) -> str:
    """Anything unknown counts as UTF-8, so that the reader stops at the first line that is not."""
    is_wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in sample[:2]
    if not is_wide and _is_utf8(sample):
        return UTF8
    from charset_normalizer import from_bytes

    if not is_wide:  # Many plain lines would hide a few in Russian or Chinese.
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    candidates = _WIDE if is_wide else ["cp1252"]
    found = from_bytes(sample, cp_isolation=candidates, threshold=_MOST_MESS, preemptive_behaviour=False).best()
    return found.encoding if found else UTF8


def _is_utf8(sample: bytes) -> bool:
    """True of damaged UTF-8 too, which another encoding would turn into nonsense without a word."""
    text = codecs.getincrementaldecoder(UTF8)("replace").decode(sample)
    damaged = text.count("\ufffd")
    return not damaged or 20 * (len(text) - len(text.encode("ascii", "ignore")) - damaged) >= damaged


def as_utf8(file: BinaryIO, encoding: str) -> BinaryIO:
    return file if encoding == UTF8 else io.BufferedReader(_Recoded(file, encoding), PIECE_BYTES)


def from_utf8(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    return iter(pieces) if encoding == UTF8 else codecs.iterencode(map(bytes.decode, pieces), encoding)


class _Recoded(io.RawIOBase):
    def __init__(self, file: BinaryIO, encoding: str) -> None:
        self._text = io.TextIOWrapper(file, encoding, newline="")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._text.read(len(buffer) // 4).encode()  # A character takes at most four bytes.
        buffer[: len(data)] = data
        return len(data)
