"""What a model was taught to ask of a user's table, so that it can answer new rows of that table."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from curation.deciders.choice import SelectedProbes
from sources.errors import CurateError
from sources.formats.table import as_state
from sources.io.rows import read_rows
from sources.record import Question, Record
from sources.sameness import asked

FORMS = "tables.json"


class Form(msgspec.Struct):
    columns: list[str]
    questions: dict[str, Question]


def forms_of(chosen: SelectedProbes) -> dict[str, Form]:
    """By name, each of the user's own families in which most records ask the same. A user may have edited the rest."""
    recipes = (source.manifest.recipe for source in chosen.study.sources(chosen.mix) if source.manifest)
    own = {name: table for recipe in recipes for name, table in recipe.own.items() if name in chosen.mix.families}
    forms, scored = {}, chosen.study.records("development") if own else []
    for name, table in own.items():
        records = [record for record in scored if record.family == name]
        alike = Counter(tuple(asked(record)) for record in records)
        if usual := next((record for record in records if 2 * alike[tuple(asked(record))] > len(records)), None):
            blank = {key: msgspec.structs.replace(q, label=None, target=None) for key, q in usual.questions.items()}
            forms[name] = Form(table.text_columns, blank)
    return forms


def read_forms(export: Path) -> dict[str, Form]:
    return msgspec.json.decode((export / FORMS).read_bytes(), type=dict[str, Form]) if (export / FORMS).exists() else {}


def fill_in(files: Sequence[Path], forms: dict[str, Form], family: str | None) -> list[Record]:
    """A record for every row, an empty one too, so that the answers line up with the rows."""
    if not forms:
        raise CurateError(
            f"{files[0]} holds no decision records, and the model was trained on no table that would say what to ask. "
            "Give each row a `state` and `questions`."
        )
    if family not in forms and (family or len(forms) > 1):
        raise CurateError(f"The model knows the tables {', '.join(forms)}. Name one with --family.")
    form = forms[family or next(iter(forms))]
    rows = (row.value for file in files for row in read_rows(file, form.columns))
    if records := [Record(as_state(row, form.columns), form.questions) for row in rows]:
        return records
    raise CurateError(f"{files[0]} holds no rows.")
