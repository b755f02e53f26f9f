"""Strands rows (v2): one question a row, with a target that is a list, or P(yes)."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sources.formats.common import ONLY_QUESTION, Lose, asked, single_questions
from sources.record import Noul, Record, Score, as_text


class _Row(msgspec.Struct):
    state: Any
    question: dict[str, Any]
    label: Any = None
    target: float | list[float] | None = None


def to_kev(row: dict[str, Any]) -> dict[str, Any]:
    read = msgspec.convert(row, _Row)
    question = read.question | ({} if read.label is None else {"label": read.label})
    if isinstance(read.target, list):
        criteria = question.get("criteria")
        if not isinstance(criteria, dict | list) or len(criteria) != len(read.target):
            raise ValueError("a target that is a list needs one weight for each of the criteria")
        keys = criteria if isinstance(criteria, dict) else map(str, range(len(criteria)))
        question["target"] = dict(zip(keys, read.target, strict=True))
    elif read.target is not None:
        question["target"] = {"false": 1 - read.target, "true": read.target}
    meta = {key: value for key, value in row.items() if key not in _Row.__struct_fields__}
    return {"state": read.state, "questions": {ONLY_QUESTION: question}, "_meta": meta}


def from_record(record: Record, number: int, lose: Lose) -> Iterator[dict[str, Any]]:
    if record.meta.keys() - {"id"}:
        lose("`_meta` (family, group and provenance), but for the id")
    for row_id, question in single_questions(record, number, lose):
        row: dict[str, Any] = {
            "id": row_id,
            "state": record.state,
            "question": asked(question),
            "label": question.label,
        }
        if isinstance(question, Score) and not all(isinstance(level, str) for level in question.criteria):
            lose("score levels that are not text, which become JSON text")
            row["question"] = asked(question) | {"criteria": [as_text(level) for level in question.criteria]}
        if question.target:
            row["target"] = question.distribution[1] if isinstance(question, Noul) else question.distribution
        yield row
