"""What a selection keeps. Importing this loads nothing heavy."""

from pathlib import Path

import msgspec

NOT_SELECTED, IN_TARGET, LABELLED = "not selected", "also in the target", "already labelled"


class Kept(msgspec.Struct, kw_only=True, gc=False):
    row: int  # The n-th row of its file, from 1.
    file: str
    line: int | None
    id: str | None
    label: str | None


class ClassCount(msgspec.Struct, kw_only=True):
    label: str
    rows: int
    kept: int


class Selection(msgspec.Struct, kw_only=True):
    files: list[str]
    model: str
    asked: int
    read: int
    rows: list[Kept]  # Best first.
    left_out: dict[str, int]  # Every other row, by reason.
    classes: list[ClassCount]
    out: Path | None = None

    @property
    def indices(self) -> list[int]:
        """The kept rows' places in a DataFrame, a Dataset or a list, from 0."""
        return [kept.row - 1 for kept in self.rows]
