"""Drop each record that is like one of a lower rank, as a train record may be like a test record."""

import numpy as np

from curation.duplicates.index import Index, rule_for
from curation.duplicates.matching import NONE
from curation.duplicates.survey import Survey, firsts
from curation.stages.whole_set import Namer, WholeSetStage

OVERLAP = "also in the held-out split"
# Words. "How do I top up?" is in "How do I top up by cheque?", which under another label is another question.
_SENTENCE = 10


class Overlap(WholeSetStage):
    """Like means: of its group, with the same or nearly the same words, or holding it or held by it."""

    def __init__(self, survey: Survey, name_of: Namer = str) -> None:
        places, ranks = np.arange(len(survey)), survey.ranks
        matched = np.full(len(survey), NONE)
        if len(np.unique(ranks)) > 1:
            closest = places.copy()  # For the first record with some words, a like one of as low a rank as there is.
            held, holder = survey.holding.T
            telling = (np.diff(survey.texts.offsets)[held] >= _SENTENCE) | (survey.tags[held] == survey.tags[holder])
            holding = survey.holding[telling]
            one, other = np.concatenate([holding, holding[:, ::-1], _alike(survey)]).T
            last = np.argsort(-ranks[other], kind="stable")
            closest[survey.same_words[one[last]]] = other[last]
            for found in (firsts(survey.groups, survey.order), closest[survey.same_words], survey.same_words):
                matched = np.where(ranks[found] < ranks, found, matched)
        super().__init__(matched, name_of)

    def reason(self, place: int) -> str:
        return OVERLAP


def _alike(survey: Survey) -> np.ndarray:
    """Pairs of a record and one of a lower rank, whatever their groups and labels."""
    comparison = survey.comparison
    suspects = survey.order[comparison.narrowed.suspect[survey.order]]
    ranks = survey.ranks[suspects]
    index, found = Index(comparison.rows(suspects, ranks, ranks, survey.threshold)), [np.empty((0, 2), np.int64)]
    for rank in np.unique(ranks):
        numbers = np.flatnonzero(ranks == rank)
        like = index.match(numbers, rule_for(None, across_tags=True)._replace(filing=False)).repeated
        found.append(np.column_stack([suspects[numbers], suspects[like]])[like != NONE])
        if rank != ranks[-1]:
            index.file(numbers)
    return np.concatenate(found)
