"""The one evaluation set of a study, fixed before anything is trained."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

from curation.build.catalog import canonical_name
from curation.build.recipe import Recipe, listed
from curation.studies import inputs, jevbench_rules
from curation.studies.held_out import pool
from curation.studies.inputs import StudyMix
from curation.studies.labelled import Reader
from curation.studies.options import EVAL_SIZE, StudyOptions
from curation.studies.overlap import Screen
from curation.studies.store import digest
from sources.benchmarks import Benchmark
from sources.errors import CurateError
from sources.family import Partition
from sources.formats.examples import holds_records
from sources.record import Record

# Generated families need no download. These come short first, since a comparison scores two of them in every run.
_UNSEEN = ("routing", "evidence", "selection", "authority", "probability", "rules", "policy", "lookup")
_UNSEEN_FAMILIES = 2
_HELD_OUT: tuple[Partition, ...] = ("development", "test", "calibration")


@dataclass(frozen=True)
class Part:
    """Records that are scored together: a partition or a benchmark."""

    name: str
    records: list[Record]
    caveat: str | None = None
    rules: str | None = None


@dataclass(frozen=True)
class Evaluation:
    calibration: list[Record]
    development: Part
    test: Part | None
    benchmarks: list[Part]

    @property
    def parts(self) -> list[Part]:
        return [self.development, *filter(None, [self.test]), *self.benchmarks]

    @cached_property
    def scored(self) -> list[Record]:
        return [record for part in self.parts for record in part.records]

    @cached_property
    def key(self) -> str:
        return digest(digest(map(Record.to_line, records)) for records in (self.calibration, self.scored))

    def without_test(self) -> "Evaluation":
        return replace(self, test=None)

    def for_choosing(self) -> "Evaluation":
        """All that a search may see while it chooses."""
        return replace(self, test=None, benchmarks=[])


def unseen_families(mixes: Sequence[StudyMix], options: StudyOptions, comparing: bool) -> list[StudyMix]:
    """Held-out rows of families that none of the mixes has, to measure transfer on."""
    held = {record.family for mix in mixes for records in mix.partitions.values() for record in records}
    if options.unseen is not None:
        names = [name for name in map(canonical_name, listed(options.unseen)) if name not in held]
    elif comparing and options.eval_on is None:
        names = [name for name in _UNSEEN if name not in held][:_UNSEEN_FAMILIES]
    else:
        names = []
    return [inputs.draw(Recipe(dict.fromkeys(names, 1)), options.data_dir)] if names else []


def fix_evaluation(
    mixes: Sequence[StudyMix],
    unseen: Sequence[StudyMix],
    benchmarks: Sequence[Benchmark],
    size: int | None,
    reader: Reader,
) -> tuple[Evaluation, Screen]:
    """The evaluation set, and the screen that keeps it out of training. What is left out goes into the notes."""
    screen, dropped, notes = Screen(benchmarks), Counter[str](), reader.notes
    scorable = [part for benchmark in benchmarks if (part := _scorable(benchmark, reader)).records]
    for part in scorable:
        screen.protect_items(part.name, part.records)
    held_out: dict[Partition, list[Record]] = {}
    for partition in _HELD_OUT:
        allowance = size or (inf if mixes[0].whole else EVAL_SIZE)
        if partition == "calibration":
            allowance = (size or EVAL_SIZE) // 3  # Three temperatures need few rows.
        screened = screen.sift(pool([mix.partitions[partition] for mix in (*mixes, *unseen)], allowance, dropped))
        dropped.update({f"match {matched} rows": count for matched, count in screened.removed.items()})
        screen.protect(partition, screened.kept)
        held_out[partition] = screened.kept
    if left_out := "; ".join(f"{count:,} that {reason}" for reason, count in dropped.items() if count):
        notes.append(f"Held-out records left out of the evaluation: {left_out}.")

    added = {record.family for mix in unseen for record in mix.partitions["development"]}
    if all(record.family in added for record in held_out["development"]):
        why = f"Left out: {left_out}." if left_out else "A file of records holds out a tenth of its groups."
        raise CurateError(
            f"{', '.join(mix.path or mix.name for mix in mixes)}: no development record is left to score. {why} "
            "Give more records, or name a mix to score on with --eval-on."
        )
    if not held_out["calibration"]:
        notes.append("There are no calibration records, so the probabilities are not calibrated.")
    development, test = (Part(name, held_out[name]) for name in _HELD_OUT[:2])
    return Evaluation(held_out["calibration"], development, test, scorable), screen


def _scorable(benchmark: Benchmark, reader: Reader) -> Part:
    """What a benchmark has to score. All of it is guarded against, whatever that comes to."""
    of_records = [file for file in benchmark.files if holds_records([file])]
    records = reader.read(benchmark.name, of_records) if of_records else []
    if others := [file for file in benchmark.files if file not in of_records]:
        try:
            records += reader.read(benchmark.name, others)
        except CurateError as fault:
            what = benchmark.name if not of_records else ", ".join(file.name for file in others)
            reader.notes.append(f"{what} was checked for leaks but not scored, since it is no labelled table. {fault}")
    kept = [record for record in records if not jevbench_rules.is_excluded(record)]
    if excluded := len(records) - len(kept):
        reader.notes.append(f"{benchmark.name}: {excluded:,} items that its authors exclude were not scored.")
    rules = jevbench_rules.RULES if any(map(jevbench_rules.is_item, kept)) else None
    return Part(benchmark.name, kept, benchmark.caveat, rules)
