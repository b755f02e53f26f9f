"""Which partition a group belongs to. It depends on the group alone, never on the mix or the seed."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from sources.family import Partition, stable_hash

_HELD_OUT: tuple[Partition, ...] = ("calibration", "development", "test")
_NAMES: dict[str, Partition] = {
    "train": "train", "training": "train", "calibration": "calibration", "test": "test",
    "development": "development", "dev": "development", "validation": "development", "valid": "development",
    "val": "development",
}  # fmt: skip


def partition_of(group: str, given: Collection[Partition] = ()) -> Partition:
    """A tenth of the groups for each held-out partition that the source has not `given` itself; train has the rest."""
    tenth = stable_hash("partition", group) % 10
    return _HELD_OUT[tenth] if tenth < len(_HELD_OUT) and _HELD_OUT[tenth] not in given else "train"


def named_partitions(files: Sequence[Path]) -> list[Partition]:
    """The split that each file's name, or its folder's, puts it in. Unless one is a train file, all count as train."""
    named = [_named(file.name) or _NAMES.get(file.parent.name.lower()) for file in files]
    return [partition if partition and "train" in named else "train" for partition in named]


def _named(name: str) -> Partition | None:
    return next((_NAMES[word] for word in re.findall("[a-z]+", name.lower()) if word in _NAMES), None)
