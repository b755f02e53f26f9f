"""Restate groups of records in another register, and keep a rewrite only where its labels still hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import msgspec

from curation.teachers import prompts, provenance, replies
from curation.teachers.answers import Failed, Reader
from curation.teachers.checking import second_reading
from curation.teachers.facts import Facts
from curation.teachers.prompts import Prompt
from curation.teachers.results import Mark
from sources.layouts import bare
from sources.record import Record, as_text

if TYPE_CHECKING:
    from curation.teachers.chat import ChatServer

UNCHANGED = "the text was not changed"
NO_TEXT = "the state has no text"
TWINS_ALIKE = "two different records became one text"


@dataclass
class Attempt:
    """One group on its way. It passes or fails whole, so that a rewritten record never has a plain twin."""

    originals: list[Record]
    register: str
    rewritten: list[Record] = field(default_factory=list)
    fault: str | None = None


def rewrite(writer: "ChatServer", reader: Reader, attempts: Sequence[Attempt], what: str, dry_run: bool) -> None:
    """Fill in each attempt. Nothing more is asked about a group once one of its records has failed."""
    mark = Mark("rewritten", (writer.name,), prompts.REWRITE_VERSION, reader.name)
    for attempt in attempts:
        if not all(any(map(str.isalnum, plain_text(record))) for record in attempt.originals):
            attempt.fault = NO_TEXT
    # The first record goes ahead, and its rewrite is the pattern for the others, so that twins stay twins.
    for part, title in ((slice(1), f"Rewriting {what}"), (slice(1, None), f"Rewriting the twins of {what}")):
        due = [(attempt, record) for attempt in attempts if not attempt.fault for record in attempt.originals[part]]
        texts = writer.write([_prompt(attempt, record) for attempt, record in due], replies.text, title)
        for (attempt, record), text in zip(due, texts, strict=True):
            if isinstance(text, Failed) and dry_run:
                text = plain_text(record)  # It stands in for the rewrite, so that the later requests are counted.
            elif fault := _fault(attempt, record, text):
                attempt.fault = attempt.fault or fault
                continue
            changed = msgspec.structs.replace(record, state=text, meta=record.meta | {"rewritten_as": attempt.register})
            attempt.rewritten.append(provenance.marked(changed, mark))
    due = [(attempt, record) for attempt in attempts if not attempt.fault for record in attempt.rewritten]
    faults = second_reading(reader, [record for _, record in due], f"Checking the rewrites of {what}")
    for (attempt, _), fault in zip(due, faults, strict=True):
        attempt.fault = attempt.fault or fault


def plain_text(record: Record) -> str:
    """A state as lines of text. Its rewrite is one text, whatever the original's fields."""
    return "\n".join(_lines(bare(record.state), ""))


def _lines(value: Any, indent: str) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield as_text(value)
        return
    named = [(f"{key}:", each) for key, each in value.items()] if isinstance(value, dict) else [("-", v) for v in value]
    for name, each in named:
        if each and isinstance(each, dict | list):
            yield indent + name
            yield from _lines(each, indent + "  ")
        else:
            yield f"{indent}{name} {as_text(each)}"


def _prompt(attempt: Attempt, record: Record) -> Prompt:
    text = plain_text(record)
    twin = (plain_text(attempt.originals[0]), plain_text(attempt.rewritten[0])) if attempt.rewritten else None
    return prompts.rewriting(text, attempt.register, Facts(record, text).names, twin)


def _fault(attempt: Attempt, record: Record, text: str | Failed) -> str | None:
    if isinstance(text, Failed):
        return text.reason
    original = plain_text(record)
    if text.casefold().split() == original.casefold().split():
        return UNCHANGED
    earlier = zip(attempt.originals, attempt.rewritten, strict=False)
    if any(after.state == text and before.state != record.state for before, after in earlier):
        return TWINS_ALIKE
    return Facts(record, original).fault(text)
