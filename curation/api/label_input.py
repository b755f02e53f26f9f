"""The rows that `curate label` is given, as records whose questions may lack a label."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from curation.teachers.prompts import option_names
from curation.teachers.settings import Teacher
from curation.teachers.task import Task, read_task
from sources.errors import CurateError
from sources.formats.examples import Example, examples_by_file, holds_records
from sources.formats.table import Table
from sources.io.files import find_files
from sources.io.memory import Data
from sources.partitions import named_partitions
from sources.record import Question, Record, as_text


@dataclass(frozen=True)
class Input:
    files: list[Path]
    records: list[Record]
    unusable: Counter[str]  # Rows that make no record, by reason.
    notes: Counter[str]  # Labels that were read as another, or as none.
    checks: list[Record]  # Labelled rows that only measure the teacher.


def read_input(
    data: Data,
    check: Data,
    table: Table,
    options: Sequence[str] | Mapping[str, str],
    task: Task | Mapping[str, Any] | Path | str | None,
    teachers: Sequence[Teacher],
    rows: int | None,
) -> Input:
    files, check_files = find_files(data), [] if check is None else find_files(check)
    if len(set(named_partitions(files))) > 1:
        raise CurateError("These files are of different splits, which one output would mix. Label them one at a time.")
    if not holds_records(files):
        table = _asking(table, options, task, teachers)
    elif options or table.options or table.levels or task is not None:
        raise CurateError(f"{files[0]} holds decision records, which bring their own questions and options.")
    if check_files and holds_records(check_files) != holds_records(files):
        raise CurateError("The rows to label and those of --check must both be tables, or both decision records.")
    by_file = examples_by_file([*files, *check_files], table, labelled=False)
    records, unusable, notes = [], Counter[str](), Counter[str]()
    for example in islice(chain(*by_file[: len(files)]), rows):
        notes.update([example.note] if example.note else [])
        if example.record is None:
            unusable[str(example.reason)] += 1
        else:
            place = {"row": example.row} | ({"file": example.file.name} if len(files) > 1 else {})
            records.append(msgspec.structs.replace(example.record, meta=place | example.record.meta))
    if not records:
        raise CurateError(f"{files[0]} holds no row with a text.")
    return Input([*files, *check_files], records, unusable, notes, _checks(by_file[len(files) :], check_files))


def _checks(by_file: Sequence[Iterator[Example]], files: list[Path]) -> list[Record]:
    records = [example.record for example in chain(*by_file) if example.record]
    if files and all(question.answer is None for record in records for question in record.questions.values()):
        raise CurateError(f"{files[0]} holds no label to check the teacher on. Name the column with --label-column.")
    return records


def _asking(
    table: Table,
    options: Sequence[str] | Mapping[str, str],
    task: Task | Mapping[str, Any] | Path | str | None,
    teachers: Sequence[Teacher],
) -> Table:
    """The table with its question. With none named, a decider is asked what it was trained on."""
    if sum(map(bool, (options, task is not None, table.options or table.levels))) > 1:
        raise CurateError("Name the options once: with --options, --scale or --task.")
    if isinstance(options, str):
        raise CurateError("`options` takes a list of names, or a dictionary of descriptions.")
    if options:
        described = dict(options) if isinstance(options, Mapping) else dict.fromkeys(options, "")
        return msgspec.structs.replace(table, options=described)
    if task is not None:
        return _with_question(table, read_task(task).asked())
    folder = next((Path(each.address) for each in teachers if Path(each.address).is_dir()), None)
    if folder is None or table.options or table.levels or table.choices:
        return table
    from curation.deciders.choice import choose
    from curation.deciders.forms import forms_of, read_forms
    from trainer.export.manifest import MANIFEST

    is_export = (folder / MANIFEST).is_file()
    forms = list((read_forms(folder) if is_export else forms_of(choose(folder, None, None))).values())
    if len(forms) != 1 or len(forms[0].questions) != 1:
        return table
    [(name, question)], default = forms[0].questions.items(), Table()
    text = forms[0].columns if table.text == default.text else table.text
    label = name if table.label == default.label else table.label
    return _with_question(msgspec.structs.replace(table, text=text, label=label), question)


def _with_question(table: Table, question: Question) -> Table:
    names = option_names(question)
    wording = table.question or (None if table.question_column else as_text(question.instructions))
    if question.type == "score":
        return msgspec.structs.replace(table, question=wording, levels=list(names.values()))
    described = {names[key]: as_text(text or "") for key, text in question.options.items()}
    return msgspec.structs.replace(table, question=wording, options=described)
