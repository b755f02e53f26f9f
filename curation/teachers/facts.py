"""Whether a rewrite has kept the numbers and names of its original."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any

from sources.record import Record

NUMBER_LOST, NUMBER_ADDED, NAME_LOST = "a number was lost", "a number was added", "a name was lost"

# A comma before just three digits groups thousands. A hyphen is a sign only where no word or number ends at it.
_NUMBER = re.compile(r"(?:(?<![\w)\]:-])[-−](?=[$€£]?\d)[$€£]?)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)](?= )", re.M)
_SPELT = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_WORD = re.compile(r"[^\W_]+(?:-\d\w*)*")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.?!:;|]\s|\n)[\W\d]*\Z")
_LOOK_BACK = 12


class Facts:
    """What must survive in any rewrite of one record."""

    def __init__(self, record: Record, text: str) -> None:
        self._numbers = _numbers(_LIST_NUMBER.sub("", text))
        self._allowed = _numbers(text) | _spelt(text)
        self._spelt = _spelt(text) - {Decimal(1)}  # "One" is as often a pronoun.
        self.names = _names(record, text)

    def fault(self, rewrite: str) -> str | None:
        if (self._numbers | self._spelt) - _numbers(rewrite) - _spelt(rewrite):
            return NUMBER_LOST
        if _numbers(_LIST_NUMBER.sub("", rewrite)) - self._allowed:
            return NUMBER_ADDED
        words = {word.casefold() for word in _WORD.findall(rewrite)}
        return None if all(name.casefold() in words for name in self.names) else NAME_LOST


def _numbers(text: str) -> set[Decimal]:
    return {Decimal(re.sub("[$€£,]", "", found).replace("−", "-")) for found in _NUMBER.findall(text)}


def _spelt(text: str) -> set[Decimal]:
    words = set(re.findall("[a-z]+", text.casefold()))
    return {Decimal(number) for number, word in enumerate(_SPELT) if word in words}


def _names(record: Record, text: str) -> list[str]:
    """Words with a capital. One that opens a sentence counts unless there is a sign that it is an ordinary word."""
    in_lower_case = {word for each in record.texts() for word in _WORD.findall(each) if word.islower()}
    # A generated record lists its facts, which hold all of its names.
    facts = record.meta.get("facts")
    stated = {word for each in _strings(facts) for word in _WORD.findall(each)}
    names: dict[str, None] = {}
    for found in _WORD.finditer(text):
        word, before = found[0], text[max(0, found.start() - _LOOK_BACK) : found.start()]
        if word == word.lower() or word == "I":
            continue
        is_ordinary = word.lower() in in_lower_case or word.lower() in _common_words() or bool(facts)
        if word in stated or not word.istitle() or not (is_ordinary and _OPENS_SENTENCE.search(before)):
            names[word] = None
    return list(names)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif isinstance(value, str):
        yield value


@cache
def _common_words() -> frozenset[str]:
    return frozenset((files("curation.leaks") / "common_words.txt").read_text("utf-8").split())
