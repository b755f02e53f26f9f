"""The mixes of a study, read into memory under names that tell them apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from curation.build.build import Builder
from curation.build.manifest import Manifest, manifest_of
from curation.build.recipe import Recipe, make_recipe
from curation.studies.options import StudyOptions
from sources.errors import CurateError
from sources.family import PARTITIONS, Partition
from sources.formats.examples import holds_records
from sources.formats.table import Table
from sources.io.files import find_files
from sources.io.memory import Data, as_path
from sources.io.rows import read_rows
from sources.mix import open_mix
from sources.own import Own
from sources.record import Record
from sources.sameness import identity

_TABLE = "table"  # Two versions of one table are one family, so that a comparison scores both on the same rows.


@dataclass(frozen=True)
class StudyMix:
    name: str
    path: str  # Empty for families that were drawn for the study.
    manifest: Manifest | None
    partitions: dict[Partition, list[Record]]
    notes: Sequence[str] = ()
    edited: bool = False  # Whether its files changed after the manifest was written.
    whole: bool = False  # Whether it was named to be scored on, so that by default all of it is.

    @property
    def train(self) -> list[Record]:
        return self.partitions["train"]


def load(path: Path | str, options: StudyOptions | None = None, family: str = _TABLE) -> StudyMix:
    """A labelled table is built first, as `curate build --own` would build it, into one family of that name."""
    mix = open_mix(path)
    if not (mix.built or holds_records(files := find_files(str(path)))) and _has_rows(files):
        own = Own(path=str(path), **msgspec.structs.asdict((options and options.table) or Table()))
        return replace(draw(make_recipe(own={family: own}), None), name=mix.name, path=str(path))
    partitions = {partition: mix.records(partition) for partition in PARTITIONS}
    return StudyMix(mix.name, str(path), manifest_of(mix), partitions, mix.notes, bool(mix.edited))


def load_all(sources: Sequence[Data], options: StudyOptions, family: str = _TABLE) -> list[StudyMix]:
    """Mixes that share a name go by their paths, and a path given twice is numbered."""
    mixes = [load(as_path(source), options, family) for source in sources]
    shared = Counter(mix.name for mix in mixes)
    names = [mix.name if shared[mix.name] == 1 else mix.path for mix in mixes]
    repeats = [names[:place].count(name) for place, name in enumerate(names)]
    for mix in mixes:
        if not mix.train:
            raise CurateError(f"{mix.path} has no train records. Name a build, or a larger file of records.")
    return [
        replace(mix, name=f"{name} ({repeat + 1})" if repeat else name)
        for mix, name, repeat in zip(mixes, names, repeats, strict=True)
    ]


def draw(recipe: Recipe, data_dir: Path | None) -> StudyMix:
    """Families from the catalog, with the held-out rows that they have in any build. The study guards them itself."""
    builder = Builder(recipe, None, data_dir)
    partitions: dict[Partition, list[Record]] = {partition: [] for partition in PARTITIONS}
    for partition, groups in builder.groups():
        partitions[partition] += (record for group in groups for record in group.records)
    manifest = builder.manifest()
    notes = [
        f"Left out of {manifest.families[name].about.origin}: {counted(dropped)}."
        for name in recipe.own
        if (dropped := manifest.families[name].dropped)
    ]
    return StudyMix("+".join(recipe.families), "", manifest, partitions, notes)


def _has_rows(files: Sequence[Path]) -> bool:
    return any(True for file in files for _ in read_rows(file))


def questions_by_family(records: Iterable[Record]) -> dict[str, int]:
    return dict(sorted(Counter(record.family for record in records for _ in record.questions).items()))


def distinct_questions(partitions: Iterable[Iterable[Record]]) -> dict[str, int]:
    """By family, counting once what several mixes hold."""
    return questions_by_family({identity(record): record for records in partitions for record in records}.values())


def count_questions(records: Iterable[Record]) -> int:
    return sum(len(record.questions) for record in records)


def counted(reasons: Counter[str]) -> str:
    return ", ".join(f"{reason} ({count:,})" for reason, count in reasons.most_common())
