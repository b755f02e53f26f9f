# ruff: noqa: E501
"""Every command at one size and at ten times that, through the CLI and the Python API, as a Markdown table.

python -m benchmarks.commands [COMMAND]...

The CLI figure is a whole process. The API figure is the call alone, in a process that has imported the libraries.
Each run starts with an empty cache of embeddings, replies and downloads. The teacher and the hub are mocks on loopback.
Set CURATE_DATA_DIR and CURATE_BENCHMARK to run it offline. Later rows read what earlier rows wrote.
"""

import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import polars as pl

from sources.io.offline import data_folder
from sources.public import DATASETS
from sources.public.hub import split_file
from tests.hub import hub, hub_environment, serving
from tests.mock_teacher import COLOURS, mock_teacher

IMPORTS = "import time, curation, polars, curation.leaks"
MODEL_IMPORTS = "import trainer.trainer, curation.api.train_probe"
SMALL = "benchmarks=[], unseen=[], seeds=2, eval_size=30"
SMALL_FLAGS = "--no-benchmark --unseen none --seeds 2 --eval-size 30"


class Case(NamedTuple):
    name: str
    size: int
    unit: str
    flags: str  # In these two, {n} is the size and {k} is 1 or 10, and {url} is the mock's.
    call: str


CASES = (
    Case("build", 10_000, "records of `skills`", "--preset skills --total {n} --out skills{k}", "build_mix(curation.make_recipe(preset='skills', total={n}), 'api')"),
    Case("build", 10_000, "rows, 99% near-duplicates", "--own alike{k}.csv --out out", "build_mix(curation.make_recipe(own=dict(a=curation.Own(path='alike{k}.csv'))), 'api')"),
    Case("fetch", 50_000, "rows", "--families trec --no-jevbench --data-dir out", "fetch(['trec'], 'api', jevbench=False)"),
    Case("families", 10, "samples of each of two", "policy support --samples {n}", "list_families(['policy', 'support'], {n})"),
    Case("label", 200, "rows", "texts{k}.csv --options red,green,blue --teacher {url} --out out.jsonl", "label('texts{k}.csv', '{url}', 'api.jsonl', options=['red', 'green', 'blue'])"),
    Case("write", 90, "rows", "task.json --rows {n} --teacher {url} --out out.jsonl", "write('task.json', '{url}', {n}, 'api.jsonl')"),
    Case("dedup", 10_000, "records", "skills{k}/train.jsonl --out out", "dedup('skills{k}/train.jsonl', 'api')"),
    Case("review", 1000, "rows of Banking77", "bank{k}.csv --out out", "review('bank{k}.csv', out='api')"),
    Case("select", 100, "rows from ten times as many", "bank{k}.csv --keep {n} --out out.csv", "select('bank{k}.csv', {n}, out='api.csv')"),
    Case("leak-check", 10_000, "records", "skills{k}", "leak_check('skills{k}')"),
    Case("inspect", 10_000, "records", "skills{k}", "inspect('skills{k}')"),
    Case("convert", 10_000, "records to Parquet", "skills{k} out --to parquet", "convert('skills{k}', 'api', 'parquet')"),
    Case("train-probe", 200, "questions", "short --budget {n} --eval-size 100 --no-benchmark --out study{k}", "train_probe('short', budget={n}, eval_size=100, benchmarks=[], out='api')"),
    Case("ablate", 24, "questions a run", f"short --budget {{n}} {SMALL_FLAGS} --out out", f"ablate('short', budget={{n}}, {SMALL}, out='api')"),
    Case("search", 24, "questions a run", f"short --budget {{n}} --runs 14 {SMALL_FLAGS} --out out", f"search('short', budget={{n}}, runs=14, {SMALL}, out='api')"),
    Case("depth", 200, "questions", "short --budget {n} --eval-size 100 --out out", "depth('short', budget={n}, eval_size=100, out='api')"),
    Case("export", 10, "questions a family, INT8", "study10 --quantize int8 --eval-size {n} --out decider", "export('study10', 'api', quantize='int8', eval_size={n})"),
    Case("decide", 200, "records", "decider short{k}.jsonl", "decide('decider', 'short{k}.jsonl')"),
    Case("serve", 200, "requests from 32 clients", "decider --port 0 --json", "serve('decider', port=0)"),
)  # fmt: skip
WITH_TORCH = ("review", "select", "train-probe", "ablate", "search", "depth", "export", "decide", "serve")


class Run(NamedTuple):
    seconds: float
    megabytes: float  # At the peak.
    output: str


def run(folder: Path, *command: str, env: dict[str, str] | None = None, requests: list[bytes] | None = None) -> Run:
    """A whole process. With `requests` it is a server, which is stopped once it has answered them."""
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *command], cwd=folder, env=env, stdout=subprocess.PIPE, stderr=errors, text=True
        )
        if requests:
            ask(json.loads(child.stdout.readline())["url"], requests)
            child.send_signal(signal.SIGINT)
        output, (_, status, usage) = child.stdout.read(), os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 130):
            errors.seek(0)
            sys.exit(errors.read())
        return Run(time.perf_counter() - started, usage.ru_maxrss / 1e3, output)


def ask(url: str, requests: list[bytes]) -> None:
    def client(own: list[bytes]) -> None:
        with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
            for body in own:
                connection.request("POST", "/v1/systemone", body)
                response = connection.getresponse()
                if b'"answers"' not in (reply := response.read()):
                    sys.exit(reply.decode())

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(client, [requests[first::32] for first in range(32)]))


def prepare(folder: Path) -> None:
    run(folder, "-m", "curation", "build", "--families", "trec,sst5", "--out", "short")
    lines = (folder / "short/train.jsonl").read_bytes().splitlines(keepends=True)
    bank = public_rows("banking77").sample(10_000, seed=0, shuffle=True).select("text", "label")
    task = {"description": "Notes on parcels", "question": "Which colour is named?", "options": COLOURS}
    (folder / "task.json").write_text(json.dumps(task))
    for times in (1, 10):
        (folder / f"short{times}.jsonl").write_bytes(b"".join(lines[:: 10 // times]))
        (folder / f"alike{times}.csv").write_text("text,label\n" + "".join(alike(10_000 * times)))
        bank.head(1000 * times).write_csv(folder / f"bank{times}.csv")
        bank.head(200 * times).select("text").write_csv(folder / f"texts{times}.csv")


def public_rows(name: str) -> pl.DataFrame:
    return pl.read_parquet(split_file(DATASETS[name], "train", data_folder(None)))


def alike(rows: int) -> Iterator[str]:
    for row in range(rows):
        yield f"{' '.join(f'w{row // 100}x{word}' for word in range(40))} {row},{'ab'[row // 100 % 2]}\n"


@contextmanager
def surroundings(case: Case, size: int) -> Iterator[tuple[str, dict[str, str]]]:
    """The URL of the mock that the command needs, and its environment."""
    with tempfile.TemporaryDirectory() as cache:
        fresh = {"CURATE_CACHE_DIR": cache}
        if case.name == "fetch":
            public_rows("trec").sample(size, with_replacement=True, seed=0).write_parquet(file := io.BytesIO())
            with serving(hub({f"{split}.parquet": file.getvalue() for split in ("train", "test")}, [])) as url:
                yield url, hub_environment(url, cache) | fresh
        else:
            with mock_teacher() as teacher:
                yield teacher.url, os.environ | fresh


def measure(folder: Path, case: Case, times: int) -> tuple[float, float, float]:
    size, requests, then = case.size * times, None, "pass"
    imports = f"{IMPORTS}; {MODEL_IMPORTS}" if case.name in WITH_TORCH else IMPORTS
    if case.name == "serve":
        records = map(json.loads, (folder / f"short{times}.jsonl").read_bytes().splitlines())
        requests = [json.dumps({key: record[key] for key in ("state", "questions")}).encode() for record in records]
        then = "import json, threading, signal; stop = threading.Event(); signal.signal(2, lambda *_: stop.set()); print(json.dumps(dict(url=made.url)), flush=True); stop.wait()"
    with surroundings(case, size) as (url, env):
        flags = case.flags.format(n=size, k=times, url=url).split()
        cli = run(folder, "-m", "curation", case.name, *flags, env=env, requests=requests)
    with surroundings(case, size) as (url, env):
        call = case.call.format(n=size, k=times, url=url)
        timed = f"{imports}; t = time.perf_counter(); made = curation.{call}; {then}; print(time.perf_counter() - t)"
        api = float(run(folder, "-c", timed, env=env, requests=requests).output.split()[-1])
    for made in (*folder.glob("out*"), *folder.glob("api*")):
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    return cli.seconds, api, cli.megabytes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        prepare(Path(scratch))
        print(f"`curate --help` takes {run(Path(scratch), '-m', 'curation', '--help').seconds:.2f} s.\n")
        print("| Command | Size | CLI, s | At 10× | API, s | At 10× | Memory, MB | At 10× |\n|---|---|" + "--:|" * 6)
        for case in (case for case in CASES if case.name in (sys.argv[1:] or [case.name])):
            (cli, api, memory), (cli10, api10, memory10) = (measure(Path(scratch), case, times) for times in (1, 10))
            figures = f"{cli:.1f} | {cli10:.1f} | {api:.1f} | {api10:.1f} | {memory:,.0f} | {memory10:,.0f}"
            print(f"| `{case.name}` | {case.size:,} {case.unit} | {figures} |", flush=True)
