# ruff: noqa: E501
"""Every command at one size and at ten times that, through the CLI and the Python API, as a Markdown table.

python benchmarks/commands.py [COMMAND]...

The CLI figure is a whole process. The API figure is the call alone, in a process that has imported the libraries.
Set CURATE_DATA_DIR and CURATE_BENCHMARK to run it offline. Later rows read what earlier rows wrote.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

IMPORTS = "import time, curation, polars, curation.leaks"
MODEL_IMPORTS = "import trainer.trainer, curation.api.train_probe"
SMALL = "benchmarks=[], unseen=[], seeds=2, eval_size=30"
SMALL_FLAGS = "--no-benchmark --unseen none --seeds 2 --eval-size 30"


class Case(NamedTuple):
    name: str
    size: int
    unit: str
    flags: str  # In these two, {n} is the size and {k} is 1 or 10.
    call: str


CASES = (
    Case("build", 10_000, "records of `skills`", "--preset skills --total {n} --out skills{k}", "build_mix(curation.make_recipe(preset='skills', total={n}), 'api')"),
    Case("build", 10_000, "rows, 99% near-duplicates", "--own alike{k}.csv --out out", "build_mix(curation.make_recipe(own=dict(a=curation.Own(path='alike{k}.csv'))), 'api')"),
    Case("leak-check", 10_000, "records", "skills{k}", "leak_check('skills{k}')"),
    Case("inspect", 10_000, "records", "skills{k}", "inspect('skills{k}')"),
    Case("convert", 10_000, "records to Parquet", "skills{k} out --to parquet", "convert('skills{k}', 'api', 'parquet')"),
    Case("train-probe", 200, "questions", "short --budget {n} --eval-size 100 --no-benchmark --out study{k}", "train_probe('short', budget={n}, eval_size=100, benchmarks=[], out='api')"),
    Case("ablate", 24, "questions a run", f"short --budget {{n}} {SMALL_FLAGS} --out out", f"ablate('short', budget={{n}}, {SMALL}, out='api')"),
    Case("search", 24, "questions a run", f"short --budget {{n}} --runs 14 {SMALL_FLAGS} --out out", f"search('short', budget={{n}}, runs=14, {SMALL}, out='api')"),
    Case("depth", 200, "questions", "short --budget {n} --eval-size 100 --out out", "depth('short', budget={n}, eval_size=100, out='api')"),
    Case("export", 10, "questions a family, INT8", "study10 --quantize int8 --eval-size {n} --out decider", "export('study10', 'api', quantize='int8', eval_size={n})"),
    Case("decide", 200, "records", "decider short{k}.jsonl", "decide('decider', 'short{k}.jsonl')"),
)  # fmt: skip
WITHOUT_TORCH = ("build", "leak-check", "inspect", "convert")


def run(folder: Path, *command: str) -> tuple[float, float, str]:
    """Wall seconds, peak megabytes and the output."""
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen([sys.executable, *command], cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if status:
            sys.exit(output.read())
        return seconds, usage.ru_maxrss / 1e3, output.read()


def prepare(folder: Path) -> None:
    run(folder, "-m", "curation", "build", "--families", "trec,sst5", "--out", "short")
    lines = (folder / "short/train.jsonl").read_bytes().splitlines(keepends=True)
    for times in (1, 10):
        (folder / f"short{times}.jsonl").write_bytes(b"".join(lines[:: 10 // times]))
        (folder / f"alike{times}.csv").write_text("text,label\n" + "".join(alike(10_000 * times)))


def alike(rows: int) -> Iterator[str]:
    for row in range(rows):
        yield f"{' '.join(f'w{row // 100}x{word}' for word in range(40))} {row},{'ab'[row // 100 % 2]}\n"


def measure(folder: Path, case: Case, times: int) -> tuple[float, float, float]:
    slots = {"n": case.size * times, "k": times}
    cli, memory, _ = run(folder, "-m", "curation", case.name, *case.flags.format(**slots).split())
    imports = IMPORTS if case.name in WITHOUT_TORCH else f"{IMPORTS}; {MODEL_IMPORTS}"
    timed = f"{imports}; t = time.perf_counter(); curation.{case.call.format(**slots)}; print(time.perf_counter() - t)"
    api = float(run(folder, "-c", timed)[2].split()[-1])
    subprocess.run(["rm", "-rf", "out", "api"], cwd=folder, check=True)
    return cli, api, memory


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        print(f"`curate --help` takes {run(Path(scratch), '-m', 'curation', '--help')[0]:.2f} s.\n")
        print("| Command | Size | CLI, s | At 10× | API, s | At 10× | Memory, MB | At 10× |\n|---|---|" + "--:|" * 6)
        for case in (case for case in CASES if case.name in (sys.argv[1:] or [case.name])):
            (cli, api, memory), (cli10, api10, memory10) = (measure(Path(scratch), case, times) for times in (1, 10))
            figures = f"{cli:.1f} | {cli10:.1f} | {api:.1f} | {api10:.1f} | {memory:,.0f} | {memory10:,.0f}"
            print(f"| `{case.name}` | {case.size:,} {case.unit} | {figures} |", flush=True)
