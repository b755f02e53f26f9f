"""Keep the groups that teach most, best first."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from curation.embeddings.store import Embeddings
from curation.selection.ranking import rank
from curation.selection.results import NOT_SELECTED
from curation.stages.held import Held
from curation.stages.stage import Drop, Group
from sources.progress import Progress, silent


class Selected:
    """Reads the whole stream, which must end, before it yields. A group is kept whole, but for its wrong labels."""

    def __init__(
        self,
        keep: int,
        target: Sequence[str] = (),
        model: str | None = None,
        progress: Progress = silent,
        *,
        proven: bool = False,
    ) -> None:
        """`keep` counts records, and `target` is texts to be like. `proven` labels are not doubted."""
        self._keep, self._target, self._proven, self._progress = keep, target, proven, progress
        self._embeddings = Embeddings(model, progress=progress)

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        held = Held(groups)
        ranking = rank(held.records, self._keep, self._embeddings, self._progress, self._target, proven=self._proven)
        for reason, unusable in ranking.left_out.items():
            yield from (held.drop(place, reason) for place in unusable.tolist())
        waiting, room = np.zeros(len(held.records), bool), self._keep
        waiting[ranking.order] = True
        for number in np.searchsorted(held.starts, ranking.order, side="right") - 1:
            places = [place for place in range(held.starts[number], held.starts[number + 1]) if waiting[place]]
            if 0 < len(places) <= room:
                waiting[places], room = False, room - len(places)
                yield held.group(places)
        yield from (held.drop(place, NOT_SELECTED) for place in np.flatnonzero(waiting).tolist())
