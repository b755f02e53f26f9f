"""Records that repeat or contradict others, within a partition or across them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from curation.audit.findings import EXAMPLES, Finding, Placed, Severity
from curation.build.dedup import Index, identity, sketch
from sources.family import Partition
from sources.sameness import find_conflicts

_KINDS: dict[str, tuple[Severity, str]] = {
    "overlap": ("serious", "in two partitions, by state or by group, so held-out scores will be too high"),
    "duplicates": ("warning", "repeating an earlier record"),
    "near-duplicates": ("warning", "with nearly the state of a record in another group"),
}


def repeats(placed: list[Placed]) -> Iterator[Finding]:
    found: dict[str, list[str]] = defaultdict(list)
    for kind, later, earlier in _matches(placed):
        found[kind].append(f"{later.where} matches {earlier.where}")
    for kind, examples in found.items():
        severity, what = _KINDS[kind]
        share = len(examples) / len(placed)
        yield Finding(
            severity, kind, None, share, f"{len(examples):,} records ({share:.1%}) {what}.", examples[:EXAMPLES]
        )


def conflicts(placed: list[Placed]) -> Iterator[Finding]:
    if found := find_conflicts([each.record for each in placed]):
        records = len({index for conflict in found for index in conflict.labels})
        examples = [
            " but ".join(f"{placed[index].where} says {label}" for label, index in firsts.items())
            for firsts in ({label: index for index, label in c.labels.items()} for c in found[:EXAMPLES])
        ]
        message = f"{records:,} records give different labels to the same question about the same state."
        yield Finding("serious", "conflicts", None, records / len(placed), message, examples)


def _matches(placed: list[Placed]) -> Iterator[tuple[str, Placed, Placed]]:
    """Each record that matches an earlier one, with the worst way in which it does."""
    index, indexed = Index(), list[Placed]()
    groups: dict[tuple[str, str], Placed] = {}
    contents: dict[tuple[Partition, bytes], Placed] = {}
    for each, sketched in zip(placed, sketch([each.record for each in placed]), strict=True):
        record, partition = each.record, each.partition
        sketched = replace(sketched, group=f"{partition}/{sketched.group}")
        sibling = groups.setdefault((record.family, record.group), each)
        copy = contents.setdefault((partition, identity(record)), each)
        match = index.match(sketched)
        if sibling.partition != partition:
            yield "overlap", each, sibling
        elif match and indexed[match.place].partition != partition:
            yield "overlap", each, indexed[match.place]
        elif copy is not each:
            yield "duplicates", each, copy
        elif match:
            yield "near-duplicates", each, indexed[match.place]
        if not match:
            index.add([sketched])
            indexed.append(each)
