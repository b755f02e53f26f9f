"""Near-duplicates among a user's rows, settled before the partitions are drawn.

Drawn held-out first, a text with many near-copies would nearly always end up held out, and train would starve.
"""

from collections.abc import Collection, Iterator

from curation.build.dedup import Index, sketch
from sources.family import Partition, stable_hash
from sources.record import Record

Streams = dict[Partition, Iterator[list[Record] | str]]


def thinned(streams: Streams, given: Collection[Partition]) -> Streams:
    """The same streams, with the reason in place of each record that repeats another. `given` partitions win."""
    listed = {partition: list(stream) for partition, stream in streams.items()}
    groups = [(partition, group) for partition in listed for group in listed[partition] if isinstance(group, list)]
    groups.sort(key=lambda each: (each[0] not in given, stable_hash("survivor", each[1][0].group)))
    index, reasons = Index(), dict[str, str]()
    sketches = sketch([record for _, group in groups for record in group])
    for _, group in groups:
        sketched = [next(sketches) for _ in group]
        if reason := index.clash(sketched):
            reasons[group[0].group] = reason
        else:
            index.add(sketched)
    return {partition: _without(stream, reasons) for partition, stream in listed.items()}


def _without(stream: list[list[Record] | str], reasons: dict[str, str]) -> Iterator[list[Record] | str]:
    for group in stream:
        if isinstance(group, list) and (reason := reasons.get(group[0].group)):
            yield from [reason] * len(group)
        else:
            yield group
