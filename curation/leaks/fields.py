"""The texts in a benchmark's row, whatever its layout, each with its role."""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from curation.leaks.roles import UNSEEN, Field, Role, role_of
from curation.leaks.wordings import has_code, prose_of, split_stem

SENTENCE_CHARACTERS = 20  # Anything shorter may be a label.
NAME = re.compile(r"[\w.:/#@~-]+|https?://\S+", re.ASCII)  # Of a file, a page or a thing. Not a text.
_ANSWER_KEY = re.compile(r"[A-J\d]")
PASSAGE_CHARACTERS = 180
_FEWEST_UNNAMED_OPTIONS, _FEW_LINES = 3, 2
_ASSISTANTS = ("system", "assistant", "gpt")

_field = lru_cache(1024)(Field)


class Fields:
    """Gathers one row's texts."""

    __slots__ = ("_spare", "main_text", "options", "texts")

    def __init__(self) -> None:
        self.texts: dict[str, Field] = {}
        self.options: list[str] = []
        self.main_text = ""
        self._spare: list[str] = []  # What could be the question, if none is named.

    def add_row(self, row: dict[str, Any]) -> None:
        if self._add_unnamed_choice(row):
            return
        self._add_members(row, Role.FIELD, "")
        if len(self.options) == 1:  # A row for each option.
            self.texts |= {
                text: field._replace(role=Role.ANSWER)
                for text, field in self.texts.items()
                if field.role == Role.OPTION
            }
            self.options.clear()
        if not self.main_text or self.texts[self.main_text].role > Role.PROMPT:
            self._choose_question()

    def add_decision(self, state: Any, questions: list[dict[str, Any]]) -> None:
        if isinstance(state, str) or _is_chat(state):
            self.add(state, Role.QUESTION, "state")
        else:
            self._note(flatten(state), Role.QUESTION, "state")
            self._add_details(state, "state", is_state=True)
        for question in questions:
            options = question.get("criteria")
            for column, value in (("instructions", question.get("instructions")), ("criteria", options)):
                self._note(flatten(value), Role.OPTION if isinstance(value, str) else Role.LIST, column)
                self._add_details(value, column)
            self._add_details(list(options) if isinstance(options, dict) else None, "criteria")

    def add(self, value: Any, role: Role, column: str) -> None:
        if isinstance(value, str):
            self._add_text(value, role, column)
        elif role == Role.OPTION:
            self._note(flatten(value), Role.LIST, column)
            for option in _options_in(value):
                self._add_text(option, role, column)
        elif _is_chat(value):
            for turn in value:
                spoken = flatten([said for key, said in turn.items() if key not in UNSEEN])
                self._add_text(spoken, Role.ANSWER if _speaker(turn) in _ASSISTANTS else role, column)
        elif isinstance(value, dict | list):
            self._add_structure(value, role, column)
        elif value is not None and role == Role.QUESTION:
            self._note(str(value), role, column)

    def _add_structure(self, value: dict[str, Any] | list[Any], role: Role, column: str) -> None:
        before, options = len(self.texts), len(self.options)
        if isinstance(value, dict):
            self._add_members(value, role, f"{column}.")
        else:
            for element in value:
                if isinstance(element, str | dict | list):
                    self.add(element, role, column)
        added = islice(reversed(self.texts.items()), len(self.texts) - before)
        asks = any(field.role <= Role.FIELD and len(text) >= SENTENCE_CHARACTERS for text, field in added)
        if not asks and len(self.options) == options:
            # Tokens, a grid or a record of short values, which say something only together.
            whole = flatten(value)
            self._note(whole, role if role <= Role.PROMPT else Role.LIST, column)
            if role == Role.FIELD:
                self._spare.append(whole)

    def _add_members(self, members: dict[str, Any], outer: Role, prefix: str) -> None:
        for key, value in members.items():
            if (role := role_of(key)) is not None:
                self.add(value, outer if outer == Role.ANSWER else role, prefix + key)

    def _add_details(self, value: Any, column: str, is_state: bool = False) -> None:
        """Each text inside a decision's structure can also leak without the rest."""
        if isinstance(value, dict):
            for key, child in value.items():
                if (role := role_of(key)) is not None:
                    if is_state and role == Role.QUESTION and isinstance(child, str):
                        self._add_text(child, role, f"{column}.{key}")
                    else:
                        self._add_details(child, f"{column}.{key}" if is_state else column, is_state)
        elif isinstance(value, list):
            for child in value:
                # A line of a state's list is like one sentence of a text.
                if not (is_state and len(value) > _FEW_LINES and len(flatten(child)) < PASSAGE_CHARACTERS):
                    self._add_details(child, column, is_state)
        elif isinstance(value, str):
            self._note(value, Role.OPTION, column, with_code=has_code(value))

    def _add_unnamed_choice(self, row: dict[str, Any]) -> bool:
        """A table with no header, laid out as a question, its options and the key of the right one."""
        if len(row) < _FEWEST_UNNAMED_OPTIONS + 2 or any(role_of(key) != Role.FIELD for key in row):
            return False
        *cells, key = map(flatten, row.values())
        while cells and NAME.fullmatch(cells[0]):
            del cells[0]
        if len(cells) <= _FEWEST_UNNAMED_OPTIONS or not _ANSWER_KEY.fullmatch(key):
            return False
        self._add_text(cells[0], Role.QUESTION, "question")
        self.add(cells[1:], Role.OPTION, "options")
        return True

    def _choose_question(self) -> None:
        spare = [
            text
            for text in self._spare
            if self.options or (len(text) >= SENTENCE_CHARACTERS and not NAME.fullmatch(text))
        ]
        if longest := max(filter(None, spare) if spare else self.texts, key=len, default=""):
            self._note(longest, Role.QUESTION, self.texts[longest].column, is_guess=True)

    def _add_text(self, text: str, role: Role, column: str) -> None:
        if role == Role.OPTION:
            self.options.append(text)
        elif role == Role.FIELD:
            self._spare.append(text)
            if text.endswith("?"):
                role = Role.PROMPT
        if Role.FIELD <= role <= Role.ANSWER and NAME.fullmatch(text):
            role = Role.LIST
        with_code = has_code(text)
        self._note(text, role, column, with_code=with_code)
        if role > Role.FIELD:
            return
        stem, options = split_stem(text)
        if stem:
            self._note(stem, max(role, Role.PROMPT), f"{column} stem", is_partial=options, is_guess=True)
        for prose, is_lead in prose_of(stem or text, with_code):
            self._note(
                prose, Role.PROMPT if is_lead else Role.ANSWER, f"{column} prose", is_partial=True, is_guess=True
            )

    def _note(
        self,
        text: str,
        role: Role,
        column: str,
        *,
        is_partial: bool = False,
        with_code: bool = False,
        is_guess: bool = False,
    ) -> None:
        known = self.texts.get(text)
        if text and (known is None or role < known.role):
            self.texts[text] = _field(role, column, is_partial, with_code or bool(known and known.has_code), is_guess)
            if not self.main_text or (role < self.texts[self.main_text].role and not is_partial):
                self.main_text = text


def flatten(value: Any) -> str:
    """Keys and values in order, as the scan meets them in a row of training data."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return " | ".join(f"{key}: {flatten(child)}" for key, child in value.items())
    if isinstance(value, list | tuple):
        return " | ".join(map(flatten, value))
    return "" if value is None else str(value)


def _options_in(value: Any) -> list[str]:
    """From a list of texts or of objects, from labels to texts, or from texts to scores."""
    if isinstance(value, list):
        return [option for element in value for option in _options_in(element)]
    if not isinstance(value, dict):
        return [] if value is None else [str(value)]
    if (
        all(child is None or isinstance(child, int | float) for child in value.values())
        and min(map(len, value), default=0) > 1
    ):
        return list(value)
    named = [child for key, child in value.items() if role_of(key) == Role.QUESTION]
    return _options_in(named or [child for key, child in value.items() if role_of(key) not in (None, Role.ANSWER)])


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_speaker, value))


def _speaker(turn: Any) -> Any:
    return isinstance(turn, dict) and (turn.get("role") or ("value" in turn and turn.get("from")))
