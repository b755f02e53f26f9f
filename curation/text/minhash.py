"""datasketch's MinHash signatures, computed in bulk: bit for bit what `MinHash(hashfunc=int)` would hold."""

from functools import cache

import numpy as np

from curation.text.jit import inline

EMPTY = 0xFFFFFFFF
_SCHEME, _SEED = "affine32", 1


@cache
def permutations(count: int) -> np.ndarray:
    from datasketch import MinHash

    return np.ascontiguousarray(MinHash(num_perm=count, seed=_SEED, scheme=_SCHEME).permutations)


@inline
def scrambled(token: int) -> np.uint32:
    """MurmurHash3's last step, which datasketch applies before it permutes."""
    mixed = np.uint32((token ^ token >> 16) * 0x85EBCA6B)
    mixed = np.uint32((mixed ^ mixed >> 13) * 0xC2B2AE35)
    return np.uint32(mixed ^ mixed >> 16)
