"""Drop each record whose label the other records say is wrong."""

from collections.abc import Iterable, Iterator

from curation.embeddings.store import Embeddings
from curation.labels.judging import judge
from curation.labels.results import WRONG
from curation.stages.held import Held
from curation.stages.stage import Drop, Group
from sources.progress import Progress, silent


class WithoutWrongLabels:
    """Reads the whole stream, which must end, before it yields."""

    def __init__(self, model: str | None = None, progress: Progress = silent) -> None:
        self._embeddings, self._progress = Embeddings(model, progress=progress), progress

    def __call__(self, groups: Iterable[Group]) -> Iterator[Group | Drop]:
        held = Held(groups)
        judgement = judge(held.records, self._embeddings, self._progress)
        flagged = judgement.worst(judgement.flagged, len(held.records))
        for places in held.spans():
            yield from (held.drop(place, WRONG) for place in places if flagged[place])
            if kept := [place for place in places if not flagged[place]]:
                yield held.group(kept)
