"""What every command shares on the terminal. Results go to standard output, all else to standard error."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import PurePath
from typing import Any

import msgspec
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table

from curation.report.text import plain as plain
from sources.progress import Progress

for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(errors="backslashreplace")  # A terminal that is not UTF-8 still gets the result.

# Markup is off so that users' text stays text: style with `rich.text.Text`.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)
if not out.is_terminal:
    out.width = max(out.width, 120)


def say(text: str, style: str | None = None) -> None:
    out.print(plain(text), style=style, soft_wrap=True)


def table(*columns: str, title: str | None = None, left: int = 1) -> Table:
    """A table in the house style, its first `left` columns for words and the rest for numbers."""
    made = Table(title=title, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD, show_edge=False)
    for index, column in enumerate(columns):
        made.add_column(plain(column), justify="left" if index < left else "right", overflow="fold")
    return made


def print_json(result: Any) -> None:
    """Write a result (dataclasses, structs, paths and NumPy values included) as one line of JSON."""
    line = msgspec.json.encode(result, enc_hook=lambda v: str(v) if isinstance(v, PurePath) else v.tolist())
    sys.stdout.buffer.write(line + b"\n")


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar for each unfinished stage on a terminal; in a log, a line as each stage starts."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bars = Bars(*columns, console=err, transient=True, disable=not err.is_terminal)
    tasks: dict[str, TaskID] = {}

    def report(stage: str, done: float, total: float | None) -> None:
        if stage not in tasks:
            for task in bars.tasks:
                if task.total is None:
                    bars.update(task.id, visible=False)
            tasks[stage] = bars.add_task(plain(stage), total=total)
            if not err.is_terminal:
                err.print(plain(stage), soft_wrap=True)
        bars.update(tasks[stage], completed=done, total=total, visible=total is None or done < total)

    # Ray and other libraries print their news on standard output, where it would spoil `--json`.
    with redirect_stdout(sys.stderr), bars:
        yield report
