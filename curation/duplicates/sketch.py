"""MinHash LSH keys of rows. The permutations and the choice of bands are datasketch's; the loop over rows is ours."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from curation.duplicates.settings import THRESHOLD
from curation.duplicates.signing import Sketches, sign
from curation.duplicates.words import Texts
from curation.text.minhash import permutations

PERMUTATIONS = 128
NO_STOCK = np.empty(0, bool)
# A false candidate costs one proof, and a missed one leaves a duplicate.
_WEIGHTS = (0.001, 0.999)


@cache
def banding(threshold: float) -> tuple[int, int]:
    """How many bands, of how many values each."""
    from datasketch import MinHashLSH

    lsh = MinHashLSH(min(threshold, THRESHOLD), PERMUTATIONS, _WEIGHTS)
    return lsh.b, lsh.r


def hash_functions(threshold: float) -> tuple[int, np.ndarray]:
    """The number of bands and the permutations, which is all that `sketch` needs, on any machine."""
    return banding(threshold)[0], permutations(PERMUTATIONS)


def sketch(texts: Texts, functions: tuple[int, np.ndarray], stock: np.ndarray = NO_STOCK) -> Sketches:
    bands, permuting = functions
    rows = texts.rows
    found = Sketches(np.empty(rows, np.int64), np.empty((rows, bands), np.uint32), np.empty(rows, np.uint32))
    sign(texts, stock, permuting, np.empty(PERMUTATIONS, np.uint32), found)
    return found


def stacked(parts: Sequence[Sketches]) -> Sketches:
    return Sketches(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def sharing_a_band(bands: np.ndarray, rows: np.ndarray, *sizes: int) -> list[np.ndarray]:
    """For each size, a mask over all rows of those among `rows` that are in a bucket of at least so many."""
    masks = [np.zeros(len(bands), bool) for _ in sizes]
    numbers = rows.astype(np.uint64)
    for band in range(bands.shape[1]):
        ordered = np.sort(bands[rows, band].astype(np.uint64) << 32 | numbers)
        keys = ordered >> 32
        for mask, size in zip(masks, sizes, strict=True):
            firsts = np.flatnonzero(keys[size - 1 :] == keys[: max(0, len(keys) - size + 1)])
            for step in range(size):
                mask[ordered[firsts + step].astype(np.uint32)] = True
    return masks
