"""A leak check on the terminal, and as JSON."""

import re
import sys
from pathlib import Path
from textwrap import shorten

import msgspec
from rich.table import Table
from rich.text import Text

from curation.cli.terminal import out, plain, say, table
from curation.leaks.passages import Passage
from curation.leaks.results import Leak, LeakReport, Review
from curation.report.leak_summary import counted, notes, verdict
from sources.io.files import REMOVED

_ITEMS, _ROWS_EACH, _FILES, _OTHERS, _CHARACTERS = 15, 2, 12, 5, 420
_OPINIONS = {True: "same", False: "different", None: ""}
_SUMMARY = (
    "status", "rows", "items", "leaking_rows", "leaked_items", "items_sharing_8_words", "files", "benchmarks", "stock",
    "unchecked", "checked", "not_read", "under_threshold", "excused", "review", "to_review", "cleaned",
)  # fmt: skip


def write_json(report: LeakReport) -> None:
    """One object, written a batch of leaks at a time."""
    encode, write = msgspec.json.Encoder(enc_hook=str).encode, sys.stdout.buffer.write
    write(encode({name: getattr(report, name) for name in _SUMMARY})[:-1] + b',"leaks":[')
    for number, leaks in enumerate(report.leaks.batches()):
        write(b"," * (number > 0) + encode(leaks)[1:-1])
    write(b"]}\n")


def show(report: LeakReport, html: Path | None) -> None:
    groups = report.leaks.by_item(_ITEMS + 1, _ROWS_EACH)
    for count, leaks in groups[:_ITEMS]:
        _show_item(count, leaks)
    if len(groups) > _ITEMS:
        say(f"These are the first {_ITEMS} items. --html shows more, and --json lists every finding.\n", "dim")
    if report.stock:
        stock = table("Text", "Rows", title="Stock text that many items share (not leaks)")
        for each in report.stock[:_OTHERS]:
            stock.add_row(_brief(each.text), f"{each.rows:,}")
        _print(stock)
    if report.review:
        _show_review(report.review)
    _show_counts(report)
    for note in notes(report):
        say(note)
    if report.cleaned:
        say(f"Clean copies are in {report.cleaned}, and {REMOVED} there lists what went.")
    if report.to_review:
        say(f"Write leak or ok in the first column of {report.to_review}, and pass that file with --verdicts.")
    if html:
        say(f"The page is {html}.")
    say(verdict(report), "bold red" if report.leaks else "bold green")


def _show_item(count: int, leaks: list[Leak]) -> None:
    first = leaks[0]
    twins = f" (and {counted(len(first.also), 'item')} with the same text)" if first.also else ""
    say(f"{first.item}{twins}, in {counted(count, 'row')}", "bold")
    for leak in leaks:
        say(f"  {leak.place}: score {leak.score:.2f}, {leak.detector}", "dim")
        if leak.passage and leak.item_passage:
            sides = Table.grid(padding=(0, 0, 0, 2), pad_edge=True, expand=True)
            for ratio in (None, 1, None, 1):
                sides.add_column(ratio=ratio, overflow="fold", style=None if ratio else "dim")
            sides.add_row("item", _marked(leak.item_passage), "row", _marked(leak.passage))
            out.print(sides)
    out.print()


def _marked(passage: Passage) -> Text:
    text = Text()
    for piece, shared in passage.pieces():
        piece = plain(re.sub(r"\s+", " ", piece))
        text.append(f"«{piece}»" if shared and not out.color_system else piece, "bold yellow" if shared else None)
    text.truncate(_CHARACTERS, overflow="ellipsis")
    return text


def _show_review(review: Review) -> None:
    title = f"For review: {counted(review.rows, 'row')} like an item in meaning (not proven leaks)"
    say(f"Meanings were compared by {review.model}, with a cutoff of {review.cutoff}.", "dim")
    is_asked = bool(review.teacher_usage)
    alike = table("Item", "Row", "Cosine", *["Teacher"] * is_asked, title=title, left=2)
    for each in review.lookalikes[: 2 * _OTHERS]:
        row = f"{Path(each.file).name}:{each.row}: {each.text}"
        alike.add_row(
            _brief(f"{each.item}: {each.item_text}"),
            _brief(row),
            f"{each.similarity:.2f}",
            *[_OPINIONS[each.restates]] * is_asked,
        )
    _print(alike)
    nearest: dict[str, list[str]] = {}
    for pair in review.families:
        nearest.setdefault(pair.benchmark_family, []).append(f"{pair.family} {pair.similarity:.2f}")
    families = table("Benchmark family", "Most alike in the data (mean cosine to the nearest row)", left=2)
    for theirs, ours in list(nearest.items())[: 4 * _OTHERS]:
        families.add_row(plain(theirs), plain(", ".join(ours)))
    _print(families)


def _show_counts(report: LeakReport) -> None:
    files = table("File", "Rows", "Leaking")
    shown = report.files if len(report.files) <= _FILES else sorted(report.files, key=lambda file: -file.leaking_rows)
    for file in shown[:_FILES]:
        files.add_row(plain(file.file), f"{file.rows:,}", f"{file.leaking_rows:,}")
    if rest := shown[_FILES:]:
        rows, leaking = sum(file.rows for file in rest), sum(file.leaking_rows for file in rest)
        files.add_row(counted(len(rest), "more file"), f"{rows:,}", f"{leaking:,}")
    _print(files)
    benchmarks = table("Benchmark", "Items", "Leaked")
    for each in report.benchmarks:
        benchmarks.add_row(plain(each.name), f"{each.items:,}", f"{each.leaked:,}")
    _print(benchmarks)


def _brief(text: str) -> str:
    return plain(shorten(text[:1000], 140, placeholder="…") if " " in text[:140] else text[:70])


def _print(made: Table) -> None:
    out.print(made)
    out.print()
