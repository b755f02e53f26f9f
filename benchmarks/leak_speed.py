"""Speed and memory of whole `curate leak-check` processes beside the peers, as Markdown tables. Linux only.

python benchmarks/leak_speed.py BENCHMARK.jsonl [--share /usr/share] [--megabytes 1000] [--keep DIR]

The text is from Debian's dict-gcide, dict-wn, dict-foldoc, linux-doc-6.1, python3.11-doc and perl-doc, repeated to
reach the size. The benchmark's text is its `question` field. `--keep` names a folder to make the text in, or that
already holds it.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

from leak_peers import PEERS

TEXTS = (
    "dictd/*.dict.dz",
    "doc/linux-doc-6.1/html/_sources/**/*.txt",
    "doc/python3.11/html/_sources/**/*.txt",
    "perl/*/pod/*.pod",
)
KINDS = "unrelated", "held-out"
ROW_CHARACTERS, ITEMS = 1000, 100_000


class Run(NamedTuple):
    megabytes: float
    cpu: float
    wall: float
    memory: float


def paragraphs(share: Path) -> Iterator[str]:
    for path in (path for pattern in TEXTS for path in sorted(share.glob(pattern))):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".dz" else path.read_bytes()
        lines = [" ".join(line.split()) for line in data.decode(errors="ignore").splitlines()]
        for paragraph in "\n".join(lines).split("\n\n"):
            words = paragraph.split(" ")
            yield from (" ".join(words[start : start + 60]) for start in range(0, len(words), 60))


def as_rows(texts: Iterable[str]) -> Iterator[bytes]:
    row = ""
    for text in texts:
        row += text + "\n\n"
        if len(row) >= ROW_CHARACTERS:
            yield line(text=row)
            row = ""


def line(**row: str) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode() + b"\n"


def write(path: Path, lines: list[bytes], megabytes: float) -> None:
    with path.open("wb") as file:
        for each in cycle(lines):
            file.write(each)
            if file.tell() >= megabytes * 1e6:
                break


def prepare(folder: Path, share: Path, benchmark: Path, large: float) -> None:
    """The large benchmarks are of two kinds: unrelated to the text, and paragraphs held out of it, the hard case."""
    texts, rng = list(paragraphs(share)), Random(0)
    held = rng.sample([at for at, text in enumerate(texts) if text.count(" ") >= 15], ITEMS)
    questions = [json.loads(row)["question"] for row in benchmark.read_bytes().splitlines()]
    words = [word for question in questions for word in question.split() if word.isascii()]
    kinds = [" ".join(rng.choices(words, k=40)) for _ in held], [texts[at] for at in held]
    for kind, items in zip(KINDS, kinds, strict=True):
        for count in (ITEMS // 100, ITEMS):
            (folder / f"{kind}-{count}.jsonl").write_bytes(b"".join(line(question=item) for item in items[:count]))
    gone = set(held)
    rows = list(as_rows(text for at, text in enumerate(texts) if at not in gone))
    rng.shuffle(rows)
    leaky = [line(text=question) for question in questions]
    for name, lines, size in (("large", rows, large), ("small", rows, large / 10), ("leaky", leaky, large / 10)):
        write(folder / f"{name}.jsonl", lines, size)
    write(folder / "tiny.jsonl", rows, 0)
    text = "".join(json.loads(row)["text"] for row in rows)[:48_000_000]
    write(folder / "huge-rows.jsonl", [line(text=text)], large / 10)


def measure(command: list[str | Path], data: Path, cores: int, repeats: int) -> Run:
    """The quickest of several runs."""
    runs, allowed = [], sorted(os.sched_getaffinity(0))[:cores]
    for _ in range(repeats):
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        child = subprocess.Popen(["taskset", "-c", ",".join(map(str, allowed)), *command], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {' '.join(map(str, command))}")
        cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
        runs.append(Run(data.stat().st_size / 1e6, cpu, wall, usage.ru_maxrss / 1e3))
    return min(runs, key=lambda run: run.wall)


def compare(folder: Path, benchmark: Path, repeats: int) -> None:
    def ours(name: str, against: Path = benchmark, cores: int = 1, times: int = repeats) -> Run:
        data, curate = folder / f"{name}.jsonl", Path(sys.executable).with_name("curate")
        return measure([curate, "leak-check", data, "--benchmark", against, "--json"], data, cores, times)

    def show(label: str, run: Run, cores: int = 1) -> None:
        rate = run.megabytes / run.cpu
        cells = f"{run.megabytes:,.0f} | {cores} | {run.cpu:.1f} | {run.wall:.1f} | {rate:.0f} | {run.memory:.0f}"
        print(f"| {label} | {cells} |", flush=True)

    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    ours("tiny")  # So that Python's bytecode is there.
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty
        first = ours("tiny", times=1)
        del os.environ["NUMBA_CACHE_DIR"]
    print("| Run | MB | Cores | CPU s | Wall s | MB per CPU s | Peak memory, MB |\n|---|--:|--:|--:|--:|--:|--:|")
    script, data = Path(__file__).with_name("leak_peers.py"), folder / "small.jsonl"
    peers = {name: measure([sys.executable, script, name, benchmark, data], data, 1, 1) for name in PEERS}
    for name, run in peers.items():
        show(name, run)
    show("curate", small := ours("small"))
    show("curate", large := ours("large"))
    show("curate", two := ours("large", cores=2), 2)
    show("curate, one row (start-up)", ours("tiny"))
    show("curate, one row, first run (compiles)", first)
    growth = []
    for kind in KINDS:
        show(f"curate, 1,000 {kind} items", few := ours("large", folder / f"{kind}-{ITEMS // 100}.jsonl"))
        show(f"curate, 100,000 {kind} items", many := ours("large", folder / f"{kind}-{ITEMS}.jsonl"))
        growth.append(f"{many.cpu / few.cpu:.1f} times as long as 1,000 when {kind}")
    show("curate, every row a leak", ours("leaky"))
    show("curate, rows of 50 MB", ours("huge-rows", cores=2), 2)
    best = max(run.megabytes / run.cpu for run in peers.values())
    print(
        f"\nPer CPU second, curate is {large.megabytes / large.cpu / best:.1f} times the fastest peer on "
        f"{large.megabytes:,.0f} MB and {small.megabytes / small.cpu / best:.1f} times on {small.megabytes:,.0f} MB. "
        f"Two cores give {large.wall / two.wall:.2f} times one. 100,000 items take {', and '.join(growth)}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", type=Path)
    parser.add_argument("--share", type=Path, default=Path("/usr/share"))
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "huge-rows.jsonl").exists():
            # In a process of its own, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(prepare, folder, given.share, given.benchmark, given.megabytes).result()
        compare(folder, given.benchmark, given.repeats)
