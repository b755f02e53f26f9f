"""Scan one block. Threads and Ray workers both run this, and its results add up in order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from curation.leaks.scan.extract import SOUND, extract
from curation.leaks.scan.matches import Index, find_matches
from curation.leaks.scan.runs import shared_runs
from curation.text.jit import frozen
from curation.text.words import FIELD_END, Words, split

FINDING = np.dtype([("row", np.int64), ("part", np.int32), ("score", np.float32), ("detector", np.uint8)])
# Every finding is listed, but so that memory stays bounded, passages are kept only for the first few thousand, and
# after those for the first of each item.
EVERY_PASSAGE, MOST_PASSAGES = 2_000, 10_000
_FIELD_END = bytes([FIELD_END])
_CONTEXT_WORDS, _PASSAGE_WORDS, _PASSAGE_BYTES = 8, 300, 4_000

# Freeing one large block has glibc keep smaller ones from then on, instead of mapping them afresh for every block.
np.empty(30 << 20, np.uint8)


class Fault(NamedTuple):
    kind: int
    line: bytes


@dataclass
class Scanned:
    """What was found in some consecutive rows. If there is a fault, it is in the next line."""

    rows: int = 0
    lines: int = 0
    textless: int = 0
    found: int = 0
    findings: list[np.ndarray] = field(default_factory=list)
    passages: dict[int, tuple[int, bytes]] = field(default_factory=dict)  # From a finding to its part and text.
    stock: Counter[int] = field(default_factory=Counter)  # Rows by part.
    runs: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    fields_seen: set[str] = field(default_factory=set)
    fault: Fault | None = None
    _shown: set[int] = field(default_factory=set)

    def add(self, later: "Scanned") -> None:
        """Take in all but the runs, which the caller marks in one array."""
        for number, (part, text) in later.passages.items():
            if self.found + number < EVERY_PASSAGE or (part not in self._shown and len(self.passages) < MOST_PASSAGES):
                self.passages[self.found + number] = part, text
                self._shown.add(part)
        for findings in later.findings:
            shifted = findings.copy()
            shifted["row"] += self.rows
            self.findings.append(shifted)
        self.rows += later.rows
        self.lines += later.lines
        self.textless += later.textless
        self.found += later.found
        self.stock.update(later.stock)
        self.fields_seen |= later.fields_seen
        self.fault = later.fault


def scan_block(data: bytes, index: Index, fields: Sequence[str] = ()) -> Scanned:
    read = extract(data, fields)
    seen = {name for name, present in zip(fields, read.fields_seen, strict=True) if present}
    result = Scanned(read.rows, read.lines, read.textless, fields_seen=seen)
    if read.fault != SOUND:
        result.fault = Fault(read.fault, data[read.fault_at : data.index(b"\n", read.fault_at)])
        return result
    words, offsets = split(read.text, read.rows)
    words = frozen(words)
    matches, result.runs = find_matches(index, read.text, words, offsets), shared_runs(index.runs, words)
    if len(matches):
        is_stock = index.parts["stock"][matches["part"]]
        result.stock.update(matches["part"][is_stock].tolist())
        matches = matches[~is_stock]
        result.found, result.findings = len(matches), [matches[list(FINDING.names or ())].astype(FINDING)]
        result.passages = _passages(matches, index, read.text, words, offsets)
    return result


def _passages(
    matches: np.ndarray, index: Index, text: np.ndarray, words: Words, offsets: np.ndarray
) -> dict[int, tuple[int, bytes]]:
    """The row's text around each match that may be shown, with room for the rest of the item on either side."""
    numbers = np.union1d(np.arange(min(len(matches), EVERY_PASSAGE)), np.unique(matches["part"], return_index=True)[1])
    shown = matches[numbers]
    parts = index.parts[shown["part"]]
    margin = np.clip(parts["end"] - parts["start"] - (shown["end"] - shown["start"]), 0, 40) + _CONTEXT_WORDS
    first = np.maximum(shown["start"] - margin, offsets[shown["row"]])
    last = np.minimum(np.minimum(shown["end"] + margin, first + _PASSAGE_WORDS), offsets[shown["row"] + 1])
    starts = words.starts[first]
    ends = np.minimum(words.starts[last], starts + _PASSAGE_BYTES)
    inner = words.starts[shown["start"]] - starts, words.starts[np.maximum(shown["end"] - 1, shown["start"])] - starts
    view, passages = text.data, {}
    columns = (column.tolist() for column in (numbers, shown["part"], starts, ends, *inner))
    for number, part, start, end, opens, closes in zip(*columns, strict=True):
        passage = bytes(view[start:end]) + _FIELD_END
        # Only the fields that the match touches.
        cut = passage.rfind(_FIELD_END, 0, opens) + 1, passage.find(_FIELD_END, min(closes, end - start))
        passages[number] = part, passage[cut[0] : cut[1]]
    return passages
