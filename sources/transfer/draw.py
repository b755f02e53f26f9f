"""The same 200 questions of a task on every machine."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import msgspec

from sources.family import stable_hash
from sources.formats.common import ONLY_QUESTION
from sources.record import Record
from sources.transfer.tasks import Candidate, Task

QUESTIONS = 200  # Of every task, so that tasks weigh the same.
LONGEST = 2000  # Characters. Probes of 512 tokens then read nearly every question whole.


def draw(task: Task, data_dir: Path | None, questions: int = QUESTIONS) -> list[Record]:
    """Each kind of question in its share, spread over as many groups as there are."""
    by_kind = defaultdict(list)
    for candidate in task.candidates(lambda file: _decode(task.repository.read(file, data_dir))):
        by_kind[candidate.kind].append(candidate)
    turns = [kind for kind, share in task.shares.items() for _ in range(share)]
    records: list[Record] = []
    for kind, count in Counter(islice(cycle(turns), questions)).items():
        offered = (_record(task, candidate) for candidate in _spread(by_kind[kind]))
        records += islice((each for each in offered if sum(map(len, each.texts())) <= LONGEST), count)
    return sorted(records, key=lambda record: stable_hash("order", record.meta["id"]))


def _spread(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """One of each group, then a second of each, and so on."""
    groups = defaultdict(list)
    for candidate in sorted(candidates, key=lambda each: stable_hash("transfer", each.row)):
        groups[candidate.group].append(candidate)
    waiting = deque(groups.values())
    while waiting:
        group = waiting.popleft()
        yield group.pop()
        if group:
            waiting.append(group)


def _record(task: Task, candidate: Candidate) -> Record:
    meta = {
        "source": task.name,
        "id": f"{task.name}/{candidate.row}",
        "group_id": f"{task.name}/{stable_hash(candidate.group):016x}",
        "repo": task.repository.name,
        "revision": task.repository.commit,
    }
    return Record(candidate.state, {ONLY_QUESTION: candidate.question}, meta)


def _decode(content: bytes) -> Any:
    """Several upstream files that are named `.json` hold a value a line."""
    try:
        return msgspec.json.decode(content)
    except msgspec.DecodeError:
        return msgspec.json.Decoder().decode_lines(content)
