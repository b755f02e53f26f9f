"""How much each word says about where a text came from. An ordinary content word weighs 1."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curation.leaks.roles import Role
from curation.leaks.scan.lookup import Lookup, build_lookup, find_all
from curation.leaks.texts import Texts
from curation.text.words import NUMBER, SOLO, word_hashes

# Kinds of word. A symbol is a number, a lone letter or a LaTeX command. A task word is one that instructions use.
FUNCTION, EVERYDAY, TASK, MATHS, SYMBOL = 1, 2, 4, 8, 16

MATHS_SHARE = 0.25  # Of symbols among the words of a text that is mostly known by its formulas.

_FUNCTION_WORD, _EVERYDAY_WORD, _IDEOGRAPH, _SYLLABLE = 0.25, 0.6, 0.55, 0.3
_SMALL_NUMBER, _COMMAND, _IN_AN_ANSWER = 0.5, 0.5, 0.3
_BY_LENGTH = np.array([0, 0.4, 0.5, 0.8, 1, 1, 1, 1, *[1.25] * 248], np.float32)
_SMALL_DIGITS = 2
_OFTEN, _OFTEN_SHARE, _SAMPLE = 100, 0.03, 200_000
_FIRST_IDEOGRAPH = 0x3400
_BACKSLASH, _TAB, _RETURN = b"\\tr"


class Weighed(NamedTuple):
    """Arrays by word."""

    weights: np.ndarray
    kinds: np.ndarray


def weigh(texts: Texts) -> Weighed:
    """Weights depend little on the benchmark, so that one of a single item is judged like any other."""
    hashes, lengths, flags = texts.words.hashes[:-1], texts.words.lengths[:-1], texts.words.flags[:-1]
    kinds = np.maximum(find_all(_listed(), hashes.astype(np.uint64)), 0).astype(np.uint8)
    weights = _BY_LENGTH[lengths]
    np.copyto(weights, _EVERYDAY_WORD, where=kinds & EVERYDAY > 0)
    np.copyto(weights, _FUNCTION_WORD, where=kinds & FUNCTION > 0)
    solo = np.flatnonzero(flags & SOLO)
    weights[solo] = np.where(hashes[solo] >= _FIRST_IDEOGRAPH, _IDEOGRAPH, _SYLLABLE)

    numbers, commands = np.flatnonzero(flags & NUMBER), _commands(texts)
    weights[commands] = _COMMAND
    kinds[np.r_[numbers, commands]] = SYMBOL
    kinds[(lengths == 1) & (kinds & FUNCTION == 0) & (flags & SOLO == 0)] = SYMBOL
    symbols = np.flatnonzero(kinds == SYMBOL)
    # In prose any number says much. Among many symbols, a small one says little.
    is_maths = np.bincount(texts.text_of[symbols], minlength=len(texts.strings)) >= MATHS_SHARE * np.diff(texts.offsets)
    is_weak = (lengths[numbers] <= _SMALL_DIGITS) & is_maths[texts.text_of[numbers]]
    weights[numbers] = np.where(is_weak, _SMALL_NUMBER, 1)
    # Where a few symbols make up the benchmark, as in grids of digits, they say no more than function words.
    sample = hashes[:: 1 + len(hashes) // _SAMPLE]
    words, counts = np.unique(sample, return_counts=True)
    for word in words[counts >= max(_OFTEN, len(sample) * _OFTEN_SHARE)]:
        weights[hashes == word] = _FUNCTION_WORD
    # Different problems share the arithmetic of their answers.
    weights[symbols[texts.roles[texts.text_of[symbols]] > Role.FIELD]] *= _IN_AN_ANSWER
    return Weighed(weights, kinds)


def _commands(texts: Texts) -> np.ndarray:
    """The words that follow a backslash. Those such as \\theta have lost their first letter to an escape."""
    slashes, starts = np.flatnonzero(texts.packed == _BACKSLASH), texts.words.starts
    following = np.searchsorted(starts, (slashes + 1).astype(starts.dtype))
    gaps = starts[following] - slashes - 1
    is_command = (gaps == 0) | ((gaps == 1) & np.isin(texts.packed[slashes + 1], (_TAB, _RETURN)))
    return following[is_command & (following < len(starts) - 1)]


@cache
def _listed() -> Lookup:
    """From a word to its kinds. Each file has two lists, parted by a blank line."""
    files = (Path(__file__).with_name(name).read_text("utf-8") for name in ("common_words.txt", "task_words.txt"))
    hashes, offsets = word_hashes(words for file in files for words in file.split("\n\n"))
    words, places = np.unique(hashes, return_inverse=True)
    kinds = np.zeros(len(words), int)
    np.bitwise_or.at(kinds, places, np.repeat([FUNCTION, EVERYDAY, TASK, MATHS], np.diff(offsets)))
    return build_lookup(words.astype(np.uint64), kinds)
