"""What every kind of study shares: its store, evaluation set and leak check, and how it ends in a result."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from curation.engines import open_engine
from curation.studies import inputs, summary
from curation.studies.eval_on import held_out_sources, is_transfer
from curation.studies.evaluation import Evaluation, fix_evaluation, unseen_families
from curation.studies.inputs import StudyMix
from curation.studies.labelled import Reader
from curation.studies.options import StudyOptions
from curation.studies.overlap import Screen
from curation.studies.results import Comparison, Source, StudyResult
from curation.studies.runner import Arm, Runner
from curation.studies.scoreboard import Pair, Scoreboard
from curation.studies.store import REPORT, RESULT, open_store
from sources.benchmarks import Benchmark, BenchmarkUnavailable, find_benchmarks, guarded_benchmarks
from sources.errors import CurateError
from sources.formats.kev import write_records
from sources.io.output import whole_folder
from sources.io.versions import write_stored
from sources.progress import Progress
from sources.transfer import TRANSFER

# Renders a result as HTML. A study is handed it, so that the page appears together with the rest of its folder.
Page = Callable[[StudyResult], str]


@dataclass(frozen=True)
class Study:
    command: str
    out: Path
    folder: Path  # Becomes `out / command` when the study ends well.
    mixes: list[StudyMix]  # With the train records that passed the leak check.
    sources: list[Source]
    guarded_against: list[str]
    evaluation: Evaluation
    at_hand: dict[str, int]  # Development questions by family, before the cap.
    runner: Runner
    notes: list[str]
    started: float

    def score(
        self, arms: Sequence[Arm], seeds: Sequence[int], evaluation: Evaluation, announce: bool = True
    ) -> Scoreboard:
        board = Scoreboard(evaluation)
        for arm, runs in zip(arms, self.runner.run(arms, seeds, evaluation, announce), strict=True):
            board.enter(arm.name, runs)
        return board

    def result(
        self, board: Scoreboard, arms: Sequence[Arm], pairs: Sequence[Pair], comparisons: list[Comparison]
    ) -> StudyResult:
        untrained = self.runner.untrained(board.evaluation)
        # An ablation has a mix for every family, and only the whole mix's errors are worth reading.
        mixes = [summary.mix_result(board, arm, self.command != "ablate" or arm is arms[0]) for arm in arms]
        first = board.all_runs[arms[0].name]
        return StudyResult(
            command=self.command,
            finished=datetime.now(UTC).isoformat(),
            folder=str(self.out),
            report=str(self.out / self.command / REPORT),
            probe=msgspec.to_builtins(self.runner.setup) | {"path": first[0].card.path},
            seeds=[run.seed for run in first],
            sources=self.sources,
            guarded_against=self.guarded_against,
            evaluation=summary.evaluated_families(board, mixes, self.at_hand),
            chance=board.chance(),
            majority=board.majority(),
            untrained=board.ensemble("untrained", [untrained]),
            mixes=mixes,
            comparisons=comparisons,
            effects=summary.effects(board, pairs, mixes),
            benchmark_effects=summary.benchmark_effects(board, pairs),
            changes=summary.changes(board, pairs, arms[0], untrained),
            notes=self.notes + summary.cautions(mixes, pairs, self.runner.setup.max_tokens),
            runs_trained=self.runner.trained,
            runs_reused=self.runner.reused,
            seconds=time.monotonic() - self.started,
        )

    def publish(self, result: StudyResult, page: Page) -> StudyResult:
        write_stored(self.folder / RESULT, result)
        (self.folder / REPORT).write_text(page(result), "utf-8", errors="replace")
        write_records(self.folder / "calibration.jsonl", self.evaluation.calibration)
        write_records(self.folder / "development.jsonl", self.evaluation.development.records)
        return result


@contextmanager
def begin(
    command: str, mixes: Sequence[StudyMix], options: StudyOptions, progress: Progress, comparing: bool = True
) -> Iterator[Study]:
    """Check all that can be checked before any training, and hold the study's folder until the block ends."""
    started, out = time.monotonic(), Path(options.out)
    benchmarks = _benchmarks(options)
    notes: list[str] = []
    reader = Reader(mixes, options.table, notes)
    judges = held_out_sources(options, mixes, reader, confirming=command == "search")
    # As development rows the transfer tasks are guarded as closely as a benchmark is, but are not scored twice.
    outside = find_benchmarks([TRANSFER], options.data_dir) if is_transfer(options.eval_on) else []
    benchmarks = [benchmark for benchmark in benchmarks if benchmark not in outside]
    files = [Path(mix.path) for mix in (*mixes, *judges) if mix.path]
    files += [file for benchmark in benchmarks for file in benchmark.files]

    with open_store(out, files) as store, whole_folder(out / command, "study result", files) as folder:
        progress("Fixing the evaluation set", 0, None)
        notes += dict.fromkeys(note for mix in (*mixes, *judges) for note in mix.notes)
        unseen = unseen_families(judges, options, comparing)
        evaluation, screen = fix_evaluation(judges, unseen, benchmarks, options.eval_size, reader)
        progress("Checking the training rows against all that is scored", 0, None)
        screens = [Screen(outside), screen] if outside else [screen]
        checked, sources = zip(*(_check(mix, screens) for mix in mixes), strict=True)
        with open_engine(options.engine, threads=1) as engine:
            yield Study(
                command=command,
                out=out,
                folder=folder,
                mixes=list(checked),
                sources=list(sources),
                guarded_against=[benchmark.name for benchmark in (*benchmarks, *outside)],
                evaluation=evaluation,
                at_hand=inputs.distinct_questions(mix.partitions["development"] for mix in (*judges, *unseen)),
                runner=Runner(store, engine, options, progress),
                notes=notes,
                started=started,
            )


def _benchmarks(options: StudyOptions) -> list[Benchmark]:
    added, only = options.benchmarks, options.only_benchmarks
    if isinstance(added, list | tuple) and not added and only is None:
        return []
    try:
        return guarded_benchmarks(added, only, options.data_dir)
    except BenchmarkUnavailable as error:
        raise CurateError(f"{error}\nOr train without a benchmark, with --no-benchmark.") from None


def _check(mix: StudyMix, screens: Sequence[Screen]) -> tuple[StudyMix, Source]:
    kept, removed, items = mix.train, Counter[str](), list[str]()
    for screen in screens:
        screened = screen.sift(kept)
        kept, removed, items = screened.kept, removed + screened.removed, items + screened.items
        if not kept:
            raise CurateError(
                f"Every train record of {mix.name} is also in what would be scored ({', '.join(removed)}). "
                "Train on other records."
            )
    path = mix.path and str(Path(mix.path).resolve())
    source = Source(mix.name, path, mix.manifest, len(mix.train), dict(removed), items, mix.edited)
    return replace(mix, partitions=mix.partitions | {"train": kept}), source
