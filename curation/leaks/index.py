"""The benchmark as tables that the scan probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from curation.leaks.items import Item
from curation.leaks.parts import find_parts
from curation.leaks.scan.lookup import Lookup, build_lookup, find_all, tally
from curation.leaks.scan.seeds import build_seeds
from curation.leaks.scan.sketch import BANDS, PERMUTATIONS, part_keys
from curation.leaks.scan.tables import RUN_WORDS, Index
from curation.leaks.texts import Texts
from curation.text.words import Words
from sources.errors import CurateError

_CROWD = 4  # A band that more parts than this share picks out none of them.


@dataclass(frozen=True)
class Reference:
    """What the training data is checked against."""

    items: Sequence[Item]
    texts: Texts
    index: Index

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Reference":
        texts, weights, parts = find_parts(items)
        if parts["stock"].all():
            raise CurateError(
                "No benchmark item has three words to look for, so nothing can be checked. Check the benchmark's "
                "files and --benchmark-field."
            )
        sizes = parts["end"] - parts["start"]
        steps = np.zeros(len(weights) + 1, np.int32)
        steps[parts["start"]] += np.arange(1, len(parts) + 1, dtype=np.int32)
        steps[parts["end"]] -= np.arange(1, len(parts) + 1, dtype=np.int32)
        part_of = np.cumsum(steps[:-1], dtype=np.int32) - 1
        seeds = build_seeds(texts.words.hashes[:-1], weights, parts, part_of)
        runs = build_lookup(texts.run_keys(RUN_WORDS), np.arange(len(weights)))
        sketches = _sketches(texts.words, parts)
        index = Index(texts.words, weights, parts, seeds, *sketches, runs, int(sizes.max()))
        return cls(items, texts, _frozen(index))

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
        return {number for text in np.flatnonzero(np.bincount(texts)).tolist() for number in self.texts.owners[text]}

    def unchecked(self) -> list[str]:
        """The items with no text long enough to look for."""
        parts = self.index.parts
        checked = self.items_with(parts["text"][~parts["stock"]])
        return [item.name for number, item in enumerate(self.items) if number not in checked]

    def sharing_a_run(self, seen: np.ndarray) -> int:
        """How many items have one of the runs of eight words that `seen` marks by position."""
        keys = self.texts.run_keys(RUN_WORDS)
        shared = find_all(build_lookup(keys[seen], np.flatnonzero(seen)), keys) >= 0
        return len(self.items_with(self.texts.text_of[shared]))


def _sketches(words: Words, parts: np.ndarray) -> tuple[Lookup, Lookup, np.ndarray]:
    keys, digests = np.zeros((len(parts), BANDS), np.uint64), np.zeros((len(parts), PERMUTATIONS), np.uint8)
    part_keys(words, parts, np.empty(PERMUTATIONS, np.uint32), keys, digests)
    whole, graded = np.flatnonzero(parts["whole"]), np.flatnonzero(~parts["whole"] & ~parts["stock"])
    band_keys, owners = keys[graded].ravel(), np.repeat(graded, BANDS)
    telling = tally(band_keys, owners)[0] <= _CROWD
    return build_lookup(keys[whole, 0], whole), build_lookup(band_keys[telling], owners[telling]), digests


def _frozen(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_frozen, value))
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value
