"""How much of one part of an item is present in a stretch of a row. Every candidate is verified here."""

from typing import Any, NamedTuple

import numpy as np

from curation.leaks.scan.tables import ANYWHERE, AS_A_SENTENCE
from curation.text.jit import helper, inline, signed, unsigned
from curation.text.vectors import count_bits
from curation.text.words import ASKED, BASE, CAPITAL, FIELD, LINE, NUMBER, PARAGRAPH, POWERS, SOLO, STOP, Words

# What a word of the item earns when the row has, in its place, a misspelling, another name or number, or any word.
_MISSPELT, _SWAPPED, _REPLACED = 0.9, 0.75, 0.4
# Words of the item and of the row to step over, in the order tried, to get back in step after an edit.
_SKIPS = np.array([(1, 1), (0, 1), (1, 0), (2, 2), (1, 2), (2, 1), (0, 2), (2, 0), (3, 3), (0, 3), (3, 0)])
_CHAIN_WORDS, _CHAIN_MASS = 3, 1.8  # A chain with less of either is chance.
_EDIT_COST = 0.5  # For each break or shift. Strangers on one subject agree in fragments; a copy keeps in step.
_PASSAGE_MASS = 40  # One chain this heavy is a leak, however long the item.
_TRIES, _LOOK_BACK, _TRUSTED_WORDS = 8, 20, 28
_PROMISING_SHARE, _PROMISING_MASS = 0.25, 9
_PAIR_SLOTS = 1024  # In a table this sparse, a miss is a branch that can be predicted.
_EVIDENCE, _LONGER_THAN_A_PHRASE = 4.5, 9
_BAG_OF_ITEM, _BAG_OF_ROW, _BAG_MASS = 0.85, 0.7, 6


class Scratch(NamedTuple):
    """Room for one comparison. All but `heads` go by word of the part."""

    credit: np.ndarray
    trial: np.ndarray
    links: np.ndarray
    heads: np.ndarray


def make_scratch(longest: int) -> Scratch:
    credit, trial = np.empty((2, longest), np.float32)
    return Scratch(credit, trial, np.empty(longest, np.int32), np.empty(max(4 * longest, _PAIR_SLOTS), np.int32))


@inline
def _misspelt(item: Words, i: int, row: Words, j: int, strict: bool) -> bool:
    length, other = signed(item.lengths[i]), signed(row.lengths[j])
    if abs(length - other) > 1 or max(length, other) < 4 + strict or (item.flags[i] | row.flags[j]) & NUMBER:
        return False
    changed = signed(item.letters[i] ^ row.letters[j])
    others = changed & changed - 1
    if strict:  # No letter for another, since Iceland is not a misspelling of Ireland.
        return changed == 0 or (others == 0 and length != other and length > 5 and not item.flags[i] & CAPITAL)
    return others & others - 1 == 0


@inline
def _joined(two: Words, first: int, one: Words, at: int) -> bool:
    """Whether two words are the other side's one, as with "don t" and "dont"."""
    if signed(two.lengths[first]) + two.lengths[first + 1] != one.lengths[at]:
        return False
    joined = two.hashes[first] * POWERS[two.lengths[first + 1]]
    return np.uint32(joined + two.hashes[first + 1]) == one.hashes[at]


@helper
def _walk(
    item: Words, weights: np.ndarray, part: Any, i: int, row: Words, j: int, j_end: int, step: int, trial: np.ndarray
) -> tuple[int, int, int]:
    """Follow both texts one way while they agree, crediting words. Returns where they part, and how many shifts."""
    i_end = part.end if step > 0 else part.start - 1
    ours, theirs = item.hashes, row.hashes
    shifts, credit = 0, 1.0
    while i != i_end and j != j_end:
        i_left, j_left = (i_end - i) * step, (j_end - j) * step
        di, dj, in_step, credit = 1, 1, credit == 1, 1.0
        if ours[i] == theirs[j]:
            pass
        elif i_left > 1 and _joined(item, min(i, i + step), row, j):
            di = 2
        elif j_left > 1 and _joined(row, min(j, j + step), item, i):
            dj = 2
        elif _misspelt(item, i, row, j, part.whole):
            credit = _MISSPELT
        elif part.whole:
            break
        elif min(i_left, j_left) > 1 and ours[i] == theirs[j + step] and ours[i + step] == theirs[j]:
            di, dj, credit = 2, 2, _MISSPELT
        else:
            di = dj = 0
            for skip in range(len(_SKIPS)):
                a, b = _SKIPS[skip, 0], _SKIPS[skip, 1]
                if a >= i_left or b >= j_left or ours[i + a * step] != theirs[j + b * step]:
                    continue
                # After a longer jump, one word in common may be chance.
                at_end = a + 1 == i_left or b + 1 == j_left
                if max(a, b) == 1 or at_end or ours[i + (a + 1) * step] == theirs[j + (b + 1) * step]:
                    di, dj = a, b
                    break
            alike = item.flags[i] & row.flags[j] & (NUMBER | CAPITAL)
            if di + dj == 0 and not (alike and in_step and i_left == 1):
                break
            di, dj = (di, dj) if di + dj else (1, 1)
            if di != dj:  # A name or number that has gone missing changes the meaning, so it counts twice.
                shifts += 1 + (di > dj and item.flags[i] & (NUMBER | CAPITAL) > 0)
            # Within a template, another name or number makes another item. Elsewhere it is a disguise.
            in_template = weights[i - step] == 0 or (i_left > 1 and weights[i + di * step] == 0)
            credit = 0.0 if di != dj or in_template else _SWAPPED if alike else _REPLACED
        for _ in range(di):
            trial[i - part.start] = credit
            i += step
        j += dj * step
    return i, j, shifts


@helper
def _chain(
    item: Words, weights: np.ndarray, part: Any, i: int, row: Words, j: int, low: int, high: int, trial: np.ndarray
) -> tuple[int, int, int, int, int]:
    """The stretches of item and row that agree around words i and j, and the shifts within them."""
    i_high, j_high, later = _walk(item, weights, part, i, row, j, high, signed(1), trial)
    i_low, j_low, earlier = _walk(item, weights, part, i - 1, row, j - 1, low - 1, signed(-1), trial)
    return i_low + 1, i_high, j_low + 1, j_high, earlier + later


@helper
def match_whole(
    item: Words, weights: np.ndarray, part: Any, i: int, row: Words, j: int, low: int, high: int, scratch: Scratch
) -> tuple[float, int, int]:
    """A score and a stretch of the row, if all of a short part is there and does not look like a turn of phrase."""
    i_low, i_high, start, end, _ = _chain(item, weights, part, i, row, j, low, high, scratch.trial)
    if i_low != part.start or i_high != part.end:
        return 0.0, start, end
    before, after = row.flags[start], row.flags[end]
    opens = before & (STOP | PARAGRAPH) > 0 or before & item.flags[part.start] & CAPITAL > 0
    opens |= before & LINE > 0 and after & (LINE | STOP) == LINE
    closes = after & (STOP | PARAGRAPH) > 0 or (after & LINE > 0 and (after & (CAPITAL | SOLO) or before & LINE) > 0)
    evidence = part.full_mass + opens + closes + (closes and item.flags[part.end] & ASKED > 0)
    is_long = end - start >= _LONGER_THAN_A_PHRASE and not before & SOLO
    fits = (evidence >= _EVIDENCE or is_long) and (
        part.stands == ANYWHERE or (part.stands == AS_A_SENTENCE and opens and closes)
    )
    if not (fits or before & after & FIELD):
        return 0.0, start, end
    total = 0.0
    for at in range(part.end - part.start):
        total += scratch.trial[at]
    return total / (part.end - part.start), start, end


@inline
def is_verbatim(item: Words, part: Any, row: Words, start: int, low: int, high: int) -> bool:
    """Whether the row has the part word for word from `start`, which takes far less to see than any share."""
    size, same = part.end - part.start, 0
    if start < low or start + size > high:
        return False
    while same < size and item.hashes[unsigned(part.start + same)] == row.hashes[unsigned(start + same)]:
        same += 1
    return same == size


@helper
def is_promising(
    item: Words, weights: np.ndarray, part: Any, i: int, row: Words, j: int, low: int, high: int, scratch: Scratch
) -> bool:
    """Whether the chain through a seed is more than a phrase, and so worth searching the row for the rest."""
    low, high = max(low, j - _LOOK_BACK), min(high, j + _LOOK_BACK)
    i_low, i_high, _, _, _ = _chain(item, weights, part, i, row, j, low, high, scratch.trial)
    mass = 0.0
    for word in range(i_low, i_high):
        mass += scratch.trial[word - part.start] * weights[word]
    return mass >= min(part.required * _PROMISING_SHARE, _PROMISING_MASS)


@inline
def _pair_slot(hashes: np.ndarray, at: int, size: int) -> int:
    return signed(np.uint32((signed(hashes[at]) * 31 + hashes[at + 1]) * BASE)) * size >> 32


@helper
def match_share(
    item: Words, weights: np.ndarray, part: Any, row: Words, low: int, high: int, scratch: Scratch
) -> tuple[float, int, int]:
    """The share of the part that chains of agreeing words cover, in any order, and where the heaviest chain is.

    The share is 0 unless it makes a leak.
    """
    credit, trial, links, heads = scratch
    size = part.end - part.start
    slots = max(4 * size, _PAIR_SLOTS)
    for slot in range(slots):
        heads[slot] = -1
    credit[size - 1] = 0
    for at in range(size - 2, -1, -1):
        slot = _pair_slot(item.hashes, part.start + at, slots)
        credit[at], links[at], heads[slot] = 0, heads[slot], at

    covered, heaviest, start, end, j = _EDIT_COST, 0.0, low, low, low
    while j < high - 1 and covered < part.mass - 0.01:
        at, following = heads[_pair_slot(row.hashes, j, slots)], j + 1
        for _ in range(_TRIES):
            if at < 0:
                break
            i, at = part.start + at, links[at]
            if item.hashes[i] != row.hashes[j] or item.hashes[i + 1] != row.hashes[j + 1]:
                continue
            back = max(low, j - _LOOK_BACK)
            i_low, i_high, j_low, j_high, shifts = _chain(item, weights, part, i, row, j, back, high, trial)
            mass, gain, agreeing = 0.0, -_EDIT_COST * (1 + shifts), 0
            # Other words in the same places show a copy only where the chain around them is long.
            trust = min(1.0, (i_high - i_low) / min(size, _TRUSTED_WORDS))
            for word in range(i_low, i_high):
                trial[word - part.start] *= trust if trial[word - part.start] <= _SWAPPED else 1.0
                mass += trial[word - part.start] * weights[word]
                gain += max(trial[word - part.start] - credit[word - part.start], 0) * weights[word]
                agreeing += trial[word - part.start] > _SWAPPED
            if agreeing < _CHAIN_WORDS or mass < _CHAIN_MASS:
                continue
            following = max(following, j_high - 1)
            if gain <= 0:
                continue
            covered += gain
            for word in range(i_low - part.start, i_high - part.start):
                credit[word] = max(credit[word], trial[word])
            if mass > heaviest:
                heaviest, start, end = mass, j_low, j_high
        j = following
    is_leak = covered >= part.required or heaviest >= _PASSAGE_MASS
    return min(covered / part.mass, 1.0) if is_leak else 0.0, start, end


@inline
def _partner(item: Words, part: Any, row: Words, j: int, credit: np.ndarray) -> tuple[int, float]:
    """The first free word of the part that is word j, or else that it misspells, and what that earns. Else -1."""
    # Any two long texts have much the same characters, so in scripts without spaces only order can tell.
    start, size = unsigned(part.start), unsigned(0 if row.flags[j] & SOLO else part.end - part.start)
    for at in range(size):
        if item.hashes[start + at] == row.hashes[j] and credit[at] < 1:
            return signed(at), 1.0
    for at in range(size):
        is_near = count_bits(item.letters[start + at] ^ row.letters[j]) <= 2  # Rarely true, so it is asked first.
        if is_near and credit[at] == 0 and _misspelt(item, start + at, row, j, False):
            return signed(at), _MISSPELT
    return -1, 0.0


@helper
def match_bag(item: Words, weights: np.ndarray, part: Any, row: Words, low: int, high: int, scratch: Scratch) -> float:
    """The share of the part's words in the stretch, in any order, if the two are nearly the same words. Else 0."""
    size = part.end - part.start
    for at in range(size):
        scratch.credit[at] = 0
    covered, strangers = 0.0, 0
    for j in range(low, high):
        best, credit = _partner(item, part, row, j, scratch.credit)
        if best >= 0:
            covered += (credit - scratch.credit[best]) * weights[part.start + best]
            scratch.credit[best] = credit
        else:
            strangers += 1
            if strangers > (1 - _BAG_OF_ROW) * (high - low):
                return 0.0
    for at in range(part.start, part.end):  # As in a chain, a missing name or number counts twice.
        if scratch.credit[at - part.start] == 0 and item.flags[at] & (NUMBER | CAPITAL):
            covered -= _EDIT_COST
    required = max(_BAG_OF_ITEM * part.mass, min(0.95 * part.mass, _BAG_MASS))
    return min(covered / part.mass, 1.0) if covered >= required else 0.0
