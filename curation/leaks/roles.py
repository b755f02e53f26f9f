"""What a field of a benchmark's row is, as far as its name tells."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


class Role(IntEnum):
    """From the surest sign of a leak to the weakest."""

    QUESTION = 0  # Or the state, or a passage. A leak by itself, however short.
    PROMPT = 1  # As QUESTION, but beside a question it is more likely an instruction.
    FIELD = 2  # Of no known kind. A leak by itself if its column holds sentences.
    ANSWER = 3  # Or a note. A leak by itself only if it is long. One question may have many.
    OPTION = 4  # Or a detail of a state. As ANSWER, but other options make another question.
    LIST = 5  # Options together, which are often drawn from one pool, or a mere name. The last resort.


class Field(NamedTuple):
    role: Role
    column: str  # Its path in the row.
    is_partial: bool = False  # A stem without its options, or prose without its code.
    has_code: bool = False
    is_guess: bool = False  # Taken for the question by its place or its length, and not by its name.


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


IDS = ("id", "_id", "uid", "uuid", "item_id", "task_id", "question_id", "qid")
UNSEEN = _words("_meta meta metadata provenance url license licence split group role from family") | set(IDS)

_QUESTIONS = _words(
    "question questions q state text input inputs problem query passage context ctx premise body document content "
    "sentence article stem goal story paragraph turns"
)
_ASKING = _words("question problem query")
_PROMPTS = _words("instruction instructions prompt prompts template")
_OPTIONS = _words("choice choices option options ending endings distractor distractors criteria sol scores")
_ANSWERS = _words(
    "answer answers label labels expected target targets output outputs response responses completion solution "
    "solutions explanation rationale reference gold chosen rejected candidate candidates prediction test tests code "
    "system subject category topic type domain genre"
)
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_OPTION_LETTER = re.compile(r"(op)?[a-j]", re.IGNORECASE)


@lru_cache(1024)
def role_of(key: str) -> Role | None:
    """None for a field that says where the item came from, which no model is shown."""
    if key.lower() in UNSEEN:
        return None
    parts = [part.lower() for part in _NAME_PARTS.findall(key)]
    words = {part for part in parts if not part.isdigit()}
    if parts and parts[-1] in _ASKING:  # As in test_question.
        return Role.QUESTION
    is_numbered = bool(parts) and len(parts[-1]) == 1
    if words & _OPTIONS or _OPTION_LETTER.fullmatch(key) or (is_numbered and "answer" in words):
        return Role.OPTION
    if words & _ANSWERS:
        return Role.ANSWER
    if words & _PROMPTS:
        return Role.PROMPT
    return Role.QUESTION if words and words <= _QUESTIONS else Role.FIELD
