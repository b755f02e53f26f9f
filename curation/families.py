"""What there is to build from, with samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curation.build.catalog import canonical_name, catalog
from generators.samples import sample
from sources.errors import CurateError
from sources.family import PARTITIONS, About, Partition
from sources.record import Record

MOST_SAMPLES = 1000


@dataclass(frozen=True)
class Listed:
    about: About
    samples: list[list[Record]]  # Whole groups, so that twins are seen together.


def list_families(
    names: Sequence[str] | str = (),
    samples: int = 0,
    partition: Partition = "train",
    seed: int = 0,
    data_dir: Path | None = None,
) -> list[Listed]:
    """The named families, or all of them, each with its first `samples` groups."""
    if not 0 <= samples <= MOST_SAMPLES:
        raise CurateError(f"Ask for 0 to {MOST_SAMPLES:,} samples, not {samples:,}. `curate build` writes more.")
    if partition not in PARTITIONS:
        raise CurateError(f"There is no partition {partition!r}. The partitions are: {', '.join(PARTITIONS)}.")
    known = catalog(data_dir)
    given = [name for each in ([names] if isinstance(names, str) else names) for name in each.split(",") if name]
    # As in a build, the seed moves train alone.
    seed = seed if partition == "train" else 0
    return [
        Listed(known[name].about, sample(known[name], samples, partition, seed) if samples else [])
        for name in dict.fromkeys(map(canonical_name, given)) or known
    ]
