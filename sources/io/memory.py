"""Rows that a Python caller holds, saved as temporary files so that they are read just as files are."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError

# A path, a glob or `hf://owner/name`; a pandas, polars or Arrow table; a `datasets.Dataset` or `DatasetDict`; or rows,
# each a dictionary, a `Record` or a text.
Data = Any


def is_path(data: Data) -> bool:
    return isinstance(data, str | os.PathLike)


def as_path(data: Data, name: str = "rows") -> str:
    """A path as it is. Anything else is saved under `name`, in a folder that goes when Python exits."""
    if is_path(data):
        return os.fspath(data)
    stem = Path(tempfile.mkdtemp(dir=_scratch())) / name
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):  # A table for each split.
        stem.mkdir()
        for split, table in data.items():
            _save(table, stem / str(split))
        return str(stem)
    return str(_save(data, stem))


def as_paths(data: Data, name: str = "rows") -> list[str]:
    """For an argument that takes one source or several. Here a list of strings is a list of paths."""
    if data is None:
        return []
    if isinstance(data, list | tuple) and all(is_path(each) or _is_table(each) for each in data):
        return [as_path(each, name if len(data) == 1 else f"{name}-{n}") for n, each in enumerate(data, 1)]
    return [as_path(data, name)]


def python_rows(data: Data) -> Iterator[Any]:
    """Each row as plain Python values. A text stays a string."""
    if hasattr(data, "iter_rows"):
        return iter(data.iter_rows(named=True))
    if hasattr(data, "to_pylist"):
        return iter(data.to_pylist())
    if hasattr(data, "iloc"):
        known = data.astype(object).where(data.notna(), None)  # pandas has four ways to leave a cell empty.
        return iter(known.rename(columns=str).to_dict("records") if known.ndim == 2 else known)
    if isinstance(data, Mapping | msgspec.Struct):
        data = [data]
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise CurateError(f"A {type(data).__name__} holds no rows. Give a path, a DataFrame, a Dataset or a list.")
    return (row.to_json() if hasattr(row, "to_json") else row for row in data)


def _is_table(data: Data) -> bool:
    return not isinstance(data, Mapping) and (hasattr(data, "columns") or hasattr(data, "column_names"))


def _save(data: Data, stem: Path) -> Path:
    parquet, jsonl = Path(f"{stem}.parquet"), Path(f"{stem}.jsonl")
    if hasattr(data, "write_parquet"):
        data.write_parquet(parquet)
        return parquet
    if hasattr(data, "features") and hasattr(data, "num_rows") and not hasattr(data, "iloc"):
        import pyarrow.parquet as pq

        # The schema carries the names of the classes.
        with pq.ParquetWriter(parquet, data.features.arrow_schema) as writer:
            for batch in data.with_format("arrow").iter(10_000):
                writer.write_table(batch)
        return parquet
    encode = msgspec.json.Encoder(enc_hook=lambda cell: cell.tolist() if hasattr(cell, "tolist") else str(cell)).encode
    with jsonl.open("wb") as file:
        file.writelines(encode({"text": row} if isinstance(row, str) else row) + b"\n" for row in python_rows(data))
    return jsonl


@cache
def _scratch() -> str:
    folder = tempfile.mkdtemp(prefix="curate-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
