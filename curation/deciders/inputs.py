"""Whatever a user asks a decider about, as one entry for each row."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from curation.deciders.forms import pick_form
from curation.deciders.results import EMPTY_ROW, NO_TEXT, Form, InputRow
from sources.errors import CurateError
from sources.formats.classes import TRUTHS
from sources.formats.examples import Example, examples_by_file, holds_records, id_column
from sources.formats.kev import as_kev, is_record
from sources.formats.table import Table, as_label, as_state, label_key
from sources.io import csv_file
from sources.io.files import find_files, format_of
from sources.io.header import spelled_as
from sources.io.lines import split_lines
from sources.io.memory import Data, as_path, is_path, python_rows
from sources.io.parquet_file import class_names
from sources.io.rows import Row, read_rows, rows_of
from sources.record import Question, Record

_LIKE_A_PATH = re.compile(r"hf://\S+|\S*[/\\*]\S*|.*\.(jsonl?|csv|tsv|parquet|xlsx|txt)(\.\w+)?", re.IGNORECASE)


@dataclass
class Asked:
    rows: list[InputRow] = field(default_factory=list)
    records: list[Record | None] = field(default_factory=list)
    family: str | None = None  # The table that the rows belong to.
    unknown_labels: Counter[str] = field(default_factory=Counter)

    def add(self, row: InputRow, record: Record | None = None) -> None:
        self.rows.append(row)
        self.records.append(record)


def read_asked(data: Data, forms: dict[str, Form], family: str | None = None, table: Table | None = None) -> Asked:
    """`table` names what differs from the table that the model was trained on, such as its text column."""
    if isinstance(data, str) and not (os.path.exists(data) or _LIKE_A_PATH.fullmatch(data)):  # noqa: PTH110
        data = [data]
    files, rows = (find_files(data), []) if is_path(data) else ([], _in_memory(data))
    if holds_records(files):
        return _from_examples(files, examples_by_file(files, labelled=False), None)
    if not files and (not rows or isinstance(rows[0], Record) or _meant_as_record(rows[0], forms)):
        return _from_records(rows)
    name = pick_form(forms, family, str(files[0]) if files else "The input")
    form = forms[name]
    table = _merged(form, table)
    if not form.questions:
        files = files or find_files(as_path(rows))
        return _from_examples(files, examples_by_file(files, table, labelled=False), name)
    asked = Asked(family=name)
    for file in files:
        _fill_in(asked, _rows_of_file(file, table), form, table, file, len(files) > 1)
    _fill_in(asked, rows_of(rows, table.text_columns), form, table, None, False)
    if not asked.rows:
        raise CurateError(f"{files[0]} holds no rows.")
    return asked


def _in_memory(data: Data) -> list[Any]:
    if isinstance(data, Record | Mapping):
        return [data]
    return list(data) if isinstance(data, list | tuple | Iterator) else list(python_rows(data))


def _meant_as_record(row: Any, forms: dict[str, Form]) -> bool:
    return is_record(row) or (isinstance(row, Mapping) and not forms and ("state" in row or "questions" in row))


def _merged(form: Form, given: Table | None) -> Table:
    table, usual = form.table or Table(text=form.columns, label=next(iter(form.questions))), Table()
    changes = {key: getattr(given or usual, key) for key in Table.__struct_fields__}
    table = replace(table, group=None, id=None)  # New rows need not have those columns.
    table = replace(table, **{key: value for key, value in changes.items() if value != getattr(usual, key)})
    if len(table.text_columns) != len(form.columns):
        raise CurateError(f"The model reads the columns {', '.join(form.columns)}. Name as many with --text-column.")
    return table


def _from_records(rows: list[Any]) -> Asked:
    asked = Asked()
    for number, row in enumerate(rows, 1):
        try:
            record = row if isinstance(row, Record) else Record.from_json(as_kev(row))
        except ValueError as fault:
            raise CurateError(f"Record {number} is not a valid decision record: {fault}") from None
        asked.add(InputRow(number, as_label(record.meta.get("id")) or None), record)
    return asked


def _from_examples(files: list[Path], by_file: Iterable[Iterator[Example]], family: str | None) -> Asked:
    asked = Asked(family=family)
    for each in chain.from_iterable(by_file):
        if each.record and family:
            each.record.meta["source"] = family
        asked.add(InputRow(each.row, each.id, str(each.file) if files[1:] else None, each.reason), each.record)
    return asked


def _rows_of_file(file: Path, table: Table) -> Iterator[Row | None]:
    """None stands for an empty line of a table with one column, where it is a row whose text is missing."""
    rows = read_rows(file, table.text_columns, table.columns)
    layout = csv_file.layout(file, table.text_columns, table.columns) if format_of(file) == "csv" else None
    if layout is None or len(layout.header.names) > 1:
        yield from rows
        return
    done = layout.header.line
    for row, (first, last, _) in zip(rows, csv_file.cells(file, table.text_columns, table.columns), strict=True):
        yield from [*[None] * (first - done - 1), row]
        done = last
    # At the end, only a quoted empty cell is a row.
    written = [number for number, line in enumerate(split_lines(file), 1) if number > done and line.strip()]
    yield from [None] * (max(written, default=done) - done)


def _fill_in(
    asked: Asked, rows: Iterable[Row | None], form: Form, table: Table, file: Path | None, several: bool
) -> None:
    names = class_names(file, table.label) if file and format_of(file) == "parquet" else []
    where = str(file) if several else None
    labelled = _labelled(form, table)
    for number, row in enumerate(rows, 1):
        if row is None:
            asked.add(InputRow(number, None, where, EMPTY_ROW))
            continue
        cells = row.value
        id_name = table.id or id_column(list(cells))
        spelled = spelled_as(cells, [table.label, id_name or ""])
        if table.id and table.id not in spelled:
            raise CurateError(f"{row.where}: there is no column {table.id!r}. Check --id-column.")
        own_id = as_label(cells.get(spelled.get(id_name or ""))) or None
        state = as_state(cells, table.text_columns)
        if not (state if isinstance(state, str) else any(state.values())):
            asked.add(InputRow(number, own_id, where, NO_TEXT))
            continue
        cell = cells.get(spelled.get(table.label))
        label = as_label(names[cell] if isinstance(cell, int) and 0 <= cell < len(names) else cell)
        if label and label_key(label) not in labelled:
            asked.unknown_labels[label] += 1
        state = state if isinstance(state, str) else dict(zip(form.columns, state.values(), strict=True))
        record = Record(state, labelled.get(label_key(label), form.questions), {"source": asked.family, "id": own_id})
        asked.add(InputRow(number, own_id, where), record)


def _labelled(form: Form, table: Table) -> dict[str, dict[str, Question]]:
    """The form's question with each label that a row may have, by how that is spelled."""
    if len(form.questions) > 1:
        return {}
    ((name, question),) = form.questions.items()
    labels: dict[str, Any] = {key: key for key in question.options}
    if question.type == "noul":
        labels = dict(TRUTHS)
    elif question.type == "score":
        labels = {as_label(level): number for number, level in enumerate(table.levels or question.options.values())}
    found = {label_key(key): {name: replace(question, label=label)} for key, label in labels.items()}
    return found | {label_key(old): found[label_key(new)] for old, new in table.map.items() if label_key(new) in found}
