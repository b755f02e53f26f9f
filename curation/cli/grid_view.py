"""A report's table on the terminal."""

from rich.text import Text

from curation.cli.terminal import out, plain, say, table
from curation.report.grid import Grid

STYLES = {"good": "green", "bad": "red", "muted": ""}


def show_grid(grid: Grid) -> None:
    if not grid.rows:
        return
    made = table(*grid.columns, left=grid.left)
    for row in grid.rows:
        if row:
            made.add_row(*(plain(c) if isinstance(c, str) else Text(plain(c.text), STYLES[c.tone]) for c in row))
        else:
            made.add_section()
    out.line()
    say(grid.title, "bold")
    out.print(made)
    if grid.caption:
        say(grid.caption, "dim")
