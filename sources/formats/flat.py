"""A flat table of one question a row, in which every column has one type, as Parquet and `datasets` need."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from sources.formats.common import Lose
from sources.record import Record, as_text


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
        descriptions = list(question.options.values())
        parts = {"state": [record.state], "instructions": [question.instructions], "descriptions": descriptions}
        as_json = [part for part, values in parts.items() if not all(isinstance(v, str | None) for v in values)]
        if "descriptions" in as_json:
            descriptions = [None if text is None else msgspec.json.encode(text).decode() for text in descriptions]
        target = [question.target.get(key, 0.0) for key in question.keys] if question.target else None
        row = _Row(
            number, name, question.type, state, as_text(question.instructions), question.keys, descriptions,
            question.answer, target, question.src, meta, as_json,
        )  # fmt: skip
        yield {"family": record.family} | msgspec.structs.asdict(row)


class Gathered:
    """Records put together again from their rows, which may have been shuffled, filtered or repeated."""

    def __init__(self) -> None:
        self.records: list[Record] = []
        self._latest: dict[tuple[int, str, str], Record] = {}

    def add(self, row: dict[str, Any], part: Record) -> None:
        key = row["record"], row["state"], row["meta"]
        if (record := self._latest.get(key)) and row["question_id"] not in record.questions:
            record.questions |= part.questions
        else:
            self._latest[key] = part
            self.records.append(part)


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
    import polars as pl

    texts = pl.List(pl.String)
    columns: dict[str, Any] = dict.fromkeys(("family", *_Row.__struct_fields__), pl.String)
    columns |= {"record": pl.Int64, "target": pl.List(pl.Float64)}
    columns |= {"options": texts, "descriptions": texts, "as_json": texts}
    packed = io.BytesIO()  # Left to write the file, polars reports a full disk as a broken table.
    pl.DataFrame(list(rows), schema=columns).write_parquet(packed)
    path.write_bytes(packed.getbuffer())
