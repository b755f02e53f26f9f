"""Draw one family's share of one partition, replacing what the stages drop."""

from collections.abc import Iterable, Iterator, Sequence

from curation.stages.stage import Drop, Group, Ledger, Stage, run
from sources.record import Record

_BATCH = 512
# A stream that gives nothing new for this many groups has run dry, even if it is endless.
_PATIENCE = 5000


def as_groups(stream: Iterable[list[Record] | str]) -> Iterator[Group | Drop]:
    """What a family yields, as stages take it."""
    return (Drop(each) if isinstance(each, str) else Group(each) for each in stream)


def draw(stream: Iterator[Group | Drop], count: int | None, stages: Sequence[Stage], ledger: Ledger) -> Iterator[Group]:
    """Groups of `count` records in all, or all that there are. No stage sees a group that is not needed."""
    if count is None:
        yield from run(stream, stages, ledger)
        return
    groups, barren = ledger.kept(stream), 0
    while count > 0 and barren < _PATIENCE and (batch := _take(groups, min(count, _BATCH))):
        barren += len(batch)
        for group in run(batch, stages, ledger):
            yield (group := _fitted(group, count))
            count, barren = count - len(group.records), 0


def _take(groups: Iterator[Group], records: int) -> list[Group]:
    batch = []
    for group in groups:
        batch.append(group)
        records -= len(group.records)
        if records <= 0:
            break
    return batch


def _fitted(group: Group, room: int) -> Group:
    """The last group is cut to fit, but only between its pairs."""
    if not 0 < room < len(group.records) or group.places:
        return group
    pairs = {str(record.meta.get("pair_id")) for record in group.records[:room]}
    return Group([record for record in group.records if str(record.meta.get("pair_id")) in pairs])
