"""Drop duplicates and near-duplicates: of a whole set that has been surveyed, or of a stream that may have no end."""

from collections.abc import Iterable, Iterator

import numpy as np

from curation.duplicates.index import Index, keyed, rule_for
from curation.duplicates.matching import NONE, Rows
from curation.duplicates.settings import DUPLICATE, NEAR_DUPLICATE, THRESHOLD
from curation.duplicates.sketch import NO_STOCK
from curation.duplicates.survey import Survey
from curation.duplicates.words import words_of
from curation.stages.stage import Drop, Group, batches, id_of
from curation.stages.whole_set import Namer, WholeSetStage
from sources.record import Record
from sources.sameness import compared_text, identity

_SURVEYED = 0  # The group of all records that a survey has settled among themselves.


class Dedup(WholeSetStage):
    """A record goes only for one with the same questions and labels, and is judged by the text that is its own."""

    def __init__(self, survey: Survey, name_of: Namer = str) -> None:
        self._exact = survey.repeats.exact
        super().__init__(survey.repeats.repeated, name_of)

    def reason(self, place: int) -> str:
        return DUPLICATE if self._exact[place] else NEAR_DUPLICATE


class Fresh:
    """Drops each group that has nearly the state of any earlier one, whatever they ask. It suits rows that are cheap.

    It remembers from one call to the next. With no `threshold`, only likeness to an earlier `partition` counts.
    """

    def __init__(self, threshold: float | None = THRESHOLD) -> None:
        self.partition = ""
        self._threshold, self._rule = threshold, rule_for(threshold, across_tags=True)
        self._index = Index(self._keyed([]))
        self._ids: list[str | None] = []

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        for batch in batches(groups):
            rows = self._keyed(batch)
            bounds = np.cumsum([0, *(len(group.records) for group in batch)])
            numbers = self._index.append(rows)
            self._ids += (id_of(record) for group in batch for record in group.records)
            repeated, words = (
                self._index.match(numbers, self._rule, bounds).repeated.tolist(),
                rows.keys[:, -1].tolist(),
            )
            for group, start, end in zip(batch, bounds.tolist(), bounds[1:].tolist(), strict=False):
                if (other := max(repeated[start:end], default=NONE)) != NONE:
                    exact = self._index.rows.keys[other, -1] in words[start:end]
                    yield from group.dropped(DUPLICATE if exact else NEAR_DUPLICATE, self._ids[other])
                elif self._threshold and len(set(words[start:end])) < end - start:
                    yield from _without_repeats(group.records)
                else:
                    yield group

    def _keyed(self, batch: list[Group]) -> Rows:
        texts = words_of(compared_text(record) for group in batch for record in group.records)
        groups = [_SURVEYED if group.places else hash(record.group) for group in batch for record in group.records]
        return keyed(texts, NO_STOCK, np.array(groups), np.full(texts.rows, hash(self.partition)), self._threshold)


def _without_repeats(records: list[Record]) -> Iterator[Group | Drop]:
    firsts: dict[bytes, Record] = {}
    for record in records:
        if (first := firsts.setdefault(identity(record), record)) is not record:
            yield Drop(DUPLICATE, id_of(record), id_of(first))
    yield Group(list(firsts.values()))
