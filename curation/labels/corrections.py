"""What a person decided about suspect rows, read back from the CSV that a review wrote."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from curation.labels.results import DROP, KEY, LABEL, NEW_LABEL
from sources.errors import CurateError
from sources.io.rows import read_rows
from sources.layouts import bare
from sources.record import Question, Record, as_text

CHECKED = "label_before_review"  # In `_meta`: for each question whose label a person gave or confirmed.
_KEY = re.compile(r"k(\d+)-[0-9a-f]{20}")
_FORMAT_VERSION = 1  # It is in every key, since a spreadsheet keeps nothing but cells.
_TRUTHS = {"true": {"true", "yes", "y", "1", "x"}, "false": {"false", "no", "n", "0"}}


@dataclass(frozen=True)
class Correction:
    where: str
    label: str  # As it was when it was reviewed.
    new_label: str
    drop: bool


def key_of(record: Record, name: str, whole: bool) -> str:
    """What finds a question again: its state and its id, and if `whole`, its instructions and options too.

    A table's rows all ask one thing. Their keys leave it out, so a recipe may word it anew or add a class.
    """
    question = record.questions[name]
    parts = [bare(record.state), name, *([question.instructions, question.options] if whole else [])]
    text = msgspec.json.encode(parts, order="sorted").decode().casefold()
    return f"k{_FORMAT_VERSION}-{hashlib.blake2b(text.encode(), digest_size=10).hexdigest()}"


def option_names(question: Question) -> dict[str, str]:
    """What a person calls each option, by its key."""
    if question.type == "noul":
        return {"false": "no", "true": "yes"}
    levels = {key: as_text(level) for key, level in question.options.items()} if question.type == "score" else {}
    return levels if len(set(levels.values())) == len(question.options) else {key: key for key in question.options}


class Corrections:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise CurateError(f"{path} is not a file. Name the corrections.csv that `curate review` wrote.")
        self._by_key: dict[str, list[Correction]] = defaultdict(list)
        self._matched: set[str] = set()
        for row in read_rows(self.path, [KEY, LABEL, NEW_LABEL, DROP]):
            cells = {name: _cell(row.value[name]) for name in (KEY, LABEL, NEW_LABEL, DROP)}
            if correction := _correction(cells, row.where):
                self._by_key[cells[KEY]].append(correction)

    def __len__(self) -> int:
        return sum(map(len, self._by_key.values()))

    @property
    def unmatched(self) -> list[str]:
        """Where in the file each correction stands that has met no row so far."""
        return [each.where for key, found in self._by_key.items() if key not in self._matched for each in found]

    def settle(self, record: Record, name: str, levels: Sequence[str] | None = None) -> tuple[str | None, bool]:
        """The option that a person chose for this question, if any, and whether they dropped its row.

        A chosen label holds for every copy of the text. `levels` are a table's own names for the levels of a score.
        """
        question = record.questions[name]
        keys = {key_of(record, name, whole) for whole in (False, True)} & self._by_key.keys()
        if not keys:
            return None, False
        self._matched |= keys
        found = [each for key in sorted(keys) for each in self._by_key[key]]
        names = dict(zip(question.keys, levels, strict=True)) if levels else option_names(question)
        chosen = {_chosen(each, question, names): each.where for each in found if each.new_label}
        if len(chosen) > 1:
            raise CurateError(f"{' and '.join(chosen.values())} give one text different labels. Make them agree.")
        # Of copies with different labels, only those with the dropped row's label go.
        dropped = any(each.drop and _option(each.label, question, names) in (question.answer, None) for each in found)
        return next(iter(chosen), None), dropped


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def _correction(cells: dict[str, str], where: str) -> Correction | None:
    drop = cells[DROP].casefold()
    if drop and drop not in {DROP, *_TRUTHS["true"], *_TRUTHS["false"]}:
        raise CurateError(f"{where}: {DROP} is {cells[DROP][:80]!r}. Write x to drop the row, or leave it empty.")
    dropped = bool(drop) and drop not in _TRUTHS["false"]
    if not dropped and not cells[NEW_LABEL]:
        return None
    if dropped and cells[NEW_LABEL]:
        raise CurateError(f"{where}: the row has a {NEW_LABEL} and is dropped too. Clear one of the two.")
    if not (key := _KEY.fullmatch(cells[KEY])):
        raise CurateError(f"{where}: the {KEY} is missing or was changed, so the row cannot be found. Put it back.")
    if int(key[1]) > _FORMAT_VERSION:
        raise CurateError(f"{where}: a newer curate wrote this file. Upgrade curate.")
    return Correction(where, cells[LABEL], cells[NEW_LABEL], dropped)


def _chosen(correction: Correction, question: Question, names: dict[str, str]) -> str:
    if (key := _option(correction.new_label, question, names)) is None:
        raise CurateError(
            f"{correction.where}: {correction.new_label[:80]!r} is not one of this row's labels "
            f"({', '.join(names.values())[:300]}). Correct it, or drop the row."
        )
    return key


def _option(written: str, question: Question, names: dict[str, str]) -> str | None:
    if question.type == "noul":
        return next((key for key, spellings in _TRUTHS.items() if written.casefold() in spellings), None)
    for spell in (str, _as_a_spreadsheet_might):
        if len(found := [key for key, name in names.items() if spell(name) == spell(written)]) == 1:
            return found[0]
    return None


def _as_a_spreadsheet_might(label: str) -> str:
    """Without the quote that guards a formula, letter case, or a number's sign and zeros."""
    label = " ".join(label.removeprefix("'").casefold().split())
    return str(float(label)) if re.fullmatch(r"[+-]?\d+(\.\d+)?", label) else label
