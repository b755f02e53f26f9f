"""Records that repeat or contradict others, within a partition or across them, as a build's stages see them."""

from collections.abc import Iterator

import numpy as np

from curation.audit.findings import EXAMPLES, Finding, Severity
from curation.audit.places import Places
from curation.duplicates.matching import NONE
from curation.duplicates.survey import Survey
from curation.stages.conflicts import Conflicts
from curation.stages.dedup import Dedup
from curation.stages.overlap import Overlap


def repeats(survey: Survey, places: Places) -> Iterator[Finding]:
    overlapping, repeating = Overlap(survey).matched, Dedup(survey).matched
    exact, (later, earlier) = (repeating != NONE) & survey.repeats.exact, survey.repeats.alike.T
    # A build keeps near-duplicates whose labels differ, but they are worth a look.
    repeating, apart = repeating.copy(), survey.same_words[later] != survey.same_words[earlier]
    repeating[later[apart]] = earlier[apart]
    within = (repeating != NONE) & (overlapping == NONE)
    kinds: list[tuple[Severity, str, str, np.ndarray, np.ndarray]] = [
        ("serious", "overlap", "like a record in another partition, so held-out scores will be too high",
         overlapping != NONE, overlapping),
        ("warning", "duplicates", "repeating another record", within & exact, repeating),
        ("warning", "near-duplicates", "nearly repeating a record of another group", within & ~exact, repeating),
    ]  # fmt: skip
    for severity, kind, what, found, matched in kinds:
        if rows := [places.row(place, matched[place]) for place in np.flatnonzero(found).tolist()]:
            share, examples = len(rows) / len(survey), [f"{row} matches {row.matches}" for row in rows[:EXAMPLES]]
            yield Finding(severity, kind, None, share, f"{len(rows):,} records ({share:.1%}) {what}.", examples, rows)


def conflicts(survey: Survey, places: Places) -> Iterator[Finding]:
    stage = Conflicts(survey)
    if rows := [places.row(place, stage.matched[place]) for place in np.flatnonzero(stage.matched != NONE).tolist()]:
        pairs = ((first, stage.matched[first]) for first, *_ in stage.disputes[:EXAMPLES])
        examples = [" but ".join(f"{places.row(p)} says {places.label(p)}" for p in pair) for pair in pairs]
        message = f"{len(rows):,} records give different labels to the same question about the same state."
        yield Finding("serious", "conflicts", None, len(rows) / len(survey), message, examples, rows)
