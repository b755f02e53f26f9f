"""Levels of difficulty, and how a stream of groups blends them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import isfinite
from typing import NamedTuple

from sources.errors import CurateError
from sources.family import About, Family, Partition
from sources.record import Record


class Level(NamedTuple):
    adds: str = ""  # What makes it harder than the level below.
    weight: float = 1  # Its share of the default blend, in records.
    twins: bool = True  # Without twins, a group is one record of those drawn.


class Levelled(ABC):
    """A family whose groups are numbered, and take its levels in turn."""

    levels: Mapping[int, Level]

    @property
    @abstractmethod
    def about(self) -> About: ...

    @abstractmethod
    def group(self, partition: Partition, seed: int, index: int) -> list[Record]:
        """One group, which depends on no other."""

    def level_of(self, index: int) -> int:
        return list(self.levels)[index % len(self.levels)]

    def groups(self, partition: Partition, seed: int) -> Iterator[list[Record]]:
        """The default blend."""
        return self.blended(partition, seed, {number: level.weight for number, level in self.levels.items()})

    def blended(self, partition: Partition, seed: int, weights: Mapping[int, float]) -> Iterator[list[Record]]:
        """Groups of the level that is furthest behind its share. A level's own groups are the same in every blend."""
        indexes = {number: at for at, number in enumerate(self.levels) if weights.get(number)}
        records = dict.fromkeys(indexes, 0)
        while True:
            level = min(records, key=lambda number: (records[number] + 1) / weights[number])
            group = self.group(partition, seed, indexes[level])
            indexes[level] += len(self.levels)
            records[level] += len(group)
            yield group


@dataclass(frozen=True)
class _Blend:
    family: Levelled
    weights: Mapping[int, float]

    @property
    def about(self) -> About:
        return self.family.about

    def groups(self, partition: Partition, seed: int) -> Iterator[list[Record]]:
        if partition == "train":
            return self.family.blended(partition, seed, self.weights)
        return self.family.groups(partition, seed)


def levels_of(family: Family) -> Mapping[int, Level]:
    """A family's levels by number. A public dataset has none."""
    return family.levels if isinstance(family, Levelled) else {}


def groups_at(family: Family, level: int, partition: Partition, seed: int) -> Iterator[list[Record]]:
    """The groups of one level alone."""
    if not (isinstance(family, Levelled) and level in family.levels):
        has = f"Its levels are {_listed(levels_of(family))}." if levels_of(family) else "It has no levels."
        raise CurateError(f"{family.about.name} has no level {level}. {has}")
    return family.blended(partition, seed, {level: 1})


def at_levels(family: Family, weights: Mapping[int, float]) -> Family:
    """The family with its train records drawn from these levels, in these proportions.

    Held-out partitions keep the default blend, so that every mix is scored on the same records. Levels that the family
    lacks are passed over, and a family that has no levels is returned as it is.
    """
    for number, weight in weights.items():
        if not (isfinite(weight) and weight >= 0):
            raise CurateError(f"Level {number} has the weight {weight}. Give it a number that is 0 or more.")
    if not (weights and isinstance(family, Levelled)):
        return family
    if not any(weights.get(number) for number in family.levels):
        has, asked = _listed(family.levels), _listed(filter(weights.get, weights))
        raise CurateError(f"{family.about.name} has the levels {has}, and none of those asked for ({asked or 'none'}).")
    return _Blend(family, dict(weights))


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))
