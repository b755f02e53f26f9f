"""Distillation on Banking77: MiniLM on 5,000 rows that a teacher labelled, against MiniLM on 300 with true labels.

    python -m benchmarks.teacher_distil [--seeds 2] [--budget 5000] [--eval-size 2800] [--out DIR]

The teacher is a logistic regression on frozen MiniLM vectors, behind a System One endpoint on loopback. It is
trained on the other 5,003 rows of Banking77's train split, with their labels. Both students get equally many updates.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

import curation
from curation.report.teacher_words import agreement_sentence
from sources.io.offline import data_folder
from sources.io.parquet_file import class_names
from sources.record import Choice, Record
from tests.mock_teacher import mock_teacher
from trainer.embed import Embedder

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
UNLABELLED, LABELLED = 5000, 300
HELD_OUT = {"calibration": slice(200), "test": slice(200, 280), "development": slice(280, None)}


def records(split: str) -> list[Record]:
    file = data_folder(None) / f"sources/banking77/{split}.parquet"
    names = [name.replace("_", " ") for name in class_names(file, "label")]
    rows = pl.read_parquet(file).sample(fraction=1, shuffle=True, seed=0).select("text", "label").iter_rows()
    asked = [Choice(instructions="What is the message about?", criteria=dict.fromkeys(names), label=n) for n in names]
    return [Record(text, {"intent": asked[label]}, {"source": "banking77"}) for text, label in rows]


def teacher(taught: list[Record], asked: list[Record]):
    """The endpoint's replies. Its answers for the texts that it will be asked about are worked out in one batch."""
    embed = Embedder(ENCODER).embed
    model = LogisticRegression(C=100, max_iter=200)
    model.fit(embed([record.state for record in taught]), [record.questions["intent"].label for record in taught])
    texts = [record.state for record in asked]
    known = dict(zip(texts, model.predict_proba(embed(texts)).astype(np.float64).round(6).tolist(), strict=True))

    def reply(body):
        probabilities = dict(zip(model.classes_.tolist(), known[body["state"]], strict=True))
        return 200, {"answers": {"decision": {"type": "choice", "probabilities": probabilities}}}, {}

    return reply


def write_mix(folder: Path, train: list[Record], held_out: list[Record]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    curation.write_records(folder / "train.jsonl", train)
    for partition, rows in HELD_OUT.items():
        curation.write_records(folder / f"{partition}.jsonl", held_out[rows])
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--budget", type=int, default=UNLABELLED)
    parser.add_argument("--eval-size", type=int, default=2800)
    parser.add_argument("--out", type=Path, default=Path("curate-out/teacher-distil"))
    args = parser.parse_args()
    train, test = records("train"), records("test")
    hidden, taught = train[:UNLABELLED], train[UNLABELLED:]
    blank = Choice(instructions="What is the message about?", criteria=train[0].questions["intent"].criteria)
    unlabelled = [Record(record.state, {"intent": blank}, record.meta) for record in hidden]

    labelled = args.out / "labelled.jsonl"
    if not labelled.exists():
        checks = test[HELD_OUT["calibration"]]
        with mock_teacher(teacher(taught, [*hidden, *checks]), models=["regression"]) as server:
            limits = curation.Limits(cache=args.out / "cache", concurrency=4)
            result = curation.label(
                unlabelled, f"{server.url}/systemone", labelled, check=checks, guard=False, limits=limits
            )
        print(agreement_sentence(result.agreement[0]), f"Set aside: {result.set_aside}", flush=True)
    distilled = curation.read_records(labelled)
    right = sum(
        record.questions["intent"].label == hidden[record.meta["row"] - 1].questions["intent"].label
        for record in distilled
    )
    print(f"{right:,} of the teacher's {len(distilled):,} labels are the true ones.", flush=True)

    mixes = [write_mix(args.out / "few", taught[:LABELLED], test), write_mix(args.out / "distilled", distilled, test)]
    study = curation.train_probe(
        mixes, model=ENCODER, seeds=args.seeds, budget=args.budget, eval_size=args.eval_size, unseen=(), benchmarks=(),
        out=args.out / "study",
    )  # fmt: skip
    for mix in study.mixes:
        scores = mix.development
        print(f"{mix.name}: {mix.families}, {scores.accuracy:.1%} of {scores.questions:,}, log-loss {scores.nll:.3f}")
    for each in study.comparisons:
        low, high = each.interval
        print(f"{each.metric} on {each.on}: {each.delta:+.3f} (95% interval {low:+.3f} to {high:+.3f}), {each.verdict}")


if __name__ == "__main__":
    main()
