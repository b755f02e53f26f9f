"""One held-out partition for several mixes, drawn so as to favour none of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from curation.stages.conflicts import in_conflict
from sources.family import stable_hash
from sources.record import Record
from sources.sameness import identity

LONG_QUESTION = 1000  # Characters. A longer question uses up that much more of its family's allowance.
_FEWEST_GROUPS = 10  # Taken however long they are, since fewer give no usable error bar.


def pool(partitions: Sequence[Sequence[Record]], size: float, dropped: Counter[str]) -> list[Record]:
    """Whole groups of each family, up to about `size` questions. The order of the mixes does not matter."""
    distinct: dict[bytes, Record] = {}
    holdings = []
    for records in partitions:
        held = dict(zip(map(identity, records), records, strict=True))
        dropped["repeat another held-out record"] += len(records) - len(held)
        holdings.append(held.keys())
        for key, record in held.items():
            distinct[key] = min(distinct.get(key, record), record, key=lambda each: (each.family, each.group))

    keys = list(distinct)
    for place in in_conflict(distinct.values()):
        del distinct[keys[place]]
        dropped["disagree on the label of a question"] += 1

    groups: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for _, record in sorted(distinct.items()):
        groups[record.family][record.group].append(record)
    offers: dict[str, list[set[str]]] = defaultdict(lambda: [set() for _ in holdings])
    for place, holding in enumerate(holdings):
        for record in (distinct[key] for key in holding if key in distinct):
            offers[record.family][place].add(record.group)

    chosen = []
    for family in sorted(groups):
        room = size
        for taken, group in enumerate(_evenly(offers[family])):
            if room <= 0 and taken >= _FEWEST_GROUPS:
                break
            chosen += groups[family][group]
            room -= sum(map(_cost, groups[family][group]))
    return chosen


def _evenly(offers: list[set[str]]) -> Iterator[str]:
    """Equally many groups from each mix, in a fixed order. A mix whose groups another mix all has takes no turn."""
    widest = {frozenset(offer) for offer in offers if not any(offer < other for other in offers)}
    orders = [sorted(offer, key=lambda group: stable_hash("evaluation", group)) for offer in widest]
    return iter(dict.fromkeys(group for turn in zip(*orders, strict=False) for group in sorted(turn)))


def _cost(record: Record) -> float:
    return len(record.questions) * max(1, sum(map(len, record.texts())) / LONG_QUESTION)
