"""Multiple-choice tables, in which each row has its own options and its label points at one."""

import ast
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from string import ascii_uppercase
from typing import Any, NamedTuple

from sources.errors import CurateError
from sources.formats.classes import Asked, is_placeholder, missing_label
from sources.formats.table import Table, as_cell, as_label, label_key
from sources.record import MAX_OPTIONS, Choice

_LISTS = ("choices", "options", "endings", "candidates", "answer_choices")
_ONE_OPTION = re.compile(r"(?:(option|choice|answer|ending|opt?|sol)[ _-]?(?=.$)|(?=\D))([a-j\d])")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_MOSTLY = 0.9


class Option(NamedTuple):
    name: str  # The table's own, or else a letter.
    text: str
    column: str = ""


def _by_number(first: int) -> Callable[[Option, int], str]:
    return lambda _, place: str(place + first)


# The ways in which a label may point at an option. Of those that fit a table equally well, the first is taken.
_POINTERS: dict[str, Callable[[Option, int], str]] = {
    "name": lambda option, _: label_key(option.name),
    "column": lambda option, _: label_key(option.column),
    "text": lambda option, _: label_key(as_label(option.text)),
    "from 0": _by_number(0),
    "from 1": _by_number(1),
}


def usual_choices(names: Iterable[str]) -> list[str]:
    """The columns that are named as options usually are: one such as `choices`, or several such as A, B, C."""
    series: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        if name.casefold() in _LISTS:
            return [name]
        if found := _ONE_OPTION.fullmatch(name.casefold()):
            series[found[1] or ""][found[2]] = name
    whole = ([each[mark] for mark in sorted(each)] for each in series.values() if min(each) in "a01")
    return next((columns for columns in whole if len(columns) > 1), [])


def options_in(row: dict[str, Any], columns: Sequence[str]) -> list[Option]:
    """Empty ones too, since a label may count them."""
    if len(columns) > 1:
        return [Option(_letter(place), as_cell(row.get(name)), name) for place, name in enumerate(columns)]
    cell = row.get(columns[0])
    cell = _parsed(cell.strip()) if isinstance(cell, str) else cell
    if isinstance(cell, dict) and isinstance(cell.get("choices"), list):
        cell = cell["choices"]
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):  # As ARC has them.
        named = list(zip(cell.get("label") or [None] * len(cell["text"]), cell["text"], strict=False))
    elif isinstance(cell, dict):
        named = list(cell.items())
    elif isinstance(cell, list | tuple):
        named = [(c.get("label"), c["text"]) if isinstance(c, dict) and "text" in c else (None, c) for c in cell]
    else:
        return []
    names = [as_label(name) for name, _ in named]
    if not all(names) or len(set(names)) < len(names):
        names = list(map(_letter, range(len(named))))
    return [Option(name, as_cell(text)) for name, (_, text) in zip(names, named, strict=True)]


def find_pointer(rows: Iterable[tuple[list[Option], str]], file: str, surely: bool) -> str | None:
    """How the labels point at the options. Unless the table is `surely` multiple-choice, None if they mostly do not."""
    hits, labelled, any_options = Counter(dict.fromkeys(_POINTERS, 0)), 0, False
    for options, label in rows:
        any_options |= len(options) > 1
        fitting = [pointer for pointer in _POINTERS if _pointed_at(options, label, pointer)] if label else []
        hits.update(fitting)
        labelled += bool(fitting or (label and not is_placeholder(label)))
    best, count = hits.most_common(1)[0]
    if not surely and not (any_options and count >= _MOSTLY * labelled):
        return None
    if not any_options:
        raise CurateError(f"{file}: no row has a list of options. Name a column of lists, or each option's column.")
    if best == "from 0" and hits["from 1"] == count:
        raise CurateError(
            f"{file}: the labels could count the options from 0 or from 1. "
            "Say which, with --map-label 1=A --map-label 2=B and so on."
        )
    return best


def ask_choice(options: list[Option], label: str, pointer: str, table: Table, where: str) -> Asked | str:
    """The row's question, or the reason that it has none."""
    shown = [option for option in options if option.text]
    if not 2 <= len(shown) <= MAX_OPTIONS:
        return "too few options" if len(shown) < 2 else "too many options"
    right = _pointed_at(options, label, pointer) if label else None
    if label and not right and not is_placeholder(label):
        raise CurateError(
            f"{where}: the label {label[:80]!r} is none of the row's options "
            f"({', '.join(option.name for option in shown)}). Mend it, or use --map-label or --drop-label."
        )
    criteria: dict[str, Any] = {option.name: option.text for option in shown}
    answer = right and right.name
    if pointer == "text" and len({option.text for option in shown}) == len(shown):
        criteria, answer = dict.fromkeys(option.text for option in shown), right and right.text
    question = Choice(instructions=table.question or "Which option is right?", criteria=criteria, label=answer)
    return Asked(question, label) if right else Asked(question, fault=missing_label(label))


def _pointed_at(options: list[Option], label: str, pointer: str) -> Option | None:
    key = label_key(label.strip("()") or label) if pointer == "name" else label_key(label)
    fitting = [each for place, each in enumerate(options) if each.text and _POINTERS[pointer](each, place) == key]
    return next((option for option in fitting if option.text == label), fitting[0] if fitting else None)


def _parsed(cell: str) -> Any:
    """A list that was saved in a cell as JSON, or as Python or NumPy prints it."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if cell.startswith("[") and not _QUOTED.sub("", cell).strip("[], \r\n"):
            return [ast.literal_eval(text) for text in _QUOTED.findall(cell)]
        return ast.literal_eval(cell)
    return None


def _letter(place: int) -> str:
    return ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)
