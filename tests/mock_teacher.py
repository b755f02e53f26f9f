"""A teacher on loopback that speaks both APIs. It knows one thing: which colour a text names."""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import log
from random import Random

from tests.records import prose

COLOURS = ("red", "green", "blue")
SURE = 0.8


def colour_of(text):
    return next((word for word in re.findall("[a-z]+", text) if word in COLOURS), None)


def completion(text, finish="stop", chances=None, **message):
    top = [{"token": token, "logprob": log(chance)} for token, chance in (chances or {}).items()]
    logprobs = {"content": [{"token": text, "logprob": log(chances[text]), "top_logprobs": top}]} if chances else None
    choice = {"message": {"content": text, **message}, "finish_reason": finish, "logprobs": logprobs}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 2}}, {}


def failure(status, message="", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


def prompt_of(body):
    return body["messages"][-1]["content"]


def text_of(body):
    return re.findall(r"<text>\n(.*?)\n</text>", prompt_of(body), re.S)[-1]


def options_of(body):
    """Each option's name by its code."""
    return dict(re.findall(r"^(\w+)\. ([^:\n]+)", prompt_of(body).rpartition("</text>")[2], re.M))


def knowing(body):
    """The right reply to any request."""
    if "questions" in body:
        names = body["questions"]["decision"]["criteria"]
        answer = {"type": "choice", "probabilities": _spread(names, colour_of(body["state"]))}
        return 200, {"model": "mock", "answers": {"decision": answer}, "usage": {"input_tokens": 50}}, {}
    prompt = prompt_of(body)
    if "different subjects" in prompt:
        return completion("\n".join(f"{n + 1}. {prose(prompt + str(n), 2)}" for n in range(12)))
    if wanted := re.search(r"right answer must be: (\w+)", prompt):
        return completion(f"{prose(prompt, 8)} {wanted[1]} {prose(prompt + '.', 8)}")
    if "Rewrite this text" in prompt:
        return completion(f"so, to put it another way: {text_of(body)}")
    options = options_of(body)
    code = next((code for code, name in options.items() if name == colour_of(text_of(body))), next(iter(options)))
    return completion(code, chances=_spread(options, code) if body.get("logprobs") else None)


def flaky(share, seed=0):
    """That share of the replies is a 429, a 500, cut short, or nonsense. Those cut short name a wrong option."""
    rng = Random(seed)

    def reply(body):
        if rng.random() >= share:
            return knowing(body)
        wrong = next(code for code, name in options_of(body).items() if name != colour_of(text_of(body)))
        return rng.choice([
            failure(429, "slow down", retry_after="0.2"),
            failure(500, "oops"),
            rng.choice([completion(wrong, finish="length"), (200, b'{"choices": [{"mess', {"content-length": "400"})]),
            rng.choice([completion("A banana is not a colour"), (200, b"<html>", {})]),
        ])  # fmt: skip

    return reply


def _spread(names, best):
    return {name: SURE if name == best else (1 - SURE) / (len(names) - 1) for name in names}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.headers.append(self.headers)
        names = self.server.models
        about = [{"name": name, "description": "", "release_date": "2027-01-01"} for name in names]
        self._send(200, {"data": [{"id": name} for name in names], "models": about}, {})

    def do_POST(self):
        due = time.monotonic() + self.server.delay
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.headers.append(self.headers)
        self.server.requests.append(body)
        reply = self.server.reply(body)
        time.sleep(max(0, due - time.monotonic()))
        self._send(*reply)

    def _send(self, status, body, headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.close_connection = "content-length" in headers
        self.send_response(status)
        for name, value in ({"content-type": "application/json", "content-length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        with suppress(OSError, ValueError):  # The client was killed, or stopped waiting.
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def mock_teacher(reply=knowing, delay=0.0, models=("mock",)):
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.delay, server.models, server.requests, server.headers = reply, delay, models, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
