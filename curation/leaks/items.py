"""A benchmark's rows as items, each with the texts by which it could leak."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from sources.benchmarks import Benchmark
from sources.errors import CurateError


class Role(IntEnum):
    MAIN = 0  # The question or state: a leak by itself, however short.
    INSTRUCTION = 1  # As MAIN, unless many items share it.
    OTHER = 2  # An answer, an option or a note: a leak by itself only if it is long.
    LIST = 3  # Options together. They are often drawn from one pool, so they leak only if nothing else can.


class Item(NamedTuple):
    name: str
    benchmark: str
    family: str
    texts: dict[str, Role]

    @property
    def main_text(self) -> str:
        return min(self.texts, key=self.texts.__getitem__, default="")


def _keys(names: str) -> frozenset[str]:
    return frozenset(names.split())


_IDS = ("id", "_id", "uid", "uuid", "item_id", "task_id", "question_id", "qid")
_FAMILIES = ("family", "subject", "category", "task", "source")
_UNSEEN = _keys("_meta meta metadata provenance url license licence split group role from") | {*_IDS, "family"}
_MAIN = _keys("question state text input problem query passage context premise body document content sentence article")
_INSTRUCTIONS = _keys("instruction instructions prompt")
_ANSWERS = _keys(
    "answer answers label labels label_text expected target output response completion solution explanation "
    "rationale choices options criteria system source subject category"
)
# Where one text holds a question and then its answer or options.
_ANSWER = re.compile(r"[\n.?!](?: ?(?:Answer|Solution|Options|Choices|A):|(?<=\n)\(?A[.)] )")
_LABEL = re.compile(r"^(?:Question|Problem|Q):\s*")


def read_items(benchmarks: Sequence[Benchmark], fields: Sequence[str] = ()) -> list[Item]:
    items: list[Item] = []
    present: set[str] = set()
    for benchmark in benchmarks:
        for path in benchmark.files:
            before = len(items)
            items.extend(_read_file(path, benchmark, fields, present))
            if len(items) == before:
                raise CurateError(f"The benchmark file {path} is empty, so there is nothing to check against.")
    if missing := [field for field in fields if field not in present]:
        raise CurateError(f"No benchmark item has the field {missing[0]!r}. Check --benchmark-field.")
    return items


def _read_file(path: Path, benchmark: Benchmark, fields: Sequence[str], present: set[str]) -> Iterator[Item]:
    for row in benchmark.rows(path, fields):
        if fields:
            found = {field for field in fields if list(select(row.value, field))}
            if not found:
                raise CurateError(f"{row.where}: {no_such_field(row.value, fields, '--benchmark-field')}")
            present |= found
        yield as_item(row.value, f"{path.name}:{row.number}", benchmark.name, fields)


def no_such_field(row: Any, fields: Sequence[str], option: str) -> str:
    has = f"It has: {', '.join(row)[:300]}." if isinstance(row, dict) else "It is not an object."
    return f"the row has no field {' or '.join(map(repr, fields))}. {has} Check {option}, or leave it out."


def as_item(row: Any, fallback_name: str, benchmark: str, fields: Sequence[str] = ()) -> Item:
    texts: dict[str, Role] = {}
    if fields:
        for value in (value for field in fields for value in select(row, field)):
            _add(texts, value, Role.MAIN)
    elif not isinstance(row, dict):
        _add(texts, row, Role.MAIN)
    elif questions := decision_questions(row):
        _add(texts, row["state"], Role.MAIN)
        for question in questions:
            _add(texts, question.get("instructions"), Role.OTHER)
            _add(texts, options := question.get("criteria"), Role.OTHER)
            _add_leaves(texts, list(options) if isinstance(options, dict) else None, Role.OTHER, "")
    else:
        _add_fields(texts, row)
    if not isinstance(row, dict):
        return Item(fallback_name, benchmark, benchmark, texts)
    about = {key.lower(): value for key, value in row.items()}
    if isinstance(row.get("_meta"), dict):
        about |= row["_meta"]
    return Item(_first(about, _IDS) or fallback_name, benchmark, _first(about, _FAMILIES) or benchmark, texts)


def decision_questions(row: Any) -> list[dict[str, Any]]:
    """The questions of a Kev, JevBench or Strands row. Other rows have none."""
    if not isinstance(row, dict) or "state" not in row:
        return []
    found = row["questions"].values() if isinstance(row.get("questions"), dict) else [row.get("question")]
    return [question for question in found if isinstance(question, dict) and "instructions" in question]


def select(value: Any, path: str) -> Iterator[Any]:
    """The values at a dotted path, through any lists on the way, whatever the letter case."""
    if isinstance(value, list):
        for element in value:
            yield from select(element, path)
    elif isinstance(value, dict):
        for key, child in value.items():
            if path.lower() == key.lower():
                yield child
            elif path.lower().startswith(f"{key.lower()}."):
                yield from select(child, path[len(key) + 1 :])


def flatten(value: Any) -> str:
    """Keys and values in order, as the scan meets them in a row of training data."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return " | ".join(f"{key}: {flatten(child)}" for key, child in value.items())
    if isinstance(value, list | tuple):
        return " | ".join(map(flatten, value))
    return "" if value is None else str(value)


def _first(about: dict[str, Any], keys: Sequence[str]) -> str | None:
    for key in keys:
        if key in about and isinstance(about[key], str | int):
            return str(about[key])
    return None


def _add_fields(texts: dict[str, Role], row: dict[str, Any]) -> None:
    fields = {key: value for key, value in row.items() if key.lower() not in _UNSEEN}
    has_named_question = any(key.lower() in _MAIN or key.lower() in _INSTRUCTIONS for key in fields)
    for key, value in fields.items():
        if isinstance(value, str | list | dict):
            asks = not has_named_question or (isinstance(value, str) and value.endswith("?"))
            _add(texts, value, _role(key.lower(), Role.MAIN if asks else Role.OTHER))


def _role(key: str, otherwise: Role) -> Role:
    if key in _MAIN:
        return Role.MAIN
    return Role.INSTRUCTION if key in _INSTRUCTIONS else Role.OTHER if key in _ANSWERS else otherwise


def _add(texts: dict[str, Role], value: Any, role: Role) -> None:
    if isinstance(value, str):
        _note(texts, value, role)
        if role != Role.OTHER and (answer := _ANSWER.search(value)):
            _note(texts, _LABEL.sub("", value[: answer.start() + 1].strip()), Role.INSTRUCTION)
    elif isinstance(value, list) and value and all(_speaker(turn) for turn in value):
        for turn in value:
            spoken = flatten([said for key, said in turn.items() if key not in _UNSEEN])
            _note(texts, spoken, Role.OTHER if _speaker(turn) in ("system", "assistant", "gpt") else role)
    elif value is not None:
        _note(texts, flatten(value), Role.LIST if role == Role.OTHER else role)
        _add_leaves(texts, value, role, "")


def _add_leaves(texts: dict[str, Role], value: Any, role: Role, key: str) -> None:
    """Each text inside a structure can also leak without the rest."""
    if isinstance(value, dict):
        for name, child in value.items():
            _add_leaves(texts, child, role, name.lower())
    elif isinstance(value, list):
        for child in value:
            _add_leaves(texts, child, role, key)
    elif isinstance(value, str) and key not in _UNSEEN:
        _note(texts, value, max(role, _role(key, Role.OTHER)) if key else role)


def _speaker(turn: Any) -> Any:
    return isinstance(turn, dict) and (turn.get("role") or ("value" in turn and turn.get("from")))


def _note(texts: dict[str, Role], text: str, role: Role) -> None:
    if text and role <= texts.get(text, role):
        texts[text] = role
