"""A mix as it is stored: a folder that `curate build` wrote, or a file of records."""

import codecs
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.family import PARTITIONS, Partition
from sources.formats.kev import iter_records
from sources.io.files import find_files
from sources.io.output import sha256
from sources.partitions import join_groups, named_partitions, partition_of
from sources.record import Record

FORMAT = "curate-build"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Mix:
    name: str
    path: Path
    manifest: dict[str, Any] | None  # None unless curate built it, and it is as it was built.
    edited: tuple[str, ...] = ()  # The partition files that changed after curate built it.

    def records(self, partition: Partition) -> list[Record]:
        if self.manifest is None and not self.edited:
            return list(self._split[partition])
        return list(iter_records(partition_files(self.path)[partition]))

    @property
    def notes(self) -> list[str]:
        """What the user did to a build, and what came of it."""
        if self.manifest is None and not self.edited:
            return []
        notes = [
            f"{self.path / name} changed after the build, so the manifest's recipe and guard were not relied on."
            for name in self.edited
        ]
        partitions = partition_files(self.path).values()
        added = (file for file in sorted(self.path.glob("[!.]*.jsonl")) if file not in partitions)
        return notes + [f"{file} is no partition of the build, and was not read." for file in added]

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
    manifest = _read_manifest(path / MANIFEST)
    edited = _edited(path, manifest) if manifest else ()
    return Mix(name, path, None if edited else manifest, edited)


def partition_files(folder: Path) -> dict[Partition, Path]:
    return {partition: folder / f"{partition}.jsonl" for partition in PARTITIONS}


def _edited(folder: Path, manifest: dict[str, Any]) -> tuple[str, ...]:
    files = partition_files(folder).values()
    if missing := [file for file in files if not file.is_file()]:
        raise CurateError(f"{missing[0]} is missing from the build. Put it back, or build the mix again.")
    built = manifest.get("files", {})
    return tuple(file.name for file in files if sha256(file) != built.get(file.name, {}).get("sha256"))


def _read_manifest(file: Path) -> dict[str, Any] | None:
    if not file.is_file():
        return None
    try:
        manifest = msgspec.json.decode(file.read_bytes().removeprefix(codecs.BOM_UTF8))
    except msgspec.DecodeError as fault:
        raise CurateError(f"{file} is damaged ({fault}). Build the mix again.") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        return None
    if manifest.get("format_version") != FORMAT_VERSION:
        raise CurateError(
            f"{file} has format version {manifest.get('format_version')}, and this curate reads {FORMAT_VERSION}. "
            "Upgrade curate."
        )
    return manifest
