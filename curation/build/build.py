"""From a recipe to a folder: four partitions, a manifest and a card."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from curation import defaults
from curation.build.card import card
from curation.build.catalog import catalog
from curation.build.dedup import METHOD, Index
from curation.build.draw import Filters, Tally, draw
from curation.build.manifest import Drawn, File, Manifest
from curation.build.recipe import Recipe, make_recipe
from curation.build.thin import Streams, thinned
from curation.leaks import Guard
from sources.benchmarks import BenchmarkUnavailable, find_benchmarks
from sources.errors import CurateError
from sources.family import PARTITIONS, Family, Partition
from sources.io.output import sha256, whole_folder
from sources.mix import MANIFEST, partition_files
from sources.own import OwnFamily
from sources.progress import Progress, silent


@dataclass(frozen=True)
class Build:
    folder: Path
    manifest: Manifest


def build_mix(
    recipe: Recipe | str | Sequence[str] | Mapping[str, float] = (),
    out: Path | str = defaults.BUILD,
    benchmarks: Sequence[str | Path] | None = None,
    guard: bool = True,
    data_dir: Path | None = None,
    progress: Progress = silent,
) -> Build:
    """Build a mix from a `Recipe`, or from families named as on the command line ("trec:2000,policy")."""
    recipe = recipe if isinstance(recipe, Recipe) else make_recipe(recipe)
    if benchmarks and not guard:
        raise CurateError("A benchmark is named, but the guard is off. Leave out --benchmark or --no-guard.")
    progress("Reading the sources", 0, None)
    try:
        guarded = find_benchmarks(benchmarks, data_dir) if guard else []
    except BenchmarkUnavailable as error:
        raise CurateError(f"{error}\nName another with --benchmark, or build unchecked with --no-guard.") from None
    known = catalog(data_dir) | {name: OwnFamily(name, own) for name, own in recipe.own.items()}
    if unknown := recipe.families.keys() - known.keys():
        raise CurateError(f"There is no family {min(unknown)!r}. `curate families` lists them.")
    # In order of name, so that the order in which they were asked for changes nothing.
    families = {name: known[name] for name in sorted({*recipe.families, *recipe.own})}
    inputs = [file for source in (*families.values(), *guarded) for file in _files(source)]

    with whole_folder(Path(out), "build", inputs) as folder:
        filters = Filters(Index(), Guard(guarded) if guard else None)
        drawn = {name: _undrawn(family, recipe) for name, family in families.items()}
        _write_partitions(folder, families, drawn, recipe.seed, filters, progress)
        manifest = Manifest(
            recipe=recipe.portable(),
            families=drawn,
            files={file.name: _file(file, partition, drawn) for partition, file in partition_files(folder).items()},
            dedup=METHOD,
            guard=None if filters.guard is None else filters.guard.summary | {"dropped": filters.leaks},
        )
        if not manifest.files["train.jsonl"].records:
            raise CurateError(f"No train record is left. {manifest.why_dropped() or 'Every row is held out.'}")
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        (folder / "README.md").write_bytes(card(manifest).encode())
    return Build(Path(out), manifest)


def _write_partitions(
    folder: Path, families: dict[str, Family], drawn: dict[str, Drawn], seed: int, filters: Filters, progress: Progress
) -> None:
    tallies = [tally for family in drawn.values() for tally in family.partitions.values()]
    streams = {name: _streams(family, seed) for name, family in families.items()}
    # Held-out partitions come first, so that train yields to them.
    for partition in reversed(PARTITIONS):
        with partition_files(folder)[partition].open("wb") as file:
            # A user's rows are few and cannot be replaced, so they come before the rows that can.
            for name in sorted(families, key=lambda name: not isinstance(families[name], OwnFamily)):
                for records in draw(streams[name][partition], drawn[name].partitions[partition], filters):
                    file.writelines(record.to_line() for record in records)
                    done = sum(tally.records for tally in tallies)
                    progress("Drawing records", done, done + sum(tally.missing for tally in tallies))


def _streams(family: Family, seed: int) -> Streams:
    # Held-out partitions ignore the seed, so that every mix shares them.
    streams = {partition: family.groups(partition, seed if partition == "train" else 0) for partition in PARTITIONS}
    return thinned(streams, family.given) if isinstance(family, OwnFamily) else streams


def _undrawn(family: Family, recipe: Recipe) -> Drawn:
    asked: dict[Partition, int | None] = {"train": recipe.families.get(family.about.name)}
    own = isinstance(family, OwnFamily)
    asked |= {partition: None if own else getattr(recipe.held_out, partition) for partition in PARTITIONS[1:]}
    return Drawn(
        about=family.about,
        inputs=[sha256(file) for file in _files(family)],
        partitions={partition: Tally(count) for partition, count in asked.items()},
        conflicts=family.conflicts if isinstance(family, OwnFamily) else {},
    )


def _file(file: Path, partition: Partition, drawn: dict[str, Drawn]) -> File:
    tallies = [family.partitions[partition] for family in drawn.values()]
    return File(sum(tally.records for tally in tallies), sum(tally.questions for tally in tallies), sha256(file))


def _files(source: Any) -> list[Path]:
    return getattr(source, "files", [])  # A generated family reads none.
