"""The one reader of what curate stores. Each stored file is a JSON object that carries a `format_version`."""

import codecs
from pathlib import Path
from typing import TypeVar

import msgspec

from sources.errors import CurateError

Stored = TypeVar("Stored")


class _Header(msgspec.Struct):
    format_version: int


def read_stored(file: Path, shape: type[Stored], newest: int, remedy: str) -> Stored:
    """Read any format version up to `newest` as `shape`. `remedy` tells the user what to do about a damaged file."""
    text = file.read_bytes().removeprefix(codecs.BOM_UTF8)
    try:
        # The version is read alone first, since a newer file may not fit the shape.
        version = msgspec.json.decode(text, type=_Header).format_version
        if version > newest:
            raise CurateError(
                f"{file} has format version {version}, from a newer curate; this one reads up to {newest}. "
                "Upgrade curate."
            )
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as fault:
        raise CurateError(f"{file} is damaged or is not curate's ({fault}). {remedy}") from None


def write_stored(file: Path, content: object) -> None:
    file.write_bytes(msgspec.json.format(msgspec.json.encode(content)) + b"\n")
