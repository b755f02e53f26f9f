"""`curate write`: new rows for a task, written by a teacher and checked."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from curation.stages.dedup import Fresh
from curation.stages.guard import Guarded, open_guard
from curation.stages.stage import Drop, Group, Ledger, Stage, id_of, run
from curation.teachers.opening import open_pair
from curation.teachers.outputs import Output
from curation.teachers.prompts import option_names
from curation.teachers.results import Written
from curation.teachers.session import Session
from curation.teachers.settings import TRIES, Limits, NamedTeacher, as_teachers
from curation.teachers.task import Task, read_task
from curation.teachers.writing import Author
from sources.errors import CurateError
from sources.io.memory import Data
from sources.progress import Progress, silent
from sources.record import Record

MOST_ROWS = 1_000_000


def write(
    task: Task | Mapping[str, Any] | Path | str,
    teacher: NamedTeacher,
    rows: int,
    out: Path | str,
    *,
    reader: NamedTeacher | None = None,
    tries: int = TRIES,
    seed: int = 0,
    guard: bool = True,
    benchmarks: Data = None,
    only_benchmarks: Data = None,
    data_dir: Path | None = None,
    limits: Limits | None = None,
    progress: Progress = silent,
) -> Written:
    """Write `rows` records to `out`, as many of each label. A label falls short once its `tries` a row are spent."""
    task = read_task(task)
    if not task.description:
        raise CurateError('The task needs a `description` of its texts, such as "Messages to a bank\'s help desk".')
    if not 1 <= rows <= MOST_ROWS or tries < 1:
        raise CurateError(f"--rows takes 1 to {MOST_ROWS:,}, and --tries at least 1.")
    with Session(limits, progress) as session:
        is_dry = session.limits.dry_run
        output = Output(Path(out), session.cache)
        writer, checker = open_pair(as_teachers(teacher)[0], as_teachers(reader)[0] if reader else None, session)
        guarding = open_guard(guard, benchmarks, only_benchmarks, data_dir)
        sieve = partial(_drops, [Guarded(guarding), Fresh()] if guarding else [Fresh()])
        author = Author(task, writer, checker, sieve, seed, is_dry)
        harvest = author.write(rows, tries)
        if not is_dry:
            if not harvest.kept:
                reason, count = harvest.rejected.most_common(1)[0]
                raise CurateError(
                    f"All {harvest.rejected.total():,} texts were rejected, {count:,} of them for this: {reason}. "
                    "Describe the task and its options more fully, or name a stronger teacher."
                )
            output.write(author.records(harvest))
    names, kept = option_names(task.asked()), harvest.counts
    return Written(
        out=None if is_dry else output.path,
        teacher=writer.name,
        reader=checker.name,
        asked={names[key]: count for key, count in harvest.asked.items()},
        kept={names[key]: kept[key] for key in harvest.asked},
        rejected=dict(harvest.rejected),
        usage=session.usage,
    )


def _drops(stages: Sequence[Stage], records: Sequence[Record]) -> list[str | None]:
    dropped: list[Drop] = []
    list(run((Group([record]) for record in records), stages, Ledger(dropped.append)))
    reasons = {drop.row: drop.reason for drop in dropped}
    return [reasons.get(id_of(record)) for record in records]
