"""A user's file or Hub dataset as a family: decision records, or a table of texts and labels."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sources.errors import CurateError
from sources.family import About, Partition, stable_hash
from sources.formats.examples import records_by_file
from sources.formats.table import Table
from sources.io.files import find_files
from sources.partitions import join_groups, named_partitions, partition_of
from sources.record import Record
from sources.sameness import find_conflicts


class Own(Table, kw_only=True):
    """Where a user's rows are, and how to read them if they are a table."""

    path: str
    licence: str = "Not stated"
    credit: str = "Not stated"


class OwnFamily:
    """Splits that the files name are kept. Otherwise each held-out partition gets a tenth of the groups."""

    def __init__(self, name: str, own: Own) -> None:
        origin = own.path if own.path.startswith("hf://") else Path(own.path).name
        self.about = About(name, "Your own rows", own.licence, own.credit, origin)
        self._own = own

    @cached_property
    def files(self) -> list[Path]:
        return find_files(self._own.path)

    @cached_property
    def conflicts(self) -> dict[str, dict[str, str]]:
        """For each text that has different labels, the label by record id. None of those records is used."""
        records = [row for _, row in self._rows if isinstance(row, Record)]
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for conflict in find_conflicts(records):
            found[conflict.text] |= {records[index].meta["id"]: label for index, label in conflict.labels.items()}
        return dict(found)

    @cached_property
    def given(self) -> set[Partition]:
        """The held-out partitions that came as files of their own."""
        return {split for split, _ in self._rows} - {"train"}

    def groups(self, partition: Partition, seed: int) -> Iterator[list[Record] | str]:
        groups, unusable = self._sorted
        yield from unusable[partition]
        yield from sorted(groups[partition].values(), key=lambda group: stable_hash(seed, group[0].group))

    @cached_property
    def _rows(self) -> list[tuple[Partition, Record | str]]:
        """Each row as a record of this family, or the reason that it is none, with the split that it came in."""
        name = self.about.name
        by_file = records_by_file(self.files, self._own)
        rows: list[tuple[Partition, Record | str]] = []
        for index, (split, found) in enumerate(zip(named_partitions(self.files), by_file, strict=True), 1):
            stem = name if len(self.files) == 1 else f"{name}/{index}:{self.files[index - 1].name}"
            for number, row in enumerate(found, 1):
                if isinstance(row, Record):
                    row.meta |= {f"original_{key}": row.meta[key] for key in ("source", "id") if key in row.meta}
                    row.meta |= {"source": name, "id": f"{stem}/{number}"}
                rows.append((split, row))
        records = [row for _, row in rows if isinstance(row, Record)]
        if not records:
            raise CurateError(f"{self._own.path} holds no row with both a text and a label.")
        for record, group in zip(records, join_groups(records), strict=True):
            record.meta["group_id"] = f"{name}/{group}"
        return rows

    @cached_property
    def _sorted(self) -> tuple[dict[Partition, dict[str, list[Record]]], dict[Partition, list[str]]]:
        """Each partition's groups, and the reasons for its rows that cannot be used."""
        conflicted = {record_id for labels in self.conflicts.values() for record_id in labels}
        groups: dict[Partition, dict[str, list[Record]]] = defaultdict(dict)
        unusable: dict[Partition, list[str]] = defaultdict(list)
        homes: dict[str, Partition] = {}
        # Held-out splits come first, so a group that is also in train stays held out.
        for split, row in sorted(self._rows, key=lambda row: (row[0] == "train", row[0] != "test")):
            if isinstance(row, str):
                unusable[split].append(row)
                continue
            home = partition_of(row.group, self.given) if split == "train" else split
            if row.meta["id"] in conflicted:
                unusable[home].append("conflicting labels")
            elif homes.setdefault(row.group, home) != home:
                unusable[home].append("also in the held-out split")
            else:
                groups[home].setdefault(row.group, []).append(row)
        return groups, unusable
