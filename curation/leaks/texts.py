"""A benchmark's distinct texts as one run of words, and what each is to the items that have it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from curation.leaks.fields import NAME
from curation.leaks.items import Item
from curation.leaks.roles import Field, Role
from curation.leaks.scan.lookup import run_keys
from curation.leaks.stock import find_shared
from curation.leaks.wordings import with_options
from curation.text.words import BASE, ROW_END, Words, pack, split

_OWN_CHARACTERS, _SLIGHT_CHARACTERS = 12, 60
_JOINED = Field(Role.QUESTION, "stem and options")


class Texts(NamedTuple):
    """All but `words` and `text_of` go by text. The texts of one question are adjacent."""

    strings: list[str]
    owners: list[list[int]]  # The items that have the text.
    questions: np.ndarray  # Equal for the texts of rows that ask one question.
    roles: np.ndarray
    columns: np.ndarray
    partial: np.ndarray  # A stem without its options, or prose without its code.
    has_code: np.ndarray
    joined: np.ndarray  # A stem with its options.
    stock: np.ndarray  # An instruction or option list that identifies no item.
    short_stems: list[int]  # The items that have options, and no long question of their own.
    many: int  # How many different questions make a wording stock.
    packed: np.ndarray
    origins: np.ndarray  # The byte of `packed` at which the text starts.
    words: Words
    offsets: np.ndarray
    text_of: np.ndarray  # By word.

    def run_keys(self, size: int, hashes: np.ndarray | None = None) -> np.ndarray:
        return run_keys(self.words.hashes[:-1] if hashes is None else hashes, self.text_of, size)

    def addends(self) -> np.ndarray:
        """A number for each word, small enough to be added exactly, so that equal sums mean the same words."""
        return (self.words.hashes * np.uint32(BASE) ^ self.words.hashes << 13) * np.uint32(BASE) >> 8


def distinct_texts(items: Sequence[Item]) -> Texts:
    owners: defaultdict[str, list[int]] = defaultdict(list)
    fields: dict[str, Field] = {}
    for number, item in enumerate(items):
        for text, field in item.texts.items():
            owners[text].append(number)
            if field.role < fields.setdefault(text, field).role:
                fields[text] = field
    stock, questions, many = find_shared(items, owners, fields)
    slight = [number for number, item in enumerate(items) if _is_slight(item, stock)]
    for number in slight:
        _strengthen(items[number], number, owners, fields, stock)
    short_stems = [number for number in slight if items[number].options]
    stems = {items[number].main_text for number in short_stems}

    strings, having = list(owners), list(owners.values())
    asked = np.array(questions, np.int32)[[numbers[0] for numbers in having]]
    kinds: dict[Field, int] = {}
    kind = np.array([kinds.setdefault(field, len(kinds)) for field in fields.values()], int)
    if (np.diff(asked) < 0).any():
        order = np.argsort(asked, kind="stable")
        strings, having, asked, kind = (
            [strings[n] for n in order],
            [having[n] for n in order],
            asked[order],
            kind[order],
        )
    packed, rows = pack(strings)
    words, offsets = split(packed, rows)
    return Texts(
        strings=strings,
        owners=having,
        questions=asked,
        roles=np.array([field.role for field in kinds], int)[kind],
        columns=np.unique([f"{field.role} {field.column}" for field in kinds], return_inverse=True)[1][kind],
        partial=np.array([field.is_partial for field in kinds], bool)[kind] | _among(strings, stems),
        has_code=np.array([field.has_code for field in kinds], bool)[kind],
        joined=kind == kinds.get(_JOINED, -1),
        stock=_among(strings, stock),
        short_stems=short_stems,
        many=many,
        packed=packed,
        origins=np.r_[0, np.flatnonzero(packed == ROW_END) + 1],
        words=words,
        offsets=offsets,
        text_of=np.repeat(np.arange(rows, dtype=np.int32), np.diff(offsets)),
    )


def _among(strings: list[str], chosen: set[str]) -> np.ndarray:
    return np.fromiter(map(chosen.__contains__, strings), bool, len(strings))


def _is_slight(item: Item, stock: set[str]) -> bool:
    for text, field in item.texts.items():
        if len(text) >= _SLIGHT_CHARACTERS and field.role <= Role.FIELD and text not in stock:
            return False
    return True


def _strengthen(
    item: Item, number: int, owners: dict[str, list[int]], fields: dict[str, Field], stock: set[str]
) -> None:
    """Find more to know an item by, whose question is short or is one that many ask."""
    asked = [text for text, field in item.texts.items() if field.role <= Role.FIELD]
    if item.options:
        for text in with_options(item.main_text, item.options):
            if number not in owners[text]:
                owners[text].append(number)
            fields.setdefault(text, _JOINED)
    if stock.issuperset(asked):  # As in "Which of these is true?", where the options are the item.
        own = max((text for text in item.texts if text not in stock and not NAME.fullmatch(text)), key=len, default="")
        if len(own) >= _OWN_CHARACTERS:
            fields[own] = fields[own]._replace(role=Role.QUESTION)
