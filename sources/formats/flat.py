"""A flat table of one question a row, in which every column has one type, as Parquet and `datasets` need."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from sources.formats.common import Lose
from sources.io.files import format_of
from sources.io.parquet_file import open_parquet
from sources.io.rows import Row
from sources.record import Record, as_text

_PLAIN = {str, type(None)}
_BATCH_BYTES, _ROW_BYTES, _OPTION_BYTES = 8 << 20, 1000, 50  # Roughly, as Python holds them.


class _Row(msgspec.Struct):
    record: int  # The rows of one record share this number.
    question_id: str
    type: str
    state: str
    instructions: str
    options: list[str]
    descriptions: list[str | None]
    answer: str | None
    target: list[float] | None
    src: str | None
    meta: str
    as_json: list[str]  # Which of `state`, `instructions` and `descriptions` hold JSON, not text.


def from_record(record: Record, number: int, lose: Lose) -> Iterator[dict[str, Any]]:
    if record.extra or any(question.extra for question in record.questions.values()):
        lose("keys that Kev's format does not define")
    state, meta = as_text(record.state), as_text(record.meta)
    for name, question in record.questions.items():
        options, instructions = question.options, question.instructions
        descriptions = list(options.values())
        as_json = ["state"] * (state is not record.state) + ["instructions"] * (not isinstance(instructions, str))
        if not _PLAIN.issuperset(map(type, descriptions)):
            as_json.append("descriptions")
            descriptions = [None if text is None else msgspec.json.encode(text).decode() for text in descriptions]
        target = [question.target.get(key, 0.0) for key in options] if question.target else None
        row = _Row(
            number, name, question.type, state, as_text(instructions), list(options), descriptions,
            question.answer, target, question.src, meta, as_json,
        )  # fmt: skip
        yield {"family": record.family} | msgspec.structs.asdict(row)


class Gathered:
    """Records put together again from their rows, which may have been shuffled, filtered or repeated."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._waiting: dict[int, list[tuple[int, tuple[str, str], Record]]] = {}

    def add(self, row: Row, part: Record) -> list[tuple[int, Record]]:
        """The records that this row completes, each with its first line."""
        number, key = row.value["record"], (row.value["state"], row.value["meta"])
        waiting = self._waiting.setdefault(number, [])
        record = next((record for _, other, record in reversed(waiting) if other == key), None)
        if record and row.value["question_id"] not in record.questions:
            record.questions |= part.questions
        else:
            waiting.append((row.line, key, part))
        if self._is_last is None or not self._is_last[row.number - 1]:
            return []
        return [(line, record) for line, _, record in self._waiting.pop(number)]

    def rest(self) -> list[tuple[int, Record]]:
        return [(line, record) for waiting in self._waiting.values() for line, _, record in waiting]

    @cached_property
    def _is_last(self) -> Any:
        """For each row, whether no later one has its `record`. Only Parquet can tell without being read whole."""
        if format_of(self._file) != "parquet":
            return None
        import numpy as np

        with open_parquet(self._file) as parquet:
            backwards = parquet.read(["record"])["record"].to_numpy()[::-1]
        is_last = np.zeros(len(backwards), bool)
        is_last[np.unique(backwards, return_index=True)[1]] = True
        return is_last[::-1]


def is_flat(row: dict[str, Any]) -> bool:
    return "questions" not in row and "question" not in row


def to_kev(row: dict[str, Any]) -> dict[str, Any]:
    read = msgspec.convert(row, _Row)

    def content(part: str, text: str | None) -> Any:
        return msgspec.json.decode(text) if text is not None and part in read.as_json else text

    descriptions = [content("descriptions", text) for text in read.descriptions]
    criteria: Any = dict(zip(read.options, descriptions, strict=True))
    if read.type == "score":
        criteria = descriptions
    elif read.type == "noul":
        criteria = {key: text for key, text in criteria.items() if text is not None} or None
    question = {
        "type": read.type,
        "instructions": content("instructions", read.instructions),
        "criteria": criteria,
        "label": read.answer if read.answer is None or read.type == "choice" else msgspec.json.decode(read.answer),
        "src": read.src,
        "target": read.target and dict(zip(read.options, read.target, strict=True)),
    }
    questions = {read.question_id: {key: value for key, value in question.items() if value is not None}}
    meta = msgspec.json.decode(read.meta)
    return {"state": content("state", read.state), "questions": questions} | ({"_meta": meta} if meta else {})


def write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts = pa.list_(pa.string())
    columns = dict.fromkeys(("family", *_Row.__struct_fields__), pa.string())
    columns |= {"record": pa.int64(), "target": pa.list_(pa.float64())}
    schema = pa.schema(columns | {"options": texts, "descriptions": texts, "as_json": texts})
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in _batches(rows):
            writer.write_table(pa.Table.from_pylist(batch, schema))


def _batches(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += len(row["state"]) + _ROW_BYTES + _OPTION_BYTES * len(row["options"])
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
