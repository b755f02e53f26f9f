"""Records that must share a partition: they name one group, or are alike, or one holds the other's text."""

from collections.abc import Iterable

import numpy as np

from curation.duplicates.matching import NONE
from curation.duplicates.survey import Survey, firsts
from sources.record import Record


def linked_groups(records: Iterable[Record]) -> np.ndarray:
    """A number for each record, equal for those that are linked, however indirectly."""
    return linked(Survey((record, 0) for record in records))


def linked(survey: Survey) -> np.ndarray:
    """Only records of one rank are linked."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, places, repeated = len(survey), np.arange(len(survey)), survey.repeats.repeated
    same = (survey.same_words, firsts(survey.groups, survey.order), np.where(repeated == NONE, places, repeated))
    pairs = [np.column_stack([places, other])[other != places] for other in same]
    one, other = np.concatenate([*pairs, survey.repeats.alike, survey.holding]).T
    within = survey.ranks[one] == survey.ranks[other]
    graph = coo_array((np.ones(within.sum(), bool), (one[within], other[within])), shape=(count, count))
    return connected_components(graph, directed=False)[1] if count else places
