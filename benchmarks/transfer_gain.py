"""What a mix gains over a baseline on the transfer tasks, and loses on the public families, at an equal budget.

python benchmarks/transfer_gain.py BASELINE [MIX]... [--seeds 0 1] [--budget 6000] [--further] [--out DIR]

Probes and their answers are kept in DIR, so a further mix or seed costs only its own run.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from curation.studies.inputs import load
from curation.studies.metrics import AnswerKey, padded
from curation.studies.overlap import Screen
from curation.studies.statistics import estimate
from curation.studies.store import digest
from sources.benchmarks import find_benchmarks
from sources.public import DATASETS
from sources.record import Record
from sources.transfer import TRANSFER, transfer_records
from sources.transfer.draw import QUESTIONS, draw
from sources.transfer.tasks import TASKS
from trainer.settings import Job, Settings, Setup, resolve
from trainer.trainer import Trainer

PUBLIC_QUESTIONS = 150

open_trainer = cache(Trainer)


def public_rows(development: Sequence[Record]) -> list[Record]:
    """About equally many questions of each public family."""
    by_family = ([record for record in development if record.family == name] for name in DATASETS)
    return [record for rows in by_family if rows for record in rows[: PUBLIC_QUESTIONS // len(rows[0].questions)]]


def further_rows(standard: Sequence[Record], data_dir: Path | None) -> list[Record]:
    """As many other rows of each task as `transfer` has, or all that are left. No mix was chosen on them."""
    seen = {record.meta["id"] for record in standard}
    return [record for task in TASKS for record in draw(task, data_dir, 2 * QUESTIONS) if record.meta["id"] not in seen]


def answers(setup: Setup, job: Job, records: list[Record], out: Path) -> np.ndarray:
    """The probabilities that the job's probe gives. It is trained, and it answers, only once."""
    run = out / digest([setup.key, f"{job.seed} {job.budget}", *map(Record.to_line, job.records)])
    kept = run / f"{digest(map(Record.to_line, records))}.npy"
    if not kept.exists():
        trainer = open_trainer(setup)
        if not (run / "probe").exists():
            print(f"Training {job.name}, seed {job.seed}, in {run}", file=sys.stderr)
            next(trainer.train([job]))[1].save(run / "probe")
        np.save(kept, padded(trainer.load(run / "probe").predict(records).probabilities))
    return np.load(kept)


def rows(name: str, key: AnswerKey, right: list[np.ndarray]) -> list[str]:
    """Each mix's accuracy on the whole and by family, with its 95% interval against the first."""
    lines = []
    for label, where in {f"**{name}**": None, **{f: key.within([f]) for f in sorted(set(key.families))}}.items():
        cells = [f"{100 * estimate(key, right[0], where=where).mean:.1f}"]
        for mix in right[1:]:
            gain = estimate(key, mix, right[0], where)
            low, high = (100 * end for end in gain.interval())
            cells += [
                f"{100 * estimate(key, mix, where=where).mean:.1f}",
                f"{100 * gain.mean:+.1f} ({low:+.1f} to {high:+.1f})",
            ]
        lines.append(f"| {label} | {' | '.join(cells)} |")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mixes", nargs="+", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M")
    parser.add_argument("--budget", type=int, default=6000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--further", action="store_true", help="also score other rows of the transfer tasks")
    parser.add_argument("--data-dir", type=Path, default=os.environ.get("CURATE_DATA_DIR"))
    parser.add_argument("--out", type=Path, default=Path("transfer-gain"))
    args = parser.parse_args()

    mixes, setup = [load(path) for path in args.mixes], resolve(Settings(model=args.model))
    transfer = [record for records in transfer_records(args.data_dir).values() for record in records]
    public = public_rows(mixes[0].partitions["development"])
    scored = {"Transfer tasks": transfer, "Public families": public}
    screen = Screen(find_benchmarks([TRANSFER], args.data_dir))
    screen.protect("development", public)
    trained = [screen.sift(mix.train) for mix in mixes]
    for mix, screened in zip(mixes, trained, strict=True):
        print(f"{mix.name}: {len(screened.kept):,} records; left out: {dict(screened.removed)}", file=sys.stderr)
    if args.further:
        scored["Further transfer rows"] = further_rows(transfer, args.data_dir)

    table = []
    for name, records in scored.items():
        key, right = AnswerKey(records), []
        for mix, screened in zip(mixes, trained, strict=True):
            jobs = (Job(mix.name, screened.kept, seed, args.budget) for seed in args.seeds)
            right.append(key.mark(np.array([answers(setup, job, records, args.out) for job in jobs])).accuracy)
        table += rows(name, key, right)
    columns = [mixes[0].name, *(column for mix in mixes[1:] for column in (mix.name, "Gain"))]
    print(f"| Scored on | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}", *table, sep="\n")


if __name__ == "__main__":
    main()
