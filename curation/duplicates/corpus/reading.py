"""What the rows of a file are compared by, and a block of them as words."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from curation.duplicates.fields import other_fields_of_records, other_fields_of_text
from curation.duplicates.words import Texts, split, words_of
from curation.leaks.items import no_such_field
from curation.leaks.scan.extract import NO_FIELD, SOUND, extract
from sources.errors import CurateError
from sources.family import stable_hash
from sources.formats.kev import as_kev, is_record
from sources.formats.table import as_label, label_key
from sources.io.header import spelled_as
from sources.io.lines import decode_json
from sources.io.rows import SHEETS, named_rows
from sources.io.streams import format_of, inner_suffix
from sources.record import Record
from sources.sameness import asked, compared_text

NO_GROUP = 0
_BOOKKEEPING = re.compile(
    r"(?i:_?id|idx|index|u?uid|.*[ _-]id|unnamed: 0|column 1|_?meta(data)?|url|timestamp|(created|updated)(_at)?)"
    r"|.*[a-z](ID|Id)"
)
_PROSE_WORDS = 8  # A shorter line of Markdown is a heading, a fence or the like, which a document needs.


class Reading(NamedTuple):
    fields: tuple[str, ...] = ()  # With none, all of a row but for `skipped`.
    label: str | None = None  # Rows that differ in it never repeat each other.
    skipped: tuple[str, ...] = ()
    records: bool = False
    shortest: int = 1  # Words. A shorter row always stays.

    def __str__(self) -> str:
        if self.records:
            return "state, questions and labels"
        text = ", ".join(self.fields) or "all their text" + (f" but {', '.join(self.skipped)}" if self.skipped else "")
        return f"{text} and {self.label}" if self.label else text


class Block(NamedTuple):
    texts: Texts
    tags: np.ndarray
    groups: np.ndarray


class BadRow(Exception):
    """Its arguments are how many rows of the block came before it, and what is wrong."""


def reading_of(path: Path, fields: Sequence[str], label: str | None, names: Sequence[str]) -> Reading:
    """Told by the first row: the `fields`, or else a column called text, or else all but ids and their like."""
    if format_of(path) == "text":
        return Reading(shortest=1 if inner_suffix(path) == ".txt" else _PROSE_WORDS)
    first = next((row.value for row in named_rows(path, fields, names)), None)
    if not isinstance(first, dict):
        return Reading(tuple(fields))
    if is_record(first) and not fields:
        return Reading(records=True)
    label = spelled_as(first, [label]).get(label) if label and label not in fields else None
    if fields := tuple(fields or spelled_as(first, ["text"]).values()):
        return Reading(fields, label)
    skipped = tuple(name for name in first if _BOOKKEEPING.fullmatch(name))
    rest = tuple(name for name in first if name not in skipped and name != label)
    if not rest:
        return Reading()
    return Reading(rest, label) if format_of(path) in SHEETS else Reading((), label, skipped)


def read_block(data: bytes, reading: Reading) -> Block:
    """`data` is whole JSON lines."""
    read = extract(data, reading.fields)
    if read.fault != SOUND:
        line = data[read.fault_at : data.index(b"\n", read.fault_at)]
        if read.fault == NO_FIELD:
            raise BadRow(read.rows, no_such_field(decode_json(line, ""), reading.fields, "--text-column"))
        raise BadRow(read.rows, "the line is not valid JSON. Mend or remove it.")
    tags, groups = np.zeros(read.rows, np.int64), np.full(read.rows, NO_GROUP, np.int64)
    if reading.records:
        return _records(_decoded(data))
    if reading.label or reading.skipped:
        rows = _decoded(data)
        labels = [as_label(row.get(reading.label)) if isinstance(row, dict) else "" for row in rows]
        hashes = {label: _hashed(label_key(label)) if label else 0 for label in set(labels)}
        tags[:] = [hashes[label] for label in labels]
        if not reading.fields:
            gone = {*reading.skipped, reading.label}
            rows = [{key: row[key] for key in row if key not in gone} if isinstance(row, dict) else row for row in rows]
            read = extract(msgspec.json.Encoder().encode_lines(rows))
    return Block(split(read.text, read.rows), tags + other_fields_of_text(read.text, read.rows), groups)


def _decoded(data: bytes) -> list[Any]:
    return [decode_json(line, "") for line in data.split(b"\n") if line.strip()]


def _records(rows: list[Any]) -> Block:
    records = []
    for number, row in enumerate(rows):
        try:
            records.append(Record.from_json(as_kev(row)))
        except (ValueError, CurateError) as fault:
            raise BadRow(number, f"not a valid decision record: {fault}") from None
    tags = [_hashed(*asked(record), *(each.answer for each in record.questions.values())) for record in records]
    groups = [NO_GROUP if r.meta.get("group_id") in (None, "") else _hashed(r.family, r.group) | 1 for r in records]
    return Block(
        words_of(map(compared_text, records)),
        np.array(tags, np.int64) + other_fields_of_records(records),
        np.array(groups, np.int64),
    )


def _hashed(*parts: object) -> int:
    return stable_hash(*parts) >> 1
