"""Files of decision records: Kev's JSONL, and the other formats read as if they were Kev's."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sources.errors import CurateError
from sources.formats import flat, jevbench, strands
from sources.io.files import find_files
from sources.io.memory import Data, as_path
from sources.io.rows import read_rows
from sources.record import Record, as_text

KEV_STATE_TOKENS = 384


def read_records(path: Data, labelled: bool = True) -> list[Record]:
    """Every record in a file, folder, glob, Hub dataset or list. With `labelled`, every question needs its label."""
    path = as_path(path)
    records = [record for file in find_files(path) for record in iter_records(file, labelled)]
    if not records:
        raise CurateError(f"{path} holds no records.")
    return records


def iter_records(file: Path, labelled: bool = True) -> Iterator[Record]:
    """The records of one file, which may be empty."""
    return (record for _, record in numbered_records(file, labelled))


def numbered_records(file: Path, labelled: bool = True) -> Iterator[tuple[int, Record]]:
    """The same, each with the line on which it starts."""
    gathered = flat.Gathered(file)
    for row in read_rows(file):
        try:
            record = Record.from_json(as_kev(row.value))
        except ValueError as fault:
            raise CurateError(f"{row.where}: not a valid decision record: {fault}") from None
        for name, question in record.questions.items():
            if labelled and question.label is None:
                raise CurateError(f"{row.where}: the question {name!r} has no label. Label it, or take it out.")
        if flat.is_flat(row.value):
            yield from gathered.add(row, record)
        else:
            yield row.line, record
    yield from gathered.rest()


def is_too_long_for_kev(record: Record) -> bool:
    """An estimate, at four characters a token, since the count depends on the model's tokenizer."""
    return len(as_text(record.state)) > 4 * KEV_STATE_TOKENS


def long_state_warning(count: int) -> str:
    return (
        f"About {count:,} records have a state of over {KEV_STATE_TOKENS} tokens. "
        "Kev's trainer drops those unless its --max_state is raised."
    )


def write_records(path: Path | str, records: Iterable[Record]) -> None:
    with Path(path).open("wb") as file:
        file.writelines(record.to_line() for record in records)


def is_record(row: Any) -> bool:
    """Whether a row is meant as a decision record, valid or not."""
    return isinstance(row, dict) and "state" in row and (
        "questions" in row or "question_id" in row or isinstance(row.get("question"), dict)
    )  # fmt: skip


def as_kev(row: Any) -> Any:
    if not is_record(row):
        found = f"has {', '.join(map(repr, row))[:200] or 'no keys'}" if isinstance(row, dict) else "is not an object"
        raise ValueError(f"it needs 'state' and 'questions', and this row {found}")
    if "questions" in row:
        return row
    if flat.is_flat(row):
        return flat.to_kev(row)
    return jevbench.to_kev(row) if "expected" in row or "labels" in row else strands.to_kev(row)
