"""Which partition a group belongs to. It depends on the group alone, never on the mix or the seed."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from sources.family import Partition, stable_hash
from sources.record import Record
from sources.sameness import compared_text, folded

_HELD_OUT: tuple[Partition, ...] = ("calibration", "development", "test")
_NAMES: dict[str, Partition] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("calibration", "calib"), "calibration"),
    **dict.fromkeys(("development", "dev", "validation", "valid", "val", "evaluation", "eval"), "development"),
    **dict.fromkeys(("test", "testing", "holdout", "heldout"), "test"),
}


def partition_of(group: str, given: Collection[Partition] = ()) -> Partition:
    """A tenth of the groups for each held-out partition that the source has not `given` itself; train has the rest."""
    tenth = stable_hash("partition", group) % 10
    return _HELD_OUT[tenth] if tenth < len(_HELD_OUT) and _HELD_OUT[tenth] not in given else "train"


def join_groups(records: Sequence[Record]) -> list[str]:
    """A group for each of a user's records, such that those which share a `group_id` or a state share one."""
    parents: dict[str, str] = {}

    def root(node: str) -> str:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = node = parents[parent]
        return node

    # "~" sorts late, so a group that has an id of its own keeps it.
    states = [f"~{stable_hash(folded(compared_text(record))):016x}" for record in records]
    for record, state in zip(records, states, strict=True):
        if record.meta.get("group_id") not in (None, ""):
            first, last = sorted((root(record.group), root(state)))
            parents[last] = first
    return [root(state).removeprefix("~") for state in states]


def named_partitions(files: Sequence[Path]) -> list[Partition]:
    """The split that each file's folders, or else its name, put it in. If that leaves none to train on, all are train.

    The folder that holds them all says nothing.
    """
    paths = [file.absolute() for file in files]
    root = os.path.commonpath([path.parent for path in paths])
    named = [_named(path.relative_to(root)) for path in paths]
    return [partition if "train" in named else "train" for partition in named]


def _named(path: Path) -> Partition:
    words = [*path.parent.parts, *re.findall("h[eo]ld[-_ ]out|[a-z]+", path.name.lower())]
    names = (re.sub("[-_ ]", "", word.lower()).removesuffix("set").removesuffix("data") for word in words)
    return next((_NAMES[name] for name in names if name in _NAMES), "train")
