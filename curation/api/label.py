"""`curate label`: a teacher's labels and soft targets for the rows that have none."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from curation.api.label_input import read_input
from curation.leaks.guard import Guard
from curation.stages.guard import LEAK, open_guard
from curation.teachers.answers import NOT_ASKED
from curation.teachers.labelling import SetAside, check_teachers, label_records, repeats, unlabelled
from curation.teachers.opening import open_reader
from curation.teachers.outputs import Output
from curation.teachers.prompts import option_names
from curation.teachers.results import Agreement, Labelled
from curation.teachers.session import Session
from curation.teachers.settings import CHECKED, Limits, NamedTeacher, as_teachers
from curation.teachers.task import Task
from sources.errors import CurateError
from sources.formats.table import Table
from sources.io.memory import Data
from sources.progress import Progress, silent
from sources.record import Record

REPEAT = "duplicate"


def label(
    data: Data,
    teacher: NamedTeacher | Sequence[NamedTeacher],
    out: Path | str,
    *,
    options: Sequence[str] | Mapping[str, str] = (),
    task: Task | Mapping[str, Any] | Path | str | None = None,
    table: Table | None = None,
    check: Data = None,
    check_questions: int = CHECKED,
    min_agreement: float = 0,
    min_confidence: float = 0,
    rows: int | None = None,
    dedup: bool = True,
    guard: bool = True,
    benchmarks: Data = None,
    only_benchmarks: Data = None,
    data_dir: Path | None = None,
    limits: Limits | None = None,
    progress: Progress = silent,
    on_agreement: Callable[[list[Agreement]], object] | None = None,
) -> Labelled:
    """Write every row to `out` as a labelled record, or with its reason to the set-aside file beside it.

    Labelled rows, in `data` or in `check`, first measure the teachers. `on_agreement` hears the result at once.
    """
    if not (0 <= min_agreement <= 1 and 0 <= min_confidence <= 1):
        raise CurateError("--min-agreement and --min-confidence take a share from 0 to 1.")
    if check_questions < 0 or (rows is not None and rows < 1):
        raise CurateError("--rows must be at least 1, and --check-questions at least 0.")
    teachers = as_teachers(teacher)
    progress("Reading the rows", 0, None)
    given = read_input(data, check, table or Table(), options, task, teachers, rows)
    with Session(limits, progress) as session:
        is_dry = session.limits.dry_run
        output = Output(Path(out), session.cache, given.files)
        aside = Output(output.path.with_suffix(".set-aside.jsonl"), session.cache, given.files)
        readers = [open_reader(each, session) for each in teachers]
        done = _sifted(given.records, open_guard(guard, benchmarks, only_benchmarks, data_dir), dedup)

        agreement = check_teachers(readers, [*given.records, *given.checks], check_questions, min_confidence)
        if is_dry:
            agreement = []
        elif on_agreement:
            on_agreement(agreement)
        if min_agreement and not is_dry:
            _require(agreement, min_agreement)

        due = {at: each for at, each in enumerate(done) if isinstance(each, Record) and unlabelled(each)}
        for at, outcome in zip(due, label_records(readers, list(due.values()), min_confidence), strict=True):
            done[at] = outcome
        kept = [each for each in done if isinstance(each, Record)]
        set_aside = [_with_reason(each) for each in done if isinstance(each, SetAside)]
        reasons = given.unusable + Counter(each.reason for each in done if isinstance(each, SetAside))
        unasked = reasons.pop(NOT_ASKED, 0)
        if not is_dry:
            output.write(kept)
            aside.write(set_aside) if set_aside else aside.remove()

    new = [each.questions[name] for at in due if isinstance(each := done[at], Record) for name in unlabelled(due[at])]
    labelled = sum(isinstance(done[at], Record) for at in due)
    return Labelled(
        out=None if is_dry else output.path,
        teachers=[reader.name for reader in readers],
        rows=len(done) + given.unusable.total(),
        labelled=labelled + unasked,
        had_labels=len(kept) - labelled,
        notes=dict(given.notes),
        set_aside=dict(reasons),
        set_aside_file=aside.path if set_aside and not is_dry else None,
        labels=dict(Counter(option_names(question)[str(question.answer)] for question in new).most_common()),
        soft=any(len(question.target or ()) > 1 for question in new),
        agreement=agreement,
        usage=session.usage,
    )


def _sifted(records: list[Record], guard: Guard | None, dedup: bool) -> list[Record | SetAside]:
    """Leaks and repeats are set aside before a teacher is paid for them."""
    leaks = guard.check(records) if guard else [None] * len(records)
    repeated = repeats(records) if dedup else [False] * len(records)
    return [
        SetAside(record, LEAK if leak else REPEAT) if leak or is_repeat else record
        for record, leak, is_repeat in zip(records, leaks, repeated, strict=True)
    ]


def _require(agreement: list[Agreement], least: float) -> None:
    if not agreement:
        raise CurateError("--min-agreement needs some labelled rows. Name a file of them with --check.")
    if (share := agreement[-1].share or 0) < least:
        raise CurateError(f"The agreement is {share:.1%}, under --min-agreement {least}. No other row was sent.")


def _with_reason(aside: SetAside) -> Record:
    return msgspec.structs.replace(aside.record, meta=aside.record.meta | {"set_aside": aside.reason})
