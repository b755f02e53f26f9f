"""A public dataset as a family. Only the rows that are drawn become records."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from sources.errors import CurateError, first_line
from sources.family import Partition, stable_hash
from sources.layouts import lay_out
from sources.partitions import partition_of
from sources.public.dataset import Dataset, Row
from sources.public.hub import split_file
from sources.record import Record

if TYPE_CHECKING:
    import polars as pl

_BATCH = 1024


class PublicFamily:
    """Development and test halve the dataset's held-out split. Calibration takes a tenth of its train split."""

    def __init__(self, dataset: Dataset, data_dir: Path | None) -> None:
        self.about = dataset.about
        self._dataset, self._data_dir = dataset, data_dir

    @cached_property
    def files(self) -> list[Path]:
        return [split_file(self._dataset, split, self._data_dir) for split in self._dataset.splits]

    def groups(self, partition: Partition, seed: int) -> Iterator[list[Record] | str]:
        held_out = partition in ("development", "test")
        split = self._dataset.splits[held_out]
        seen: set[int] = set()
        for row in self._shuffled(held_out, seed):
            group = f"{self.about.name}/{stable_hash(row['key']):016x}"
            if partition != _partition(group, held_out):
                continue
            identity = stable_hash(group, row["rest"])
            label = row[self._dataset.label]
            if not row["key"]:
                yield "no text"
            elif label is None or label < 0:
                yield "no label"
            elif not held_out and row["key"] in self._held_out_keys:
                yield "also in the held-out split"
            elif identity in seen:
                yield "duplicate"
            else:
                seen.add(identity)
                yield [self._record(row, split, group, Random(identity))]

    def _record(self, row: Row, split: str, group: str, rng: Random) -> Record:
        dataset, about = self._dataset, self.about
        meta = {"source": about.name, "id": f"{about.name}/{split}/{row['row']}", "group_id": group}
        meta |= {"repo": about.origin, "revision": str(about.revision), "licence": about.licence, "split": split}
        state = lay_out(dataset.clean(row[dataset.text]), dataset.noun, rng, dataset.sent)
        return Record(state, dataset.ask(row, rng), meta | {"row": row["row"]})

    def _shuffled(self, held_out: bool, seed: int) -> Iterator[Row]:
        import numpy as np
        import polars as pl

        table = self._tables[held_out]
        texts = [_key(column) for column in self._dataset.others if table.schema[column] == pl.String]
        # NumPy promises that RandomState's stream never changes, which it does not for Generator's.
        order = np.random.RandomState(stable_hash(self.about.name, seed) % 2**32).permutation(len(table))
        for start in range(0, len(order), _BATCH):
            batch = table[order[start : start + _BATCH]]
            keyed = batch.with_columns(key=_key(self._dataset.text), rest=pl.concat_str(pl.lit(""), *texts))
            yield from keyed.iter_rows(named=True)

    @cached_property
    def _tables(self) -> list["pl.DataFrame"]:
        import polars as pl

        tables = []
        for file in self.files:
            try:
                tables.append(pl.read_parquet(file, columns=self._dataset.columns, glob=False).with_row_index("row"))
            except pl.exceptions.PolarsError as fault:
                raise CurateError(f"{file} is damaged ({first_line(fault)}). Delete it, and fetch it again.") from None
        return tables

    @cached_property
    def _held_out_keys(self) -> set[str]:
        return set(self._tables[1].select(_key(self._dataset.text)).to_series())


def _partition(group: str, held_out: bool) -> Partition:
    if held_out:
        return "development" if stable_hash("half", group) % 2 else "test"
    return partition_of(group, given=("development", "test"))


def _key(column: str) -> "pl.Expr":
    """A text without its case, spacing and punctuation."""
    import polars as pl

    return pl.col(column).fill_null("").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]+", "")
