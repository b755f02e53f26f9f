"""Which stretches of a benchmark's text are looked for, how much each word counts, and how much must be found."""

from typing import NamedTuple

import numpy as np

from curation.leaks.boilerplate import Repeats, find_boilerplate
from curation.leaks.quotations import weigh_down_quotations
from curation.leaks.roles import Role
from curation.leaks.scan.lookup import sums
from curation.leaks.scan.tables import AS_A_FIELD, AS_A_SENTENCE, PART
from curation.leaks.texts import Texts
from curation.leaks.weights import EVERYDAY, FUNCTION, MATHS, MATHS_SHARE, SYMBOL, TASK, weigh
from curation.text.words import ASKED, LINE, PARAGRAPH, SOLO, STOP

LEAK_SHARE = 0.6
# The lighter a text, the more of it two strangers may share by chance.
_LIGHT_SHARE, _LIGHT_SLOPE, _LIGHT_BASE = 0.87, 0.35, 3
_FEWEST_WORDS, _SOLO_DISCOUNT = 3, 0.39  # So that five characters of a script without spaces make three words.
_WHOLE_BELOW_WORDS, _WHOLE_BELOW_MASS = 10, 4.5
_JOINED_WORDS, _JOINED_MASS = 5, 2.5  # A stem with its options is matched by a share from this size.
_SENTENCE_WORDS, _SURELY_A_SENTENCE = 5, 8
_ANSWER_MASS = 8  # What an answer or an option must weigh to be a leak wherever it stands.
_LIGHT_ANSWER_MASS, _LIGHT_ANSWER_WORDS = 5, 6
# A worked answer is told in stock phrases, so more of it must be there. But all of even a light one is a leak.
_WORKED_SYMBOLS, _WORKED_SHARE, _WORKED_WORDS, _WORKED_MASS = 0.2, 0.75, 14, 3
_MOSTLY_OWN = 0.9
_STOCK_WORDS = 6
# With less prose than this, a problem is known by its numbers, or by its formula if that is a good share of its words.
_PROSE_BESIDE_NUMBERS, _PROSE_BESIDE_FORMULA, _STOCK_MATHS = 4.5, 8, 0.3
_SYMBOL_EVIDENCE = 0.6  # Symbols weigh little one by one, but all of them in order, operators too, say more.


class Parts(NamedTuple):
    parts: np.ndarray  # In order of position.
    questions: np.ndarray  # By part. Equal, and adjacent, for the parts of one question.
    weights: np.ndarray  # By word.


def find_parts(texts: Texts, share: float) -> Parts:
    """`share` is how much of an ordinary text makes a leak."""
    full, kinds = weigh(texts)
    is_boilerplate, repeats = find_boilerplate(texts, kinds)
    weights = np.where(is_boilerplate, np.float32(0), full)
    _weigh_down_labels(texts, weights)
    weigh_down_quotations(texts, weights, kinds)
    starts, ends = _cores(texts, weights)
    cores = _measure(starts, ends, np.arange(len(starts)), weights, full)
    cores["stock"] = texts.stock
    is_prompt = np.isin(cores["text"], texts.text_of[repeats.starts[repeats.prompted]])
    cores = cores[_settle(cores, texts, kinds) & ~is_prompt]

    edges = _stock_edges(texts, np.r_[texts.offsets[:-1], ends], np.r_[starts, texts.offsets[1:]], full)
    edges, cores = edges[_is_clear_of(edges, repeats)], cores[_is_clear_of(cores, repeats)]
    repeated = _measure(repeats.starts, repeats.ends, texts.text_of[repeats.starts], full, full)
    for start, end in np.r_[edges, repeated][["start", "end"]].tolist():
        weights[start:end] = full[start:end]

    parts = np.concatenate([cores, edges, repeated], dtype=PART)
    parts["item"] = np.array([owners[0] for owners in texts.owners], np.int32)[parts["text"]]
    symbols = sums(kinds == SYMBOL, parts["start"], parts["end"])
    _mark_formulas(parts, symbols, weights, kinds)
    parts["required"] = _required(parts, symbols) * min(1, share / LEAK_SHARE)
    questions = texts.questions[parts["text"]]
    questions[len(parts) - len(repeated) :] = -1 - repeats.questions
    order = np.argsort(parts["start"])
    return Parts(parts[order], questions[order], weights)


def _weigh_down_labels(texts: Texts, weights: np.ndarray) -> None:
    """The letters and numbers before options are the same in any item."""
    for text in np.flatnonzero(texts.joined):
        words = slice(texts.offsets[text], texts.offsets[text + 1])
        flags = texts.words.flags[words.start : words.stop + 1]
        weights[words][
            (texts.words.lengths[words] == 1) & (flags[:-1] & LINE > 0) & (flags[1:] & (STOP | LINE) == STOP)
        ] = 0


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
    stands |= sums(weights, opens, closes) >= _ANSWER_MASS
    stands &= (closes - opens >= _FEWEST_WORDS + 1) & ~texts.joined
    return np.where(stands, opens, starts), np.where(stands, closes, ends)


def _settle(cores: np.ndarray, texts: Texts, kinds: np.ndarray) -> np.ndarray:
    """Set how each text must stand in a row, and say which are worth looking for."""
    starts, ends, mass = cores["start"], cores["end"], cores["mass"]
    sizes = ends - starts - _SOLO_DISCOUNT * sums(texts.words.flags >= SOLO, starts, ends)
    in_column = np.maximum(np.bincount(texts.columns), 1)
    holds_sentences = np.bincount(texts.columns, sizes >= _SENTENCE_WORDS) / in_column >= 0.5
    is_field = (texts.roles == Role.FIELD) & (holds_sentences[texts.columns] | (sizes >= _SURELY_A_SENTENCE))
    is_asked = is_field | (texts.roles <= Role.PROMPT)
    cores["other"] = ~is_asked
    cores["stands"][is_field & (sizes <= _SURELY_A_SENTENCE)] = AS_A_SENTENCE
    cores["whole"] &= ~(texts.joined & (ends - starts >= _JOINED_WORDS) & (mass >= _JOINED_MASS))

    is_own = np.array([len(owners) for owners in texts.owners]) == 1
    mostly_own = np.bincount(texts.columns, is_own) / in_column >= _MOSTLY_OWN
    is_light = ~is_asked & (mass < _ANSWER_MASS) & ~texts.stock
    is_worked = (ends - starts >= _WORKED_WORDS) & (mass >= _WORKED_MASS)
    cores["whole"] |= is_light
    cores["stands"][is_light & ~is_worked] = AS_A_FIELD
    is_telling = is_worked | ((mass >= _LIGHT_ANSWER_MASS) & (sizes >= _LIGHT_ANSWER_WORDS))

    # As "Which of the following is true?" is without its options, or "What does this code print?" without its code.
    is_generic = texts.partial & (sums(kinds & TASK > 0, starts, ends) > 0)
    is_generic &= sums(kinds & (FUNCTION | EVERYDAY | TASK) == 0, starts, ends) == 0
    wanted = np.where(is_asked, sizes >= _FEWEST_WORDS, ~is_light | (is_telling & mostly_own[texts.columns]))
    return np.where(texts.stock, ends - starts >= _STOCK_WORDS, wanted & ~is_generic & (texts.roles != Role.LIST))


def _required(parts: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    mass, is_worked = parts["mass"], parts["other"] & (symbols >= _WORKED_SYMBOLS * (parts["end"] - parts["start"]))
    if_light = np.minimum(_LIGHT_SHARE * mass, _LIGHT_SLOPE * mass + _LIGHT_BASE)
    return np.maximum(np.where(is_worked, _WORKED_SHARE, LEAK_SHARE) * mass, if_light)


def _mark_formulas(parts: np.ndarray, symbols: np.ndarray, weights: np.ndarray, kinds: np.ndarray) -> None:
    starts, ends = parts["start"], parts["end"]
    symbol_mass = sums(weights * (kinds == SYMBOL), starts, ends)
    stock_mass = sums(weights * (kinds & (MATHS | TASK) > 0), starts, ends)
    prose = parts["mass"] - symbol_mass - (1 - _STOCK_MATHS) * stock_mass
    enough = np.where(symbols >= MATHS_SHARE * (ends - starts), _PROSE_BESIDE_FORMULA, _PROSE_BESIDE_NUMBERS)
    parts["formula"] = (symbols > 0) & ~parts["stock"] & ((prose < enough) | (2 * symbol_mass > parts["mass"]))
    parts["full_mass"] += _SYMBOL_EVIDENCE * symbols * parts["formula"]


def _stock_edges(texts: Texts, starts: np.ndarray, ends: np.ndarray, full: np.ndarray) -> np.ndarray:
    """One part for each opening or ending that many texts have."""
    starts, ends = starts[ends > starts], ends[ends > starts]
    _, first, counts = np.unique(sums(texts.addends(), starts, ends), return_index=True, return_counts=True)
    chosen = first[counts >= texts.many]
    edges = _measure(starts[chosen], ends[chosen], texts.text_of[starts[chosen]], full, full)
    edges["stock"] = True
    return edges


def _is_clear_of(parts: np.ndarray, repeats: Repeats) -> np.ndarray:
    return np.searchsorted(repeats.ends, parts["start"], "right") >= np.searchsorted(repeats.starts, parts["end"])


def _measure(
    starts: np.ndarray, ends: np.ndarray, text: np.ndarray, weights: np.ndarray, full: np.ndarray
) -> np.ndarray:
    parts = np.zeros(len(starts), PART)
    parts["start"], parts["end"], parts["text"] = starts, ends, text
    parts["mass"], parts["full_mass"] = sums(weights, starts, ends), sums(full, starts, ends)
    parts["whole"] = (ends - starts < _WHOLE_BELOW_WORDS) | (parts["mass"] < _WHOLE_BELOW_MASS)
    return parts
