"""A decider's answers as lines of JSON or as a table, and what is said about them."""

import csv
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import msgspec

from curation.deciders.results import Answer, Coverage, Decisions
from curation.report.grid import Grid, percent
from sources.errors import CurateError
from sources.io.csv_file import inert
from sources.record import Record, as_text

Writer = Callable[[Path, Decisions, Sequence[Record | None]], None]


def writer_for(out: Path) -> Writer:
    writers: dict[str, Writer] = {".csv": _write_csv, ".jsonl": _write_lines}
    if out.suffix.lower() not in writers:
        raise CurateError(f"{out} needs the ending .csv or .jsonl.")
    return writers[out.suffix.lower()]


def answer_lines(decisions: Decisions) -> Iterator[bytes]:
    for row, answers in zip(decisions.rows, decisions.answers, strict=True):
        yield msgspec.json.encode(msgspec.to_builtins(row) | {"answers": answers}) + b"\n"


def sentences(decisions: Decisions) -> Iterator[str]:
    for reason, count in Counter(row.unanswered for row in decisions.rows if row.unanswered).items():
        yield f"No answer for {count:,} of {len(decisions.rows):,} rows: {reason}."
    if decisions.cut:
        yield f'{decisions.cut:,} questions were too long to read whole, and are marked "cut".'
    if fitted := decisions.fitted:
        yield (
            f"The threshold was fitted on calibration rows: it answers {fitted.share:.0%} of them, and "
            f"{percent(fitted.accuracy)} of those {fitted.questions:,} rightly."
        )
    if decisions.threshold is not None:
        asked = sum(map(len, decisions.answers))
        yield f"Abstained on {decisions.abstained:,} of {asked:,} questions, those below {decisions.threshold:.3f}."
    yield from decisions.notes


def coverage_grid(steps: Sequence[Coverage]) -> Grid:
    rows = [
        [
            f"{step.confidence:.3g}" if step.confidence else "any",
            f"{step.questions:,}",
            percent(step.share),
            percent(step.accuracy),
        ]
        for step in steps
    ]
    return Grid("Answering only when sure", ["least confidence", "answered", "coverage", "accuracy"], rows)


def _write_lines(file: Path, decisions: Decisions, _: Sequence[Record | None]) -> None:
    with file.open("wb") as lines:
        lines.writelines(answer_lines(decisions))


def _write_csv(file: Path, decisions: Decisions, records: Sequence[Record | None]) -> None:
    """A record of several questions gets columns for each, in its order."""
    most, several = max(map(len, decisions.answers), default=1), any(row.file for row in decisions.rows)
    heads = [f"{head} {n}" for n in range(1, most + 1) for head in ("question", "answer", "confidence")]
    with file.open("w", encoding="utf-8-sig", newline="") as text:  # The mark tells Excel that it is UTF-8.
        table = csv.writer(text)
        table.writerow(
            ["file"] * several + ["row", "id", "text", *(heads if most > 1 else ["answer", "confidence"]), "note"]
        )
        for row, answers, record in zip(decisions.rows, decisions.answers, records, strict=True):
            cells = [cell for name, answer in answers.items() for cell in (name, *_cells(answer))]
            cells = (cells + [""] * (3 * max(most, 1) - len(cells)))[most <= 1 :]
            marks = [mark for mark in ("abstained", "cut") if any(getattr(a, mark) for a in answers.values())]
            start = [row.file or ""] * several + [str(row.row), row.id or "", as_text(record.state) if record else ""]
            table.writerow(map(inert, [*start, *cells, row.unanswered or ", ".join(marks)]))


def _cells(answer: Answer) -> tuple[str, str]:
    said = (
        {None: "", True: "yes", False: "no"}[answer.answer] if isinstance(answer.answer, bool | None) else answer.answer
    )
    return str(said), f"{answer.confidence:.4f}"
