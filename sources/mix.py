"""A mix as it is stored: a folder that `curate build` wrote, or a file of records."""

import codecs
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from sources.errors import CurateError
from sources.family import PARTITIONS, Partition
from sources.formats.examples import examples_by_file
from sources.formats.kev import iter_records
from sources.formats.table import Table
from sources.io.files import REMOVED, find_files
from sources.io.memory import Data, as_path
from sources.io.output import sha256
from sources.io.versions import read_stored
from sources.partitions import join_groups, named_partitions, partition_of
from sources.record import Record

FORMAT = "curate-build"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class _Hash(msgspec.Struct):
    sha256: str


class _Hashes(msgspec.Struct):
    """All that this package needs of a manifest."""

    files: dict[str, _Hash]


@dataclass(frozen=True)
class Mix:
    name: str
    path: Path
    built: bool  # Whether it is a folder that `curate build` wrote.
    edited: tuple[str, ...] = ()  # The partition files that changed after curate built it.
    table: Table | None = None  # How to read it, if it is a table.

    def records(self, partition: Partition) -> list[Record]:
        if not self.built:
            return list(self._split[0][partition])
        return list(iter_records(partition_files(self.path)[partition]))

    @property
    def notes(self) -> list[str]:
        """What the user did to a build, and what came of it."""
        if not self.built:
            return [f"{self.path}: {count:,} rows were left out ({why})." for why, count in self._split[1].items()]
        notes = [
            f"{self.path / name} changed after the build, so the manifest's recipe and guard were not relied on."
            for name in self.edited
        ]
        ours = [*partition_files(self.path).values(), self.path / REMOVED]
        added = (file for file in sorted(self.path.glob("[!.]*.jsonl")) if file not in ours)
        return notes + [f"{file} is no partition of the build, and was not read." for file in added]

    @cached_property
    def _split(self) -> tuple[dict[Partition, list[Record]], Counter[str]]:
        """The records by partition, and the rows that make none by reason."""
        files = find_files(str(self.path))
        named = named_partitions(files)
        split: dict[Partition, list[Record]] = {partition: [] for partition in PARTITIONS}
        unusable = Counter[str]()
        for examples, partition in zip(examples_by_file(files, self.table), named, strict=True):
            for example in examples:
                if example.record:
                    split[partition].append(example.record)
                else:
                    unusable[str(example.reason)] += 1
        if not any(split.values()):
            raise CurateError(f"{self.path} holds no records.")
        unsplit, split["train"] = split["train"], []
        for record, group in zip(unsplit, join_groups(unsplit), strict=True):
            split[partition_of(group, named)].append(record)
        return split, unusable


def open_mix(path: Data, table: Table | None = None) -> Mix:
    """Records that curate did not build keep the splits that their files name, and are otherwise split by group."""
    path = Path(as_path(path))
    if not path.exists():
        raise CurateError(f"{path} does not exist. Run `curate build` first, or name a build or a file of records.")
    name = path.resolve().name if path.is_dir() else path.name.partition(".")[0]
    built = _is_a_builds(path / MANIFEST)
    return Mix(name, path, built, _edited(path) if built else (), table)


def partition_files(folder: Path) -> dict[Partition, Path]:
    return {partition: folder / f"{partition}.jsonl" for partition in PARTITIONS}


def _edited(folder: Path) -> tuple[str, ...]:
    files = partition_files(folder).values()
    if missing := [file for file in files if not file.is_file()]:
        raise CurateError(f"{missing[0]} is missing from the build. Put it back, or build the mix again.")
    built = read_stored(folder / MANIFEST, _Hashes, FORMAT_VERSION, "Build the mix again.").files
    return tuple(file.name for file in files if built.get(file.name) != _Hash(sha256(file)))


def _is_a_builds(file: Path) -> bool:
    """Other tools write a manifest.json too."""
    if not file.is_file():
        return False
    try:
        manifest = msgspec.json.decode(file.read_bytes().removeprefix(codecs.BOM_UTF8))
    except msgspec.DecodeError as fault:
        raise CurateError(f"{file} is damaged ({fault}). Build the mix again.") from None
    return isinstance(manifest, dict) and manifest.get("format") == FORMAT
