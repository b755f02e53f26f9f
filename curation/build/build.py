"""From a recipe to a folder: four partitions, a manifest, a card and a list of what was dropped."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from io import BufferedRandom
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast

import msgspec

from curation.build.choosing import Choosing
from curation.build.draw import as_groups, draw
from curation.build.manifest import Drawn, File, Manifest, Tally
from curation.build.own import OwnFiles, OwnRows, find_own
from curation.build.recipe import Recipe
from curation.duplicates.settings import method
from curation.leaks.guard import Guard
from curation.stages.dedup import Fresh
from curation.stages.guard import Guarded
from curation.stages.rewrite import Rewriter
from curation.stages.stage import Drop, Group, Ledger, Stage, batches, run
from curation.teachers.provenance import Credits
from curation.teachers.results import Usage
from generators.toolkit.levels import levels_of
from sources.benchmarks import Benchmark
from sources.errors import CurateError
from sources.family import PARTITIONS, Family, Partition
from sources.formats.kev import is_too_long_for_kev
from sources.io.files import REMOVED
from sources.io.output import sha256, whole_folder
from sources.io.versions import write_stored
from sources.mix import MANIFEST, partition_files
from sources.progress import Progress, silent
from sources.record import json_line


@dataclass(frozen=True)
class Build:
    folder: Path | None  # None after a dry run.
    manifest: Manifest
    notes: list[str]
    usage: Usage | None = None  # What rewriting asked of its teachers.


class Builder:
    """Draws a recipe's groups, and runs its stages over them."""

    def __init__(
        self,
        recipe: Recipe,
        benchmarks: Sequence[Benchmark] | None,
        data_dir: Path | None = None,
        rewriter: Rewriter | None = None,
        progress: Progress = silent,
    ) -> None:
        self._recipe, self._benchmarks, self._rewriter, self._progress = recipe, benchmarks, rewriter, progress
        self._drawn = recipe.drawn_families(data_dir)
        self._own = find_own(recipe.own, recipe.families, bool(self._drawn))
        families: dict[str, Family | OwnFiles] = {**self._own, **self._drawn}
        self._inputs = [file for source in (*families.values(), *(benchmarks or ())) for file in _files(source)]
        self._choosing = Choosing(recipe, families, progress)
        self._other_inputs = [*self._choosing.files, *map(Path, recipe.generators.values())]
        self._inputs += self._other_inputs
        # In order of name, so that the order in which they were asked for changes nothing.
        self.families = {name: self._undrawn(families[name]) for name in sorted(families)}
        self._guard = None if benchmarks is None else Guard(benchmarks)
        self._guarded = [Guarded(self._guard)] if self._guard else []
        self._fresh = Fresh(recipe.threshold)
        self._long_states = 0

    def write(self, out: Path, card: Callable[[Manifest], str]) -> Build:
        hashed: dict[Path, str] = {}
        with whole_folder(out, "build", self._inputs, hashed) as folder:
            with ExitStack() as stack:
                files = {name: stack.enter_context(path.open("wb")) for name, path in partition_files(folder).items()}
                listed = stack.enter_context((folder / REMOVED).open("wb"))
                for partition, groups in self.groups(folder, listed):
                    files[partition].write(b"".join([record.to_line() for group in groups for record in group.records]))
            if not (folder / REMOVED).stat().st_size:
                (folder / REMOVED).unlink()
            manifest, notes = self.manifest(folder), self._notes()
            if not manifest.files["train.jsonl"].records:
                why = "; ".join(f"{count:,} {reason}" for reason, count in manifest.dropped.most_common())
                raise CurateError(f"No train record is left. {f'Dropped: {why}.' if why else 'Every row is held out.'}")
            hashed |= {folder / name: file.sha256 for name, file in manifest.files.items()}
            write_stored(folder / MANIFEST, manifest)
            (folder / "README.md").write_bytes(card(manifest).encode())
        return Build(out, manifest, notes)

    def rehearse(self) -> Build:
        """Draw everything, and write nothing."""
        deque(self.groups(), maxlen=0)
        return Build(None, self.manifest(), self._notes())

    def groups(
        self, scratch: Path | None = None, listed: IO[bytes] | None = None
    ) -> Iterator[tuple[Partition, list[Group]]]:
        """All that stays, a batch at a time. `listed` gets a line for each row that goes."""
        tallies = [tally for family in self.families.values() for tally in family.partitions.values()]
        credits = {name: Credits() for name in self.families}
        with self._own_rows(scratch) as own:
            # Held-out partitions come first, so that train yields to them.
            for partition in reversed(PARTITIONS):
                self._fresh.partition = partition
                # A user's rows cannot be replaced, so they come before the rows that can.
                for name in (*self._own, *self._drawn):
                    tally, ledger = self.families[name].partitions[partition], Ledger(_lister(listed, name, partition))
                    for batch in batches(self._share(name, partition, own, ledger), 512):
                        records = [record for group in batch for record in group.records]
                        credits[name].add(records)
                        tally.records += len(records)
                        tally.questions += sum(len(record.questions) for record in records)
                        self._long_states += sum(map(is_too_long_for_kev, records))
                        done = sum(each.records for each in tallies)
                        self._progress("Drawing records", done, done + sum(each.missing for each in tallies))
                        yield partition, batch
                    tally.dropped = dict(ledger.counts)
            for name, family in self.families.items():
                if own and name in self._own:
                    family.conflicts, family.changed = own.conflicts(name), dict(own.changed[name])
                if (corrected := self._choosing.corrected.get(name)) and corrected.relabelled:
                    family.changed["as the corrections say"] = corrected.relabelled
                family.teachers = credits[name].listed()
                family.rewritten = self._rewriter.results.get(name) if self._rewriter else None

    def _share(self, name: str, partition: Partition, own: OwnRows | None, ledger: Ledger) -> Iterator[Group]:
        # Held-out partitions ignore the seed, so that every mix shares them.
        seed, count = self._recipe.seed if partition == "train" else 0, self.families[name].partitions[partition].asked
        checks: list[Stage] = [*self._guarded, self._fresh]
        if own and name in self._own:
            # The survey has compared these with each other, which is all there is to do if they are the whole mix.
            stream, stages = own.groups(name, partition, seed), [*own.stages, *(checks if self._drawn else checks[:-1])]
        else:
            stream = as_groups(self._drawn[name].groups(partition, seed))
            stages = [*filter(None, [self._choosing.corrected.get(name)]), *checks]
        if partition != "train":
            return draw(stream, count, stages, ledger)
        proven = name in self._drawn and bool(levels_of(self._drawn[name]))
        pool, choosers = self._choosing.for_train(name, count, proven)
        groups = draw(stream, pool, stages, ledger)
        if choosers:
            groups = draw(iter(list(run(groups, choosers, ledger))), count, [], ledger)
        if self._rewriter and (rewrite := self._rewriter.stage_for(name)):
            groups = run(groups, [rewrite, *checks], ledger)
        return groups

    def _notes(self) -> list[str]:
        return [*self._choosing.notes()] + [
            f"{name} is named as {' and '.join(family.named_for)} rows, but with no train file it was split like one."
            for name, family in self._own.items()
            if family.named_for
        ]

    @contextmanager
    def _own_rows(self, scratch: Path | None) -> Iterator[OwnRows | None]:
        if not self._own:
            yield None
            return
        with cast(BufferedRandom, TemporaryFile(buffering=1 << 20, dir=scratch)) as file:
            yield OwnRows(
                list(self._own.values()), self._choosing.corrected, self._recipe.threshold, file, self._progress
            )

    def _undrawn(self, family: Family | OwnFiles) -> Drawn:
        recipe, own = self._recipe, isinstance(family, OwnFiles)
        asked: dict[Partition, int | None] = {"train": recipe.families.get(family.about.name)}
        asked |= {partition: None if own else getattr(recipe.held_out, partition) for partition in PARTITIONS[1:]}
        inputs = [sha256(file) for file in _files(family)]
        return Drawn(family.about, inputs, {partition: Tally(count) for partition, count in asked.items()}, {})

    def manifest(self, folder: Path | None = None) -> Manifest:
        """Of what has been drawn. With no `folder`, the files have no hashes."""
        files = {}
        for partition, file in partition_files(folder or Path()).items():
            tallies = [family.partitions[partition] for family in self.families.values()]
            records, questions = sum(t.records for t in tallies), sum(t.questions for t in tallies)
            files[file.name] = File(records, questions, sha256(file) if folder else "")
        return Manifest(
            recipe=self._recipe.portable(),
            families=self.families,
            files=files,
            dedup=method(self._recipe.threshold),
            guard=self._guard.summary | {"dropped": self._guarded[0].leaks} if self._guard else None,
            inputs={file.name: sha256(file) for file in self._other_inputs},
            long_states=self._long_states,
        )


def _lister(listed: IO[bytes] | None, family: str, partition: Partition) -> Callable[[Drop], object] | None:
    where = {"family": family, "partition": partition}
    return (lambda drop: listed.write(json_line(where | msgspec.structs.asdict(drop)))) if listed else None


def _files(source: Any) -> list[Path]:
    return getattr(source, "files", [])  # A generated family reads none.
