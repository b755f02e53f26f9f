"""MinHash LSH keys of rows, and which rows share one."""

from collections.abc import Sequence

import numpy as np

from curation.duplicates.functions import Functions
from curation.duplicates.signing import PERMUTATIONS, Sketches, sign
from curation.duplicates.words import Texts
from curation.engines.local import LocalEngine, in_pieces

NO_STOCK = np.empty(0, bool)
_TOKENS_AT_ONCE = 512


def sketch(texts: Texts, functions: Functions, stock: np.ndarray = NO_STOCK) -> Sketches:
    rows = texts.rows
    found = Sketches(np.empty(rows, np.int64), np.empty((rows, functions.bands), np.uint32), np.empty(rows, np.uint32))

    def fill(start: int, end: int) -> None:
        room = np.empty(PERMUTATIONS, np.uint32), np.empty(_TOKENS_AT_ONCE, np.uint32)
        sign(
            texts.between(start, end), stock, functions.permuting, *room, Sketches(*(each[start:end] for each in found))
        )

    in_pieces(fill, rows)
    return found


def stacked(parts: Sequence[Sketches]) -> Sketches:
    return Sketches(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def sharing_a_band(bands: np.ndarray, rows: np.ndarray, *sizes: int) -> list[np.ndarray]:
    """For each size, a mask over all rows of those among `rows` that are in a bucket of at least so many."""
    masks = [np.zeros(len(bands), bool) for _ in sizes]
    numbers = rows.astype(np.uint64)

    def mark(band: int) -> None:
        ordered = np.sort(bands[rows, band].astype(np.uint64) << 32 | numbers)
        keys = ordered >> 32
        for mask, size in zip(masks, sizes, strict=True):
            firsts = np.flatnonzero(keys[size - 1 :] == keys[: max(0, len(keys) - size + 1)])
            for step in range(size):
                mask[ordered[firsts + step].astype(np.uint32)] = True

    list(LocalEngine().map(mark, range(bands.shape[1])))
    return masks
