"""A whole stream of groups, for a stage that must see them all. What does not fit in memory waits on disk."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from curation.embeddings.spool import Spool
from curation.stages.stage import Drop, Group, id_of
from sources.record import Record


class Held:
    def __init__(self, groups: Iterable[Group]) -> None:
        self.records = Spool[Record]()
        self.starts = array("q", [0])  # Where each group starts among the records, and where the last one ends.
        self._surveyed = array("q")  # Each record's `Group.places`, or -1.
        for group in groups:
            for record in group.records:
                self.records.append(record)
            self._surveyed.extend(group.places or [-1] * len(group.records))
            self.starts.append(len(self.records))

    def spans(self) -> Iterator[range]:
        """The places of each group's records."""
        return (range(start, end) for start, end in pairwise(self.starts))

    def group(self, places: Sequence[int]) -> Group:
        surveyed = [self._surveyed[place] for place in places if self._surveyed[place] >= 0]
        return Group([self.records[place] for place in places], surveyed)

    def drop(self, place: int, reason: str) -> Drop:
        return Drop(reason, id_of(self.records[place]))
