"""When two records say the same thing, and when they disagree."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from sources.layouts import bare
from sources.record import Record, as_text


@dataclass(frozen=True)
class Conflict:
    """One question about one state, with different labels."""

    text: str
    labels: dict[int, str]  # By each record's place in the list that was searched.


def compared_text(record: Record) -> str:
    """What records are compared by: the state out of its wrapping, or where that is blank, the questions."""
    state = bare(record.state)
    return (as_text(state).strip() if state else "") or " ".join(record.texts())


def folded(text: str) -> str:
    """A text without its letter case, spacing and punctuation."""
    return " ".join(re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())) or text.strip()


def asked(record: Record) -> list[bytes]:
    """Each question without its answer, whatever the order of its options."""
    return [msgspec.json.encode([q.instructions, q.options], order="sorted") for q in record.questions.values()]


def find_conflicts(records: Sequence[Record]) -> list[Conflict]:
    answers: dict[tuple[str, bytes], dict[int, str]] = defaultdict(dict)
    for index, record in enumerate(records):
        # Punctuation stays, since a sign or a decimal point can rightly change a label.
        state = " ".join(compared_text(record).casefold().split())
        for key, question in zip(asked(record), record.questions.values(), strict=True):
            if question.answer is not None:
                answers[state, key][index] = question.answer
    disputed = (labels for labels in answers.values() if len(set(labels.values())) > 1)
    return [Conflict(compared_text(records[min(labels)]), labels) for labels in disputed]
