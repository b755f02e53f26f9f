"""A report's table on the terminal."""

from rich.console import Console
from rich.text import Text

from curation.cli.terminal import out, plain, table
from curation.report.grid import Grid

STYLES = {"good": "green", "bad": "red", "muted": ""}


def show_grid(grid: Grid, console: Console = out) -> None:
    if not grid.rows:
        return
    made = table(*grid.columns, left=grid.left)
    for row in grid.rows:
        if row:
            made.add_row(*(plain(c) if isinstance(c, str) else Text(plain(c.text), STYLES[c.tone]) for c in row))
        else:
            made.add_section()
    console.line()
    console.print(plain(grid.title), style="bold", soft_wrap=True)
    console.print(made)
    if grid.caption:
        console.print(plain(grid.caption), style="dim", soft_wrap=True)
