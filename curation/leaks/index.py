"""The benchmark as tables that the scan probes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from curation.leaks.items import Item
from curation.leaks.lookup import Lookup, build_lookup, run_keys, tally
from curation.leaks.parts import Texts, find_parts
from curation.leaks.sketch import BANDS, PERMUTATIONS, part_keys
from curation.text.minhash import permutations
from curation.text.words import Words
from sources.errors import CurateError

SEED_WORDS, RUN_WORDS, NEIGHBOURS = 3, 8, 5
SUPPORT_BITS = 3
_SEED_MASS = 1.2
_CROWD = 4  # A key that more parts than this share picks out none of them.


class Index(NamedTuple):
    """Only arrays, and those read-only as Ray hands them over, so that one compiled scan serves everywhere."""

    words: Words
    weights: np.ndarray
    part_of: np.ndarray  # By word.
    parts: np.ndarray
    seeds: Lookup  # From three words to their position, and how many neighbours must agree too.
    wholes: Lookup  # From the letters of a short part to the part.
    bands: Lookup  # From a MinHash band to a part.
    runs: Lookup  # From eight words to the position where they first occur.
    permutations: np.ndarray
    longest: int


@dataclass(frozen=True)
class Reference:
    """What the training data is checked against."""

    items: Sequence[Item]
    texts: Texts
    index: Index
    _run_places: np.ndarray
    _run_firsts: np.ndarray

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
        seeds = _seeds(texts.words, weights, parts, part_of)

        places = texts.fits(RUN_WORDS).astype(np.int32)
        keys = run_keys(texts.words.hashes, RUN_WORDS)[places]
        first, _, fresh = tally(keys, np.zeros(len(keys), np.int32))
        runs = build_lookup(keys[fresh], places[fresh])

        permuting = permutations(PERMUTATIONS).copy()
        wholes, bands = _sketches(texts.words, parts, permuting)
        index = Index(texts.words, weights, part_of, parts, seeds, wholes, bands, runs, permuting, int(sizes.max()))
        _freeze(index)
        return cls(items, texts, index, places, places[first])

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
        return {number for text in np.unique(texts).tolist() for number in self.texts.owners[text]}

    def unchecked(self) -> list[str]:
        """The items with no text long enough to look for."""
        parts = self.index.parts
        checked = self.items_with(parts["text"][~parts["stock"]])
        return [item.name for number, item in enumerate(self.items) if number not in checked]

    def sharing_a_run(self, seen: np.ndarray) -> int:
        """How many items have one of the runs of eight words that `seen` marks by position."""
        return len(self.items_with(self.texts.text_of[self._run_places[seen[self._run_firsts]]]))


def _seeds(words: Words, weights: np.ndarray, parts: np.ndarray, part_of: np.ndarray) -> Lookup:
    """Each part's telling runs of three words. A part that has none keeps the best that it has."""
    places = np.flatnonzero((part_of[:-2] == part_of[2:]) & (part_of[2:] >= 0))
    keys = run_keys(words.hashes, SEED_WORDS)[places]
    _, crowd, fresh = tally(keys, part_of[places])
    places, keys, crowd = places[fresh], keys[fresh], crowd[fresh]
    owners = part_of[places]
    mass = weights[places] + weights[places + 1] + weights[places + 2]
    merit = (mass + np.float32(0.1)) / crowd.astype(np.float32)
    best = np.maximum.reduceat(merit, np.searchsorted(owners, np.arange(len(parts))))
    chosen = ((mass >= _SEED_MASS) & (crowd <= 2 * _CROWD)) | (merit == best[owners])
    places, keys, owners = places[chosen], keys[chosen], owners[chosen]

    # Long parts meet more of their seeds by chance and cost more to verify, so they ask for more support.
    sizes = parts["end"] - parts["start"]
    before, after = places - parts["start"][owners], parts["end"][owners] - places - SEED_WORDS
    room = np.minimum(before, NEIGHBOURS) + np.minimum(after, NEIGHBOURS)
    support = np.minimum((3 + (sizes > 60) + 2 * (sizes > 200))[owners], room * 3 // 5)
    return build_lookup(keys, places << SUPPORT_BITS | support)


def _sketches(words: Words, parts: np.ndarray, permuting: np.ndarray) -> tuple[Lookup, Lookup]:
    keys = np.zeros((len(parts), BANDS), np.uint64)
    part_keys(words, parts, permuting, np.empty(PERMUTATIONS, np.uint32), keys)
    whole, graded = np.flatnonzero(parts["whole"]), np.flatnonzero(~parts["whole"] & ~parts["stock"])
    band_keys, owners = keys[graded].ravel(), np.repeat(graded, BANDS)
    telling = tally(band_keys, owners)[1] <= _CROWD
    return build_lookup(keys[whole, 0], whole), build_lookup(band_keys[telling], owners[telling])


def _freeze(value: Any) -> None:
    if isinstance(value, tuple):
        for member in value:
            _freeze(member)
    elif isinstance(value, np.ndarray):
        value.flags.writeable = False
