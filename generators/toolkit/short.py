"""Generators of a few plain sentences, with no title, reference number or layout."""

from collections.abc import Mapping, Sequence

from generators.toolkit.generator import F, Generator
from generators.toolkit.levels import Level
from generators.toolkit.registers import REGISTERS
from generators.toolkit.vocabulary import Words
from sources.family import stable_hash
from sources.record import Record, as_text

FEWEST_WORDS, MOST_WORDS = 8, 40  # In a state of level 0.


class Short(Generator[F]):
    """Its domains are many small subjects. Development and test have new subjects, new wordings, and both at once."""

    levels: Mapping[int, Level] = {0: Level("One step")}
    filler: Sequence[str] = ()
    structures: Sequence[str] = ("plain",)
    held_out_structures: Sequence[str] = ()
    layouts: Sequence[str] = ("plain",)
    held_out_layouts: Sequence[str] = ()
    registers = REGISTERS
    novelties = ((), ("domain",), ("wording",), ("domain", "wording"))

    def is_held_out(self, name: str, domain: Words) -> bool:
        """A fifth of the subjects. It goes by name, so families that share a subject all hold it out."""
        return bool(domain.get("held_out", stable_hash("subject", name) % 5 == 0))

    def fits(self, record: Record) -> bool:
        return record.meta["level"] > 0 or FEWEST_WORDS <= len(as_text(record.state).split()) <= MOST_WORDS
