"""When two records have the same text, and ask the same."""

import unicodedata
from hashlib import blake2b

import msgspec

from sources.layouts import bare
from sources.record import Question, Record, as_text

_encode_sorted = msgspec.json.Encoder(order="sorted").encode


def compared_text(record: Record) -> str:
    """What records are compared by: the state out of its wrapping, or where that is blank, the questions."""
    state = record.state if isinstance(record.state, str) else bare(record.state)
    return (as_text(state).strip() if state else "") or " ".join(record.texts())


def folded(text: str) -> str:
    """Two texts are the same if this is equal. Punctuation stays, since a sign or a point can change a label."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def wording(question: Question) -> bytes:
    """A question without its answer, whatever the order of its options."""
    return _encode_sorted([question.instructions, question.options])


def asked(record: Record) -> list[bytes]:
    return [wording(question) for question in record.questions.values()]


def identity(record: Record) -> bytes:
    """Equal for records with the same text, the same questions and the same labels."""
    answers = [str(question.answer).encode() for question in record.questions.values()]
    parts = [folded(compared_text(record)).encode(errors="replace"), *asked(record), *answers]
    return blake2b(b"\n".join(parts), digest_size=16).digest()
