"""A build in sentences, for the terminal and the card alike."""

from curation.build.manifest import Manifest
from curation.report.teacher_words import credit_sentences, rewritten_sentence
from sources.formats.kev import long_state_warning
from sources.io.files import REMOVED


def shortfalls(manifest: Manifest) -> list[str]:
    """Where a family had fewer records than were asked for."""
    return [
        f"{name} has only {tally.records:,} of the {tally.asked:,} {partition} records asked for."
        for name, family in manifest.families.items()
        for partition, tally in family.partitions.items()
        if tally.missing
    ]


def how_guarded(manifest: Manifest) -> str:
    if (guard := manifest.guard) is None:
        return "Not checked against any benchmark."
    names = [f"{b['name']} ({b['caveat'] or format(b['items'], ',') + ' items'})" for b in guard["benchmarks"]]
    unchecked = f" {len(short):,} items are too short to check." if (short := guard["unchecked"]) else ""
    return f"Guarded against {', '.join(names)}.{unchecked}"


def why_dropped(manifest: Manifest) -> str:
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in manifest.dropped.most_common())
    return f"Dropped: {reasons}. {REMOVED} lists each row." if reasons else ""


def too_long(manifest: Manifest) -> str:
    return long_state_warning(manifest.long_states) if manifest.long_states else ""


def changes(manifest: Manifest) -> list[str]:
    """Labels that were not taken as they stood."""
    return [
        f"In {name}, {count:,} labels were changed: {change}."
        for name, family in manifest.families.items()
        for change, count in family.changed.items()
    ]


def by_models(manifest: Manifest) -> list[str]:
    sentences = []
    for name, family in manifest.families.items():
        sentences += credit_sentences(name, family.teachers)
        sentences += [rewritten_sentence(name, family.rewritten)] if family.rewritten else []
    return sentences
