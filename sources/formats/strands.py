"""Strands rows (v2): one question a row, with a target that is a name, a level, a list of weights or P(yes)."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sources.formats.common import ONLY_QUESTION, Lose, asked, single_questions
from sources.record import Noul, Record, Score, as_text


class _Row(msgspec.Struct):
    state: Any
    question: dict[str, Any]
    label: Any = None
    target: bool | int | float | str | list[float] | None = None


def to_kev(row: dict[str, Any]) -> dict[str, Any]:
    read = msgspec.convert(row, _Row)
    question, target = dict(read.question), read.target
    kind, criteria = question.get("type"), question.get("criteria")
    if isinstance(target, list):
        if not isinstance(criteria, dict | list) or len(criteria) != len(target):
            raise ValueError("a target that is a list needs one weight for each of the criteria")
        keys = criteria if isinstance(criteria, dict) else map(str, range(len(criteria)))
        question["target"] = dict(zip(keys, target, strict=True))
    elif kind == "noul" and isinstance(target, int | float):
        hard = target in (0, 1) and read.label in (None, target)
        question |= {"label": bool(target)} if hard else {"target": {"false": 1 - target, "true": float(target)}}
    elif target is not None:
        question["label"] = int(target) if isinstance(target, float) else target
    if read.label is not None and not (kind == "score" and "label" in question):  # Its trainer goes by the level.
        question["label"] = bool(read.label) if kind == "noul" and read.label in (0, 1) else read.label
    meta = {key: value for key, value in row.items() if key not in _Row.__struct_fields__}
    if "source" in meta:  # Strands' word for where a row came from is ours for its family.
        meta["provenance"] = meta.pop("source")
    if "family" in meta:
        meta["source"] = meta.pop("family")
    return {"state": read.state, "questions": {ONLY_QUESTION: question}, "_meta": meta}


def from_record(record: Record, number: int, lose: Lose) -> Iterator[dict[str, Any]]:
    meta = record.meta
    kept = {"suite": meta.get("suite", meta.get("source")), "family": meta.get("source")}
    if isinstance(meta.get("provenance"), dict):
        kept["source"] = meta["provenance"]
    if meta.keys() - {"id", "suite", "source", *["provenance"] * ("source" in kept)}:
        lose("`_meta`, but for the id, family and provenance")
    for row_id, question in single_questions(record, number, lose):
        row: dict[str, Any] = {"id": row_id} | {key: value for key, value in kept.items() if value is not None}
        row |= {"state": record.state, "question": asked(question), "label": question.label, "target": question.label}
        if isinstance(question, Score) and not all(isinstance(level, str) for level in question.criteria):
            lose("score levels that are not text, which become JSON text")
            row["question"] = asked(question) | {"criteria": [as_text(level) for level in question.criteria]}
        if question.label is None:
            lose("questions with no label, which its trainer refuses")
        elif isinstance(question, Noul):
            row["target"] = question.distribution[1]
        elif question.target:
            row["target"] = question.distribution
        yield row
