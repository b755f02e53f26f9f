"""A decision model behind the System One API."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import msgspec
import pydantic
import typesafe_sdk as sdk

from curation.teachers import answers
from curation.teachers.answers import Case, Failed, turned
from curation.teachers.connection import Fault
from curation.teachers.server import READ_TRIES, Model, Server
from curation.teachers.session import Bill, estimate_tokens
from sources.record import as_text

PATH = "/v1/systemone"
_QUESTION = "decision"
_ROUNDING = 0.02  # How far from 1 a server's probabilities may add up.


class _Answer(pydantic.BaseModel):
    noul: float | None = None
    probabilities: dict[str, float] = {}


class _Response(pydantic.BaseModel):
    answers: dict[str, _Answer]
    usage: sdk.Usage | None = None


class SystemOneServer(Server):
    def _orders(self, case: Case) -> list[list[str]]:
        # In this API, only a choice's options can be listed in another order.
        question = case.question
        return [question.keys, turned(question)] if question.type == "choice" else [question.keys]

    def _read_once(self, case: Case, order: list[str]) -> dict[str, float] | Failed:
        question = case.question
        criteria = {key: question.options[key] for key in order} if question.type == "choice" else question.criteria
        asked = {"type": question.type, "instructions": question.instructions}
        request = (case.state, asked | ({"criteria": criteria} if criteria else {}))
        tokens = estimate_tokens(msgspec.json.encode(request).decode())

        def send(_: Fault | None) -> dict[str, float]:
            bill = Bill(tokens, 0)
            with self._spending(bill):
                ask = partial(self._client.system_one, request[0], {_QUESTION: request[1]}, model=self.name)
                response: _Response = self._called(partial(ask, response_model=_Response))
                if response.usage:
                    bill.input_tokens = response.usage.input_tokens or tokens
                    bill.output_tokens = response.usage.output_tokens or 0
            return _probabilities(response.answers.get(_QUESTION, _Answer()), order)

        return self._ask(request, Bill(tokens, 0), send, READ_TRIES)

    def _models(self) -> list[Model]:
        listed = self._called(self._client.models.list).models
        return [Model(model.name, f"{model.release_date} {model.description}") for model in listed]

    @cached_property
    def _client(self) -> sdk.TypeSafeClient:
        return sdk.TypeSafeClient(
            base_url=self._connection.url.removesuffix(PATH),
            api_key="not-the-key",  # The connection adds the real one.
            retry=sdk.RetryPolicy(max_retries=0),
            http_client=self._connection.http,
            compression=False,  # Not every server of this API reads zstd.
        )

    def _called(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except sdk.TypeSafeAPIResponseValidationError as error:
            raise Fault(answers.MALFORMED, self._connection.without_key(as_text(error.body))) from None
        except sdk.TypeSafeAPIError as error:
            raise self._connection.fault(error.status, error.body, error.headers) from None
        except sdk.TypeSafeAPIConnectionError as error:
            raise self._connection.broken(error.__cause__) from None
        except sdk.TypeSafeError as error:
            raise Fault(answers.NOT_ACCEPTED, str(error)) from None


def _probabilities(answer: _Answer, keys: list[str]) -> dict[str, float]:
    given = answer.probabilities if answer.noul is None else {"false": 1 - answer.noul, "true": answer.noul}
    total = sum(given.values())
    if given.keys() != set(keys) or not abs(total - 1) <= _ROUNDING or min(given.values()) < 0:
        raise Fault(answers.MALFORMED, "its probabilities do not fit the options")
    return {key: given[key] / total for key in keys}
