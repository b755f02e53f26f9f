"""A leak check's result in sentences, for the terminal and the page alike."""

from collections.abc import Sequence

from curation.leaks.results import LeakReport
from curation.report.teacher_words import usage_sentence

_NAMED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict(report: LeakReport) -> str:
    data, benchmarks = _some(report.checked), _some([each.name for each in report.benchmarks])
    if not report.leaks:
        items = counted(report.items - len(report.unchecked), "item")
        return f"Clean: {counted(report.rows, 'row')} of {data} checked against {items} of {benchmarks}."
    outside = " and outside the rows" if any(not leak.row for leak in report.leaks.added) else ""
    return (
        f"Leaks: {report.leaked_items:,} of {counted(report.items, 'item')} of {benchmarks} found, "
        f"in {report.leaking_rows:,} of {counted(report.rows, 'row')} of {data}{outside}."
    )


def notes(report: LeakReport) -> list[str]:
    """The classic measure, and whatever limits what the verdict means."""
    lines = [f"Items that share a run of 8 words with the data: {report.items_sharing_8_words:,} of {report.items:,}."]
    lines += [f"{each.name} holds {each.caveat}." for each in report.benchmarks if each.caveat]
    if report.unchecked:
        short = f"{counted(len(report.unchecked), 'item')} ({_some(report.unchecked)})"
        lines.append(f"Too short to find unless the whole row is copied: {short}.")
    if report.under_threshold:
        lines.append(f"Under the threshold, and not counted: {counted(report.under_threshold, 'finding')}.")
    if report.excused:
        lines.append(f"Judged innocent in the verdicts, and not counted: {counted(report.excused, 'finding')}.")
    if report.review and report.review.teacher_usage:
        listed = report.review.lookalikes
        if answered := [each.restates for each in listed if each.restates is not None]:
            lines.append(f"The teacher takes {sum(answered):,} of {counted(len(answered), 'row')} for restatements.")
        lines.append(usage_sentence(report.review.teacher_usage))
    if textless := sum(file.rows_without_text for file in report.files):
        lines.append(f"Without any text: {counted(textless, 'row')}.")
    if empty := [file.file for file in report.files if not file.rows]:
        lines.append(f"Empty: {_some(empty)}.")
    if report.not_read:
        lines.append(
            f"Passed over, as cards, pictures, settings, curate's output or excluded: {_some(report.not_read)}."
        )
    return lines


def _some(names: Sequence[object]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(str, names[:_NAMED])) + more
