"""Seeded draws that are the same on every machine."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta, timezone
from random import Random
from typing import TypeVar

from generators.toolkit.vocabulary import common

T = TypeVar("T")

_FIRST_DAY, _LAST_DAY = date(2022, 1, 1).toordinal(), date(2026, 12, 31).toordinal()
_LETTERS = "ABCDEFGHJKLMNPRSTVWXZ"


class Dice:
    """Built on `Random.random` alone, the one method whose sequence Python promises to keep between versions."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed).random

    def chance(self, probability: float = 0.5) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int, step: int = 1) -> int:
        """One of `low`, `low + step` and so on, up to and including `high`."""
        return low + step * int(self.random() * ((high - low) // step + 1))

    def pick(self, things: Sequence[T]) -> T:
        return things[int(self.random() * len(things))]

    def sample(self, things: Iterable[T], size: int) -> list[T]:
        """`size` of the things, in a random order. Never pass a set: its order differs between processes."""
        pool = list(things)
        return [pool.pop(int(self.random() * len(pool))) for _ in range(size)]

    def shuffled(self, things: Iterable[T]) -> list[T]:
        return sorted(things, key=lambda _: self.random())

    def person(self) -> str:
        return f"{self.pick(common()['given_names'])} {self.pick(common()['surnames'])}"

    def people(self, size: int) -> list[str]:
        """Full names, no two of which share a given name or a surname."""
        given, last = self.sample(common()["given_names"], size), self.sample(common()["surnames"], size)
        return [f"{first} {second}" for first, second in zip(given, last, strict=True)]

    def company(self, trade: str | Sequence[str]) -> str:
        """Such as "Alder Bay Logistics", for the trade "Logistics" or for one of several."""
        return f"{self.pick(common()['brands'])} {trade if isinstance(trade, str) else self.pick(trade)}"

    def reference(self, prefix: str = "") -> str:
        """Such as "KT-48213"."""
        return f"{prefix or self.pick(_LETTERS) + self.pick(_LETTERS)}-{self.between(1000, 99999)}"

    def day(self) -> date:
        return date.fromordinal(self.between(_FIRST_DAY, _LAST_DAY))

    def zone(self) -> timezone:
        return timezone(timedelta(minutes=self.pick(common()["zones"])["minutes"]))
