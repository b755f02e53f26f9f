"""JevBench items: one question a row, with `labels` in the authors' order and an `expected` answer."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sources.formats.common import ONLY_QUESTION, Lose, asked, single_questions
from sources.record import Noul, Record

_NO_YES = {"no": False, "yes": True}
_AS_META = {"id": "id", "family": "source", "group": "group_id", "split": "split", "provenance": "provenance"}


class _Item(msgspec.Struct):
    state: Any
    question: dict[str, Any]
    labels: list[str] = []
    expected: str | int | None = None


def to_kev(row: dict[str, Any]) -> dict[str, Any]:
    item = msgspec.convert(row, _Item)
    question = dict(item.question)
    if item.expected is not None:
        is_noul = question.get("type") == "noul"
        question["label"] = _NO_YES.get(str(item.expected), item.expected) if is_noul else item.expected
    meta = {ours: row[theirs] for theirs, ours in _AS_META.items() if row.get(theirs) is not None}
    criteria = question.get("criteria")
    if isinstance(criteria, dict) and list(criteria) != item.labels and sorted(criteria) == sorted(item.labels):
        meta["labels"] = item.labels  # JevBench's harness shows the options as `criteria` stores them.
    return {"state": item.state, "questions": {ONLY_QUESTION: question}, "_meta": meta}


def from_record(record: Record, number: int, lose: Lose) -> Iterator[dict[str, Any]]:
    if record.meta.keys() - {*_AS_META.values(), "labels"}:
        lose("`_meta`, but for the id, family, group, split and provenance")
    for row_id, question in single_questions(record, number, lose):
        if question.target:
            lose("soft targets")
        labels, expected = question.keys, question.label
        if isinstance(listed := record.meta.get("labels"), list) and sorted(map(str, listed)) == sorted(labels):
            labels = listed
        if isinstance(question, Noul):
            labels = list(_NO_YES)
            expected = None if question.label is None else labels[question.label]
        yield {theirs: record.meta.get(ours) for theirs, ours in _AS_META.items()} | {
            "id": row_id,
            "state": record.state,
            "question": asked(question),
            "labels": labels,
            "expected": expected,
        }
