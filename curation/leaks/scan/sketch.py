"""MinHash LSH keys of a stretch of words, made the same way for items and for rows."""

from collections.abc import Callable

import numpy as np
from numba.extending import overload

from curation.leaks.scan.lookup import ROLL
from curation.text.jit import inline, kernel, signed, unsigned
from curation.text.minhash import EMPTY, permutations, update
from curation.text.vectors import lowest_bit
from curation.text.words import NUMBER, POWERS, SOLO, Words

BANDS, PERMUTATIONS = 16, 64
_JACCARD = 0.38
_EXACT = NUMBER | SOLO
_SHORTEST_TOKEN = 4  # Shorter words are mostly function words, which any two texts share.


def _add_token(signature: np.ndarray, token: int) -> None:
    update(signature, token, permutations(PERMUTATIONS), PERMUTATIONS)


@overload(_add_token, jit_options={"_nrt": False, "forceinline": True})
def _compile_add_token(signature: np.ndarray, token: int) -> Callable[[np.ndarray, int], None]:
    """The permutations are compiled in, so that only the first run waits for datasketch and SciPy to load."""
    drawn = permutations(PERMUTATIONS)

    def add_token(signature: np.ndarray, token: int) -> None:
        update(signature, token, drawn, PERMUTATIONS)

    return add_token


@inline
def sign(words: Words, start: int, end: int, signature: np.ndarray) -> None:
    """A word's token is its set of letters, which swapping or doubling letters does not change."""
    for place in range(PERMUTATIONS):
        signature[place] = EMPTY
    for first in range(start, end, 63):
        chosen = 0  # Chosen first and then used, since a branch on each word's length cannot be predicted.
        for at in range(unsigned(first), unsigned(min(first + 63, end))):
            is_token = (words.flags[at] & _EXACT > 0) | (words.lengths[at] >= _SHORTEST_TOKEN)
            chosen |= signed(is_token) << signed(at) - first
        while chosen:
            at, chosen = unsigned(first + lowest_bit(chosen)), chosen & chosen - 1
            token = words.hashes[at] if words.flags[at] & _EXACT else words.letters[at]
            _add_token(signature, token)


@inline
def _two_values(signature: np.ndarray, at: int) -> np.uint64:
    return unsigned(signature[unsigned(at)]) | unsigned(signature[unsigned(at + 1)]) << unsigned(32)


@inline
def band_key(signature: np.ndarray, band: int) -> np.uint64:
    return _two_values(signature, 4 * band) * ROLL + _two_values(signature, 4 * band + 2)


@inline
def is_alike(signature: np.ndarray, digest: np.ndarray) -> bool:
    """Whether the estimate of Jaccard similarity is high enough to compare the words. A digest has a byte a value."""
    agreeing = 0
    for place in range(PERMUTATIONS):
        agreeing += np.uint8(signature[place] >> 8) == digest[place]
    return agreeing >= _JACCARD * PERMUTATIONS


@inline
def letters_key(words: Words, start: int, end: int) -> np.uint64:
    """A key for the letters alone, wherever the spaces fall."""
    joined, length = signed(0), signed(0)
    for at in range(unsigned(start), unsigned(end)):
        joined = joined * POWERS[words.lengths[at]] + words.hashes[at]
        length += words.lengths[at]
    return unsigned(np.uint32(joined)) * ROLL + unsigned(length)


@kernel
def part_keys(words: Words, parts: np.ndarray, signature: np.ndarray, keys: np.ndarray, digests: np.ndarray) -> None:
    """For a whole part its letters' key, in column 0. For any other, a key for each band, and a digest."""
    for number in range(len(parts)):
        part = parts[number]
        if part.whole:
            keys[number, 0] = letters_key(words, part.start, part.end)
        else:
            sign(words, part.start, part.end, signature)
            for band in range(BANDS):
                keys[number, band] = band_key(signature, band)
            for place in range(PERMUTATIONS):
                digests[number, place] = signature[place] >> 8
