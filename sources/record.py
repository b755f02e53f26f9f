"""The one record type: a state, and questions about it, as in Kev's JSONL."""

from collections.abc import Iterator
from math import isfinite
from typing import Any, ClassVar, Literal

import msgspec

MAX_OPTIONS = 255
MAX_LEVELS = 10
MAX_QUESTIONS = 1000
MAX_NESTING = 32
_LINE_BREAKS = [(mark.encode(), b"\\u%04x" % ord(mark)) for mark in "\x85\u2028\u2029"]

Content = str | dict[str, Any] | list[Any]


class _Question(msgspec.Struct, tag_field="type", kw_only=True, omit_defaults=True):
    type: ClassVar[str]

    instructions: Content
    src: str | None = None
    target: dict[str, float] | None = None
    extra: dict[str, Any] = {}  # Keys that the format does not define, kept for writing back.

    @property
    def options(self) -> dict[str, Any]:
        """Each option's description (text, JSON or None) by probability key, in the order shown."""
        raise NotImplementedError

    @property
    def answer(self) -> str | None:
        """The label as a probability key, or None if the question is unlabelled."""
        raise NotImplementedError

    @property
    def keys(self) -> list[str]:
        return list(self.options)

    @property
    def distribution(self) -> list[float]:
        """What to train towards, in the order of `keys`: the soft target if there is one, else the label."""
        weights = self.target or {str(self.answer): 1.0}
        total = sum(weights.values())
        return [weights.get(key, 0.0) / total for key in self.options]

    def _likeliest(self) -> str:
        """What stands for the label of a question that has only a soft target. Kev's format requires one."""
        target = self.target or {}
        return max(self.options, key=lambda key: target.get(key, 0.0))

    def _check(self, most: int) -> None:
        options = self.options
        if not 2 <= len(options) <= most:
            raise ValueError(f"a {self.type} question takes 2 to {most} options, not {len(options)}")
        if self.answer is not None and self.answer not in options:
            raise ValueError(f"the label {self.answer!r} is not one of the options ({', '.join(options)[:200]})")
        if self.target is not None:
            if strays := self.target.keys() - options.keys():
                raise ValueError(f"the target names {min(strays)!r}, which is not an option")
            weights = self.target.values()
            if not (isfinite(sum(weights)) and sum(weights) > 0 and min(weights) >= 0):
                raise ValueError("a target's weights must be finite, none negative and not all zero")


class Noul(_Question, tag="noul", kw_only=True):
    """Yes or no."""

    type: ClassVar[str] = "noul"

    criteria: dict[Literal["false", "true"], Any] | None = None
    label: bool | None = None

    def __post_init__(self) -> None:
        self._check(2)
        if self.label is None and self.target:
            self.label = self._likeliest() == "true"

    @property
    def options(self) -> dict[str, Any]:
        described = self.criteria or {}
        return {"false": described.get("false"), "true": described.get("true")}

    @property
    def answer(self) -> str | None:
        return None if self.label is None else str(self.label).lower()


class Choice(_Question, tag="choice", kw_only=True):
    """One of several named options."""

    type: ClassVar[str] = "choice"

    criteria: dict[str, Any]
    label: str | None = None

    def __post_init__(self) -> None:
        self._check(MAX_OPTIONS)
        if self.label is None and self.target:
            self.label = self._likeliest()

    @property
    def options(self) -> dict[str, Any]:
        return self.criteria

    @property
    def answer(self) -> str | None:
        return self.label


class Score(_Question, tag="score", kw_only=True):
    """One of several ordered levels, lowest first."""

    type: ClassVar[str] = "score"

    criteria: list[Any]
    label: int | None = None

    def __post_init__(self) -> None:
        self._check(MAX_LEVELS)
        if self.label is None and self.target:
            self.label = int(self._likeliest())

    @property
    def options(self) -> dict[str, Any]:
        return {str(level): description for level, description in enumerate(self.criteria)}

    @property
    def answer(self) -> str | None:
        return None if self.label is None else str(self.label)


Question = Noul | Choice | Score
_QUESTION_KEYS = ("type", "instructions", "criteria", "label", "src", "target")
_RECORD_KEYS = ("state", "questions", "_meta")


class Record(msgspec.Struct, omit_defaults=True):
    state: Content
    questions: dict[str, Question]
    meta: dict[str, Any] = msgspec.field(default_factory=dict, name="_meta")
    extra: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if not self.questions:
            raise ValueError("a record needs at least one question")
        if len(self.questions) > MAX_QUESTIONS:
            raise ValueError(f"a record takes at most {MAX_QUESTIONS:,} questions, not {len(self.questions):,}")

    @property
    def family(self) -> str:
        return str(self.meta.get("source") or "unnamed")

    @property
    def group(self) -> str:
        """The unit of splitting and of error bars. A record that names none is grouped by its state."""
        group = self.meta.get("group_id")
        return as_text(self.state) if group in (None, "") else str(group)

    def texts(self) -> Iterator[str]:
        """Every text that a model would see: the state, then each question's instructions and options."""
        yield as_text(self.state)
        for question in self.questions.values():
            yield as_text(question.instructions)
            for key, description in question.options.items():
                yield key if description is None else f"{key}: {as_text(description)}"

    @classmethod
    def from_json(cls, row: Any) -> "Record":
        """Validate a decoded Kev row. Raises `ValueError` with the path of the fault."""
        if _deeper_than(row, MAX_NESTING):
            raise ValueError(f"the record is nested more than {MAX_NESTING} deep")
        row = _gather_extra(row, _RECORD_KEYS)
        if isinstance(row, dict) and isinstance(row.get("questions"), dict):
            row["questions"] = {name: _gather_extra(q, _QUESTION_KEYS) for name, q in row["questions"].items()}
        return msgspec.convert(row, cls)

    def to_json(self) -> dict[str, Any]:
        row = _spread_extra(msgspec.to_builtins(self), _RECORD_KEYS)
        row["questions"] = {name: _spread_extra(q, _QUESTION_KEYS) for name, q in row["questions"].items()}
        return row

    def to_line(self) -> bytes:
        # Without these keys, the fields are already in the format's order.
        is_plain = not self.extra and not any(q.extra or q.src or q.target for q in self.questions.values())
        return json_line(self if is_plain else self.to_json())


def json_line(row: Any) -> bytes:
    """A row as a line that stays whole under `str.splitlines`, which Kev's trainer reads with."""
    line = msgspec.json.encode(row)
    if not line.isascii():
        for raw, escaped in _LINE_BREAKS:
            line = line.replace(raw, escaped)
    return line + b"\n"


def as_text(content: Any) -> str:
    """A state, instruction or description as a model reads it: text as it is, anything else as JSON."""
    if isinstance(content, str):
        return content
    return msgspec.json.format(msgspec.json.encode(content), indent=0).decode()


def _gather_extra(row: Any, known: tuple[str, ...]) -> Any:
    if not isinstance(row, dict):
        return row
    # An explicit null, or an empty `_meta`, reads as an absent key and is written back as it came.
    kept = {key: value for key, value in row.items() if key in known and value is not None}
    if kept.get("_meta") == {}:
        del kept["_meta"]
    return kept | {"extra": {key: value for key, value in row.items() if key not in kept}}


def _spread_extra(row: dict[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    extra = row.pop("extra", {})
    whole = extra | row
    return {key: whole[key] for key in (*known, *extra) if key in whole}


def _deeper_than(value: Any, limit: int) -> bool:
    nested = (dict, list)
    level = [value] if isinstance(value, nested) else []
    for _ in range(limit):
        if not level:
            break
        children = (each.values() if isinstance(each, dict) else each for each in level)
        level = [child for siblings in children for child in siblings if isinstance(child, nested)]
    return bool(level)
