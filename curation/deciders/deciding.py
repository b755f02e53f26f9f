"""Calibrated answers from a run or an export."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from curation.deciders import abstaining
from curation.deciders.choice import choose
from curation.deciders.forms import forms_of, read_forms
from curation.deciders.inputs import Asked, read_asked
from curation.deciders.results import Answer, Coverage, Decisions, Form
from curation.deciders.scoring import labelled_part, scored
from curation.studies.store import MARKER, RESULT
from sources.errors import CurateError
from sources.formats.table import Table
from sources.io.memory import Data
from sources.progress import Progress, silent
from sources.record import Question, Record
from trainer.export.manifest import MANIFEST, read_manifest

if TYPE_CHECKING:
    from trainer.export.ensemble import Predictor

_RECORDS_AT_ONCE = 10_000  # Bounds the tokens held in memory.
_LABELS_SHOWN = 5


@dataclass
class Model:
    """A folder that holds a model. Its weights are loaded when they are first needed."""

    forms: dict[str, Form]
    load: Callable[[], "Predictor"]
    calibration: Callable[["Predictor"], abstaining.Marked]

    @cached_property
    def predictor(self) -> "Predictor":
        return self.load()

    @cached_property
    def calibrated(self) -> abstaining.Marked:
        return self.calibration(self.predictor)

    def answer(self, records: Sequence[Record], least: float = 0) -> Iterator[tuple[dict[str, Answer], int]]:
        """Each record's answers, and the tokens that were read for them. Below a confidence of `least` it abstains."""
        for start in range(0, len(records), _RECORDS_AT_ONCE):
            batch = records[start : start + _RECORDS_AT_ONCE]
            predictions = self.predictor.predict(batch)
            found, tokens = zip(predictions.probabilities, predictions.cut, strict=True), iter(predictions.tokens)
            for record in batch:
                answers = {name: _answer(question, *next(found), least) for name, question in record.questions.items()}
                yield answers, sum(next(tokens) for _ in answers)

    def decide(
        self,
        asked: Asked,
        accuracy: float | None = None,
        min_confidence: float | None = None,
        calibration: Asked | None = None,
    ) -> Decisions:
        fitted = self._fit(asked, accuracy, min_confidence, calibration)
        threshold, notes = fitted.confidence if fitted else min_confidence, []
        if unknown := asked.unknown_labels:
            some = ", ".join(repr(label[:40]) for label, _ in unknown.most_common(_LABELS_SHOWN))
            notes.append(f"{unknown.total():,} rows were not scored, since their label is not a class: {some}.")
        answers = self._answers(asked, threshold or 0)
        return scored(Decisions(answers, asked.rows, threshold=threshold, fitted=fitted, notes=notes), asked.records)

    def _answers(self, asked: Asked, least: float = 0) -> list[dict[str, Answer]]:
        found = self.answer([record for record in asked.records if record], least)
        return [next(found)[0] if record else {} for record in asked.records]

    def _fit(self, asked: Asked, accuracy: float | None, least: float | None, rows: Asked | None) -> Coverage | None:
        if accuracy is not None and least is not None:
            raise CurateError("Give --accuracy or --min-confidence, not both.")
        for flag, value in (("--accuracy", accuracy), ("--min-confidence", least)):
            if value is not None and not 0 <= value <= 1:
                raise CurateError(f"{flag} takes a share from 0 to 1, such as 0.95, not {value}.")
        if accuracy is None:
            if rows:
                raise CurateError("Calibration rows are for fitting a threshold. Say what to reach, with --accuracy.")
            return None
        if rows:
            return abstaining.fit(abstaining.marked(*labelled_part(rows.records, self._answers(rows))[1:]), accuracy)
        return abstaining.fit(self.calibrated, accuracy, {record.family for record in asked.records if record})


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
        self._model = open_model(Path(model), mix, seed, device, progress)
        _ = self._model.predictor

    def decide(
        self,
        records: Data,
        family: str | None = None,
        *,
        table: Table | None = None,
        accuracy: float | None = None,
        min_confidence: float | None = None,
        calibration: Data = None,
    ) -> Decisions:
        """Answer each row of a file, a DataFrame or a list, or one record or text.

        Rows that are no decision records are asked the question of the table that the model was trained on. Among
        several tables, name the `family`. The model abstains below `min_confidence`, or below the confidence that
        reaches `accuracy` on its calibration rows, or on the labelled rows of `calibration`.
        """
        read = partial(read_asked, forms=self._model.forms, family=family, table=table)
        return self._model.decide(
            read(records), accuracy, min_confidence, None if calibration is None else read(calibration)
        )


def open_model(folder: Path, mix: str | None, seed: int | None, device: str | None, progress: Progress) -> Model:
    if (folder / MANIFEST).is_file():
        return _export(folder, mix, seed, device, progress)
    if not ((folder / MARKER).is_file() or (folder / RESULT).is_file()):
        fault = f"has no {MANIFEST} and holds no study" if folder.is_dir() else "is not a folder"
        raise CurateError(f"{folder} {fault}. Name a folder that `curate export` or `curate train-probe` wrote.")
    chosen = choose(folder, mix, seed)

    def load() -> "Predictor":
        from trainer.export.ensemble import Run

        return Run(chosen.probes, device, progress)

    return Model(forms_of(chosen), load, lambda model: abstaining.marked_by(model, chosen.study.records("calibration")))


def _export(folder: Path, mix: str | None, seed: int | None, device: str | None, progress: Progress) -> Model:
    if mix is not None:
        raise CurateError(f"{folder} is an export, which holds one mix. Leave out --mix.")
    manifest = read_manifest(folder)
    every = manifest.members
    if seed is not None and every[0].averaged:
        raise CurateError(f"{folder} holds the average of its seeds, as one model. Leave out --seed.")
    manifest.members = [member for member in every if seed in (None, member.seed)]
    if not manifest.members:
        raise CurateError(f"{folder} has no seed {seed}. Its seeds are: {', '.join(str(m.seed) for m in every)}.")

    def load() -> "Predictor":
        from trainer.export.ensemble import Exported

        return Exported(folder, manifest, device, progress)

    def calibration(_: "Predictor") -> abstaining.Marked:
        if len(manifest.members) < len(every):
            raise CurateError(
                "The export's calibration results are its ensemble's. Leave out --seed, or give --calibration."
            )
        return abstaining.read_marked(folder)

    return Model(read_forms(folder), load, calibration)


def _answer(question: Question, probabilities: np.ndarray, cut: bool, least: float) -> Answer:
    by_key = dict(zip(question.keys, probabilities.tolist(), strict=True))
    key = max(sorted(by_key), key=by_key.__getitem__)  # A tie goes to the label that sorts first.
    if by_key[key] < least:
        return Answer(None, by_key, cut, abstained=True)
    if question.type == "noul":
        return Answer(key == "true", by_key, cut)
    return Answer(int(key) if question.type == "score" else key, by_key, cut)
