"""A language model behind an OpenAI-compatible server. It is the only kind of teacher that can write."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import httpx2
import msgspec
import openai

from curation.teachers import answers, prompts, replies
from curation.teachers.answers import Case, Failed, turned
from curation.teachers.connection import Fault
from curation.teachers.prompts import Prompt
from curation.teachers.server import READ_TRIES, Model, Server
from curation.teachers.session import Bill, Session, estimate_tokens
from curation.teachers.settings import Teacher
from sources.errors import CurateError

_WRITE_TRIES = 3  # A text is dear, and another can take its place.
_TOP_LOGPROBS = 20
_TEMPLATE_TOKENS = 12  # About what a chat template adds to a prompt.
_SMALLEST_WINDOW = 500
_THINKING_ROOM = (2048, 8192)
_OPTIONAL = ("logprobs", "temperature", "max_tokens")


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Logprobs(msgspec.Struct):
    content: list[replies.Token] | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class _Listed(msgspec.Struct):
    id: str


class _Listing(msgspec.Struct):
    data: list[_Listed]


class ChatServer(Server):
    def __init__(self, teacher: Teacher, url: str, session: Session) -> None:
        self._unsupported: set[str] = set()  # The optional parameters that the server has turned down.
        self._thinking_room = 0  # Tokens for a model that thinks before it answers.
        self._is_model_checked = not teacher.model
        super().__init__(teacher, url, session)

    def write(self, asked: Sequence[Prompt], parse: Callable[[str], Any], title: str) -> list[Any]:
        """For each prompt, what `parse` makes of the reply, or `Failed`. `parse` gives None for a malformed one."""
        return self._map(lambda prompt: self._complete(prompt, lambda text, _: parse(text), _WRITE_TRIES), asked, title)

    def _orders(self, case: Case) -> list[list[str]]:
        return [case.question.keys, turned(case.question)]

    def _read_once(self, case: Case, order: list[str]) -> dict[str, float] | Failed:
        prompt, options = prompts.reading(case, order)
        return self._complete(prompt, partial(replies.probabilities, options), READ_TRIES)

    def _complete(self, prompt: Prompt, parse: Callable[[str, list[replies.Token]], Any], tries: int) -> Any:
        def send(last: Fault | None) -> Any:
            # At temperature 0 the same prompt would bring the same bad reply.
            choice = self._post(
                prompt.reminded() if last else prompt, was_cut=bool(last and last.reason == answers.CUT_OFF)
            )
            text = replies.without_thoughts(self._connection.without_key(choice.message.content or ""))
            if choice.message.refusal or choice.finish_reason == "content_filter" or replies.is_refusal(text):
                raise Fault(answers.REFUSED, text)
            if choice.finish_reason == "length" and prompt.is_list:
                text = text.rpartition("\n")[0]
            elif choice.finish_reason in ("length", "abort", "error"):
                raise Fault(answers.CUT_OFF, text)
            answer = parse(text, (choice.logprobs and choice.logprobs.content) or [])
            if answer is None:
                raise Fault(answers.MALFORMED, text)
            return answer

        expected = Bill(_input_tokens(prompt), prompt.expected_tokens)
        return self._ask((prompt.messages, prompt.draw), expected, send, tries)

    def _post(self, prompt: Prompt, was_cut: bool) -> _Choice:
        self._check_model()
        while True:
            thinking_room, left_out = self._thinking_room, set(self._unsupported)
            room = prompt.most_tokens * (2 if was_cut else 1) + thinking_room
            try:
                choice = self._post_once(prompt, room, left_out)
            except Fault as fault:
                named = {name for name in _OPTIONAL if name in fault.said} - left_out
                if fault.reason != answers.NOT_ACCEPTED or not named:
                    raise
                self._unsupported |= named
                continue
            is_still_thinking = choice.finish_reason == "length" and not replies.without_thoughts(
                choice.message.content or ""
            )
            more = next((more for more in _THINKING_ROOM if more > thinking_room), None)
            if not is_still_thinking or more is None:
                return choice
            self._session.count_failure(answers.CUT_OFF)
            self._thinking_room = max(self._thinking_room, more)

    def _post_once(self, prompt: Prompt, room: int, left_out: set[str]) -> _Choice:
        body: dict[str, Any] = {"model": self.name, "messages": prompt.messages}
        body["max_completion_tokens" if "max_tokens" in left_out else "max_tokens"] = room
        if "temperature" not in left_out:
            body["temperature"] = prompt.temperature
        if prompt.wants_probabilities and "logprobs" not in left_out:
            body |= {"logprobs": True, "top_logprobs": _TOP_LOGPROBS}
        bill = Bill(_input_tokens(prompt), room)
        with self._spending(bill):
            # The library's typed call would spend more time on checking the request than on sending it.
            completion = self._decoded(partial(self._client.post, "chat/completions", body=body), _Completion)
            counted = completion.usage or _Usage()
            written = "".join(choice.message.content or "" for choice in completion.choices)
            bill.input_tokens = counted.prompt_tokens or bill.input_tokens
            bill.output_tokens = counted.completion_tokens or estimate_tokens(written)
        if not completion.choices:
            raise Fault(answers.MALFORMED)
        # Ollama cuts a long prompt without a word. No tokeniser makes fewer tokens than there are words.
        words = sum(len(message["content"].split()) for message in prompt.messages)
        if _SMALLEST_WINDOW <= (counted.prompt_tokens or 0) < words:
            raise Fault(answers.TOO_LONG, "the server read only part of the prompt")
        return completion.choices[0]

    def _models(self) -> list[Model]:
        return [Model(model.id) for model in self._decoded(partial(self._client.get, "models"), _Listing).data]

    def _check_model(self) -> None:
        """A server with one model, such as llama.cpp, answers to any name, and rows would record the wrong one."""
        with self._lock:
            if self._is_model_checked:
                return
            try:
                offered = [model.name for model in self._models()]
            except (Fault, CurateError):  # A key may be allowed to chat, but not to list.
                offered = []
            if (
                len(offered) == 1
                and _bare(self.name) not in _bare(offered[0])
                and _bare(offered[0]) not in _bare(self.name)
            ):
                raise CurateError(f"{self._connection.url} offers only the model {offered[0]!r}, not {self.name!r}.")
            self._is_model_checked = True

    @cached_property
    def _client(self) -> openai.OpenAI:
        http = self._connection.http  # It adds the real key.
        return openai.OpenAI(
            base_url=self._connection.url, api_key="-", max_retries=0, http_client=http, timeout=http.timeout
        )

    def _decoded(self, call: Callable[..., httpx2.Response], shape: Any) -> Any:
        try:
            content = call(cast_to=httpx2.Response).content
        except openai.APIStatusError as error:
            raise self._connection.fault(error.status_code, error.body, error.response.headers) from None
        except openai.APIConnectionError as error:
            raise self._connection.broken(error.__cause__) from None
        try:
            return msgspec.json.decode(content, type=shape)
        except (ValueError, RecursionError):
            raise Fault(answers.MALFORMED, self._connection.without_key(content.decode(errors="replace"))) from None


def _input_tokens(prompt: Prompt) -> int:
    return _TEMPLATE_TOKENS + sum(estimate_tokens(message["content"]) for message in prompt.messages)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
