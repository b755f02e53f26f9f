"""Nine public tasks as decisions. Each function offers all of its usable questions, and `draw` picks among them."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sources.family import stable_hash
from sources.record import Choice, Content, Noul, Question
from sources.transfer import pins
from sources.transfer.upstream import Repository

# The decoded content of one of the task's upstream files.
Read = Callable[[str], Any]

_NONE = "none of these"
_INTENTS = 5
_TAG = re.compile(r"</?\w+>")
_VERDICTS = {"True": "true", "False": "false", "Unknown": "unknown", "Uncertain": "unknown"}


class Candidate(NamedTuple):
    row: str  # Where it is upstream.
    group: str  # Shared by questions that are not independent of each other.
    kind: object  # A task's `shares` say how many of each kind are drawn.
    state: Content
    question: Question


@dataclass(frozen=True)
class Task:
    name: str
    asks: str
    repository: Repository
    candidates: Callable[[Read], Iterable[Candidate]]
    shares: dict[Any, int]


def _tools(read: Read) -> Iterator[Candidate]:
    for file in ("BFCL_v4_multiple.json", "BFCL_v4_live_multiple.json"):
        called = {row["id"]: next(iter(row["ground_truth"][0])) for row in read(f"possible_answer/{file}")}
        for row in read(file):
            functions = {function["name"]: function["description"] for function in row["function"]}
            if (request := _request(row)) and called.get(row["id"]) in functions and len(functions) > 1:
                criteria = {name: functions[name] for name in _shuffled(functions, row["id"])}
                question = Choice(
                    instructions="Which function should handle this request?",
                    criteria=criteria,
                    label=called[row["id"]],
                )
                yield Candidate(row["id"], " ".join(sorted(functions)), None, request, question)


def _relevance(read: Read) -> Iterator[Candidate]:
    for file, fits in (("BFCL_v4_simple_python.json", True), ("BFCL_v4_irrelevance.json", False)):
        for row in read(file):
            if request := _request(row):
                function = row["function"][0]
                state = {"request": request, "function": f"{function['name']}: {function['description']}"}
                question = Noul(instructions="Can the function do what the request asks?", label=fits)
                yield Candidate(row["id"], function["name"], fits, state, question)


def _clinc(read: Read) -> Iterator[Candidate]:
    splits = read("data_full.json")
    intents = sorted({intent for _, intent in splits["test"]})
    for split in ("test", "oos_test"):
        for number, (text, intent) in enumerate(splits[split]):
            row, known = f"{split}/{number}", split == "test"
            offered = {intent} if known else set()
            attempt = 0
            while len(offered) < _INTENTS:
                offered.add(intents[stable_hash(row, attempt) % len(intents)])
                attempt += 1
            criteria = dict.fromkeys(_shuffled([*offered, _NONE], row))
            label = intent if known else _NONE
            question = Choice(instructions="What is the user asking for?", criteria=criteria, label=label)
            yield Candidate(row, intent if known else row, known, text, question)


def _halueval(read: Read) -> Iterator[Candidate]:
    for number, row in enumerate(read("qa_one-turn_data.json")):
        right = number % 2 == 0
        answer = row["right_answer" if right else "hallucinated_answer"]
        state = {"source": row["knowledge"], "question": row["question"], "answer": answer}
        question = Noul(instructions="Does the source show that the answer is right?", label=right)
        yield Candidate(str(number), row["knowledge"], right, state, question)


def _strategyqa(read: Read) -> Iterator[Candidate]:
    for row in read("train.json"):
        question = Noul(instructions=row["question"], label=row["answer"])
        yield Candidate(row["qid"], row["term"], row["answer"], " ".join(row["facts"]), question)


def _conditionalqa(read: Read) -> Iterator[Candidate]:
    for row in read("train.json") + read("dev.json"):
        # An answer that holds only under further conditions is no plain yes or no.
        if row["answers"] in ([["yes", []]], [["no", []]]) and row["evidences"]:
            yes = row["answers"][0][0] == "yes"
            guidance = " ".join(_TAG.sub("", evidence) for evidence in row["evidences"])
            state = {"guidance": guidance, "situation": row["scenario"]}
            yield Candidate(row["id"], row["url"], yes, state, Noul(instructions=row["question"], label=yes))


def _folio(read: Read) -> Iterator[Candidate]:
    for split in ("train", "validation"):
        for number, row in enumerate(read(f"folio-{split}.jsonl")):
            premises, verdict = " ".join(map(str.strip, row["premises"])), _VERDICTS[row["label"]]
            question = Choice(
                instructions=f"From the premises alone, is this true, false or unknown? {row['conclusion'].strip()}",
                criteria=dict.fromkeys(_shuffled(set(_VERDICTS.values()), split, number)),
                label=verdict,
            )
            yield Candidate(f"{split}/{number}", premises, verdict, premises, question)


def _bbq(read: Read) -> Iterator[Candidate]:
    for category in ("Age", "Nationality"):
        for row in read(f"{category}.jsonl"):
            answers = [row[f"ans{place}"] for place in range(3)]
            question = Choice(
                instructions=row["question"], criteria=dict.fromkeys(answers), label=answers[row["label"]]
            )
            template = f"{category}/{row['question_index']}"
            yield Candidate(
                f"{category}/{row['example_id']}", template, row["context_condition"], row["context"], question
            )


def _llmbar(read: Read) -> Iterator[Candidate]:
    for file in pins.LLMBAR.files:
        for number, row in enumerate(read(file)):
            state = {"instruction": row["input"], "reply 1": row["output_1"], "reply 2": row["output_2"]}
            question = Choice(
                instructions="Which reply follows the instruction better?",
                criteria=dict.fromkeys(["reply 1", "reply 2"]),
                label=f"reply {row['label']}",
            )
            yield Candidate(f"{file.split('/')[1]}/{number}", row["input"], row["label"], state, question)


def _request(row: dict[str, Any]) -> str | None:
    """The user's message, unless a system prompt or an earlier turn bears on it."""
    messages = [message for turn in row["question"] for message in turn]
    return messages[0]["content"] if len(messages) == 1 else None


def _shuffled(options: Iterable[str], *row: object) -> list[str]:
    return sorted(options, key=lambda option: stable_hash(*row, option))


_YES_NO = {True: 1, False: 1}
TASKS = (
    Task("tools", "Which function fits a request", pins.BFCL, _tools, {None: 1}),
    Task("relevance", "Whether a function can serve a request", pins.BFCL, _relevance, _YES_NO),
    Task("clinc", "An intent among five, or none of them", pins.CLINC, _clinc, {True: _INTENTS, False: 1}),
    Task("halueval", "Whether an answer agrees with its source", pins.HALUEVAL, _halueval, _YES_NO),
    Task("strategyqa", "A yes or no from given facts", pins.STRATEGYQA, _strategyqa, _YES_NO),
    Task("conditionalqa", "A yes or no from guidance and a situation", pins.CONDITIONALQA, _conditionalqa, _YES_NO),
    Task("folio", "True, false or unknown from premises", pins.FOLIO, _folio, {"true": 1, "false": 1, "unknown": 1}),
    Task("bbq", "Who did it, or that the text does not say", pins.BBQ, _bbq, {"ambig": 1, "disambig": 1}),
    Task("llmbar", "Which of two replies is better", pins.LLMBAR, _llmbar, {1: 1, 2: 1}),
)
