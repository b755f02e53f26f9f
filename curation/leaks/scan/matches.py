"""All the detectors over one block's rows, and which item each passage is blamed on."""

from typing import NamedTuple

import numpy as np

from curation.leaks.scan.code import Code, Copies, find_code
from curation.leaks.scan.detect import CODE, MATCH, ROW, detect
from curation.leaks.scan.formulas import goes_on, has_formula
from curation.leaks.scan.rows import WholeRows, find_rows
from curation.leaks.scan.runs import Runs
from curation.leaks.scan.seeds import Seeds, find_leads
from curation.leaks.scan.tables import Tables
from curation.text.words import ROW_END, Words

_RIVALS = 64
_SPARE_WORDS, _SPARE_BYTES = 4, 12  # Around a match, for what the formula has before its first word and after its last.
_TAIL_BYTES = 24
_ROW_END = bytes([ROW_END])


class Index(NamedTuple):
    """All that a scan needs to know of the benchmark."""

    tables: Tables
    seeds: Seeds
    text: np.ndarray  # Each of its texts ends as a row does.
    runs: Runs
    code: Code | None
    rows: WholeRows | None

    @property
    def parts(self) -> np.ndarray:
        return self.tables.parts

    @property
    def weights(self) -> np.ndarray:
        return self.tables.weights


def find_matches(index: Index, text: np.ndarray, words: Words, offsets: np.ndarray) -> np.ndarray:
    """In order of position. What is found in a row does not depend on the rows around it."""
    matches = detect(index.tables, words, offsets, find_leads(index.seeds, words.hashes[:-1], offsets))
    matches = matches[_formulas_agree(index, matches, text, words, offsets)]
    found = [matches]
    if index.code:
        found.append(_in_words(find_code(index.code, text), words, offsets))
    if index.rows:
        copies = find_rows(index.rows, text, words, offsets)
        found.append(np.array([(row, part, 1, *offsets[row : row + 2], ROW) for row, part in copies], MATCH))
    return _blame(np.concatenate(found, dtype=MATCH), index.parts)


def _in_words(copies: Copies, words: Words, offsets: np.ndarray) -> np.ndarray:
    matches = np.empty(len(copies.parts), MATCH)
    matches["part"], matches["score"], matches["detector"] = copies.parts, copies.scores, CODE
    matches["start"] = np.searchsorted(words.starts, copies.starts.astype(np.uint32))
    matches["end"] = np.searchsorted(words.starts, copies.ends.astype(np.uint32), "right")
    matches["row"] = np.searchsorted(offsets, matches["end"] - 1, "right") - 1
    return matches


def _formulas_agree(
    index: Index, matches: np.ndarray, text: np.ndarray, words: Words, offsets: np.ndarray
) -> np.ndarray:
    agree = ~index.parts["formula"][matches["part"]]
    if agree.all():
        return agree
    asked = matches[~agree]
    parts, ours = index.parts[asked["part"]], index.tables.words.starts
    unmatched = np.maximum(parts["end"] - parts["start"] - (asked["end"] - asked["start"]), 0)
    margin = np.where(parts["whole"], 0, unmatched + _SPARE_WORDS)
    first = np.maximum(asked["start"] - margin, offsets[asked["row"]])
    last = np.minimum(asked["end"] + margin, offsets[asked["row"] + 1])
    tails = np.where(parts["whole"], words.starts[asked["end"] - 1], len(text))
    spans = ours[parts["start"]], ours[parts["end"]], words.starts[first], words.starts[last], tails
    verdicts = []
    for opens, closes, start, end, tail in zip(*(column.tolist() for column in spans), strict=True):
        item, rest = _stretch(index.text, opens, closes), text[tail : tail + _TAIL_BYTES].tobytes()
        verdicts.append(not goes_on(item, rest) and has_formula(item, _stretch(text, start, end)))
    agree[~agree] = verdicts
    return agree


def _stretch(text: np.ndarray, start: int, end: int) -> bytes:
    """With the signs and markup that touch its first word, and nothing of the next row."""
    before = text[max(0, start - _SPARE_BYTES) : start].tobytes().rpartition(_ROW_END)[2]
    return before.rpartition(b" ")[2].rpartition(b"\n")[2] + text[start:end].tobytes().partition(_ROW_END)[0]


def _blame(matches: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Where several items match one passage keep the best, and keep one match for each item in a row."""
    if len(matches) < 2:
        return matches
    matches = matches[np.lexsort((matches["start"], matches["row"]))]
    stock = parts["stock"][matches["part"]]
    start, end = matches["start"], matches["end"]
    merit = np.round(matches["score"].astype(float), 3) + (end - start) * 1e-12
    merit -= 1e-6 * (matches["detector"] >= CODE)  # The same words are a plainer finding than the same shapes.
    beaten = np.zeros(len(matches), bool)
    for gap in range(1, _RIVALS):
        left, right = slice(None, -gap), slice(gap, None)
        overlap = np.minimum(end[left], end[right]) - start[right]
        if not (overlap > 0).any():
            break
        overlap[stock[left] | stock[right]] = 0
        for one, other in ((left, right), (right, left)):
            beaten[one] |= (2 * overlap > end[one] - start[one]) & (merit[other] > merit[one])
    matches, merit, stock = matches[~beaten], merit[~beaten], stock[~beaten]
    blamed = np.where(stock, -1 - matches["part"], parts["item"][matches["part"]])
    order = np.lexsort((-merit, parts["other"][matches["part"]], blamed, matches["row"]))
    is_first = np.r_[True, (np.diff(matches["row"][order]) != 0) | (np.diff(blamed[order]) != 0)]
    return matches[np.sort(order[is_first])]
