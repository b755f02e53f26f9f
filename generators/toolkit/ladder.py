"""One family from several generators, such as one for short passages and one for whole documents."""

from typing import Any

from generators.toolkit.generator import Generator
from generators.toolkit.levels import Level, Levelled
from sources.family import About, Partition
from sources.record import Record


class Ladder(Levelled):
    """The generators' levels end to end, numbered from 0. Each generator still sees its own numbers."""

    def __init__(self, name: str, summary: str, *generators: Generator[Any]) -> None:
        self.name, self.summary, self.generators = name, summary, generators
        self._writers: list[Generator[Any]] = []
        for generator in generators:
            generator.name, generator.summary = name, summary
            generator.shift = len(self._writers) - min(generator.levels)
            self._writers += [generator] * len(generator.levels)

    @property
    def levels(self) -> dict[int, Level]:  # type: ignore[override]
        return {number: writer.levels[number - writer.shift] for number, writer in enumerate(self._writers)}

    @property
    def about(self) -> About:
        return self.generators[0].about

    def writer(self, level: int) -> Generator[Any]:
        return self._writers[level]

    def group(self, partition: Partition, seed: int, index: int) -> list[Record]:
        turn, level = divmod(index, len(self._writers))
        return self._writers[level].make(partition, f"{self.name}/{partition}/{seed}/{index}", level, turn)
