"""`curate decide`: calibrated answers from a run or an export."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from curation.deciders.choice import choose
from curation.deciders.forms import Form, fill_in, forms_of, read_forms
from curation.studies.metrics import AnswerKey, padded
from curation.studies.results import Scores
from curation.studies.store import MARKER, RESULT
from sources.errors import CurateError
from sources.formats.examples import holds_records
from sources.formats.kev import read_records
from sources.io.files import find_files
from sources.progress import Progress, silent
from sources.record import Question, Record
from trainer.export.manifest import MANIFEST, read_manifest

if TYPE_CHECKING:
    from trainer.export.ensemble import Predictor

Records = Path | str | Record | Mapping[str, Any] | Iterable[Record | Mapping[str, Any]]

_RECORDS_AT_ONCE = 10_000  # Bounds the tokens held in memory.


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    answer: bool | str | int  # As a label of the question's type is written.
    probabilities: dict[str, float]
    cut: bool = False  # The question passed the window, so the model read only its start and its end.


@dataclass(frozen=True)
class Decisions:
    answers: list[dict[str, Answer]]  # For each record, by question id.
    scores: Scores | None  # Of the questions that have a label, which all weigh the same.
    by_family: dict[str, Scores]

    @property
    def cut(self) -> int:
        return sum(answer.cut for answers in self.answers for answer in answers.values())


class Decider:
    """A model that is loaded once, to answer many times."""

    def __init__(
        self,
        model: Path | str,
        *,
        mix: str | None = None,
        seed: int | None = None,
        device: str | None = None,
        progress: Progress = silent,
    ) -> None:
        """`model` is an export or a study's folder. Its seeds answer as an ensemble, unless one is named."""
        self._predictor, self._forms = _open(Path(model), mix, seed, device, progress)

    def decide(self, records: Records, family: str | None = None) -> Decisions:
        """Answer a file of records, a record or several. Each may be a `Record`, or a dictionary in Kev's format.

        A file may also hold new rows of a table that the model was trained on. Among several, name the `family`.
        """
        files = _table_files(records)
        records = fill_in(files, self._forms, family) if files else _read(records)
        answers = []
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            batch = records[start : start + _RECORDS_AT_ONCE]
            predictions = self._predictor.predict(batch)
            found = zip(predictions.probabilities, predictions.cut, strict=True)
            answers += [{name: _answer(q, *next(found)) for name, q in record.questions.items()} for record in batch]
        return _scored(records, answers)


def decide(
    model: Path | str,
    records: Records,
    *,
    family: str | None = None,
    mix: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Decisions:
    """Load a model and answer once. `Decider` keeps the model loaded."""
    records = records if _table_files(records) else _read(records)  # First, so that a bad record is refused at once.
    return Decider(model, mix=mix, seed=seed, device=device, progress=progress).decide(records, family)


def _open(
    model: Path, mix: str | None, seed: int | None, device: str | None, progress: Progress
) -> tuple["Predictor", dict[str, Form]]:
    if (model / MANIFEST).is_file():
        if mix is not None:
            raise CurateError(f"{model} is an export, which holds one mix. Leave out --mix.")
        manifest = read_manifest(model)
        seeds = ", ".join(str(member.seed) for member in manifest.members)
        manifest.members = [member for member in manifest.members if seed in (None, member.seed)]
        if not manifest.members:
            raise CurateError(f"{model} has no seed {seed}. Its seeds are: {seeds}.")
        from trainer.export.ensemble import Exported

        return Exported(model, manifest, device, progress), read_forms(model)
    if (model / MARKER).is_file() or (model / RESULT).is_file():
        chosen = choose(model, mix, seed)
        from trainer.export.ensemble import Run

        return Run(chosen.probes, device, progress), forms_of(chosen)
    fault = f"has no {MANIFEST} and holds no study" if model.is_dir() else "is not a folder"
    raise CurateError(f"{model} {fault}. Name a folder that `curate export` or `curate train-probe` wrote.")


def _table_files(records: Records) -> list[Path]:
    files = find_files(records) if isinstance(records, Path | str) else []
    return [] if holds_records(files) else files


def _read(records: Records) -> list[Record]:
    if isinstance(records, Path | str):
        return read_records(records, labelled=False)
    read = []
    for number, row in enumerate([records] if isinstance(records, Record | Mapping) else records, 1):
        try:
            read.append(row if isinstance(row, Record) else Record.from_json(row))
        except ValueError as fault:
            raise CurateError(f"Record {number} is not a valid decision record: {fault}") from None
    return read


def _answer(question: Question, probabilities: np.ndarray, cut: bool) -> Answer:
    by_key = dict(zip(question.keys, probabilities.tolist(), strict=True))
    key = max(sorted(by_key), key=by_key.__getitem__)  # A tie goes to the label that sorts first.
    if question.type == "noul":
        return Answer(key == "true", by_key, cut)
    return Answer(int(key) if question.type == "score" else key, by_key, cut)


def _scored(records: list[Record], answers: list[dict[str, Answer]]) -> Decisions:
    labelled, probabilities = [], []
    for record, given in zip(records, answers, strict=True):
        if questions := {name: question for name, question in record.questions.items() if question.answer is not None}:
            labelled.append(Record(record.state, questions, record.meta))
            probabilities += [list(given[name].probabilities.values()) for name in questions]
    if not labelled:
        return Decisions(answers, None, {})
    key = AnswerKey(labelled, by_family=False)
    marks = key.mark(padded(probabilities)[None])
    by_family = {family: key.scores(marks, key.families == family) for family in sorted(set(key.families))}
    return Decisions(answers, key.scores(marks), by_family)
