"""A benchmark's rows as items, each with the texts by which it could leak."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from curation.leaks.fields import Fields
from curation.leaks.roles import IDS, Field, Role
from sources.benchmarks import Benchmark
from sources.errors import CurateError
from sources.memory import uncollected

_FAMILIES = ("family", "subject", "category", "task", "source")


class Item(NamedTuple):
    name: str
    benchmark: str
    family: str
    main_text: str
    texts: dict[str, Field]
    options: Sequence[str]
    row: Any


@uncollected()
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
    found, shown, about = Fields(), row, {}
    if isinstance(row, dict):
        about = {key.lower(): value for key, value in row.items()}
        if isinstance(row.get("_meta"), dict):
            about |= row["_meta"]
    if fields:
        shown = []
        for field in fields:
            for value in select(row, field):
                found.add(value, Role.QUESTION, field)
                shown.append(value)
    elif questions := decision_questions(row):
        found.add_decision(row["state"], questions)
    elif isinstance(row, dict):
        found.add_row(row)
    else:
        found.add(row, Role.QUESTION, "")
    name, family = _first(about, IDS) or fallback_name, _first(about, _FAMILIES) or benchmark
    return Item(name, benchmark, family, found.main_text, found.texts, tuple(found.options), shown)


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


def _first(about: dict[str, Any], keys: Sequence[str]) -> str | None:
    for key in filter(about.__contains__, keys):
        if isinstance(about[key], str | int):
            return str(about[key])
    return None
