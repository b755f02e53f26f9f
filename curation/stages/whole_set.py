"""What the stages share that must know a whole set before they judge any of it. They learn it from a `Survey`."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from curation.duplicates.matching import NONE
from curation.stages.stage import Drop, Group, id_of

Namer = Callable[[int], str | None]  # From a place in the survey to what that record is called.


class WholeSetStage:
    def __init__(self, matched: np.ndarray, name_of: Namer) -> None:
        """`matched` gives for each place the record that it is dropped for, or NONE. Only that record goes."""
        self.matched, self._name_of = matched, name_of
        self._goes = (matched != NONE).tobytes()

    def reason(self, place: int) -> str:
        raise NotImplementedError

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        goes = self._goes
        for group in groups:
            for place in group.places:
                if goes[place]:
                    break
            else:
                yield group
                continue
            kept = Group([], [place for place in group.places if not goes[place]])
            for record, place in zip(group.records, group.places, strict=True):
                if goes[place]:
                    yield Drop(self.reason(place), id_of(record), self._name_of(int(self.matched[place])))
                else:
                    kept.records.append(record)
            if kept.records:
                yield kept
