"""Answering only where the model is sure enough."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from curation.deciders.results import Coverage
from curation.studies.metrics import AnswerKey, padded
from sources.errors import CurateError
from sources.record import Record

if TYPE_CHECKING:
    from trainer.export.ensemble import Predictor

CONFIDENCES = "confidences.json"
_SHOWN = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Marked(msgspec.Struct):
    """For each of some labelled questions: its family, the model's top probability, and whether that was right."""

    families: list[str]
    confidence: list[float]
    right: list[bool]


def marked(records: Sequence[Record], probabilities: Sequence[np.ndarray]) -> Marked:
    if not records:
        return Marked([], [], [])
    key = AnswerKey(records, by_family=False)
    marks = key.mark(padded(probabilities)[None])
    return Marked(key.families.tolist(), marks.confidence[0].tolist(), (marks.accuracy[0] > 0).tolist())


def marked_by(model: "Predictor", records: Sequence[Record]) -> Marked:
    return marked(records, model.predict(records).probabilities if records else [])


def read_marked(export: Path) -> Marked:
    """What the export made of its calibration rows."""
    if not (export / CONFIDENCES).is_file():
        raise CurateError(
            f"{export} holds no calibration results. Export it again, or name labelled rows with --calibration."
        )
    return msgspec.json.decode((export / CONFIDENCES).read_bytes(), type=Marked)


def coverage(questions: Marked, chosen: float | None = None) -> list[Coverage]:
    """A step that leaves out no further question is passed over."""
    confidence, right = np.array(questions.confidence), np.array(questions.right)
    steps = [_at(least, confidence, right) for least in sorted({*_SHOWN, chosen or 0})]
    before = [-1, *(step.questions for step in steps)]
    return [s for s, count in zip(steps, before, strict=False) if 0 < s.questions != count or s.confidence == chosen]


def fit(questions: Marked, accuracy: float, families: Collection[str] = ()) -> Coverage:
    """The lowest confidence from which the answers reach `accuracy`, among those of `families` if it has them all."""
    known = set(questions.families)
    wanted = families if families and known.issuperset(families) else known
    ours = np.array([family in wanted for family in questions.families], bool)
    confidence, right = np.array(questions.confidence)[ours], np.array(questions.right, bool)[ours]
    order = np.argsort(-confidence, kind="stable")
    # One right and one wrong answer are added, so that a lucky handful does not pass for a sure thing.
    expected = (np.cumsum(right[order]) + 1) / (np.arange(len(order)) + 3)
    whole = np.diff(confidence[order], append=-1) < 0  # A threshold cannot part equal confidences.
    if not len(reaching := np.flatnonzero(whole & (expected >= accuracy))):
        best = f" The most that they support is {expected[whole].max():.1%}." if len(order) else ""
        raise CurateError(
            f"No threshold reaches {accuracy:.1%} on the {len(order):,} calibration questions.{best} "
            "Ask for less, or name more labelled rows with --calibration."
        )
    return _at(0 if reaching[-1] == len(order) - 1 else confidence[order][reaching[-1]], confidence, right)


def _at(least: float, confidence: np.ndarray, right: np.ndarray) -> Coverage:
    answered = confidence >= least
    accuracy = float(right[answered].mean()) if answered.any() else None
    return Coverage(float(least), int(answered.sum()), float(answered.mean()), accuracy)
