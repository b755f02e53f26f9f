"""A person's verdicts on findings, in a CSV file that they fill in and later checks obey."""

import csv
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from curation.leaks.items import Item
from curation.leaks.results import Leak, LeakReport, Lookalike
from sources.errors import CurateError
from sources.formats.table import as_cell, as_label
from sources.io.csv_file import inert
from sources.io.files import VERDICT_COLUMNS
from sources.io.output import whole_file
from sources.io.rows import rows_of

REVIEWED = "reviewed"  # The detector of a leak that only a verdict names.
_MEANINGS = {"leak": True, "remove": True, "drop": True}
_MEANINGS |= dict.fromkeys(("ok", "innocent", "keep", "clean", "not a leak"), False)
_KEY_FORMAT = "v1"
_SHOWN_CHARACTERS = 1_000


class Verdict(NamedTuple):
    leaks: bool
    row: str | tuple[str, int]  # The hash of the row's content, or else its file and number.
    item: str  # The hash of the item's text, or else its name. Empty for any item.


def read_verdicts(sources: Sequence[str]) -> list[Verdict]:
    verdicts = []
    for row in (row for source in sources for row in rows_of(source, ["verdict"])):
        cells = {name.casefold(): as_label(cell) for name, cell in row.value.items()}
        if not (word := cells["verdict"].casefold()):
            continue
        if word not in _MEANINGS:
            raise CurateError(f"{row.where}: the verdict {word[:80]!r} is not known. Write leak or ok, or nothing.")
        match cells.get("key", "").split("-"):
            case [form, content, item] if form == _KEY_FORMAT:
                verdicts.append(Verdict(_MEANINGS[word], content, item))
            case [""] if cells.get("file") and cells.get("row", "").isdecimal():
                verdicts.append(Verdict(_MEANINGS[word], (cells["file"], int(cells["row"])), cells.get("item", "")))
            case _:
                raise CurateError(f"{row.where}: a verdict needs the key that curate wrote, or else a file and a row.")
    return verdicts


def obey(verdicts: Sequence[Verdict], report: LeakReport, items: Sequence[Item]) -> set[tuple[str, int, str]]:
    """Excuse the findings judged innocent, and add the leaks that the scan cannot see.

    Returns the file, row and item of everything that has a verdict. An empty item stands for any.
    """
    numbers = _numbers(items)
    known = {_hash(items[number].main_text): name for name, number in numbers.items()} | {n: n for n in numbers}
    judged: dict[tuple[str, int, str], bool] = {}
    for file, row, verdict in _matches(verdicts, report):
        if not verdict.item or verdict.item in known:
            place = file, row, known.get(verdict.item, "")
            judged[place] = judged.get(place, False) or verdict.leaks
    rows = {place[:2] for place in judged}
    found = {(leak.file, leak.row, leak.item) for leak in report.leaks.briefly() if (leak.file, leak.row) in rows}

    def is_innocent(leak: Leak) -> bool:
        return judged.get((leak.file, leak.row, leak.item), judged.get((leak.file, leak.row, ""))) is False

    report.excused = report.leaks.drop(list(map(is_innocent, report.leaks.briefly())))
    flagged = {place[:2] for place in found if judged.get(place) is not False}
    for (file, row, name), leaks in sorted(judged.items()):
        if leaks and (file, row, name) not in found and (name or (file, row) not in flagged):
            benchmark = items[numbers[name]].benchmark if name else ""
            report.leaks.add(Leak(file, row, name or "an unnamed item", 1.0, REVIEWED, benchmark), numbers.get(name))
    return set(judged)


def check_replaceable(target: Path) -> None:
    """A file for review replaces only one that nobody has filled in."""
    if target.suffix.lower() != ".csv":
        raise CurateError(f"{target} needs the ending .csv, so that --verdicts can read it.")
    if target.is_file():
        with target.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            lines = csv.reader(file)
            if tuple(next(lines, VERDICT_COLUMNS)) != VERDICT_COLUMNS or any(row and row[0] for row in lines):
                raise CurateError(f"{target} holds verdicts, or curate did not write it. Name a new file.")


def write_for_review(
    target: Path, report: LeakReport, items: Sequence[Item], judged: set[tuple[str, int, str]]
) -> None:
    """Every finding and lookalike that has no verdict yet."""
    numbers = _numbers(items)
    found: defaultdict[tuple[str, int], list[Leak | Lookalike]] = defaultdict(list)
    for each in (*report.leaks, *(report.review.lookalikes if report.review else ())):
        if judged.isdisjoint({(each.file, each.row, each.item), (each.file, each.row, "")}):
            found[each.file, each.row].append(each)
    with whole_file(target) as new, new.open("w", newline="", encoding="utf-8-sig", errors="replace") as file:
        check_replaceable(target)
        writer = csv.writer(file)
        writer.writerow(VERDICT_COLUMNS)
        for name, number, value in _rows(report, {name for name, _ in found}):
            for each in found.get((name, number), ()):
                asked = items[numbers[each.item]].main_text
                if isinstance(each, Lookalike):
                    score, detector, texts = each.similarity, "semantic", (each.text, each.item_text)
                else:
                    sides = each.passage and each.item_passage and (each.passage.text, each.item_passage.text)
                    score, detector, texts = each.score, each.detector, sides or (as_cell(value), asked)
                shown = [inert(text[:_SHOWN_CHARACTERS]) for text in texts]
                key = f"{_KEY_FORMAT}-{_hash(value)}-{_hash(asked)}"
                writer.writerow(["", inert(name), number, inert(each.item), score, detector, *shown, key])


def _matches(verdicts: Sequence[Verdict], report: LeakReport) -> Iterator[tuple[str, int, Verdict]]:
    by_content: defaultdict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if isinstance(verdict.row, str):
            by_content[verdict.row].append(verdict)
            continue
        named, row = verdict.row
        files = [file for file in report.files if os.path.realpath(file.file) == os.path.realpath(named)]
        files = files or [file for file in report.files if Path(file.file).name == named]
        if len(files) == 1 and 1 <= row <= files[0].rows:
            yield files[0].file, row, verdict
    for file, number, value in _rows(report, {file.file for file in report.files} if by_content else set()):
        for verdict in by_content.get(_hash(value), ()):
            yield file, number, verdict


def _rows(report: LeakReport, files: set[str]) -> Iterator[tuple[str, int, Any]]:
    for file in report.files:
        if file.file in files:
            yield from ((file.file, row.number, row.value) for row in report.read(file.file))


def _numbers(items: Sequence[Item]) -> dict[str, int]:
    return {item.name: number for number, item in reversed(list(enumerate(items)))}


def _hash(value: Any) -> str:
    """It leaves out a row's keys, so that a verdict holds under other flags and column names."""
    cells = list(value.values()) if isinstance(value, dict) else value
    return hashlib.blake2b(msgspec.json.encode(cells, enc_hook=str), digest_size=8).hexdigest()
