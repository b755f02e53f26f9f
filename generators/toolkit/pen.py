"""Turns facts into words, in one house style for the length of a document."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from datetime import date, datetime, timedelta
from functools import lru_cache
from random import Random
from typing import Any, Literal, TypeVar

from generators.toolkit.dice import Dice
from generators.toolkit.grammar import articles, capital, count
from generators.toolkit.registers import voiced
from generators.toolkit.vocabulary import Words, common
from sources.record import Noul

T = TypeVar("T")

# One template, several to pick from, or several for each register, of which "plain" serves for any that is left out.
Wording = str | Sequence[str] | Mapping[str, Sequence[str]]

_HELD_OUT_EVERY = 4

_ALTERNATIVES = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_DATE_STYLES = ("{d} {month} {y}", "{month} {d}, {y}", "{y}-{m:02}-{d:02}", "{d} {month:.3} {y}")
_SYMBOLS = {"g", "kg", "ml", "mm", "cm", "m", "km", "MB", "GB", "TB", "ms", "kW", "kWh", "°C", "ppm", "dB", "mg", "m²"}
_LARGER = {"g": "kg", "ml": "litre", "m": "km", "GB": "TB", "ms": "second", "mg": "g"}
_COMPOUND = {"minute": (60, "hour"), "hour": (24, "day"), "day": (7, "week"), "month": (12, "year")}


class Pen(Dice):
    """Every record of a group gets a pen with the same seed, so twins that make the same calls read alike.

    A template may hold `{slot}`, `{Slot}` for the same with a capital, `[one wording|another]` and `a/an`.
    A slot is looked up in the call, then in `slots`, which starts as the domain's vocabulary.
    """

    def __init__(
        self, seed: int, words: Words, domain: Words, layout: str, level: int, register: str = "plain"
    ) -> None:
        super().__init__(seed)
        self.register, self._seed = register, seed
        self.wordings: Literal["all", "trained", "held out"] = "all"
        self.words, self.domain, self.layout, self.level = words, domain, layout, level
        self.slots: dict[str, Any] = dict(domain)
        self._date_style = self.pick(_DATE_STYLES)
        self._currency: str = self.pick(common()["currencies"])
        self._twelve_hours = self.chance(0.3)

    def fork(self) -> "Pen":
        """A pen in the same style with dice of its own, for a passage that twins word differently."""
        other = copy(self)
        other.random = Random(self.between(0, 2**48)).random
        return other

    def usable(self, wordings: Sequence[T] | Mapping[str, Sequence[T]]) -> Sequence[T]:
        """The wordings that this record may use. The fourth of a list is held out, and the eighth, and so on."""
        if isinstance(wordings, Mapping):
            wordings = wordings.get(self.register) or wordings["plain"]
        if self.wordings == "all" or len(wordings) < _HELD_OUT_EVERY:
            return wordings
        if self.wordings == "held out":
            return wordings[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY]
        return [wording for at, wording in enumerate(wordings, 1) if at % _HELD_OUT_EVERY]

    def wording(self, wordings: Sequence[T] | Mapping[str, Sequence[T]]) -> T:
        """One usable wording of any type, such as a table of templates that belong together."""
        return self.pick(self.usable(wordings))

    def say(self, wording: Wording, /, **slots: Any) -> str:
        """Fill a template, or one of several."""
        random = self.random
        text = wording if isinstance(wording, str) else self.wording(wording)
        if "|" in text:
            text = "".join([p if isinstance(p, str) else p[int(random() * len(p))] for p in _parts(text)])
        if "{" in text:
            filling = _Slots(slots)
            filling.standing = self.slots
            text = text.format_map(filling)
        return articles(text) if "/an " in text else text

    def voice(self, text: str) -> str:
        """The text in the record's register: with contractions or without, short of articles, or with slips."""
        return voiced(text, self.register, self._seed)

    def passage(self, *sentences: str) -> str:
        """The sentences that are not empty, each with a capital, as one paragraph in the record's register."""
        return self.voice(" ".join([capital(sentence) for sentence in sentences if sentence]))

    def yes_no(self, ask: Wording, yes: Wording, no: Wording, **slots: Any) -> Noul:
        """A yes-or-no question. Half of them describe their two options."""
        instructions, true, false = (capital(self.say(wording, **slots)) for wording in (ask, yes, no))
        return Noul(instructions=instructions, criteria={"false": false, "true": true} if self.chance() else None)

    def weekday(self, day: date) -> str:
        return common()["weekdays"][day.weekday()]

    def date(self, day: date) -> str:
        return self._date_style.format(d=day.day, m=day.month, y=day.year, month=common()["months"][day.month - 1])

    def clock(self, moment: datetime) -> str:
        # "12:30 am" and "12:00 pm" are misread too often.
        if self._twelve_hours and moment.hour and (moment.hour, moment.minute) != (12, 0):
            return f"{moment.hour % 12 or 12}:{moment.minute:02} {'am' if moment.hour < 12 else 'pm'}"
        return f"{moment.hour:02}:{moment.minute:02}"

    def moment(self, moment: datetime) -> str:
        """Such as "14:30 on 3 May 2024", and then "(Nairobi, UTC+3)" if the moment has a zone."""
        text, offset = f"{self.clock(moment)} on {self.date(moment)}", moment.utcoffset()
        return text if offset is None else f"{text} ({_zone(offset)})"

    def zone_name(self, moment: datetime) -> str:
        """Such as "Nairobi, UTC+3", for a moment that has a zone."""
        return _zone(moment.utcoffset() or timedelta())

    def money(self, amount: float) -> str:
        return f"{self._currency}{amount:,.0f}" if amount == int(amount) else f"{self._currency}{amount:,.2f}"

    def amount(self, number: float, unit: str) -> str:
        """A quantity of "money", "%", a symbol such as "kg", a noun such as "night", or "" for a bare number."""
        if unit == "money":
            return self.money(number)
        if unit in ("", "%"):
            return f"{number:,}{unit}"
        return f"{number:,} {unit}" if unit in _SYMBOLS else count(number, unit)

    def converted(self, number: int, unit: str) -> str:
        """The same quantity in a larger unit, where there is one: "1.5 kg", or "1 hour and 30 minutes"."""
        if unit in _LARGER and number >= 1000:
            return self.amount(number / 1000 if number % 1000 else number // 1000, _LARGER[unit])
        if unit in _COMPOUND and number >= _COMPOUND[unit][0]:
            size, larger = _COMPOUND[unit]
            return count(number // size, larger) + (f" and {count(number % size, unit)}" if number % size else "")
        return self.amount(number, unit)


class _Slots(dict[str, Any]):
    __slots__ = ("standing",)
    standing: dict[str, Any]

    def __missing__(self, name: str) -> Any:
        return capital(self[name.lower()]) if name[0].isupper() else self.standing[name]


@lru_cache(maxsize=8192)
def _parts(template: str) -> list[str | list[str]]:
    return [part.split("|") if index % 2 else part for index, part in enumerate(_ALTERNATIVES.split(template))]


@lru_cache
def _zone(offset: timedelta) -> str:
    minutes = offset // timedelta(minutes=1)
    hours, rest = divmod(abs(minutes), 60)
    name = f"UTC{'-' if minutes < 0 else '+'}{hours}{f':{rest:02}' if rest else ''}" if minutes else "UTC"
    return ", ".join([*(zone["city"] for zone in common()["zones"] if zone["minutes"] == minutes), name])
