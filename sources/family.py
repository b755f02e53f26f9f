"""What a build needs of a family, whether public, generated or the user's own."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from sources.record import Record

Partition = Literal["train", "calibration", "development", "test"]
PARTITIONS: tuple[Partition, ...] = ("train", "calibration", "development", "test")


@dataclass(frozen=True)
class About:
    name: str
    summary: str
    licence: str
    credit: str
    origin: str = "generated"
    revision: str | None = None


class Family(Protocol):
    @property
    def about(self) -> About: ...

    def groups(self, partition: Partition, seed: int) -> Iterator[list[Record] | str]:
        """Yield groups of records in a fixed order, so that a longer draw extends a shorter one.

        A group belongs to one partition whatever the seed, and its records carry `source`, `group_id` and `id` in
        `_meta`. A row that cannot be used is yielded as the reason, for the build to count. The stream may be endless.
        """
        ...


def stable_hash(*parts: object) -> int:
    """64 bits that depend on the parts alone, not on the process or the machine."""
    return int.from_bytes(hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).digest())
