"""Judge every labelled question of some records."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from curation.duplicates.links import linked_groups
from curation.embeddings.store import Embeddings
from curation.labels import classes, noise
from curation.labels.corrections import CHECKED
from curation.labels.evidence import gather
from curation.labels.probes import Probes
from curation.labels.results import ClassSummary, TaskSummary
from curation.labels.tasks import FEWEST_QUESTIONS, Survey, Task, blocks, survey
from curation.labels.witnesses import one_of_each
from sources.progress import Progress, silent
from sources.record import Record

# A missed wrong label costs about as much as a false alarm, and such errors are fewest a little below even odds.
FLAGGED_FROM = 0.3
TOO_FEW = f"it has fewer than {FEWEST_QUESTIONS} rows"
UNLEARNABLE = "the text does not predict its labels"


@dataclass(frozen=True)
class Judgement:
    """Arrays with one entry for each question of the survey."""

    survey: Survey
    tasks: list[TaskSummary]
    score: np.ndarray  # The chance that the label is wrong.
    ease: np.ndarray  # The chance that the other rows give to the label, from the text alone.
    other: np.ndarray  # The place in its question of the likeliest option but the label, or -1 if it was not judged.
    outlier: np.ndarray
    uniform: np.ndarray  # Every question of its task has the same instructions and options.

    @property
    def flagged(self) -> np.ndarray:
        return self.score >= FLAGGED_FROM

    def worst(self, values: np.ndarray, records: int) -> np.ndarray:
        """For each record, the highest of its questions' values."""
        highest = np.zeros(records, values.dtype)
        np.maximum.at(highest, self.survey.records, values)
        return highest


def judge(
    records: Sequence[Record],
    embeddings: Embeddings,
    progress: Progress = silent,
    *,
    probes: Probes | None = None,
    found: Survey | None = None,
) -> Judgement:
    found = found or survey(records)
    count, done = len(found.records), 0
    judgement = Judgement(
        found, [], np.zeros(count), np.ones(count), np.full(count, -1), np.zeros(count, bool), np.zeros(count, bool)
    )
    for name, questions in found.tasks.items():
        parts = []
        for numbers, task in blocks(records, found, questions):
            judgement.uniform[numbers] = task.uniform
            if len(numbers) < FEWEST_QUESTIONS:
                parts.append(TaskSummary(name=name, questions=len(numbers), unjudged=TOO_FEW))
            else:
                progress("Judging the labels", done, count)
                parts.append(_judge(name, task, numbers, judgement, embeddings, probes))
            done += len(numbers)
        judgement.tasks.append(_merged(parts))
    progress("Judging the labels", count, count)
    return judgement


def _judge(
    name: str,
    task: Task,
    numbers: np.ndarray,
    into: Judgement,
    embeddings: Embeddings,
    probes: Probes | None,
) -> TaskSummary:
    groups, given, offered = np.asarray(linked_groups(task.records)), task.given, task.options >= 0
    evidence = gather(task, groups, embeddings)
    said = np.stack(evidence.said + ([probes.evidence(task, groups)] if probes else []))
    verdict = noise.weigh(said, given, offered, evidence.near, one_of_each(groups), bool(task.classes))
    predicted, rows = verdict.predicted, np.arange(len(given))

    others = np.where(offered, verdict.believed, -1)
    others[rows, given] = -1
    score = others.clip(0).sum(axis=1, dtype=float).clip(0, 1)
    score = noise.reordered(score, evidence.remoteness, int(offered.sum(axis=1).mean()))
    learnable = classes.learnable(predicted, given, offered)
    recognised = classes.recognised(predicted, given) if task.classes else np.ones(offered.shape[1], bool)
    # Such rows keep their order among themselves, below the flag.
    score[~(recognised[given] & learnable)] *= 0.99 * FLAGGED_FROM
    score[[_checked(record) for record in task.records]] = 0
    into.score[numbers], into.ease[numbers] = score, predicted[rows, given]
    into.other[numbers] = task.positions[rows, others.argmax(axis=1)]

    flagged, right = score >= FLAGGED_FROM, predicted.argmax(axis=1) == given
    sizes = np.bincount(given, minlength=offered.shape[1])
    summary = TaskSummary(
        name=name,
        questions=len(given),
        flagged=int(flagged.sum()),
        accuracy=float(right.mean()),
        majority=float(((offered * sizes).argmax(axis=1) == given).mean()),
        unjudged=None if learnable else UNLEARNABLE,
    )
    if task.classes:
        flags, hits = (np.bincount(given, each, len(sizes)) for each in (flagged, right))
        summary.classes = [
            ClassSummary(
                label=task.classes[at],
                rows=int(sizes[at]),
                flagged=int(flags[at]),
                recall=float(hits[at] / sizes[at]),
                recognised=bool(recognised[at]),
            )
            for at in np.flatnonzero(sizes)
        ]
        if learnable:
            into.outlier[numbers] = classes.outliers(evidence.near, evidence.support)
        if learnable and len(task.classes) > 2:
            summary.confusions = list(classes.confusions(task.classes, predicted, given))
    return summary


def _checked(record: Record) -> bool:
    """Whether a person gave or confirmed the label of the record's one question."""
    checked = record.meta.get(CHECKED)
    return isinstance(checked, dict) and record.questions.keys() <= checked.keys()


def _merged(parts: list[TaskSummary]) -> TaskSummary:
    """One summary of a task that was judged in parts, which are all of one size and drawn alike."""
    if len(parts) == 1:
        return parts[0]
    by_label: dict[str, ClassSummary] = {}
    for each in (each for part in parts for each in part.classes):
        if (held := by_label.setdefault(each.label, each)) is not each:
            held.recall = (held.recall * held.rows + each.recall * each.rows) / (held.rows + each.rows)
            held.rows, held.flagged = held.rows + each.rows, held.flagged + each.flagged
            held.recognised |= each.recognised
    return msgspec.structs.replace(
        parts[0],
        questions=sum(part.questions for part in parts),
        flagged=sum(part.flagged for part in parts),
        accuracy=float(np.mean([part.accuracy or 0 for part in parts])),
        unjudged=parts[0].unjudged if all(part.unjudged for part in parts) else None,
        classes=list(by_label.values()),
    )
