"""`curate serve` beside a plain server around the same model, and INT8 beside the model as it was trained.

python benchmarks/serve.py [RUN] [--seconds 8] [--benchmark jevbench]

RUN is a folder that `curate train-probe` wrote for one mix, with that benchmark. Clients send its development records.
The plain server is the standard library's, with kept-alive connections, and asks the model about one request at a time.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import numpy as np
from typesafe_sdk import TypeSafeClient

import curation
from curation.deciders.deciding import open_model
from curation.deciders.serving import protocol
from curation.report.markdown import markdown_table
from curation.studies.metrics import AnswerKey, padded
from sources.benchmarks import find_benchmarks
from sources.formats.kev import iter_records
from sources.progress import silent
from sources.record import Record


def plain_server(folder: Path) -> None:
    model, turn = open_model(folder, None, None, None, silent), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self) -> None:
            record = protocol.as_record(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            with turn:
                (answers,) = model.answer([record])
            body = json.dumps(protocol.reply("plain", record, *answers)).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 128
    server, _ = ThreadingHTTPServer(("127.0.0.1", 0), Handler), model.predictor
    print(json.dumps({"url": f"http://127.0.0.1:{server.server_port}"}), flush=True)
    server.serve_forever()


@contextmanager
def started(*arguments: str | Path) -> Iterator[str]:
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"]
        finally:
            server.kill()


def request(record: Record) -> dict:
    keys = ("type", "instructions", "criteria")
    questions = record.to_json()["questions"].items()
    return {"state": record.state, "questions": {name: {k: q[k] for k in keys if k in q} for name, q in questions}}


async def load(url: str, records: list[Record], clients: int, seconds: float) -> list[str]:
    """Each client sends its next request as soon as it has its answer."""
    bodies, waits = cycle(json.dumps(request(record)).encode() for record in records), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        while (sent := time.perf_counter()) < start + seconds:
            body = next(bodies)
            writer.write(b"POST /v1/systemone HTTP/1.1\r\nhost: here\r\ncontent-length: %d\r\n\r\n" % len(body) + body)
            head = await reader.readuntil(b"\r\n\r\n")
            if head.split()[1] != b"200":
                sys.exit(head.decode())
            await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
            waits.append(time.perf_counter() - sent)
        writer.close()

    start = time.perf_counter()
    await asyncio.gather(*(client() for _ in range(clients)))
    rate = len(waits) / (time.perf_counter() - start)
    return [f"{rate:,.0f}", *(f"{1000 * wait:,.1f}" for wait in np.percentile(waits, [50, 95]))]


def over_http(url: str, run: str, benchmark: str) -> str:
    (found,) = find_benchmarks([benchmark])
    records, probabilities = [record for file in found.files for record in iter_records(file)], []
    with TypeSafeClient(base_url=url, api_key="unused") as client:
        for record in records:
            answers = client.system_one(**request(record)).answers
            for name, question in record.questions.items():
                given = answers[name]
                by_key = (
                    {"false": 1 - given.noul, "true": given.noul} if question.type == "noul" else given.probabilities
                )
                probabilities.append([{str(key): p for key, p in by_key.items()}[key] for key in question.keys])
    key = AnswerKey(records, by_family=False)
    ours = key.scores(key.mark(padded(probabilities)[None]))
    mix = curation.open_study(run).mix()
    scores = {"In the study": (mix.ensemble or mix).benchmarks[found.name], "Over HTTP": ours}
    rows = [[name, f"{s.accuracy * s.questions:.0f} of {s.questions}", f"{s.brier:.4f}"] for name, s in scores.items()]
    return markdown_table([found.name, "Right", "Brier"], rows)


def weights(folders: dict[str, Path], records: list[Record]) -> str:
    models = {name: open_model(folder, None, None, None, silent).predictor for name, folder in folders.items()}
    times = {name: ([], []) for name in models}
    for _ in range(3):  # In turns, and the best of each.
        for name, model in models.items():
            for seconds, batches in zip(times[name], ([[record] for record in records[:60]], [records]), strict=True):
                start = time.perf_counter()
                asked = sum(len(model.predict(batch).cut) for batch in batches)
                seconds.append((time.perf_counter() - start) / asked)
    rows = [
        [name, f"{model.weight_bytes / 1e6:.1f}", *(f"{1000 * min(each):.2f}" for each in times[name])]
        for name, model in models.items()
    ]
    return markdown_table(["Weights", "MB in memory", "ms a question, alone", "ms, in a batch"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", nargs="?", default="curated/study")
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--benchmark", default=os.environ.get("CURATE_BENCHMARK", "jevbench"))
    parser.add_argument("--plain", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.plain:
        plain_server(Path(given.run))
    asked = curation.open_study(given.run).records("development")
    Random(0).shuffle(asked)
    with TemporaryDirectory() as scratch:
        exports = {
            name: curation.export(given.run, Path(scratch, name), quantize=kind).folder
            for name, kind in (("as trained", None), ("INT8", "int8"))
        }
        print(weights(exports, asked), end="\n\n", flush=True)
        folder, rows = exports["as trained"], []
        servers = {
            "plain": [__file__, folder, "--plain"],
            "curate serve": ["-m", "curation", "serve", folder, "--port", "0", "--json"],
        }
        for name, arguments in servers.items():
            with started(*arguments) as url:
                asyncio.run(load(url, asked, 32, 1))
                rows += [[name, str(n), *asyncio.run(load(url, asked, n, given.seconds))] for n in (1, 32)]
                if name != "plain":
                    print(over_http(url, given.run, given.benchmark), end="\n\n")
    print(markdown_table(["Server", "Clients", "Requests a second", "Median ms", "95th percentile"], rows))
