"""How much each word says about where a text came from. An ordinary content word weighs 1."""

from functools import cache
from pathlib import Path

import numpy as np

from curation.leaks.scan.lookup import build_lookup, find_all
from curation.text.words import BASE, NUMBER, SOLO, Words, word_hashes

_FUNCTION_WORD, _EVERYDAY_WORD, _IDEOGRAPH, _SYLLABLE = 0.25, 0.6, 0.55, 0.3
_BY_LENGTH = np.array([0, 0.4, 0.5, 0.8, 1, 1, 1, 1, *[1.25] * 248], np.float32)
_OFTEN, _OFTEN_SHARE = 100, 0.03
_FIRST_IDEOGRAPH = 0x3400


def weigh(words: Words) -> np.ndarray:
    """Weights depend little on the benchmark, so that one of a single item is judged like any other."""
    weights = _BY_LENGTH[words.lengths]
    hashes, common = _common()
    places = find_all(build_lookup(hashes.astype(np.uint64), np.arange(len(hashes))), words.hashes.astype(np.uint64))
    np.copyto(weights, common[places], where=places >= 0)
    weights[words.flags & NUMBER > 0] = 1
    solo = np.flatnonzero(words.flags & SOLO)
    weights[solo] = np.where(words.hashes[solo] >= _FIRST_IDEOGRAPH, _IDEOGRAPH, _SYLLABLE)
    # Where a few symbols make up the benchmark, as in grids of digits, they say no more than function words.
    slots = words.hashes * np.uint32(BASE) >> 16
    everywhere = np.bincount(slots) >= max(_OFTEN, len(slots) * _OFTEN_SHARE)
    weights[everywhere[slots]] = _FUNCTION_WORD
    return weights


@cache
def _common() -> tuple[np.ndarray, np.ndarray]:
    """Function words and everyday words, which a blank line parts in the file."""
    hashes, offsets = word_hashes(Path(__file__).with_name("common_words.txt").read_text("utf-8").split("\n\n"))
    return hashes, np.repeat(np.array([_FUNCTION_WORD, _EVERYDAY_WORD], np.float32), np.diff(offsets))
