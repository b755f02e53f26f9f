"""The build's near-duplicate removal beside rensa's and datasketch's LSH, as a Markdown table.

python benchmarks/dedup.py RECORDS.jsonl [--records 20000]

One state in ten is planted again with words replaced, at a Jaccard similarity from 0.8 to 1. Each tool keeps a text
unless its index already holds one like it.
"""

import argparse
import time
from collections.abc import Iterator
from random import Random

from datasketch import MinHash, MinHashLSH
from leak_peers import PERMUTATIONS, THRESHOLD, runs
from rensa import RMinHash, RMinHashLSH

from curation import Record, read_records
from curation.build.dedup import Index, sketch
from sources.sameness import compared_text, folded


def ours(records: list[Record]) -> Iterator[bool]:
    index = Index()
    for sketched in sketch(records):
        if not (match := index.match(sketched)):
            index.add([sketched])
        yield bool(match)


def with_rensa(records: list[Record]) -> Iterator[bool]:
    index = RMinHashLSH(THRESHOLD, PERMUTATIONS, 16)
    for number, record in enumerate(records):
        minhash = RMinHash(PERMUTATIONS, 42)
        minhash.update(runs(compared_text(record), 3) or [compared_text(record)])
        if not (match := index.query(minhash)):
            index.insert(number, minhash)
        yield bool(match)


def with_datasketch(records: list[Record]) -> Iterator[bool]:
    index, empty = MinHashLSH(THRESHOLD, PERMUTATIONS), MinHash(PERMUTATIONS)
    for number, record in enumerate(records):
        minhash = empty.copy()
        minhash.update_batch([run.encode() for run in runs(compared_text(record), 3) or [compared_text(record)]])
        if not (match := index.query(minhash)):
            index.insert(number, minhash)
        yield bool(match)


def near_copy(text: str, rng: Random) -> str:
    words, ours = text.split(), set(runs(text, 3))
    for place in rng.sample(range(len(words)), rng.randint(0, len(words) // 25)):
        edited = [*words[:place], "edited", *words[place + 1 :]]
        theirs = set(runs(" ".join(edited), 3))
        if len(ours & theirs) >= THRESHOLD * len(ours | theirs):
            words = edited
    return " ".join(words)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="the train file of a build, which has no near-duplicates between groups")
    parser.add_argument("--records", type=int, default=20_000)
    given, rng = parser.parse_args(), Random(0)
    distinct = list({record.group: record for record in read_records(given.path)}.values())
    sample = rng.sample(distinct, min(given.records, len(distinct)))
    # Without punctuation, so that every tool sees the same words.
    originals = [Record(folded(compared_text(r)).replace("_", " "), r.questions, r.meta) for r in sample]
    copies = [
        Record(near_copy(compared_text(r), rng), r.questions, {"group_id": f"copy of {r.group}"})
        for r in originals[::10]
    ]
    print(f"| Tool | Records a CPU second | Copies found, of {len(copies):,} | Others dropped, of {len(originals):,} |")
    print("|---|--:|--:|--:|")
    for name, tool in {"curate": ours, "rensa": with_rensa, "datasketch": with_datasketch}.items():
        list(tool(originals[:10]))
        started = time.process_time()
        dropped = list(tool(originals + copies))
        rate = len(dropped) / (time.process_time() - started)
        print(f"| {name} | {rate:,.0f} | {sum(dropped[len(originals) :]):,} | {sum(dropped[: len(originals)]):,} |")
