"""How to read a table: which columns hold what, and what to do about its labels."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import msgspec

from sources.record import as_text


class Table(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str | list[str] = "text"  # Several columns make a structured state.
    label: str = "label"
    group: str | None = None  # Rows that share this column's value stay in one partition.
    question: str | None = None  # `{name}` stands for a row's cell in that column.
    levels: list[str] | None = None  # The labels from lowest to highest, which makes the question a score.
    options: dict[str, str] = {}  # A description for any label. If one is empty, these are all the labels.
    id: str | None = None  # By default a column named like "id" or "Ticket ID".
    columns: list[str] = []  # Names for the columns of a file that has no header.
    choices: str | list[str] | None = None  # Each row's own options. By default they are looked for; [] is none.
    question_column: str | None = None
    map: dict[str, str] = {}  # Labels to read as other labels.
    drop: list[str] = []  # Labels whose rows are left out.
    keep: list[str] = []  # Labels that are classes, though they look like a placeholder or like another label.

    @property
    def text_columns(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text


def as_state(row: dict[str, Any], columns: Sequence[str]) -> str | dict[str, str]:
    return as_cell(row[columns[0]]) if len(columns) == 1 else {name: as_cell(row[name]) for name in columns}


def as_cell(cell: Any) -> str:
    return "" if _is_empty(cell) else as_text(cell).replace("\r\n", "\n").strip()


def as_label(cell: Any) -> str:
    if _is_empty(cell):
        return ""
    label = " ".join(str(cell).split())
    # A column of integers with gaps is often saved as 1.0, 2.0.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", label) if label.endswith("0") and "." in label else label


def label_key(label: str) -> str:
    """Spellings with one key are one label."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded.rstrip(".") or folded


def _is_empty(cell: Any) -> bool:
    return cell is None or cell != cell  # NaN is how some writers leave a cell empty.
