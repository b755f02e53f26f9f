"""Which stretches of a benchmark's text are looked for, how much each word counts, and how much must be found."""

from collections.abc import Sequence

import numpy as np

from curation.leaks.items import Item, Role
from curation.leaks.scan.lookup import tally
from curation.leaks.scan.tables import PART
from curation.leaks.texts import Texts, distinct_texts
from curation.leaks.weights import weigh
from curation.text.jit import kernel
from curation.text.words import ASKED, CAPITAL, LINE, NUMBER, PARAGRAPH, SOLO, STOP

LEAK_SHARE = 0.6
_FEWEST_WORDS = 3
_WHOLE_BELOW_WORDS, _WHOLE_BELOW_MASS = 10, 4.5
_OTHER_MASS = 8  # What an answer or an option list must weigh to be a leak by itself.
_STOCK_RUN, _TEMPLATE_RUN, _STOCK_WORDS = 5, 8, 6


def find_parts(items: Sequence[Item]) -> tuple[Texts, np.ndarray, np.ndarray]:
    """The texts, the weight of each word, and the parts in order of position."""
    many = min(5, max(3, (len(items) + 1) // 2))
    texts = distinct_texts(items, many)
    starts, ends = texts.offsets[:-1], texts.offsets[1:]
    first_owner = np.array([owners[0] for owners in texts.owners], np.int32)

    full = weigh(texts.words)[:-1]
    weights = np.where(_boilerplate(texts, first_owner, many) & ~texts.stock[texts.text_of], np.float32(0), full)
    core_starts, core_ends = _cores(texts, weights)
    cores = _measure(core_starts, core_ends, np.arange(len(starts)), weights, full)
    cores["stock"], cores["other"] = texts.stock, texts.roles >= Role.OTHER
    sizes = core_ends - core_starts - 0.39 * _sums(texts.words.flags[:-1] >= SOLO, core_starts, core_ends)
    long_enough = np.where(cores["other"], cores["mass"] >= _OTHER_MASS, sizes >= _FEWEST_WORDS)
    long_enough &= texts.roles != Role.LIST
    cores = cores[np.where(texts.stock, ends - starts >= _STOCK_WORDS, long_enough)]

    edges = _stock_edges(texts, np.r_[starts, core_ends], np.r_[core_starts, ends], full, many)
    for start, end in zip(edges["start"], edges["end"], strict=True):
        weights[start:end] = full[start:end]
    parts = np.concatenate([cores, edges], dtype=PART)
    parts["item"] = first_owner[parts["text"]]
    return texts, weights, parts[np.argsort(parts["start"])]


def _boilerplate(texts: Texts, first_owner: np.ndarray, many: int) -> np.ndarray:
    """The words in runs that many items share, and those of a template that many fill with names and numbers."""
    hashes, flags = texts.words.hashes[:-1], texts.words.flags[:-1]

    owners = first_owner[texts.text_of]

    def in_common_runs(tokens: np.ndarray, size: int) -> np.ndarray:
        common = np.flatnonzero(tally(texts.run_keys(size, tokens), owners)[0] >= many)
        covered = np.zeros(len(tokens), bool)
        for step in range(size):
            covered[common + step] = True
        return covered

    slots = (flags & NUMBER > 0) | (flags & (CAPITAL | STOP) == CAPITAL)
    template = in_common_runs(np.where(slots, np.uint32(0), hashes), _TEMPLATE_RUN) & ~slots
    return in_common_runs(hashes, _STOCK_RUN) | template


def _cores(texts: Texts, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each text without the whole sentences of boilerplate at its ends, where the rest can stand alone."""
    starts, ends, flags = texts.offsets[:-1], texts.offsets[1:], texts.words.flags
    own = np.r_[-1, np.flatnonzero(weights), len(weights)]
    first, last = own[np.searchsorted(own, starts)], own[np.searchsorted(own, ends) - 1]
    breaks = np.flatnonzero(flags & (STOP | LINE))
    opens = breaks[np.searchsorted(breaks, first, "right") - 1]
    closes = breaks[np.searchsorted(breaks, last + 1)]
    opens = np.where((first < ends) & (opens - starts >= _STOCK_WORDS), opens, starts)
    closes = np.where((first < ends) & (ends - closes >= _STOCK_WORDS), closes, ends)
    stands = (flags[closes] & ASKED > 0) | (flags[opens] & flags[closes] & PARAGRAPH > 0)
    stands |= _sums(weights, opens, closes) >= _OTHER_MASS
    stands &= closes - opens >= _FEWEST_WORDS + 1
    return np.where(stands, opens, starts), np.where(stands, closes, ends)


def _stock_edges(texts: Texts, starts: np.ndarray, ends: np.ndarray, full: np.ndarray, many: int) -> np.ndarray:
    """One part for each opening or ending that many texts have."""
    starts, ends = starts[ends > starts], ends[ends > starts]
    keys = np.array([texts.words.hashes[start:end].sum() for start, end in zip(starts, ends, strict=True)], np.uint64)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    chosen = first[counts >= many]
    edges = _measure(starts[chosen], ends[chosen], texts.text_of[starts[chosen]], full, full)
    edges["stock"] = True
    return edges


def _measure(
    starts: np.ndarray, ends: np.ndarray, text: np.ndarray, weights: np.ndarray, full: np.ndarray
) -> np.ndarray:
    parts = np.zeros(len(starts), PART)
    parts["start"], parts["end"], parts["text"] = starts, ends, text
    parts["mass"] = mass = _sums(weights, starts, ends)
    parts["full_mass"] = _sums(full, starts, ends)
    # The lighter a text, the more of it two strangers may share by chance.
    parts["required"] = np.maximum(LEAK_SHARE * mass, np.minimum(0.87 * mass, 0.35 * mass + 3))
    parts["whole"] = (ends - starts < _WHOLE_BELOW_WORDS) | (mass < _WHOLE_BELOW_MASS)
    return parts


def _sums(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(starts))
    _add_up(values.astype(np.float32, copy=False), starts, ends, totals)
    return np.round(totals, 3)


@kernel
def _add_up(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, totals: np.ndarray) -> None:
    for number in range(len(totals)):
        for at in range(starts[number], ends[number]):
            totals[number] += values[at]
