"""The System One API's requests as records, and answers as its replies."""

from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from curation.deciders.results import Answer
from sources.record import Content, Question, Record

MOST_QUESTIONS, MOST_OPTIONS = 100, 2000  # In one request.


class _Question(msgspec.Struct, omit_defaults=True):
    type: Literal["noul", "choice", "score"]
    instructions: Content | None = None
    criteria: Any = None


class _Request(msgspec.Struct):
    state: Content
    questions: Annotated[dict[str, _Question], msgspec.Meta(min_length=1, max_length=MOST_QUESTIONS)]
    model: str | None = None  # Any name is accepted, since there is one model.
    assets: dict[str, Any] | None = None


def as_record(body: Any) -> Record:
    """Raises `ValueError`, with the path of the fault."""
    request = msgspec.convert(body, _Request)
    if request.assets:
        raise ValueError("this model reads text, and takes no assets")
    questions = {
        name: {"type": each.type, "instructions": each.instructions or "", "criteria": each.criteria}
        for name, each in request.questions.items()
    }
    record = Record.from_json({"state": request.state, "questions": questions})
    if sum(len(question.options) for question in record.questions.values()) > MOST_OPTIONS:
        raise ValueError(f"a request takes at most {MOST_OPTIONS:,} options in all")
    return record


def reply(model: str, record: Record, answers: dict[str, Answer], tokens: int) -> dict[str, Any]:
    return {
        "model": model,
        "answers": {name: _reply(question, answers[name]) for name, question in record.questions.items()},
        "usage": {"input_tokens": tokens, "output_tokens": 0},
    }


def _reply(question: Question, answer: Answer) -> dict[str, Any]:
    probabilities, count = answer.probabilities, len(answer.probabilities)
    given = {"type": question.type} | ({"cut": True} if answer.cut else {})
    if question.type == "noul":
        return given | {"noul": probabilities["true"]}
    if question.type == "choice":
        confidence = (answer.confidence - 1 / count) / (1 - 1 / count)
        return given | {"choice": answer.answer, "probabilities": probabilities, "confidence": max(0.0, confidence)}
    levels, shares = np.arange(count), np.array([*probabilities.values()])
    spread = shares @ np.abs(levels - shares.argmax()) / np.abs(levels - levels.mean()).mean()
    return given | {
        "score": float(shares @ levels),
        "legend": {key: "" if level is None else level for key, level in question.options.items()},
        "probabilities": probabilities,
        "confidence": max(0.0, 1 - float(spread)),
    }
