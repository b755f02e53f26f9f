"""The hash functions of a sketch. datasketch draws the permutations, and its `MinHashLSH` chooses the bands."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numba.extending import overload

from curation.duplicates.settings import THRESHOLD
from curation.duplicates.signing import PERMUTATIONS
from curation.text.jit import kernel
from curation.text.minhash import permutations

# A false candidate costs one proof, and a missed one leaves a duplicate.
_WEIGHTS = (0.001, 0.999)


class Functions(NamedTuple):
    bands: int
    permuting: np.ndarray


@cache
def hash_functions(threshold: float) -> Functions:
    if threshold != THRESHOLD:
        return _from_datasketch(threshold)
    permuting = np.empty((2, PERMUTATIONS), np.uint32)
    return Functions(_usual(permuting), permuting)


def _from_datasketch(threshold: float) -> Functions:
    from datasketch import MinHashLSH

    return Functions(MinHashLSH(threshold, PERMUTATIONS, _WEIGHTS).b, permutations(PERMUTATIONS))


def _fill(permuting: np.ndarray) -> int:
    bands, permuting[:] = _from_datasketch(THRESHOLD)
    return bands


@overload(_fill, jit_options={"_nrt": False})
def _compile_fill(permuting: np.ndarray) -> Callable[[np.ndarray], int]:
    """The usual functions are compiled in, so that only the first run waits for datasketch and SciPy to load."""
    bands, drawn = _from_datasketch(THRESHOLD)

    def fill(permuting: np.ndarray) -> int:
        for place in range(PERMUTATIONS):
            permuting[0, place], permuting[1, place] = drawn[0, place], drawn[1, place]
        return bands

    return fill


@kernel
def _usual(permuting: np.ndarray) -> int:
    return _fill(permuting)
