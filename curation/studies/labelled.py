"""Labelled rows to score a probe on. A table is asked the question that the probe was trained on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from curation.studies.inputs import StudyMix, counted
from sources.errors import CurateError
from sources.formats.examples import Example, examples_by_file, holds_records
from sources.formats.table import Table
from sources.io.header import MissingColumn
from sources.record import Choice, Question, Record, as_text


@dataclass(frozen=True)
class _Taught:
    """One of the user's own families, and a question of it."""

    family: str
    table: Table
    question: Question
    fixed_options: bool
    fixed_wording: bool


class Reader:
    def __init__(self, mixes: Sequence[StudyMix], table: Table | None, notes: list[str]) -> None:
        """Without a `table`, a table is read as the mixes' own tables were. What is left out goes into `notes`."""
        self._given, self.notes = None if table == Table() else table, notes
        self._taught = list({each.family: each for mix in mixes for each in _taught(mix)}.values())

    def read(self, name: str, files: Sequence[Path]) -> list[Record]:
        """The questions that have a label."""
        family, examples = (None, self._examples(files, None)) if holds_records(files) else self._table(name, files)
        records, left_out, changed = [], Counter[str](), Counter[str]()
        for example in examples:
            if example.record is None:
                left_out[str(example.reason)] += 1
                continue
            record = example.record
            labelled = {key: question for key, question in record.questions.items() if question.answer is not None}
            left_out["no label"] += len(record.questions) - len(labelled)
            changed.update(filter(None, [example.note]))
            meta = record.meta | ({"source": family, "id": example.id or example.where} if family else {})
            if labelled:
                records.append(Record(record.state, labelled, meta))
        if left_out := +left_out:
            self.notes.append(f"{name}: not scored: {counted(left_out)}.")
        if changed:
            self.notes.append(f"{name}: labels changed: {counted(changed)}.")
        return records

    def _table(self, name: str, files: Sequence[Path]) -> tuple[str, list[Example]]:
        """The family that its rows belong to, and the rows."""
        fitting = None
        for taught in self._taught:
            try:
                examples = self._examples(files, _as_taught(self._given or taught.table, taught))
            except MissingColumn:
                continue
            except CurateError as fault:
                fitting = fitting or (taught, fault)
                continue
            kinds = {q.type for each in examples if each.record for q in each.record.questions.values()}
            if kinds == {taught.question.type}:
                return taught.family, examples
        if fitting is None:
            return Path(name).stem, self._examples(files, self._given or Table())
        taught, why = fitting
        examples = self._examples(files, self._given or taught.table)
        self.notes.append(
            f"{name} does not fit the question of {taught.family}, so its own labels are the options. {why}"
        )
        return Path(name).stem, examples

    def _examples(self, files: Sequence[Path], table: Table | None) -> list[Example]:
        return [each for examples in examples_by_file(files, table, labelled=table is not None) for each in examples]


def _taught(mix: StudyMix) -> Iterator[_Taught]:
    for family, table in (mix.manifest.recipe.own if mix.manifest else {}).items():
        if asked := [q for record in mix.train if record.family == family for q in record.questions.values()]:
            first = asked[0]
            fixed_options = all(question.options == first.options for question in asked)
            yield _Taught(family, table, first, fixed_options, all(q.instructions == first.instructions for q in asked))


def _as_taught(table: Table, taught: _Taught) -> Table:
    """With the wording and all the classes of the training question, where the table does not name its own."""
    question = taught.question
    if taught.fixed_wording and not (table.question or table.question_column):
        table = replace(table, question=as_text(question.instructions))
    if not taught.fixed_options:
        return table
    if isinstance(question, Choice):
        classes = {name: "" if meaning is None else as_text(meaning) for name, meaning in question.options.items()}
        return replace(table, options=classes | table.options)
    return replace(table, levels=table.levels or taught.table.levels, options=table.options or taught.table.options)
