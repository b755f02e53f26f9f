"""Duplicates, shared runs of words, shortcuts and speed of each generated family, as a Markdown table.

python benchmarks/families.py [FAMILY]... [--records 10000] [--benchmark B]
"""

import argparse
import gc
import re
import statistics
import sys
import time
from collections.abc import Iterable
from itertools import islice

from curation.stages.dedup import Fresh
from curation.stages.stage import Drop, Group
from generators.registry import families
from generators.samples import sample
from generators.shortcuts import shortcuts
from sources.benchmarks import find_benchmarks
from sources.family import Family
from sources.formats.kev import read_records
from sources.record import Record, as_text

RUN = 8
COLUMNS = (
    "Family", "Median words", "Duplicates", "Near-duplicates", f"Shared runs of {RUN}", "Chance", "Position", "Length",
    "Question alone", "Worst question", "µs a record",
)  # fmt: skip


def runs(record: Record) -> Iterable[tuple[str, ...]]:
    words = re.findall(r"\w+", " ".join(record.texts()).lower())
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def near_duplicates(records: list[Record]) -> int:
    """Records that a build would find too like one of another group."""
    return sum(isinstance(each, Drop) for each in Fresh()(Group([record]) for record in records))


def worst_question(records: list[Record]) -> float:
    """The largest gain of any guess on any one kind of question, which the family's average could hide."""
    kinds: dict[str, list[Record]] = {}
    for record in records:
        for name, question in record.questions.items():
            kinds.setdefault(name, []).append(Record(record.state, {name: question}, record.meta))
    return max(guess.gain for alike in kinds.values() for guess in shortcuts(alike))


def measure(family: Family, size: int, theirs: set[tuple[str, ...]]) -> list[str]:
    sample(family, 1)  # Reads the vocabulary.
    gc.collect()
    start = time.process_time()
    records = list(islice((record for group in family.groups("train", 0) for record in group), size))
    seconds = time.process_time() - start
    states = [as_text(record.state) for record in records]
    guesses = shortcuts(records)
    return [
        f"`{family.about.name}`",
        f"{statistics.median(len(state.split()) for state in states):,.0f}",
        str(len(states) - len(set(states))),
        str(near_duplicates(records)),
        str(sum(not theirs.isdisjoint(runs(record)) for record in records)),
        f"{guesses[0].chance:.1%}",
        *(f"{100 * guess.gain:+.1f}" for guess in guesses),
        f"{100 * worst_question(records):+.1f}",
        f"{seconds / len(records) * 1e6:,.0f}",
    ]


def main() -> None:
    generated = families()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(generated))
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--benchmark", action="append")
    args = parser.parse_args()
    files = [file for benchmark in find_benchmarks(args.benchmark) for file in benchmark.files]
    items = [item for file in files for item in read_records(file, labelled=False)]
    theirs = {run for item in items for run in runs(item)}
    print(f"{args.records:,} train records a family, against {len(items)} benchmark items", file=sys.stderr)
    print(f"| {' | '.join(COLUMNS)} |\n|---|{'---:|' * (len(COLUMNS) - 1)}")
    for name in args.families:
        print(f"| {' | '.join(measure(generated[name], args.records, theirs))} |", flush=True)


if __name__ == "__main__":
    main()
