"""A benchmark's code under other names: the same shapes, with each name changed in the same way throughout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curation.leaks.scan.lookup import Lookup, bucket, build_lookup, may_hold, sums, tally
from curation.leaks.scan.tokens import (
    END,
    FIRST_ANCHOR,
    NAME,
    NUMERAL,
    QUOTE,
    SHAPE_BITS,
    Tokens,
    is_in_a_name,
    tokenize,
)
from curation.text.folds import NAME_BASE, NAME_MASK, name_hash
from curation.text.jit import frozen, helper, kernel, signed, unsigned
from curation.text.vectors import WINDOW, between, lowest_bit
from curation.text.words import ROW_END, pack

_SEED_TOKENS, _CHAIN_TOKENS = 14, 16
_FEWEST_TOKENS, _FEWEST_SEEDS = 30, 2
_FEWEST_NAMES, _MOST_NAMES = 0.15, 0.75  # As shares of a block's tokens. Beyond these it is data, or prose.
_CROWD, _IDIOM_SHARE = 4, 0.25  # A seed that more questions have is an idiom.
# A leak has most of the block's tokens, and nearly all of a small block's. Or it has a long stretch of its own ones.
_SHARE, _SMALL_SHARE, _SMALL_TOKENS, _STRETCH_TOKENS = 0.7, 0.9, 55, 160
_MISMATCH_COST, _BREAK_COST = 4, 2  # In tokens.
_NAME_SLOTS, _BLOCK_SHIFT = 64, 32
_KEYWORDS = "if else elif for while do in not and or is return break continue true false True False None null nil"
_LOGIC = "if", "for", "while"
_OURS, _THEIRS, _LENGTH, _MISMATCHES = range(4)  # What is noted of each chain.


class Code(NamedTuple):
    """A benchmark's blocks of code."""

    tokens: Tokens
    spellings: np.ndarray  # By token, a hash. It is negative for a name that may be changed.
    seeds: Lookup  # To the bits of a block, and of the token at which the seed ends.
    offsets: np.ndarray  # By block: its first token.
    required: np.ndarray  # By block: how many tokens make a leak.
    parts: np.ndarray  # By block: the part to blame, or -1 if it is too slight to look for.


class Copies(NamedTuple):
    parts: np.ndarray
    scores: np.ndarray
    starts: np.ndarray  # In bytes.
    ends: np.ndarray


def index_code(blocks: Sequence[str], parts: np.ndarray, questions: np.ndarray) -> Code | None:
    """The blocks of one question are adjacent."""
    if not blocks:
        return None
    tokens = frozen(tokenize(pack(blocks)[0]))
    offsets = np.flatnonzero(tokens.shapes == END) + 1
    ends, keys = _seeds(tokens.shapes)
    block = np.searchsorted(offsets, ends, "right") - 1
    crowd, is_first = tally(keys, questions[block], block)
    is_own = is_first & (crowd <= _CROWD)

    def count(seeds: np.ndarray | None) -> np.ndarray:
        return np.bincount(block, seeds, len(blocks))

    sizes, names = np.diff(offsets) - 1, sums(tokens.shapes == NAME, offsets[:-1], offsets[1:])
    is_code = (sizes >= _FEWEST_TOKENS) & (names >= _FEWEST_NAMES * sizes) & (names <= _MOST_NAMES * sizes)
    is_code &= count(is_own) >= _FEWEST_SEEDS
    if not is_code.any():
        return None
    required = np.maximum(_SHARE * sizes, np.minimum(_SMALL_SHARE * sizes, _SMALL_TOKENS))
    required = np.where(
        count(crowd > _CROWD) <= _IDIOM_SHARE * count(None), np.minimum(required, _STRETCH_TOKENS), required
    )
    chosen = is_own & is_code[block]
    seeds = build_lookup(keys[chosen], block[chosen] << _BLOCK_SHIFT | ends[chosen])
    return Code(tokens, _spellings(tokens), seeds, offsets, required, np.where(is_code, parts, -1))


def find_code(code: Code, text: np.ndarray) -> Copies:
    """The copies in a buffer of rows."""
    tokens, pairings = frozen(tokenize(text)), np.empty((2, _NAME_SLOTS, 2), np.int64)
    room = len(tokens.shapes) // _CHAIN_TOKENS
    while True:
        chains, reached = np.empty((room, 4), np.int64), np.zeros(len(code.parts), np.int64)
        count = _chains(code.seeds, code.tokens.shapes, code.spellings, tokens, pairings, reached, chains)
        if count <= room:
            break
        room = count
    if not count:
        return Copies(*np.empty((4, 0), int))
    block = np.searchsorted(code.offsets, chains[:count, _OURS], "right") - 1
    order = np.lexsort((chains[:count, _THEIRS], block))
    block, (ours, theirs, lengths, mismatches) = block[order], chains[order].T
    sizes = np.diff(code.offsets)[block] - 1
    fields = np.searchsorted(np.flatnonzero(tokens.shapes == END), theirs)
    # The chains of one block that lie close together in one field make one copy.
    is_new = np.r_[True, (np.diff(block) != 0) | (np.diff(fields) != 0) | (np.diff(theirs) > sizes[1:])]
    copy, firsts = np.cumsum(is_new) - 1, np.flatnonzero(is_new)
    worth = 1 - (_MISMATCH_COST * mismatches + _BREAK_COST) / lengths
    covered = np.minimum(_covered(copy, ours, lengths, worth), _covered(copy, theirs, lengths, worth)) + _BREAK_COST
    is_leak = covered >= code.required[block[firsts]]
    last = np.maximum.reduceat(theirs + lengths - 1, firsts)[is_leak]
    firsts = firsts[is_leak]
    scores = np.minimum(covered[is_leak] / sizes[firsts], 1)
    return Copies(code.parts[block[firsts]], scores, tokens.starts[theirs[firsts]], tokens.starts[last])


def _covered(copy: np.ndarray, starts: np.ndarray, lengths: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """For each copy the worth of the tokens that its chains cover, each token counted once."""
    order = np.lexsort((-lengths, starts, copy))
    starts = (copy[order] << 32) + starts[order]
    ends = starts + lengths[order]
    fresh = ends - np.maximum(starts, np.r_[0, np.maximum.accumulate(ends)[:-1]])
    return np.bincount(copy[order], np.maximum(fresh, 0) * worth[order])


def _seeds(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens at which seeds end, and their keys."""
    ends = np.flatnonzero(shapes[_SEED_TOKENS:] >= FIRST_ANCHOR) + _SEED_TOKENS
    keys, is_whole = np.zeros(len(ends), np.uint64), np.ones(len(ends), bool)
    for back in range(_SEED_TOKENS - 1, -1, -1):
        keys = keys << unsigned(SHAPE_BITS) | shapes[ends - back]
        is_whole &= shapes[ends - back] != END
    return ends[is_whole], keys[is_whole]


def _spellings(tokens: Tokens) -> np.ndarray:
    """A name may be changed unless it is a keyword, or stands in a string of a block that has no logic.

    Lists of assertions or of data have few shapes, so only their strings and numbers tell them apart.
    """
    spellings = np.empty(len(tokens.shapes), np.int64)
    _spell(tokens, spellings)
    lines = np.searchsorted(np.flatnonzero(np.isin(tokens.text, (ord("\n"), ROW_END))), tokens.starts)
    quotes = np.r_[0, np.cumsum(tokens.shapes == QUOTE)]
    in_a_string = (quotes[:-1] - quotes[np.searchsorted(lines, lines)]) % 2 == 1
    is_keyword = np.isin(spellings, [name_hash(keyword) for keyword in _KEYWORDS.split()])
    block = np.cumsum(tokens.shapes == END)
    has_logic = np.bincount(block, np.isin(spellings, [name_hash(word) for word in _LOGIC]) & ~in_a_string) > 0
    return np.where((tokens.shapes == NAME) & (has_logic[block] | ~in_a_string) & ~is_keyword, ~spellings, spellings)


@helper
def _spelling(tokens: Tokens, token: int) -> int:
    at, shape = signed(tokens.starts[token]), tokens.shapes[token]
    hashed = signed(0 if shape == QUOTE else tokens.text[at])
    while NAME <= shape <= NUMERAL and is_in_a_name(tokens.text[at + 1]):
        at += 1
        hashed = (hashed * NAME_BASE + tokens.text[at]) & NAME_MASK
    return hashed


@kernel
def _spell(tokens: Tokens, spellings: np.ndarray) -> None:
    for token in range(len(spellings)):
        spellings[token] = _spelling(tokens, token)


@helper
def _mismatches(spellings: np.ndarray, i: int, tokens: Tokens, j: int, length: int, pairings: np.ndarray) -> int:
    """The tokens of a chain that renaming does not explain, or -1 if they are too many.

    A name's latest pairing holds, as scopes come and go.
    """
    for slot in range(_NAME_SLOTS):
        pairings[0, slot, 0] = pairings[1, slot, 0] = -1
    count = 0
    for step in range(length):
        ours, theirs = spellings[i + step], _spelling(tokens, j + step)
        differs = ours >= 0 and ours != theirs
        for side in range(2 if ours < 0 else 0):
            name, other = (theirs, ~ours) if side else (~ours, theirs)
            pairing = pairings[side, name & _NAME_SLOTS - 1]
            differs |= pairing[0] == name and pairing[1] != other
            pairing[0], pairing[1] = name, other
        count += differs
        if 2 * _MISMATCH_COST * count >= length:
            return -1
    return count


@kernel
def _chains(
    seeds: Lookup,
    ours: np.ndarray,
    spellings: np.ndarray,
    tokens: Tokens,
    pairings: np.ndarray,
    reached: np.ndarray,
    chains: np.ndarray,
) -> int:
    """Note the runs of equal shapes that pass through a seed. The count goes on past the room for them.

    `reached` is where each block's last chain ended. Without it, like lines would each be paired with all the others.
    """
    theirs = tokens.shapes
    count = failed_until = failed_shift = signed(0)
    for window in range(_SEED_TOKENS, len(theirs), WINDOW):
        anchors = between(theirs, window, FIRST_ANCHOR, 1 << SHAPE_BITS)  # The array has room past its end.
        while anchors and window + lowest_bit(anchors) < len(theirs):
            j, anchors = window + lowest_bit(anchors), anchors & anchors - 1
            key = unsigned(0)
            for at in range(j + 1 - _SEED_TOKENS, j + 1):
                key = key << unsigned(SHAPE_BITS) | unsigned(theirs[unsigned(at)])
            if not may_hold(seeds, key):
                continue
            for entry in bucket(seeds, key):
                block, i = seeds.entries[entry, 1] >> _BLOCK_SHIFT, signed(np.uint32(seeds.entries[entry, 1]))
                has_failed = j < failed_until and j - i == failed_shift
                if seeds.entries[entry, 0] != signed(key) or j < reached[block] or has_failed:
                    continue
                back, ahead = _SEED_TOKENS - 1, 1
                while ours[i - back - 1] == theirs[j - back - 1] != END:
                    back += 1
                while ours[i + ahead] == theirs[j + ahead] != END:
                    ahead += 1
                length = back + ahead
                if length < _CHAIN_TOKENS:
                    continue
                mismatches = _mismatches(spellings, i - back, tokens, j - back, length, pairings)
                if mismatches < 0:
                    failed_until, failed_shift = j + ahead, j - i
                    continue
                if count < len(chains):
                    chains[count, _OURS], chains[count, _THEIRS] = i - back, j - back
                    chains[count, _LENGTH], chains[count, _MISMATCHES] = length, mismatches
                count, reached[block] = count + 1, j + ahead
    return count
