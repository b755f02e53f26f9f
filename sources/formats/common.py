"""What the formats of one question a row share."""

from collections.abc import Callable, Iterator
from typing import Any

from sources.record import Question, Record

# Told each thing that a format cannot hold, as it is left out or changed.
Lose = Callable[[str], None]

# The name of the only question in a row that does not name it.
ONLY_QUESTION = "decision"


def single_questions(record: Record, number: int, lose: Lose) -> Iterator[tuple[str, Question]]:
    """Each question of the `number`-th record, under an id for its row."""
    stem = str(record.meta.get("id", number))
    if len(record.questions) > 1:
        lose("records of several questions, which become a row a question")
    elif ONLY_QUESTION not in record.questions:
        lose("question ids")
    if record.extra:
        lose("keys that Kev's format does not define")
    for name, question in record.questions.items():
        if question.extra:
            lose("keys that Kev's format does not define")
        if question.src:
            lose("`src`")
        yield (stem if len(record.questions) == 1 else f"{stem}/{name}"), question


def asked(question: Question) -> dict[str, Any]:
    """A question without its answer."""
    criteria = {} if question.criteria is None else {"criteria": question.criteria}
    return {"type": question.type, "instructions": question.instructions, **criteria}
