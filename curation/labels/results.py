"""What a review finds. Importing this loads nothing heavy."""

from pathlib import Path

import msgspec

from curation.teachers.results import Usage

WRONG, FITS_NO_CLASS = "flagged as a wrong label", "fits no class"
KEY, LABEL, NEW_LABEL, DROP = "key", "label", "new_label", "drop"  # The columns that are read back.

Label = bool | int | str  # A table's label as the table spells it, or a record's as its question's type writes it.


class ClassSummary(msgspec.Struct, kw_only=True):
    label: str
    rows: int
    flagged: int
    recall: float  # The share of its rows that the other rows predict to be of this class.
    recognised: bool  # If not, the text does not tell this class from the others, and none of its rows is flagged.


class Confusion(msgspec.Struct, kw_only=True):
    first: str
    second: str
    first_as_second: int  # Rows labelled `first` that the other rows predict to be `second`.
    second_as_first: int
    share: float  # Of the two classes' rows.
    same: bool  # Nothing in the text tells them apart, so they may be one class under two names.


class TaskSummary(msgspec.Struct, kw_only=True):
    """One question, over all the rows that ask it."""

    name: str
    questions: int
    flagged: int = 0
    accuracy: float | None = None  # Of the out-of-fold predictions, against the labels as they are.
    majority: float | None = None  # The accuracy of always giving the commonest answer.
    unjudged: str | None = None  # Why no row is flagged, whatever the labels are.
    classes: list[ClassSummary] = []
    confusions: list[Confusion] = []


class Reviewed(msgspec.Struct, kw_only=True, gc=False):
    """One row. A record with several questions is described by its most suspect one."""

    row: int  # The n-th row of its file, from 1.
    score: float = 0.0  # The estimated chance that its label is wrong.
    flagged: bool = False
    suggested: Label | None = None  # Only where it is flagged.
    label: Label | None = None
    fits_no_class: bool = False
    question: str | None = None
    file: str
    line: int | None = None
    id: str | None = None
    teacher: Label | None = None  # A teacher's own answer, where one was asked.
    skipped: str | None = None  # Why it was not judged.


class Suspect(msgspec.Struct, kw_only=True, gc=False):
    """One question of one row, with what a person needs to settle it."""

    file: str
    row: int
    line: int | None
    id: str | None
    question: str
    text: str
    asked: str  # The instructions and options, where they differ from row to row.
    label: str
    likeliest_other: str
    score: float
    flagged: bool
    fits_no_class: bool
    key: str  # Finds the row again, wherever it has moved.
    teacher: str | None = None


class Review(msgspec.Struct, kw_only=True):
    files: list[str]
    model: str
    flagged: int
    fit_no_class: int
    skipped: dict[str, int]  # Rows that were not judged, by reason.
    changed: dict[str, int]  # Rows whose label was read as another spelling of it.
    tasks: list[TaskSummary]
    rows: list[Reviewed]
    suspects: list[Suspect]  # Flagged first, then rows that fit no class, then the next most suspect.
    teachers: list[str] = []
    usage: Usage | None = None  # What asking them cost.
    page: Path | None = None
    corrections: Path | None = None
