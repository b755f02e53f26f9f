"""The rows of any labelled input as records, whether it holds decision records or a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from sources.errors import CurateError
from sources.formats.choices import ask_choice, find_pointer, options_in, usual_choices
from sources.formats.classes import Asked, ask_classes, too_many_or_few
from sources.formats.kev import is_record, numbered_records
from sources.formats.table import Table, as_cell, as_label, as_state, label_key
from sources.io.files import find_files, format_of
from sources.io.header import MissingColumn, spelled_as
from sources.io.memory import Data
from sources.io.parquet_file import class_names
from sources.io.rows import Row, read_rows
from sources.record import Record

_SLOT = re.compile(r"\{([^\W\d][\w .-]*)\}")
_ID = re.compile(r"(?i:_?id|uid|uuid|.*[ _-]id)|.*[a-z](ID|Id)")
_MOST_SPELLINGS = 5_000
_HEADER_AGAIN, _DROPPED = "\0header", "\0dropped"  # They stand for a label, and no cell can be mistaken for them.


class Example(msgspec.Struct, gc=False):
    """One row. It has either a record or the reason that it makes none."""

    record: Record | None
    reason: str | None
    file: Path
    row: int  # The n-th of its file, from 1.
    line: int
    id: str | None = None  # The user's own.
    label: str | None = None  # A table's label as the user spells it.
    note: str | None = None  # How the label was changed, or why it counts as missing.

    @property
    def where(self) -> str:
        return f"{self.file.name}:{self.line}" + (f" (id {self.id})" if self.id else "")


def read_examples(data: Data, table: Table | None = None, labelled: bool = True) -> Iterator[Example]:
    """An example for every row. Rows that are not decision records are read as `table` says.

    Unless they must be `labelled`, a row that has no label makes a record whose question has none.
    The rows of a table that have one label share one question, so copy it before changing it.
    """
    return (example for examples in examples_by_file(find_files(data), table, labelled) for example in examples)


def examples_by_file(
    files: Sequence[Path], table: Table | None = None, labelled: bool = True
) -> list[Iterator[Example]]:
    """The same for each file. A table is read once now, to find the classes that all the files share."""
    if holds_records(files):
        return [_record_examples(file, labelled) for file in files]
    return _table_examples(files, table or Table(), labelled)


def holds_records(files: Sequence[Path]) -> bool:
    """Whether the rows are decision records, not a plain table."""
    nested = (file for file in files if format_of(file) in ("jsonl", "json", "parquet"))
    return is_record(next((row.value for file in nested for row in read_rows(file)), None))


def id_column(names: Sequence[str]) -> str | None:
    """A column called `id`, or else the first column if it is named like "Ticket ID"."""
    return spelled_as(names, ["id"]).get("id") or next((name for name in names[:1] if _ID.fullmatch(name)), None)


def _record_examples(file: Path, labelled: bool) -> Iterator[Example]:
    for number, (line, record) in enumerate(numbered_records(file, labelled), 1):
        yield Example(record, None, file, number, line, as_label(record.meta.get("id")) or None)


class _TableFile:
    """One file of a table, with the names that its columns turn out to have."""

    def __init__(self, file: Path, table: Table, labelled: bool) -> None:
        self.file, self.table = file, table
        named = [table.group, table.question_column, table.label if labelled else None]
        required = [*table.text_columns, *filter(None, named)]
        if len({column.casefold() for column in required}) < len(required) or not table.text_columns:
            raise CurateError("The text, label, question and group columns must be different columns.")
        self.slots = _SLOT.findall(table.question or "")
        chosen = [table.choices] if isinstance(table.choices, str) else table.choices or []
        self._columns = list(dict.fromkeys([*required, *self.slots, *chosen[:2], *filter(None, [table.id])]))
        first = next(self._rows(), None)
        self.names = names = list(first.value) if first else []
        self.label = spelled_as(names, [table.label]).get(table.label, table.label)
        self.id = table.id or id_column(names)
        self.choices = [spelled_as(names, chosen).get(name, name) for name in chosen]
        if table.choices is None:
            self.choices = usual_choices(name for name in names if name not in (*self._columns, self.label))
        self._class_names = class_names(file, self.label) if format_of(file) == "parquet" else []
        self._mapped = {label_key(as_label(old)): as_label(new) for old, new in table.map.items()}
        self._mapped |= {label_key(as_label(label)): _DROPPED for label in table.drop}

    def labelled_rows(self) -> Iterator[tuple[Row, str]]:
        """Each row with its label as text, after the user's mapping."""
        labels: dict[Any, str] = {}
        column, header_key = self.label, label_key(self.label)
        for row in self._rows():
            cell = row.value.get(column)
            if isinstance(cell, dict | list):
                raise CurateError(f"{row.where}: the label is a {type(cell).__name__}. A row takes one label.")
            if (label := labels.get(cell)) is None:
                label = self._label(cell)
                if label_key(label) == header_key:
                    label = _HEADER_AGAIN if self._is_header(row.value) else label
                elif len(labels) < _MOST_SPELLINGS:
                    labels[cell] = label
            yield row, label

    def examples(self, ask: Callable[[Row, str], Asked | str], labelled: bool) -> Iterator[Example]:
        table, file = self.table, self.file
        texts, name, is_worded = table.text_columns, table.label.casefold(), bool(self.slots or table.question_column)
        for row, label in self.labelled_rows():
            cells = row.value
            own_id = as_label(cells.get(self.id)) or None if self.id else None
            state = as_state(cells, texts)
            asked: Asked | str
            if label in (_HEADER_AGAIN, _DROPPED):
                asked = "repeated header" if label == _HEADER_AGAIN else "dropped label"
            elif not (state if isinstance(state, str) else any(state.values())):
                asked = "no text"
            else:
                asked = ask(row, label)
                asked = self._worded(asked, cells) if is_worded and not isinstance(asked, str) else asked
            if isinstance(asked, str) or (labelled and asked.fault):
                yield Example(
                    None, asked if isinstance(asked, str) else asked.fault, file, row.number, row.line, own_id
                )
                continue
            meta = {"id": own_id} if own_id else {}
            if table.group and (group := as_label(cells[table.group])):
                meta["group_id"] = group
            note = asked.note or (asked.fault if label else None)
            record = Record(state, {name: asked.question}, meta)
            yield Example(record, None, file, row.number, row.line, own_id, asked.label, note)

    def _rows(self) -> Iterator[Row]:
        try:
            yield from read_rows(self.file, self._columns, self.table.columns)
        except MissingColumn as fault:
            advice = "Name yours with --text-column and --label-column."
            raise MissingColumn(f"{fault} {advice}" if self.table == Table() else str(fault)) from None

    def _label(self, cell: Any) -> str:
        if self._class_names and isinstance(cell, int):
            cell = self._class_names[cell] if 0 <= cell < len(self._class_names) else None
        label = as_label(cell).lstrip("\0")
        return self._mapped.get(label_key(label), label)

    def _is_header(self, cells: dict[str, Any]) -> bool:
        """As where files were joined end to end."""
        texts = self.table.text_columns
        return all(label_key(as_cell(cells[name]).lstrip("\ufeff")) == label_key(name) for name in texts)

    def _worded(self, asked: Asked, cells: dict[str, Any]) -> Asked | str:
        column = self.table.question_column
        if not all(as_cell(cells[name]) for name in ([column] if column else self.slots)):
            return "no question"
        template = self.table.question or ""
        wording = as_cell(cells[column]) if column else _SLOT.sub(lambda slot: as_cell(cells[slot[1]]), template)
        return asked._replace(question=msgspec.structs.replace(asked.question, instructions=wording))


def _table_examples(files: Sequence[Path], table: Table, labelled: bool) -> list[Iterator[Example]]:
    if table.question and table.question_column:
        raise CurateError("Give --question or --question-column, not both. A question may quote a cell as {column}.")
    parts = [_TableFile(file, table, labelled) for file in files]
    filled = [part for part in parts if part.names]
    if not filled:
        raise CurateError(f"{files[0]} holds no rows.")
    if all(part.choices for part in filled) and (table.choices or not (table.levels or table.options)):
        rows = ((options_in(row.value, part.choices), label) for part, row, label in _counted_rows(filled))
        if pointer := find_pointer(rows, str(files[0]), surely=bool(table.choices)):
            return [part.examples(_choice_asker(part, pointer), labelled) for part in parts]
    counts, places = Counter[str](), {}
    for _, row, label in _counted_rows(filled):
        if label not in places:
            places[label] = row.where
            if len(places) > _MOST_SPELLINGS:
                raise too_many_or_few(str(files[0]), table, f"over {_MOST_SPELLINGS:,}")
        counts[label] += 1
    if not (any(counts) or table.options or table.levels) and filled[0].label not in filled[0].names:
        raise MissingColumn(
            f"{files[0]}: there is no column {table.label!r}. The columns are: {', '.join(filled[0].names)[:300]}. "
            "Name yours with --label-column, or if the rows have no labels, name the classes with --options or --scale."
        )
    asked = ask_classes(counts, places, table, labelled, str(files[0]))

    def ask(row: Row, label: str) -> Asked:
        if label not in asked:
            raise CurateError(f"{row.where}: the file changed while it was being read. Run the command again.")
        return asked[label]

    return [part.examples(ask, labelled) for part in parts]


def _counted_rows(parts: Sequence[_TableFile]) -> Iterator[tuple[_TableFile, Row, str]]:
    for part in parts:
        for row, label in part.labelled_rows():
            if label not in (_HEADER_AGAIN, _DROPPED):
                yield part, row, label


def _choice_asker(part: _TableFile, pointer: str) -> Callable[[Row, str], Asked | str]:
    return lambda row, label: ask_choice(options_in(row.value, part.choices), label, pointer, part.table, row.where)
