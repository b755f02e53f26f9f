"""The baseline that reads nothing: always give the commonest answer."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from curation.studies.metrics import AnswerKey, Marks
from sources.record import Question

# The commonest answer is read off the very questions that are scored, so among fewer it would be right by definition.
_FEWEST_ALIKE = 10


def majority(key: AnswerKey) -> Marks:
    """Each set of like questions gets its commonest answer, and their answers' shares as probabilities."""
    questions = [key.question(place) for place in range(len(key))]
    likenesses = [
        [(family, question.type, name, frozenset(question.keys)), (family, question.type), question.type]
        for family, (_, name), question in zip(key.families, key.asked, questions, strict=True)
    ]
    probabilities = np.zeros_like(key.targets)
    guessing = np.zeros(len(key), bool)
    for places in _sets(likenesses):
        alike = [questions[place] for place in places]
        shares = _shares(alike)
        for place, question in zip(places, alike, strict=True):
            given = [shares.get(option) for option in question.keys]
            unknown = given.count(None)
            guessing[place] = unknown == len(given)
            rest = (1 - sum(filter(None, given))) / max(unknown, 1)
            probabilities[place, : len(given)] = [rest if share is None else share for share in given]
    marks, even = key.mark(probabilities[None]), 1 / key.options
    return replace(
        marks, accuracy=np.where(guessing, even, marks.accuracy), deserved=np.where(guessing, even, marks.deserved)
    )


def _sets(likenesses: Sequence[Sequence[Hashable]]) -> list[list[int]]:
    """Each question joins the closest likeness that enough of the remaining questions share, or else the loosest."""
    found: list[list[int]] = []
    left = list(range(len(likenesses)))
    for closeness in range(len(likenesses[0])):
        sets = defaultdict(list)
        for place in left:
            sets[likenesses[place][closeness]].append(place)
        enough = _FEWEST_ALIKE if closeness + 1 < len(likenesses[0]) else 1
        found += [places for places in sets.values() if len(places) >= enough]
        left = [place for places in sets.values() if len(places) < enough for place in places]
    return found


def _shares(alike: Sequence[Question]) -> dict[str, float]:
    """How often each option is right. Where the options vary, only the one that beats guessing by most is named."""
    right = Counter(str(question.answer) for question in alike)
    offered = Counter(option for question in alike for option in question.keys)
    if min(offered.values()) == len(alike):
        return {option: right[option] / len(alike) for option in offered}
    gains: dict[str, float] = defaultdict(float, right)
    for question in alike:
        for option in question.keys:
            gains[option] -= 1 / len(question.options)
    best = max(gains, key=gains.__getitem__)
    return {best: right[best] / offered[best]} if right[best] > 1 and gains[best] > 0 else {}
