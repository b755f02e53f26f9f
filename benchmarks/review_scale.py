"""How `review` and `select` grow with the rows once those are embedded, through the command line.

python benchmarks/review_scale.py [--rows 25000 100000] [--set banking77]

Needs CURATE_DATA_DIR. Each row joins two texts of one class. To spare the time of embedding them, its vector is put in
the cache as the mean of their two. A tenth of the labels are wrong, and a tenth of the rows are selected.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from noisy_labels import frame, spoiled, table

from curation.embeddings.store import Embeddings


def write_rows(name: str, count: int, vectors: np.ndarray, file: Path) -> None:
    """A table of `count` rows, whose vectors go into the cache."""
    texts, labels, names = table(name)
    random, by_class, sizes = np.random.default_rng(0), np.argsort(labels, kind="stable"), np.bincount(labels)
    first = random.integers(len(texts), size=count)
    second = by_class[(np.cumsum(sizes) - sizes)[labels[first]] + random.integers(sizes[labels[first]])]
    joined = [f"{texts[one]} {texts[other]}" for one, other in zip(first, second, strict=True)]
    means = vectors[first] + vectors[second]
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    made, embeddings = dict(zip(joined, means, strict=True)), Embeddings()
    embeddings.of([label.replace("_", " ") for label in names])
    embeddings._embedder = SimpleNamespace(embed=lambda batch: np.stack([made[text] for text in batch]))
    embeddings.of(joined)
    frame(joined, spoiled(labels[first], means, "random", 0), names).write_csv(file)


def timed(*arguments: object) -> str:
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "curation", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"curate {arguments[0]} failed.")
    # A child's peak memory starts from its parent's, so it is a bound.
    return f"{time.perf_counter() - started:.1f} | {used.ru_utime + used.ru_stime:.1f} | {used.ru_maxrss / 2**20:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[25_000, 100_000])
    parser.add_argument("--set", default="banking77")
    arguments = parser.parse_args()
    vectors = Embeddings().of(table(arguments.set)[0])
    print("| Command | Rows | Seconds | CPU seconds | Peak GiB, at most |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CURATE_CACHE_DIR"] = folder
        for count in arguments.rows:
            file = Path(folder, f"{count}.csv")
            write_rows(arguments.set, count, vectors, file)
            for command, options in {"review": [], "select": ["--keep", count // 10]}.items():
                for index in Path(folder).glob("*/*.faiss"):  # Each command builds its own.
                    index.unlink()
                cells = timed(command, file, "--out", Path(folder, f"{command}-{count}.csv"), *options)
                print(f"| `{command}` | {count:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
