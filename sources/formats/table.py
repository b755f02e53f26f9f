"""From a table with a text column and a label column to records."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.io.files import format_of
from sources.io.parquet_file import open_parquet
from sources.io.rows import read_rows
from sources.record import MAX_LEVELS, MAX_OPTIONS, Choice, Noul, Question, Record, Score, as_text

_TRUTHS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


class Table(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str | list[str] = "text"  # Several columns make a structured state.
    label: str = "label"
    group: str | None = None  # Rows that share this column's value stay in one partition.
    question: str | None = None
    levels: list[str] | None = None  # The labels from lowest to highest, which makes the question a score.
    options: dict[str, str] = {}  # A description for any label.

    @property
    def text_columns(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text


def table_records(files: Sequence[Path], table: Table) -> list[Iterator[Record | str]]:
    """For each file, its rows as records, or the reason that one is none. All share one set of options."""
    columns = [*table.text_columns, table.label, *filter(None, [table.group])]
    if len({column.casefold() for column in columns}) < len(columns) or not table.text_columns:
        raise CurateError("The text, label and group columns must be different columns.")
    by_file = [list(_labelled_rows(file, columns, table)) for file in files]
    if not any(by_file):
        raise CurateError(f"{files[0]} holds no rows.")
    ask = _question(Counter(label for rows in by_file for _, label in rows if label), table, files[0])
    return [(_record(row, label, table, ask) for row, label in rows) for rows in by_file]


def _labelled_rows(file: Path, columns: list[str], table: Table) -> Iterator[tuple[dict[str, Any], str]]:
    names = _class_names(file, table.label)
    levels = {_key(level) for level in table.levels or ()}
    for row in read_rows(file, columns):
        cell = row.value[table.label]
        if isinstance(cell, dict | list):
            raise CurateError(f"{row.where}: the label is a {type(cell).__name__}. A row takes one label.")
        if names and isinstance(cell, int):
            cell = names[cell] if 0 <= cell < len(names) else None
        label = _as_label(cell)
        if levels and label and _key(label) not in levels:
            raise CurateError(f"{row.where}: the label {label[:80]!r} is not one of the levels.")
        yield row.value, label


def _class_names(file: Path, column: str) -> list[str]:
    """The names behind the label integers, where `datasets` wrote the file."""
    if format_of(file) != "parquet":
        return []
    with open_parquet(file) as parquet:
        about = msgspec.json.decode((parquet.schema_arrow.metadata or {}).get(b"huggingface", b"{}"))
    features = about.get("info", {}).get("features", {})
    found = (feature for name, feature in features.items() if name.casefold() == column.casefold())
    return next((feature.get("names", []) for feature in found if isinstance(feature, dict)), [])


def _as_label(cell: Any) -> str:
    if _is_empty(cell):
        return ""
    # A column of integers with gaps is often saved as 1.0, 2.0.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(cell).split()))


def _key(label: str) -> str:
    """Spellings with one key are one label."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


def _question(spellings: Counter[str], table: Table, file: Path) -> Callable[[str], Question]:
    column = table.label.casefold()
    described = {_key(label): text for label, text in table.options.items()}
    if table.levels:
        levels = [_key(level) for level in table.levels]
        if len(set(levels)) < len(levels) or not 2 <= len(levels) <= MAX_LEVELS:
            raise CurateError(f"{file}: `levels` takes 2 to {MAX_LEVELS} different labels, from lowest to highest.")
        if strays := described.keys() - set(levels):
            raise CurateError(f"{file}: the option {min(strays)!r} is described, but is not one of the levels.")
        criteria = [described.get(_key(level), level) for level in table.levels]
        wording = table.question or f"Which level of {column} fits?"
        return lambda label: Score(instructions=wording, criteria=criteria, label=levels.index(_key(label)))

    # A label is shown in its commonest spelling.
    names = {_key(label): label for label in sorted(spellings, key=lambda label: (spellings[label], label))}
    truths = {_TRUTHS.get(name) for name in names}
    if truths == {True, False}:
        wording = table.question or f'Does "{column}" apply?'
        sides = {str(_TRUTHS[name]).lower(): text for name, text in described.items() if name in _TRUTHS}
        noul = msgspec.convert({"type": "noul", "instructions": wording, "criteria": sides or None}, Noul)
        return lambda label: msgspec.structs.replace(noul, label=_TRUTHS[_key(label)])
    if not 2 <= len(names) <= MAX_OPTIONS or None not in truths:
        raise CurateError(
            f"{file}: the column {table.label!r} has {len(truths if None not in truths else names)} different labels, "
            f"and a question takes 2 to {MAX_OPTIONS}. Check that it is the label column."
        )
    if strays := described.keys() - names.keys():
        raise CurateError(f"{file}: the option {min(strays)!r} is described, but is the label of no row.")
    options = {names[name]: described.get(name) for name in sorted(names)}
    wording = table.question or f"Which {column} fits?"
    return lambda label: Choice(instructions=wording, criteria=options, label=names[_key(label)])


def _record(row: dict[str, Any], label: str, table: Table, ask: Callable[[str], Question]) -> Record | str:
    state = as_state(row, table.text_columns)
    if not any(state.values() if isinstance(state, dict) else state):
        return "no text"
    if not label:
        return "no label"
    group = _as_label(row[table.group]) if table.group else ""
    return Record(state, {table.label.casefold(): ask(label)}, {"group_id": group} if group else {})


def as_state(row: dict[str, Any], columns: Sequence[str]) -> str | dict[str, str]:
    texts = {name: _as_cell(row[name]) for name in columns}
    return texts if len(texts) > 1 else texts[columns[0]]


def _as_cell(cell: Any) -> str:
    return "" if _is_empty(cell) else as_text(cell).replace("\r\n", "\n").strip()


def _is_empty(cell: Any) -> bool:
    return cell is None or cell != cell  # NaN is how some writers leave a cell empty.
