import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pyarrow
import pytest
import typesafe_sdk

import curation
from curation.deciders.serving import batching
from curation.deciders.serving.app import MOST_BYTES
from tests.records import record

BOMB = pyarrow.compress(b" " * 50 * MOST_BYTES, "zstd", asbytes=True)
QUESTIONS = {
    "colour": {
        "type": "choice",
        "instructions": "Which colour",
        "criteria": {"red": None, "green": "leaf", "blue": None},
    },
    "red": {"type": "noul", "criteria": {"true": "It is red"}},
    "how": {"type": "score", "instructions": "How red", "criteria": ["not", "a bit", "very"]},
}


@pytest.fixture(scope="module")
def server(plain):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SERVER_KEY", "s3cret")
        with curation.serve(plain.folder, port=0, key_env="SERVER_KEY") as started:
            yield started


def _post(server, content, key="s3cret", **headers):
    headers = {"Authorization": f"Bearer {key}", **headers}
    return httpx2.post(f"{server.url}/v1/systemone", content=content, headers=headers, trust_env=False)


def test_the_real_client_gets_the_answers_that_decide_gives(server, plain):
    states = [f"a {colour} box {n}" for n in range(8) for colour in ("red", "blue")] + ["long red " * 400]
    asked = {name: {"instructions": ""} | question for name, question in QUESTIONS.items()}
    expected = curation.decide(plain.folder, [{"state": state, "questions": asked} for state in states]).answers
    with typesafe_sdk.TypeSafeClient(base_url=server.url, api_key="s3cret") as client, ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda state: client.system_one(state=state, questions=QUESTIONS), states))
        assert [model.name for model in client.models.list().models] == ["plain"]
    assert server.url.startswith("http://127.0.0.1:") and len({reply.request_id for reply in replies}) == len(states)
    for reply, answers in zip(replies, expected, strict=True):
        colour, how = reply.answers["colour"], reply.answers["how"]
        assert colour.probabilities == pytest.approx(answers["colour"].probabilities, abs=0.005)
        assert colour.confidence == pytest.approx((colour.probabilities[colour.choice] - 1 / 3) * 1.5)
        assert reply.answers["red"].noul == pytest.approx(answers["red"].probabilities["true"], abs=0.005)
        assert how.score == pytest.approx(
            sum(int(level) * p for level, p in answers["how"].probabilities.items()), abs=0.01
        )
    assert 0 < replies[0].usage.input_tokens < replies[-1].usage.input_tokens


def _request(**changes):
    return json.dumps({"state": "red", "model": "any", "questions": QUESTIONS} | changes).encode()


@pytest.mark.parametrize(
    ("content", "more", "status"),
    [
        pytest.param(_request(), {"key": "wrong"}, 401, id="wrong key"),
        pytest.param(b"{", {}, 400, id="not JSON"),
        pytest.param(b"[" * 100_000, {}, 400, id="deep"),
        pytest.param(b"\xff", {"Content-Encoding": "zstd"}, 400, id="not zstd"),
        pytest.param(_request(), {"Content-Encoding": "br"}, 415, id="other encoding"),
        pytest.param(_request(state="x" * MOST_BYTES), {}, 413, id="large"),
        pytest.param(BOMB, {"Content-Encoding": "zstd"}, 413, id="large inside"),
        pytest.param(_request(state=None), {}, 422, id="no state"),
        pytest.param(_request(questions={}), {}, 422, id="no question"),
        pytest.param(_request(questions={"q": {"type": "box"}}), {}, 422, id="unknown type"),
        pytest.param(
            _request(questions={"q": {"type": "choice", "criteria": {"one": None}}}), {}, 422, id="one option"
        ),
        pytest.param(_request(questions={f"q{n}": {"type": "noul"} for n in range(101)}), {}, 422, id="many questions"),
    ],
)
def test_a_bad_request_is_refused_with_its_status_and_a_reason(server, content, more, status):
    refused = _post(server, content, **more)
    assert refused.status_code == status and refused.json()["detail"] and refused.headers["x-typesafe-request-id"]
    assert _post(server, _request()).status_code == 200


def test_a_port_in_use_and_an_empty_key_are_named(plain, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(curation.CurateError, match="Cannot listen"):
        curation.serve(plain.folder, port=taken.getsockname()[1])
    monkeypatch.setenv("SERVER_KEY", "")
    with pytest.raises(curation.CurateError, match="not set"):
        curation.serve(plain.folder, port=0, key_env="SERVER_KEY")


def test_waiting_requests_are_answered_together_and_one_fault_stays_its_own(monkeypatch):
    sizes = []

    def answer(records):
        sizes.append(len(records))
        return [1 / int(each.state) for each in records]

    async def ask(*states):
        batcher = batching.Batcher(answer)
        return await asyncio.gather(*(batcher.ask(record(state)) for state in states), return_exceptions=True)

    assert asyncio.run(ask("1", "2", "4")) == [1, 0.5, 0.25] and sizes == [3]
    monkeypatch.setattr(batching, "MOST_WAITING", 3)
    assert list(map(type, asyncio.run(ask("1", "0", "4", "5")))) == [float, ZeroDivisionError, float, batching.Busy]
