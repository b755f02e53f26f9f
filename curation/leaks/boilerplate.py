"""Wording that many questions share inside their texts, and the questions that are themselves repeated there."""

from typing import NamedTuple

import numpy as np

from curation.leaks.roles import Role
from curation.leaks.scan.lookup import sums, tally
from curation.leaks.texts import Texts
from curation.leaks.weights import SYMBOL, TASK
from curation.text.words import ASKED, CAPITAL, LINE, NUMBER, STOP

_STOCK_RUN, _TEMPLATE_RUN = 5, 8
_FEWEST_REPEATS, _MOST_REPEATS = 3, 12  # Of one question, unless the benchmark repeats more questions than that.
_OPTION_WORDS, _PROMPT_WORDS, _LABEL_WORDS = 12, 60, 3
_TASK_SHARE = 0.12  # Of the words of an instruction.
_AGREEING = 0.6  # Of a repeated question's texts must look like one.


class Repeats(NamedTuple):
    """Stretches of words. Those that ask one question have one number."""

    starts: np.ndarray
    ends: np.ndarray
    questions: np.ndarray
    prompted: np.ndarray  # Whether the rest of the text is only a prompt.


def find_boilerplate(texts: Texts, kinds: np.ndarray) -> tuple[np.ndarray, Repeats]:
    """Marks the words in runs that many share, and those of a template that many fill with names and numbers."""
    hashes, flags = texts.words.hashes[:-1], texts.words.flags[:-1]
    owners = texts.questions[texts.text_of]

    def common_runs(tokens: np.ndarray, size: int) -> np.ndarray:
        return np.flatnonzero(tally(texts.run_keys(size, tokens), owners)[0] >= texts.many)

    marked = np.zeros(len(hashes), bool)
    slots = (flags & NUMBER > 0) | (flags & (CAPITAL | STOP) == CAPITAL)
    marked[common_runs(np.where(slots, np.uint32(0), hashes), _TEMPLATE_RUN)[:, None] + np.arange(_TEMPLATE_RUN)] = True
    marked &= ~slots
    runs = common_runs(hashes, _STOCK_RUN)
    marked[runs[:, None] + np.arange(_STOCK_RUN)] = True
    starts, ends = runs[np.diff(runs, prepend=-2) > 1], runs[np.diff(runs, append=len(hashes) + 1) > 1] + _STOCK_RUN
    return marked & ~texts.stock[texts.text_of], _repeated_questions(texts, kinds, starts, ends)


def _repeated_questions(texts: Texts, kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Repeats:
    """Of the shared stretches, those whose texts add only a prompt or a candidate answer to them."""
    flags, text = texts.words.flags, texts.text_of[starts]
    breaks = np.flatnonzero(flags & (STOP | LINE))
    starts, ends = breaks[np.searchsorted(breaks, starts)], breaks[np.searchsorted(breaks, ends, "right") - 1]
    first, last = texts.offsets[text], texts.offsets[text + 1]
    size, rest = ends - starts, last - first - (ends - starts)
    fit = (size >= _STOCK_RUN) & (rest <= _PROMPT_WORDS) & (texts.roles[text] <= Role.FIELD) & ~texts.stock[text]
    starts, ends, first, last, size, rest = (column[fit] for column in (starts, ends, first, last, size, rest))

    def inside_and_outside(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inside = sums(values, starts, ends)
        return inside, sums(values, first, last) - inside

    own, others = inside_and_outside(texts.addends())
    _, question, repeats = np.unique(own, return_inverse=True, return_counts=True)
    _, frame, framed = np.unique(others, return_inverse=True, return_counts=True)
    count, variety = repeats[question], int(np.count_nonzero(repeats >= texts.many))
    task_words, other_task_words = inside_and_outside(kinds & TASK > 0)
    instructs, rest_instructs = task_words >= _TASK_SHARE * size, other_task_words >= _TASK_SHARE * np.maximum(rest, 1)
    symbols, other_symbols = inside_and_outside(kinds == SYMBOL)
    # A problem need not end in a question mark. But before a formula, it is the formula that is the problem.
    asks = (sums(flags[1:] & ASKED > 0, starts, ends) > 0) | ((symbols > 1) & (other_symbols <= 1))

    # Under prompts: the rest is an instruction, or is the same beside many more questions than this is repeated.
    prompted = rest_instructs & (~instructs | (framed[frame] > count))
    prompted |= ~instructs & ((rest <= _LABEL_WORDS) & (framed[frame] > count) | (framed[frame] >= 3 * count))
    # Before candidates: the rest is short, or the whole benchmark is laid out so.
    answered = asks & ~instructs & (starts - first <= _LABEL_WORDS) & ((rest <= _OPTION_WORDS) | (variety >= count))
    agreeing = np.bincount(question, prompted | answered | (rest == 0), len(repeats))
    is_question = (
        (agreeing >= _AGREEING * repeats) & (repeats >= _FEWEST_REPEATS) & (repeats <= max(_MOST_REPEATS, variety))
    )
    chosen = is_question[question] & (starts >= np.r_[0, ends[:-1]])
    return Repeats(starts[chosen], ends[chosen], question[chosen], (prompted | ~answered)[chosen])
