"""MinHash LSH keys of a stretch of words, made the same way for items and for rows."""

import numpy as np

from curation.leaks.lookup import ROLL, run_key
from curation.text.jit import helper, inline, kernel
from curation.text.minhash import EMPTY, update
from curation.text.words import BASE, NUMBER, SOLO, Words

BANDS, BAND_ROWS = 16, 4
PERMUTATIONS = BANDS * BAND_ROWS
_SHORTEST_TOKEN = 4  # Shorter words are mostly function words, which any two texts share.


@helper
def sign(words: Words, start: int, end: int, permutations: np.ndarray, signature: np.ndarray) -> None:
    """A word's token is its set of letters, which swapping or doubling letters does not change."""
    for place in range(PERMUTATIONS):
        signature[place] = EMPTY
    for at in range(np.uint64(start), np.uint64(end)):
        exact = words.flags[at] & (NUMBER | SOLO)
        if exact or words.lengths[at] >= _SHORTEST_TOKEN:
            update(signature[:PERMUTATIONS], words.hashes[at] if exact else words.letters[at], permutations)


@inline
def band_key(signature: np.ndarray, band: int) -> np.uint64:
    return run_key(signature, band * BAND_ROWS, BAND_ROWS) * ROLL + np.uint64(band)


@inline
def letters_key(words: Words, start: int, end: int) -> np.uint64:
    """A key for the letters alone, wherever the spaces fall."""
    joined, length = np.int64(0), np.int64(0)
    for at in range(start, end):
        for _ in range(words.lengths[at]):
            joined *= BASE
        joined += words.hashes[at]
        length += words.lengths[at]
    return np.uint64(np.uint32(joined)) * ROLL + np.uint64(length)


@kernel
def part_keys(
    words: Words, parts: np.ndarray, permutations: np.ndarray, signature: np.ndarray, keys: np.ndarray
) -> None:
    """For a whole part its letters' key, in column 0. For any other, a key for each band."""
    for number in range(len(parts)):
        part = parts[number]
        if part.whole:
            keys[number, 0] = letters_key(words, part.start, part.end)
        else:
            sign(words, part.start, part.end, permutations, signature)
            for band in range(BANDS):
                keys[number, band] = band_key(signature, band)
