"""Drop every record whose question about its state has another label in another record."""

from collections.abc import Iterable

import numpy as np

from curation.duplicates.matching import NONE
from curation.duplicates.survey import Survey
from curation.stages.whole_set import Namer, WholeSetStage
from sources.record import Record

CONFLICT = "conflicting labels"


class Conflicts(WholeSetStage):
    def __init__(self, survey: Survey, name_of: Namer = str) -> None:
        places, questions, labels = survey.answers[np.argsort(survey.answers[:, 1], kind="stable")].T
        starts = np.flatnonzero(np.diff(questions, prepend=~questions[:1]))
        ends = np.append(starts[1:], len(questions))
        disputed = np.flatnonzero((questions[1:] == questions[:-1]) & (labels[1:] != labels[:-1]))
        matched = np.full(len(survey), NONE)
        spans = [slice(starts[run], ends[run]) for run in np.unique(np.searchsorted(starts, disputed, "right") - 1)]
        spans.sort(key=lambda span: places[span].tolist())
        for span in spans:
            agrees = labels[span] == labels[span.start]
            matched[places[span]] = np.where(agrees, places[span][agrees.argmin()], places[span.start])
        self.disputes: list[list[int]] = [places[span].tolist() for span in spans]  # The records in each.
        super().__init__(matched, name_of)

    def reason(self, place: int) -> str:
        return CONFLICT


def in_conflict(records: Iterable[Record]) -> list[int]:
    """The places of the records that this stage would drop."""
    return np.flatnonzero(Conflicts(Survey((record, 0) for record in records)).matched != NONE).tolist()
