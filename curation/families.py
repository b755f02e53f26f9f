"""What there is to build from, with samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from curation.build.catalog import canonical_name, catalog
from generators.registry import from_file
from generators.samples import sample
from generators.toolkit.levels import Level, levels_of
from sources.errors import CurateError
from sources.family import PARTITIONS, About, Partition
from sources.record import Record

MOST_SAMPLES = 1000


@dataclass(frozen=True)
class Listed:
    about: About
    samples: list[list[Record]]  # Whole groups, so that twins are seen together.
    levels: Mapping[int, Level] = field(default_factory=dict)


def list_families(
    names: Sequence[str | Path] | str | Path = (),
    samples: int = 0,
    partition: Partition = "train",
    seed: int = 0,
    data_dir: Path | str | None = None,
    level: int | None = None,
) -> list[Listed]:
    """The named families, or all of them, each with its first `samples` groups. A name may be a generator's file."""
    if not 0 <= samples <= MOST_SAMPLES:
        raise CurateError(f"Ask for 0 to {MOST_SAMPLES:,} samples, not {samples:,}. `curate build` writes more.")
    if partition not in PARTITIONS:
        raise CurateError(f"There is no partition {partition!r}. The partitions are: {', '.join(PARTITIONS)}.")
    known = catalog(None if data_dir is None else Path(data_dir))
    listed = [names] if isinstance(names, str | Path) else names
    given = [name for each in listed for name in str(each).split(",") if name]
    unique = dict.fromkeys(name if name.endswith(".py") else canonical_name(name) for name in given) or known
    chosen = [known[name] if name in known else from_file(name) for name in unique]
    # As in a build, the seed moves train alone.
    seed = seed if partition == "train" else 0
    return [
        Listed(family.about, sample(family, samples, partition, seed, level) if samples else [], levels_of(family))
        for family in chosen
    ]
