"""Which partition a group belongs to. It depends on the group alone, never on the mix or the seed."""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from sources.family import Partition, stable_hash
from sources.record import Record
from sources.sameness import compared_text, folded

# Where rows of two partitions are alike, the one of the higher rank gives way.
RANKS: dict[Partition, int] = {"test": 0, "development": 1, "calibration": 2, "train": 3}
_HELD_OUT: tuple[Partition, ...] = ("calibration", "development", "test")
_NAMES: dict[str, Partition] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("calibration", "calib"), "calibration"),
    **dict.fromkeys(("development", "dev", "validation", "valid", "val", "evaluation", "eval"), "development"),
    **dict.fromkeys(("test", "testing", "holdout", "heldout"), "test"),
}
_FILLERS = ("", "split", "files", "rows")  # What `_words` leaves of "set" and "data" is empty.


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
    """Each file's split, by its folders or its name. If that leaves none to train on, all are train."""
    named = [partition or "train" for partition in split_names(files)]
    return [partition if "train" in named else "train" for partition in named]


def split_names(files: Sequence[Path]) -> list[Partition | None]:
    """The split that each file's folders, or else its name, tell of. The folder that holds them all says nothing."""
    paths = [file.absolute() for file in files]
    root = os.path.commonpath([path.parent for path in paths])
    parts = (path.relative_to(root).parts for path in paths)
    return [next(filter(None, map(split_in, each)), None) for each in parts]


def splits_of_sources(sources: Sequence[tuple[str, Sequence[Path]]]) -> list[list[Partition]]:
    """For each path that a user gave, with the files that it leads to, each file's split.

    Where the files tell of none, the folder that was typed does: `test_split`, or `test` in `test/a.csv` beside
    `train/a.csv`. Such a folder must end in the name, since `test-project` is no split.
    """
    typed = [Path(spec) if Path(spec).is_dir() else Path(spec).parent for spec, _ in sources]
    found = []
    for (spec, files), folder in zip(sources, typed, strict=True):
        names, telling = split_names(files), Path(spec).is_dir() or len(set(typed)) > 1
        words = [word for word in _words(folder.name) if word not in _FILLERS]
        fallback = _NAMES.get(words[-1]) if telling and words and not any(names) and "://" not in spec else None
        found.append([name or fallback or "train" for name in names])
    return found


def split_in(name: str) -> Partition | None:
    """The split that a word of a file's or folder's name stands for."""
    return next((_NAMES[word] for word in _words(name) if word in _NAMES), None)


def without_split(name: str) -> str:
    """What `tickets-train` and `tickets_test` have in common."""
    return "_".join(word for word in _words(name) if word not in _NAMES and word not in _FILLERS)


def _words(name: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = (re.sub("[-_ ]", "", word) for word in re.findall("h[eo]ld[-_ ]out|[a-z]+", spaced))
    return [word.removesuffix("set").removesuffix("data") for word in words]
