"""A mix as it is stored: a folder that `curate build` wrote, or a file of records."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.family import PARTITIONS, Partition
from sources.files import find_files
from sources.kev import iter_records
from sources.partitions import join_groups, named_partitions, partition_of
from sources.record import Record

FORMAT = "curate-build"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Mix:
    name: str
    path: Path
    manifest: dict[str, Any] | None  # None unless curate built it.

    def records(self, partition: Partition) -> list[Record]:
        if self.manifest is None:
            return list(self._split[partition])
        return list(iter_records(partition_files(self.path)[partition]))

    @cached_property
    def _split(self) -> dict[Partition, list[Record]]:
        files = find_files(str(self.path))
        named = named_partitions(files)
        split: dict[Partition, list[Record]] = {partition: [] for partition in PARTITIONS}
        for file, partition in zip(files, named, strict=True):
            split[partition] += iter_records(file)
        if not any(split.values()):
            raise CurateError(f"{self.path} holds no records.")
        unsplit, split["train"] = split["train"], []
        for record, group in zip(unsplit, join_groups(unsplit), strict=True):
            split[partition_of(group, named)].append(record)
        return split


def open_mix(path: Path | str) -> Mix:
    """Records that curate did not build keep the splits that their files name, and are otherwise split by group."""
    path = Path(path)
    if not path.exists():
        raise CurateError(f"{path} does not exist. Run `curate build` first, or name a build or a file of records.")
    name = path.resolve().name if path.is_dir() else path.name.partition(".")[0]
    return Mix(name, path, _read_manifest(path / MANIFEST))


def partition_files(folder: Path) -> dict[Partition, Path]:
    return {partition: folder / f"{partition}.jsonl" for partition in PARTITIONS}


def _read_manifest(file: Path) -> dict[str, Any] | None:
    if not file.is_file():
        return None
    try:
        manifest = msgspec.json.decode(file.read_bytes(), type=dict[str, Any])
    except msgspec.DecodeError as fault:
        raise CurateError(f"{file} is damaged ({fault}). Build the mix again.") from None
    if manifest.get("format") != FORMAT:
        return None
    if manifest.get("format_version") != FORMAT_VERSION:
        raise CurateError(
            f"{file} has format version {manifest.get('format_version')}, and this curate reads {FORMAT_VERSION}. "
            "Upgrade curate."
        )
    return manifest
