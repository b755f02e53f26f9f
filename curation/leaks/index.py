"""The benchmark as tables that the scan probes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from curation.leaks.items import Item
from curation.leaks.parts import LEAK_SHARE, find_parts
from curation.leaks.roles import Role, role_of
from curation.leaks.scan.code import Code, index_code
from curation.leaks.scan.lookup import Lookup, build_lookup, find_all, tally
from curation.leaks.scan.matches import Index
from curation.leaks.scan.rows import WholeRows, index_rows
from curation.leaks.scan.runs import RUN_WORDS, index_runs
from curation.leaks.scan.seeds import build_seeds
from curation.leaks.scan.sketch import BANDS, PERMUTATIONS, part_keys, sketch_tokens
from curation.leaks.scan.tables import PART, Tables
from curation.leaks.texts import Texts, distinct_texts
from curation.leaks.wordings import code_of
from curation.text.jit import frozen
from curation.text.words import Words
from sources.errors import CurateError
from sources.memory import uncollected

_CROWD = 4  # A band that more questions than this share picks out none of them.


@dataclass(frozen=True)
class Reference:
    """What the training data is checked against."""

    items: Sequence[Item]
    texts: Texts
    index: Index
    checked: np.ndarray  # The texts that can be found without the rest of their row.

    @classmethod
    @uncollected()
    def of(cls, items: Sequence[Item], threshold: float | None = None) -> "Reference":
        """A `threshold` under the usual share of an item lowers what makes a leak. A higher one is not applied."""
        texts = distinct_texts(items)
        if not texts.strings:
            raise CurateError("No benchmark item has any text. Check the benchmark's files and --benchmark-field.")
        parts, questions, weights = find_parts(texts, LEAK_SHARE if threshold is None else threshold)
        seeds = build_seeds(texts.words.hashes[:-1], weights, parts, questions)
        sketches = _sketches(texts.words, parts, questions)
        longest = int((parts["end"] - parts["start"]).max(initial=1))

        code, code_parts = _code(texts, len(parts))
        checked = np.r_[parts["text"][~parts["stock"]], code_parts["text"][code.parts >= 0 if code else []]]
        rows, row_parts = _whole_rows(items, texts, checked, len(parts) + len(code_parts))
        parts = np.concatenate([parts, code_parts, row_parts], dtype=PART)
        tables = Tables(texts.words, weights, parts, *sketches, longest)
        runs = index_runs(texts.run_keys)
        return cls(items, texts, frozen(Index(tables, seeds, texts.packed, runs, code, rows)), checked)

    def owners(self, part: int) -> list[Item]:
        """The items that have this part's text."""
        return [self.items[number] for number in self.texts.owners[self.index.parts[part]["text"]]]

    def wording(self, part: int) -> str:
        found, starts = self.index.parts[part], self.texts.words.starts
        first, end = self.texts.offsets[found["text"] : found["text"] + 2]
        text = self.texts.strings[found["text"]].encode(errors="replace")
        origin = self.texts.origins[found["text"]]
        low = starts[found["start"]] - origin if found["start"] > first else 0
        return text[low : starts[found["end"]] - origin if found["end"] < end else None].decode().strip()

    def items_with(self, texts: np.ndarray) -> set[int]:
        return _owning(self.texts, texts)

    def unchecked(self) -> list[str]:
        """The items that only an exact copy of their whole row can reveal."""
        checked = self.items_with(self.checked)
        return [item.name for number, item in enumerate(self.items) if number not in checked]

    def sharing_a_run(self, seen: np.ndarray) -> int:
        """How many items have one of the runs of eight words that `seen` marks by position."""
        keys = self.texts.run_keys(RUN_WORDS)
        shared = find_all(build_lookup(keys[seen], np.flatnonzero(seen)), keys) >= 0
        return len(self.items_with(self.texts.text_of[shared]))


def _sketches(words: Words, parts: np.ndarray, questions: np.ndarray) -> tuple[Lookup, Lookup, np.ndarray]:
    keys, digests = np.zeros((len(parts), BANDS), np.uint64), np.zeros((len(parts), PERMUTATIONS), np.uint8)
    part_keys(frozen(words), sketch_tokens(words), parts, np.empty(PERMUTATIONS, np.uint32), keys, digests)
    whole, graded = np.flatnonzero(parts["whole"]), np.flatnonzero(~parts["whole"] & ~parts["stock"])
    band_keys, owners = keys[graded].ravel(), np.repeat(graded, BANDS)
    telling = tally(band_keys, questions[owners])[0] <= _CROWD
    return build_lookup(keys[whole, 0], whole), build_lookup(band_keys[telling], owners[telling]), digests


def _code(texts: Texts, first_part: int) -> tuple[Code | None, np.ndarray]:
    """The blocks of code, and a part to blame for each."""
    own = np.flatnonzero(texts.has_code & ~texts.stock).tolist()
    blocks = [(text, block) for text in own for block in code_of(texts.strings[text])]
    parts = _entire(texts, [text for text, _ in blocks])
    numbers = first_part + np.arange(len(parts))
    return index_code([block for _, block in blocks], numbers, texts.questions[parts["text"]]), parts


def _whole_rows(
    items: Sequence[Item], texts: Texts, checked: np.ndarray, first_part: int
) -> tuple[WholeRows | None, np.ndarray]:
    """The rows of items that their texts may not reveal, with and without their ids, and a part to blame for each."""
    numbers = sorted(set(range(len(items))) - _owning(texts, checked) | set(texts.short_stems))
    numbers = [number for number in numbers if items[number].texts]
    wanted = {text for number in numbers for text in items[number].texts}
    place = {text: number for number, text in enumerate(texts.strings) if text in wanted}
    lines: list[bytes] = []
    blamed = []
    for item in (items[number] for number in numbers):
        shown = (
            {key: item.row[key] for key in item.row if role_of(key) is not None}
            if isinstance(item.row, dict)
            else item.row
        )
        lines += (json.dumps(row, default=str).encode() for row in (item.row, shown))
        blamed.append(min((place[text] for text in (item.main_text, *item.texts)), key=lambda n: len(texts.owners[n])))
    parts = _entire(texts, blamed)
    parts["other"] = True
    return index_rows(lines, np.repeat(first_part + np.arange(len(parts)), 2).tolist()), parts


def _owning(texts: Texts, numbers: np.ndarray) -> set[int]:
    return set(chain.from_iterable(map(texts.owners.__getitem__, np.flatnonzero(np.bincount(numbers)).tolist())))


def _entire(texts: Texts, numbers: list[int]) -> np.ndarray:
    parts = np.zeros(len(numbers), PART)
    parts["text"], parts["item"] = numbers, [texts.owners[text][0] for text in numbers]
    parts["start"], parts["end"] = texts.offsets[parts["text"]], texts.offsets[parts["text"] + 1]
    parts["other"] = texts.roles[parts["text"]] > Role.FIELD
    return parts
