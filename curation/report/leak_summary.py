"""A leak check's result in sentences, for the terminal and the page alike."""

from collections.abc import Sequence

from curation.leaks.results import LeakReport

_NAMED = 5


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def verdict(report: LeakReport) -> str:
    if not report.leaks:
        checked = report.items - len(report.unchecked)
        return f"Clean: {counted(report.rows, 'row')} checked against {counted(checked, 'item')}."
    return (
        f"Leaks: {report.leaked_items:,} of {counted(report.items, 'item')} found, "
        f"in {report.leaking_rows:,} of {counted(report.rows, 'row')}."
    )


def notes(report: LeakReport) -> list[str]:
    """The classic measure, and whatever limits what the verdict means."""
    lines = [f"Items that share a run of 8 words with the data: {report.items_sharing_8_words:,} of {report.items:,}."]
    lines += [f"{each.name} holds {each.caveat}." for each in report.benchmarks if each.caveat]
    if report.unchecked:
        lines.append(f"Too short to check: {counted(len(report.unchecked), 'item')} ({_some(report.unchecked)}).")
    if textless := sum(file.rows_without_text for file in report.files):
        lines.append(f"Without any text: {counted(textless, 'row')}.")
    if empty := [file.file for file in report.files if not file.rows]:
        lines.append(f"Empty: {_some(empty)}.")
    if report.not_read:
        lines.append(f"Not read, being in no data format: {_some(report.not_read)}.")
    return lines


def _some(names: Sequence[object]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(str, names[:_NAMED])) + more
