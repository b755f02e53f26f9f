"""How a decider's answers compare with the labels that some of its input has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from curation.deciders.abstaining import coverage, marked
from curation.deciders.results import Answer, Decisions
from curation.studies import jevbench_rules
from curation.studies.errors import find_errors
from curation.studies.majority import majority
from curation.studies.metrics import AnswerKey, padded
from sources.record import Record


def labelled_part(
    records: Sequence[Record | None], answers: Sequence[dict[str, Answer]]
) -> tuple[list[int], list[Record], list[np.ndarray]]:
    """The places of the records that can be scored, those with their labelled questions, and the probabilities."""
    places, labelled, probabilities = [], [], []
    for place, (record, given) in enumerate(zip(records, answers, strict=True)):
        if record is None or jevbench_rules.is_excluded(record):
            continue
        if questions := {name: question for name, question in record.questions.items() if question.answer is not None}:
            places.append(place)
            labelled.append(Record(record.state, questions, record.meta))
            probabilities += [np.array([*given[name].probabilities.values()]) for name in questions]
    return places, labelled, probabilities


def scored(decisions: Decisions, records: Sequence[Record | None]) -> Decisions:
    places, labelled, probabilities = labelled_part(records, decisions.answers)
    if not labelled:
        return decisions
    key, matrix = AnswerKey(labelled, by_family=False), padded(probabilities)
    key.rows = [decisions.rows[places[row - 1]].row for row in key.rows]
    marks, notes = key.mark(matrix[None]), list(decisions.notes)
    if items := [record for record in records if record and jevbench_rules.is_item(record)]:
        excluded = sum(map(jevbench_rules.is_excluded, items))
        notes.append(f"{len(items) - excluded:,} JevBench items were scored by {jevbench_rules.RULES}.")
        notes += [f"JevBench excludes {excluded:,} more."] if excluded else []
        if (variation := key.total_variation(marks)) is not None:
            notes.append(f"The total variation from its gold probabilities is {variation:.3f}.")
    return replace(
        decisions,
        scores=key.scores(marks),
        majority=key.scores(majority(key)),
        by_family={family: key.scores(marks, key.families == family) for family in sorted(set(key.families))},
        errors=find_errors(key, matrix),
        coverage=coverage(marked(labelled, probabilities), decisions.threshold),
        notes=notes,
    )
