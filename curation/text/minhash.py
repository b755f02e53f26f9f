"""datasketch's MinHash signatures, computed in bulk: bit for bit what `MinHash(hashfunc=int)` would hold."""

from functools import cache

import numpy as np

from curation.text.jit import inline, kernel

EMPTY = 0xFFFFFFFF
_SCHEME, _SEED = "affine32", 1
_MIXER = np.uint32(0x85EBCA77)


@cache
def permutations(count: int) -> np.ndarray:
    from datasketch import MinHash

    return np.ascontiguousarray(MinHash(num_perm=count, seed=_SEED, scheme=_SCHEME).permutations)


def shingles(hashes: np.ndarray, offsets: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A uint32 for each run of `size` words, with offsets by text. A shorter text is one shingle."""
    counts = np.diff(offsets)
    left = np.repeat(offsets[1:], counts) - np.arange(len(hashes))
    mixed = hashes.copy()
    for step in range(1, size):
        head = mixed[:-step]
        head[:] = np.where(left[:-step] > step, (head ^ head >> 15) * _MIXER + hashes[step:], head)
    keep = left >= np.repeat(np.minimum(counts, size), counts)
    return mixed[keep], np.concatenate([[0], np.cumsum(keep)])[offsets]


def signatures(tokens: np.ndarray, offsets: np.ndarray, num_perm: int = 128) -> np.ndarray:
    """One row of uint32 for each text's set of tokens (words or shingles). A text with none is all EMPTY."""
    result = np.full((len(offsets) - 1, num_perm), EMPTY, np.uint32)
    _sign(tokens, offsets, permutations(num_perm), result)
    return result


@inline
def update(signature: np.ndarray, token: int, permuting: np.ndarray, size: int) -> None:
    mixed = np.uint32((token ^ token >> 16) * 0x85EBCA6B)
    mixed = np.uint32((mixed ^ mixed >> 13) * 0xC2B2AE35)
    mixed = np.uint32(mixed ^ mixed >> 16)
    for place in range(size):
        signature[place] = min(signature[place], np.uint32(permuting[0, place] * mixed + permuting[1, place]))


@kernel
def _sign(tokens: np.ndarray, offsets: np.ndarray, permuting: np.ndarray, result: np.ndarray) -> None:
    for row in range(len(result)):
        for at in range(offsets[row], offsets[row + 1]):
            update(result[row], tokens[at], permuting, result.shape[1])
