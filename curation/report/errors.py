"""The tables that show a model's errors, for a study's report and for `curate decide`."""

from collections.abc import Iterator

from curation.report.grid import Cell, Grid, Row, percent
from curation.studies.results import Errors

_BRIEF_CLASSES, _BRIEF_ANSWERS, _BRIEF_TEXT = 10, 5, 100  # What a terminal has room for.
_BRIEF_MATRIX, _MATRIX = 8, 16  # With more classes than this, the commonest confusions are listed instead.
_PAIRS = 20


def headline(errors: Errors) -> str:
    return f"{errors.family}, {errors.question}: {errors.wrong:,} of {errors.questions:,} wrong"


def error_grids(errors: Errors, brief: bool = False) -> Iterator[Grid]:
    """Recall by class, the confusions, and the wrong answers. `brief` keeps to the worst of each."""
    if errors.classes:
        yield _classes(errors, _BRIEF_CLASSES if brief else None)
        if len(errors.classes) <= (_BRIEF_MATRIX if brief else _MATRIX):
            yield _matrix(errors)
        elif errors.wrong:
            yield _pairs(errors, _BRIEF_ANSWERS if brief else _PAIRS)
    if errors.answers:
        yield _answers(errors, brief)


def _classes(errors: Errors, most: int | None) -> Grid:
    worst = sorted(errors.classes, key=lambda each: 2 if each.recall is None else each.recall)[:most]
    rows = [[each.name, f"{each.questions:,}", percent(each.recall), percent(each.precision)] for each in worst]
    caption = _of(len(worst), len(errors.classes), "classes")
    return Grid("Recall by class, lowest first", ["class", "questions", "recall", "precision"], rows, caption=caption)


def _matrix(errors: Errors) -> Grid:
    counts = {(each.answer, each.pick): each.count for each in errors.confusion}
    names = [each.name for each in errors.classes]

    def cell(answer: str, pick: str) -> str | Cell:
        count = counts.get((answer, pick))
        return Cell(f"{count:,}", "good" if answer == pick else "bad") if count else Cell("·", "muted")

    rows = [[answer, *(cell(answer, pick) for pick in names)] for answer in names]
    return Grid("Confusion: a row is the right answer, and a column the model's pick", ["", *names], rows)


def _pairs(errors: Errors, most: int) -> Grid:
    wrong = [each for each in errors.confusion if each.answer != each.pick]
    rows = [[each.answer, each.pick, f"{each.count:,}"] for each in wrong[:most]]
    caption = _of(len(rows), len(wrong), "pairs")
    return Grid("The commonest confusions", ["right answer", "model's pick", "times"], rows, 2, caption)


def _answers(errors: Errors, brief: bool) -> Grid:
    shown = errors.answers[: _BRIEF_ANSWERS if brief else None]
    varies = len({each.instructions for each in errors.answers}) > 1 or not errors.classes

    def fit(text: str) -> str:
        line = " ".join(text.split())
        return f"{line[:_BRIEF_TEXT]}…" if brief and len(line) > _BRIEF_TEXT else line

    rows: list[Row] = [
        [
            each.id or f"row {each.row}",
            fit(each.state),
            *([fit(each.instructions)] if varies else []),
            Cell(fit(each.answer), "good"),
            Cell(fit(each.pick), "bad"),
            f"{each.confidence:.0%}",
        ]
        for each in shown
    ]
    columns = ["", "text", *(["question"] if varies else []), "right answer", "model's pick", "confidence"]
    caption = _of(len(shown), errors.wrong, "wrong answers")
    return Grid("Wrong answers, the most confident first", columns, rows, len(columns) - 1, caption)


def _of(shown: int, total: int, noun: str) -> str:
    return f"These are {shown:,} of {total:,} {noun}." if shown < total else ""
