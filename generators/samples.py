"""Records as a person would read them."""

from itertools import islice

import msgspec

from generators.toolkit.levels import groups_at
from sources.family import Family, Partition
from sources.record import Record, as_text


def sample(
    family: Family, groups: int, partition: Partition = "train", seed: int = 0, level: int | None = None
) -> list[list[Record]]:
    """The first groups that a build with this seed would be offered, or the first of one level."""
    stream = family.groups(partition, seed) if level is None else groups_at(family, level, partition, seed)
    return list(islice((group for group in stream if not isinstance(group, str)), groups))


def readable(record: Record) -> str:
    """The state, then each question with its right option marked."""
    state = record.state
    lines = [state if isinstance(state, str) else msgspec.json.format(msgspec.json.encode(state)).decode()]
    for question in record.questions.values():
        lines += ["", f"Question ({question.type}): {as_text(question.instructions)}"]
        for (key, about), weight in zip(question.options.items(), question.distribution, strict=True):
            described = key if about is None else f"{key}: {as_text(about)}"
            soft = f" ({weight:.3f})" if question.target else ""
            lines.append(f"  [{'x' if key == question.answer else ' '}] {described}{soft}")
    return "\n".join(lines)
