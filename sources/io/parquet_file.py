"""Parquet, a batch at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sources.errors import CurateError

_BATCH_BYTES = 4 << 20


@contextmanager
def open_parquet(path: Path) -> Iterator[Any]:
    """A `pyarrow.parquet.ParquetFile`, whose faults become messages."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with path.open("rb") as raw:
        try:
            yield pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, UnicodeDecodeError, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # The disk's fault, not the file's.
                raise
            raise CurateError(f"{path} is not Parquet, or is cut off or damaged ({error}). Fetch it again.") from None


def batches(path: Path, groups: range | None = None) -> Iterator[Any]:
    """The rows of the given row groups (by default all), as Arrow batches of a few megabytes."""
    with open_parquet(path) as file:
        for group in range(file.num_row_groups) if groups is None else groups:
            about = file.metadata.row_group(group)
            # The stated size is after dictionary encoding, so it alone would not bound a batch.
            size = min(max(1, about.num_rows * _BATCH_BYTES // max(1, about.total_byte_size)), 4096)
            yield from file.iter_batches(size, row_groups=[group], use_threads=False)


def row_batches(path: Path, groups: range | None = None) -> Iterator[list[dict[str, Any]]]:
    """The same rows as Python values. Text that was stored as bytes is text again."""
    import pyarrow as pa

    done = 0
    for batch in batches(path, groups):
        if batch.get_total_buffer_size() > 4 * _BATCH_BYTES:  # Make room for a huge row's Python strings.
            pa.default_memory_pool().release_unused()
        try:
            rows = batch.to_pylist()
        except ValueError as error:
            raise CurateError(f"{path}: a row after row {done} cannot be read ({error}). Write it again.") from None
        done += len(rows)
        yield _decoded(rows) if "binary" in str(batch.schema.types) else rows


def class_names(path: Path, column: str) -> list[str]:
    """The names behind a column's integers, where `datasets` wrote the file."""
    with open_parquet(path) as parquet:
        about = json.loads((parquet.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    features = about.get("info", {}).get("features", {})
    found = (feature for name, feature in features.items() if name.casefold() == column.casefold())
    return next((feature.get("names", []) for feature in found if isinstance(feature, dict)), [])


def _decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _decoded(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_decoded(child) for child in value]
    return value.decode(errors="replace") if isinstance(value, bytes) else value
