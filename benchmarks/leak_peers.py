"""The usual ways to check for leaks, at their usual settings. As a command it prints how many rows one flags.

python benchmarks/leak_peers.py PEER BENCHMARK.jsonl DATA.jsonl
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator

Check = Callable[[str], bool]
PERMUTATIONS, THRESHOLD = 128, 0.8


def runs(text: str, size: int) -> list[str]:
    words = text.lower().split()
    return list(map(" ".join, zip(*(words[start:] for start in range(size)), strict=False)))


def eight_grams(items: list[str]) -> Check:
    known = {run for item in items for run in runs(item, 8)}
    return lambda text: not known.isdisjoint(runs(text, 8))


def with_rensa(items: list[str]) -> Check:
    from rensa import RMinHash, RMinHashLSH

    def sketch(text: str) -> RMinHash:
        minhash = RMinHash(PERMUTATIONS, 42)
        minhash.update(runs(text, 3) or [text])
        return minhash

    index = RMinHashLSH(THRESHOLD, PERMUTATIONS, 8)
    for number, item in enumerate(items):
        index.insert(number, sketch(item))
    return lambda text: bool(index.query(sketch(text)))


def with_datasketch(items: list[str]) -> Check:
    from datasketch import MinHash, MinHashLSH

    empty = MinHash(PERMUTATIONS)

    def sketch(text: str) -> MinHash:
        minhash = empty.copy()
        minhash.update_batch([run.encode() for run in runs(text, 3) or [text]])
        return minhash

    index = MinHashLSH(THRESHOLD, PERMUTATIONS)
    for number, item in enumerate(items):
        index.insert(number, sketch(item))
    return lambda text: bool(index.query(sketch(text)))


PEERS: dict[str, Callable[[list[str]], Check]] = {
    "8-gram sets": eight_grams,
    "rensa": with_rensa,
    "datasketch": with_datasketch,
}


def column(lines: Iterable[bytes], name: str) -> Iterator[str]:
    return (json.loads(line)[name] for line in lines)


if __name__ == "__main__":
    peer, benchmark, data = sys.argv[1:]
    with open(benchmark, "rb") as items, open(data, "rb") as rows:  # noqa: PTH123
        print(sum(map(PEERS[peer](list(column(items, "question"))), column(rows, "text"))))
