"""MinHash LSH keys of a stretch of words, made the same way for items and for rows."""

import numpy as np

from curation.leaks.scan.lookup import ROLL
from curation.text.jit import inline, kernel, signed, unsigned
from curation.text.minhash import EMPTY, permutations, scrambled
from curation.text.vectors import WINDOW, between, having, minimiser
from curation.text.words import NUMBER, POWERS, SOLO, Words

BANDS, PERMUTATIONS = 16, 64
_BAND_VALUES = PERMUTATIONS // BANDS
_JACCARD = 0.38
_EXACT = NUMBER | SOLO
_SHORTEST_TOKEN = 4  # Shorter words are mostly function words, which any two texts share.


_minimise = minimiser(lambda: permutations(PERMUTATIONS))


def sketch_tokens(words: Words) -> np.ndarray:
    tokens = np.empty(len(words.hashes), np.uint32)
    _mix_tokens(words.hashes, words.letters, words.flags, tokens)
    return tokens


@kernel
def _mix_tokens(hashes: np.ndarray, letters: np.ndarray, flags: np.ndarray, tokens: np.ndarray) -> None:
    """A word's token is its set of letters, which swapping or doubling letters does not change."""
    for at in range(unsigned(len(tokens))):
        is_exact = flags[at] & _EXACT > 0
        tokens[at] = scrambled(hashes[at] * is_exact + letters[at] * (not is_exact))


@inline
def sign(words: Words, tokens: np.ndarray, start: int, end: int, signature: np.ndarray) -> None:
    for place in range(PERMUTATIONS):
        signature[place] = EMPTY
    while start < end:
        chosen = having(words.flags, start, _EXACT) | ~between(words.lengths, start, 0, _SHORTEST_TOKEN - 1)
        _minimise(signature, tokens, start, chosen if end - start >= WINDOW else chosen & (1 << end - start) - 1)
        start += WINDOW


@inline
def _two_values(signature: np.ndarray, at: int) -> np.uint64:
    return unsigned(signature[unsigned(at)]) | unsigned(signature[unsigned(at + 1)]) << unsigned(32)


@inline
def band_key(signature: np.ndarray, band: int) -> np.uint64:
    return _two_values(signature, _BAND_VALUES * band) * ROLL + _two_values(signature, _BAND_VALUES * band + 2)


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
def part_keys(
    words: Words, tokens: np.ndarray, parts: np.ndarray, signature: np.ndarray, keys: np.ndarray, digests: np.ndarray
) -> None:
    """For a whole part its letters' key, in column 0. For any other, a key for each band, and a digest."""
    for number in range(len(parts)):
        part = parts[number]
        if part.whole:
            keys[number, 0] = letters_key(words, part.start, part.end)
        else:
            sign(words, tokens, part.start, part.end, signature)
            for band in range(BANDS):
                keys[number, band] = band_key(signature, band)
            for place in range(PERMUTATIONS):
                digests[number, place] = signature[place] >> 8
