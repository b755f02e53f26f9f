"""Precision and recall of `--semantic` on rewritten and translated benchmarks, as a Markdown table.

python benchmarks/leak_semantic.py DATA_DIR [--cutoffs 0.7,0.8]

A rewritten row is found if the scan or the embeddings name the item that it rewrites. For precision, every second
item is left out of the benchmark, so that half of the rows are innocent ones on the very same subject.
For CodeAlpaca the labels are a language model's verdicts, by Yang et al. 2023.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curation.leaks import LeakReport, leak_check
from sources.io.rows import read_rows

Rows = list[dict[str, Any]]


def load(path: Path, columns: tuple[str, ...] = ()) -> Rows:
    if not columns:
        return [row.value for row in read_rows(path)]
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, columns))


def check(texts: list[str], items: Rows, model: str | None, cutoff: float) -> LeakReport:
    return leak_check(
        [{"text": text} for text in texts], items, semantic=True, semantic_model=model, semantic_cutoff=cutoff
    )


def named(report: LeakReport, cutoff: float) -> set[tuple[int, int]]:
    """Pairs of a row, from 0, and the item that it is blamed on."""
    listed = [each for each in report.review.lookalikes if each.similarity >= cutoff] if report.review else []
    return {(each.row - 1, int(each.item)) for each in (*report.leaks, *listed)}


def rewritten(
    texts: list[str], items: Rows, model: str | None, cutoffs: list[float]
) -> Iterator[tuple[int, int, int, int]]:
    """For each cutoff: rows found and all rows, then with half of the items, rows rightly flagged and all flagged."""
    sources = [number for number, text in enumerate(texts) if text.strip()]
    texts = [texts[number] for number in sources]
    whole, half = (check(texts, items[::step], model, min(cutoffs)) for step in (1, 2))
    for cutoff in cutoffs:
        flagged = {row for row, _ in named(half, cutoff)}
        right = [sum(sources[row] == item for row, item in named(report, cutoff)) for report in (whole, half)]
        yield right[0], len(texts), right[1], len(flagged)


def judged(rows: Rows, items: Rows, model: str | None, cutoffs: list[float]) -> Iterator[tuple[int, int, int, int]]:
    texts = list(dict.fromkeys(row["train"][0] for row in rows))
    leaks = {texts.index(row["train"][0]) for row in rows if row["results"][0]}
    report = check(texts, items, model, min(cutoffs))
    for cutoff in cutoffs:
        flagged = {row for row, _ in named(report, cutoff)}
        yield len(flagged & leaks), len(leaks), len(flagged & leaks), len(flagged)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cutoffs", default="0.7,0.8")
    given = parser.parse_args()
    folder, cutoffs = given.data / "benchmarks", [float(cutoff) for cutoff in given.cutoffs.split(",")]
    mmlu = load(folder / "mmlu-sociology.csv", ("question", "A", "B", "C", "D", "answer"))
    tasks = [
        {key: task[key] for key in ("prompt", "canonical_solution")} for task in load(folder / "humaneval.jsonl.gz")
    ]
    mmlu, tasks = ([item | {"id": number} for number, item in enumerate(items)] for items in (mmlu, tasks))

    def texts(name: str) -> list[str]:
        return [row["text"] or "" for row in load(folder / f"{name}.jsonl.gz")]

    runs = (
        ("MMLU in Chinese", "multilingual", rewritten, texts("mmlu-sociology-chinese"), mmlu),
        ("MMLU rephrased", "multilingual", rewritten, texts("mmlu-sociology-rephrased"), mmlu),
        ("MMLU rephrased", None, rewritten, texts("mmlu-sociology-rephrased"), mmlu),
        ("HumanEval rephrased", None, rewritten, texts("humaneval-rephrased"), tasks),
        ("CodeAlpaca", None, judged, load(folder / "codealpaca-verdicts.jsonl.gz"), tasks),
    )
    print("| Rows | Model | Cutoff | Recall | Precision |\n|---|---|--:|--:|--:|")
    for name, model, measure, rows, items in runs:
        for cutoff, (found, leaks, right, flagged) in zip(cutoffs, measure(rows, items, model, cutoffs), strict=True):
            cells = f"{found} of {leaks} ({found / leaks:.0%}) | {right} of {flagged} ({right / max(flagged, 1):.0%})"
            print(f"| {name} | {model or 'default'} | {cutoff} | {cells} |", flush=True)
