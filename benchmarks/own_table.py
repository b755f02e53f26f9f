"""CPU seconds and peak memory of `build --own`, `inspect` and `convert` on a large CSV, as a Markdown table.

python benchmarks/own_table.py FOLDER [--rows 1000000] [--beside OTHER_CURATE] [--commands build,inspect,convert]

Each row is 10 to 40 words of the text of leak_speed.py, with an id and one of eight labels. The two sizes give the
memory that one more row costs. `--beside` is another release's command, which is measured at the larger size.
"""

import argparse
import csv
import shutil
import sys
from itertools import islice
from pathlib import Path
from random import Random
from zlib import crc32

from leak_speed import Run, measure, paragraphs


def prepare(file: Path, share: Path, rows: int) -> None:
    """Past the end of the text, rows start at other places in it."""
    rng = Random(0)
    words = (word for _ in range(rows) for text in paragraphs(share) for word in text.split() if word[0].isalnum())
    with file.open("w", newline="") as out:
        table = csv.writer(out)
        table.writerow(["id", "text", "label"])
        for number in range(rows):
            text = " ".join(islice(words, rng.randint(10, 40)))
            table.writerow([f"T{number}", text, f"team {crc32(text.lower().encode()) % 8}"])


def timed(curate: Path, command: str, table: Path) -> Run:
    out = table.with_name("out")
    shutil.rmtree(out, ignore_errors=True)
    flags = {"build": ["--own", table, "--out", out], "inspect": [table], "convert": [table, out, "--to", "parquet"]}
    return measure([curate, command, *flags[command]], table, 2, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the tables are made, or already are")
    parser.add_argument("--share", type=Path, default=Path("/usr/share"))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--commands", default="build,inspect,convert")
    given = parser.parse_args()
    sizes = given.rows // 5, given.rows
    tables = [given.folder / f"table-{rows}.csv" for rows in sizes]
    for table, rows in zip(tables, sizes, strict=True):
        if not table.exists():
            given.folder.mkdir(parents=True, exist_ok=True)
            prepare(table, given.share, rows)
    print("| Command | CPU seconds | Peak MB | Bytes for each further row |\n|---|--:|--:|--:|")
    for command in filter(None, given.commands.split(",")):
        small, large = (timed(Path(sys.executable).with_name("curate"), command, table) for table in tables)
        each = 1e6 * (large.memory - small.memory) / (sizes[1] - sizes[0])
        print(f"| `{command}` | {large.cpu:.1f} | {large.memory:,.0f} | {each:,.0f} |", flush=True)
    if given.beside:
        other = timed(given.beside, "build", tables[1])
        print(f"| `build`, the other release | {other.cpu:.1f} | {other.memory:,.0f} | |")
