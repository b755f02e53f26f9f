"""The classic measure of overlap: runs of eight words that the benchmark has too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import (
    Lookup,
    build_filter,
    build_lookup,
    find_all,
    run_key,
    sifter,
)
from curation.text.jit import kernel
from curation.text.vectors import having
from curation.text.words import FIELD, Words

RUN_WORDS = 8
# Every run holds one of the shorter runs that start at each fourth word, so only those need be tried first.
_STRIDE = 4
_CORE_WORDS = RUN_WORDS - _STRIDE + 1
_run_key, _sift = run_key(RUN_WORDS), sifter(_CORE_WORDS, _STRIDE)
_WITHIN_A_RUN = (1 << RUN_WORDS - 1) - 1


class Runs(NamedTuple):
    cores: Lookup
    firsts: Lookup  # From a run to the position where it first occurs.


def index_runs(keys_of: Callable[[int], np.ndarray]) -> Runs:
    """`keys_of` gives the key of the run of some size from each of the benchmark's words."""
    keys = keys_of(RUN_WORDS)
    return Runs(build_filter(keys_of(_CORE_WORDS)), build_lookup(keys, np.arange(len(keys))))


def shared_runs(runs: Runs, words: Words) -> np.ndarray:
    """The positions in the benchmark of the runs that occur."""
    cores, keys = np.empty(len(words.hashes) // _STRIDE + 1, np.int32), np.empty(len(words.hashes), np.uint64)
    places = find_all(runs.firsts, keys[: _likely_runs(words.hashes[:-1], words.flags, runs.cores, cores, keys)])
    return places[places >= 0]


@kernel
def _likely_runs(hashes: np.ndarray, flags: np.ndarray, known: Lookup, cores: np.ndarray, keys: np.ndarray) -> int:
    """Write the key of each run that lies within a field and holds a core that the benchmark may have."""
    count = 0
    for core in range(_sift(hashes, known, cores)):
        for at in range(max(0, cores[core] + 1 - _STRIDE), min(cores[core], len(hashes) - RUN_WORDS) + 1):
            keys[count] = _run_key(hashes, at)
            count += having(flags, at + 1, FIELD) & _WITHIN_A_RUN == 0
    return count
