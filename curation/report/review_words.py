"""A review's and a selection's results in sentences, for the terminal and the page alike."""

from collections import Counter

from curation.labels.results import Review, Suspect, TaskSummary
from curation.report.leak_summary import counted
from curation.report.teacher_words import by_reason, usage_sentence
from curation.selection.results import NOT_SELECTED, Selection

_NAMED = 5
_WEAK = 0.7  # Below this accuracy, a wrong label looks too much like a hard row for most to be found.


def verdict(review: Review) -> str:
    judged = len(review.rows) - sum(review.skipped.values())
    if all(task.unjudged for task in review.tasks):
        return f"The labels of these {counted(len(review.rows), 'row')} could not be judged."
    if not review.flagged:
        return f"No label is flagged in {counted(judged, 'row')}."
    return f"Flagged as wrong: {review.flagged:,} of {counted(judged, 'row')} ({review.flagged / judged:.1%})."


def notes(review: Review) -> list[str]:
    """What else was found, and whatever limits what the verdict means."""
    lines = [f"Far from every class: {counted(review.fit_no_class, 'row')}."] if review.fit_no_class else []
    if review.skipped:
        lines.append(f"Not judged: {by_reason(review.skipped)}.")
    if review.changed:
        lines.append(f"Spellings joined: {by_reason(review.changed)}.")
    for reason in dict.fromkeys(task.unjudged for task in review.tasks if task.unjudged):
        lines.append(
            f"Nothing is flagged for {_some([t.name for t in review.tasks if t.unjudged == reason])}: {reason}."
        )
    judged = [task for task in review.tasks if not task.unjudged]
    if weak := [f"{task.name} ({task.accuracy:.0%})" for task in judged if (task.accuracy or 0) < _WEAK]:
        lines.append(f"The other rows predict few labels of {_some(weak)}, so many wrong ones will be missed there.")
    for task in judged:
        lines += [f"{task.name}: {line}" if len(review.tasks) > 1 else line for line in _of_classes(task)]
    return lines + _of_teachers(review)


def finding(suspect: Suspect) -> str:
    found = ["wrong label"] * suspect.flagged + ["fits no class"] * suspect.fits_no_class
    return ", ".join(found)


def place(suspect: Suspect, review: Review) -> str:
    where = f"line {suspect.line}" if suspect.line else f"row {suspect.row}"
    return (f"{suspect.file}, " if len(review.files) > 1 else "") + where + (f" ({suspect.id})" if suspect.id else "")


def selected(selection: Selection) -> list[str]:
    kept = len(selection.rows)
    lines = [
        f"Kept {kept:,} of {counted(selection.read, 'row')}" + (f", in {selection.out}." if selection.out else ".")
    ]
    if unusable := {reason: count for reason, count in selection.left_out.items() if reason != NOT_SELECTED}:
        lines.append(f"Left out before choosing: {by_reason(unusable)}.")
    if kept < selection.asked:
        lines.append(f"That is fewer than the {selection.asked:,} that you asked for, since no other row can be used.")
    if missing := [each.label for each in selection.classes if not each.kept]:
        lines.append(f"No row is kept of {_some(missing)}.")
    return lines


def _of_classes(task: TaskSummary) -> list[str]:
    same = [pair for pair in task.confusions if pair.same]
    lines = [f"Nothing in the text tells {pair.first!r} from {pair.second!r}. They may be one class." for pair in same]
    explained = {label for pair in same for label in (pair.first, pair.second)}
    if lost := [repr(each.label) for each in task.classes if not each.recognised and each.label not in explained]:
        lines.append(f"Too rare or too mixed to recognise, so none of their rows is flagged: {_some(lost)}.")
    if confused := [f"{pair.first!r} and {pair.second!r}" for pair in task.confusions if not pair.same]:
        lines.append(f"Most often confused: {'; '.join(confused[:3])}.")
    return lines


def _of_teachers(review: Review) -> list[str]:
    if not review.usage:
        return []
    if review.usage.estimated:
        return [usage_sentence(review.usage)]
    sides = Counter(
        {each.label: "label", each.likeliest_other: "suggestion", None: "none"}.get(each.teacher, "other")
        for each in review.suspects
        if each.flagged
    )
    return [
        f"The teacher gives the suggestion for {sides['suggestion']:,} of the flags, your label for "
        f"{sides['label']:,}, another answer for {sides['other']:,} and none for {sides['none']:,}.",
        usage_sentence(review.usage),
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")
