"""A task, as a user describes it for `curate write`."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from curation.teachers.prompts import option_names
from sources.errors import CurateError
from sources.record import Choice, Noul, Question, Score

_Text = Annotated[str, msgspec.Meta(pattern=r"\S")]
_SIDES = {"yes": "true", "true": "true", "no": "false", "false": "false"}


class Example(msgspec.Struct, forbid_unknown_fields=True):
    text: _Text
    label: str | bool | int


class Task(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    description: _Text | None = None  # What the texts are, such as "Messages to a bank's support desk".
    question: _Text | None = None
    options: list[_Text] | dict[_Text, str] = []  # Names, or descriptions by name.
    levels: list[_Text] = []  # From lowest to highest. With neither options nor levels, the answer is yes or no.
    examples: list[Example] = []
    subjects: list[_Text] = []  # Default: the teacher plans them.
    words: Annotated[int, msgspec.Meta(ge=3, le=2000)] | None = None  # A text's usual length.

    def __post_init__(self) -> None:
        if self.options and self.levels:
            raise ValueError("it takes options or levels, not both")
        if not (self.options or self.levels or self.question):
            raise ValueError("it needs options, levels, or a question whose answer is yes or no")
        names = [name.casefold() for name in self.options or self.levels]
        if len(set(names)) < len(names):
            raise ValueError("it names one option twice")
        for example in self.examples:
            self.key_of(example)
        self.asked()

    def asked(self) -> Question:
        if self.levels:
            return Score(instructions=self.question or "Which level fits?", criteria=list(self.levels))
        wording = self.question or "Which label fits?"
        described = self.options if isinstance(self.options, dict) else dict.fromkeys(self.options, "")
        if described and {_SIDES.get(name.casefold()) for name in described} != {"true", "false"}:
            return Choice(instructions=wording, criteria={name: text or None for name, text in described.items()})
        sides = {_SIDES[name.casefold()]: text for name, text in described.items() if text}
        return msgspec.convert({"type": "noul", "instructions": wording, "criteria": sides or None}, Noul)

    def key_of(self, example: Example) -> str:
        names = option_names(self.asked())
        keys = {key.casefold(): key for key in names} | {name.casefold(): key for key, name in names.items()}
        if (label := str(example.label).casefold()) not in keys:
            raise ValueError(f"an example's label, {example.label!r}, is not one of {', '.join(names.values())[:200]}")
        return keys[label]


def read_task(spec: Task | Mapping[str, Any] | Path | str) -> Task:
    """A task from a TOML or JSON file, or from the same keys in a dictionary."""
    if isinstance(spec, Task):
        return spec
    try:
        if isinstance(spec, Mapping):
            return msgspec.convert(spec, Task)
        if not Path(spec).is_file():
            raise CurateError(f"There is no file {str(spec)[:200]!r}. `curate write --help` shows what a task holds.")
        text = Path(spec).read_text("utf-8-sig")
        is_json = Path(spec).suffix.lower() == ".json"
        return msgspec.convert(msgspec.json.decode(text) if is_json else tomllib.loads(text), Task)
    except ValueError as fault:
        name = "The task" if isinstance(spec, Mapping) else spec
        raise CurateError(f"{name} is not a valid task: {fault}. `curate write --help` shows one.") from None
