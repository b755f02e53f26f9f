"""Deduplicate a JSONL file with a peer's MinHash LSH: a row stays unless the index holds one like it.

python benchmarks/dedup_peer.py rensa|datasketch DATA.jsonl OUT.jsonl
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from leak_peers import PERMUTATIONS, THRESHOLD, runs

IsNew = Callable[[int, list[str]], bool]


def with_rensa() -> IsNew:
    from rensa import RMinHash, RMinHashLSH

    index, kept = RMinHashLSH(THRESHOLD, PERMUTATIONS, 16), {}

    def is_new(number: int, shingles: list[str]) -> bool:
        minhash = RMinHash(PERMUTATIONS, 42)
        minhash.update(shingles)
        if any(minhash.jaccard(kept[other]) >= THRESHOLD for other in index.query(minhash)):
            return False
        index.insert(number, minhash)
        kept[number] = minhash
        return True

    return is_new


def with_datasketch() -> IsNew:
    from datasketch import MinHash, MinHashLSH

    index, empty = MinHashLSH(THRESHOLD, PERMUTATIONS), MinHash(PERMUTATIONS)

    def is_new(number: int, shingles: list[str]) -> bool:
        minhash = empty.copy()
        minhash.update_batch([shingle.encode() for shingle in shingles])
        if not (like := index.query(minhash)):
            index.insert(number, minhash)
        return not like

    return is_new


def with_rensa_unchecked() -> IsNew:
    """Every candidate counts, which finds more copies and drops more innocent rows."""
    from rensa import RMinHash, RMinHashLSH

    index = RMinHashLSH(THRESHOLD, PERMUTATIONS, 16)

    def is_new(number: int, shingles: list[str]) -> bool:
        minhash = RMinHash(PERMUTATIONS, 42)
        minhash.update(shingles)
        if not (like := index.query(minhash)):
            index.insert(number, minhash)
        return not like

    return is_new


PEERS = {"rensa": with_rensa, "rensa, unchecked": with_rensa_unchecked, "datasketch": with_datasketch}

if __name__ == "__main__":
    is_new = PEERS[sys.argv[1]]()
    with Path(sys.argv[2]).open("rb") as rows, Path(sys.argv[3]).open("wb") as out:
        for number, line in enumerate(rows):
            text = json.loads(line)["text"]
            if is_new(number, runs(text, 3) or [text]):
                out.write(line)
