"""The forms of the tables that a model was trained on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from curation.deciders.choice import SelectedProbes
from curation.deciders.results import Form
from sources.errors import CurateError
from sources.formats.table import Table
from sources.record import Question, Record
from sources.sameness import asked

FORMS = "tables.json"


def forms_of(chosen: SelectedProbes) -> dict[str, Form]:
    """By name, each of the user's own families that new rows can be asked about."""
    recipes = (source.manifest.recipe for source in chosen.study.sources(chosen.mix) if source.manifest)
    own = {name: table for recipe in recipes for name, table in recipe.own.items() if name in chosen.mix.families}
    held_out = chosen.study.records("development") + chosen.study.records("calibration") if own else []
    forms = {}
    for name, source in own.items():
        table = Table(**{key: getattr(source, key) for key in Table.__struct_fields__})
        if form := _form(table, [record for record in held_out if record.family == name]):
            forms[name] = form
    return forms


def read_forms(export: Path) -> dict[str, Form]:
    return msgspec.json.decode((export / FORMS).read_bytes(), type=dict[str, Form]) if (export / FORMS).exists() else {}


def pick_form(forms: dict[str, Form], family: str | None, what: str) -> str:
    """The name of the form that the rows of `what` are asked."""
    if not forms:
        raise CurateError(
            f"{what} holds no decision records, and the model was trained on no table that would say what to ask. "
            "Give each row a `state` and `questions`."
        )
    if family not in forms and (family or len(forms) > 1):
        raise CurateError(f"The model knows the tables {', '.join(forms)}. Name one with --family.")
    return family or next(iter(forms))


def _form(table: Table, records: Sequence[Record]) -> Form | None:
    """What most rows ask, since a user may have edited the others."""
    alike = Counter(tuple(asked(record)) for record in records)
    usual = next((record for record in records if 2 * alike[tuple(asked(record))] > len(records)), None)
    if usual and not table.question_column:
        return Form(table.text_columns, {key: _blank(question) for key, question in usual.questions.items()}, table)
    questions = [record.questions.get(table.label.casefold()) for record in records]
    if not (questions and (first := questions[0]) and all(questions)):
        return None  # They were decision records.
    if not table.levels and all(question and question.options == first.options for question in questions):
        table = replace(table, options=dict.fromkeys(first.options, "") | table.options)
    return Form(table.text_columns, {}, table)


def _blank(question: Question) -> Question:
    return replace(question, label=None, target=None)
