"""`curate label` against a mock that takes 200 ms: its rate, and what faults and a kill cost it.

python -m benchmarks.teacher_rate [--only rate|faults]
"""

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from curation.teachers.cache import FILE
from tests.mock_teacher import COLOURS, colour_of, flaky, mock_teacher
from tests.records import prose, read_lines

DELAY, IN_FLIGHT, ORDERS = 0.2, 64, 2


def start(folder: Path, url: str, rows: int) -> subprocess.Popen[bytes]:
    (folder / "rows.csv").write_text("text\n" + "".join(f"{prose(n)} {COLOURS[n % 3]}\n" for n in range(rows)))
    flags = f"--teacher {url} --options {','.join(COLOURS)} --concurrency {IN_FLIGHT} --cache . --no-guard --json"
    command = [sys.executable, "-m", "curation", "label", "rows.csv", "--out", "out.jsonl", *flags.split()]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def rate(folder: Path, rows: int = 2500) -> None:
    with mock_teacher(delay=DELAY) as mock:
        running, began = start(folder, mock.url, rows), time.monotonic()
        requests = json.loads(running.communicate()[0])["usage"]["requests"]
        achieved, possible = requests / (time.monotonic() - began), IN_FLIGHT / DELAY
    print(f"{requests:,} requests, {achieved:.0f} a second with start-up: {achieved / possible:.0%} of {possible:.0f}")


def faults(folder: Path, rows: int = 1000) -> None:
    with mock_teacher(flaky(0.2), DELAY) as mock:
        running = start(folder, mock.url, rows)
        while len(mock.requests) < rows * ORDERS / 0.8 / 2 and running.poll() is None:
            time.sleep(0.01)
        running.kill()
        running.wait()
        with closing(sqlite3.connect(folder / FILE)) as cache:
            [(cached,)] = cache.execute("SELECT count(*) FROM replies WHERE answer LIKE '{%'")
        print(f"Killed after {len(mock.requests):,} requests, with {cached:,} of {rows * ORDERS:,} answers cached")
        usage = json.loads(start(folder, mock.url, rows).communicate()[0])["usage"]
        answered = usage["requests"] - sum(usage["failed"].values())
        print(f"The second run's failed requests: {usage['failed']}")
        print(f"Cached answers that it asked for again: {answered - (rows * ORDERS - cached)}")
        written = read_lines(folder / "out.jsonl")
        wrong = sum(row["questions"]["label"]["label"] != colour_of(row["state"]) for row in written)
        print(f"Rows lost: {rows - len(written)}. Rows mislabelled: {wrong}")
        print(
            f"A third run's requests: {json.loads(start(folder, mock.url, rows).communicate()[0])['usage']['requests']}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["rate", "faults"])
    only = parser.parse_args().only
    for measure in (rate, faults):
        if only in (None, measure.__name__):
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder))


if __name__ == "__main__":
    main()
