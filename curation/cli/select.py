from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation import defaults
from curation.cli.options import Json
from curation.cli.review import Device, SentenceModel
from curation.cli.table_options import with_table_options
from curation.cli.teacher_options import flag
from curation.cli.terminal import out as console
from curation.cli.terminal import plain, print_json, progress, say
from curation.cli.terminal import table as new_table

if TYPE_CHECKING:
    from curation.selection.results import Selection
    from sources.formats.table import Table

_MOST_CLASSES_SHOWN = 20


@with_table_options
def command(
    path: Annotated[str, typer.Argument(help="A table, any records, or a build.")] = str(defaults.BUILD),
    *,
    keep: Annotated[int, flag("N", "How many rows to keep.")],
    out: Annotated[Path, flag("FILE", "Where to write them, in the input's own format.")],
    target: Annotated[str | None, flag("PATH", "Prefer rows like these. They need no labels.")] = None,
    decider: Annotated[Path | None, flag("DIR", "Choose which rows to label next, for this export or study.")] = None,
    unlabelled: Annotated[bool, typer.Option("--unlabelled", help="There are no labels: choose for variety.")] = False,
    model: SentenceModel = None,
    device: Device = None,
    json: Json = False,
    table: "Table",
) -> None:
    """Keep the N rows that teach most: clean, varied, and from every class."""
    from curation.api.select import select

    with progress() as report:
        result = select(
            path, keep, table, out=out, target=target, decider=decider, unlabelled=unlabelled, model=model,
            device=device, progress=report,
        )  # fmt: skip
    (print_json if json else _show)(result)


def _show(selection: "Selection") -> None:
    from curation.report.review_words import selected

    if 0 < len(selection.classes) <= _MOST_CLASSES_SHOWN:
        made = new_table("class", "rows", "kept")
        for each in selection.classes:
            made.add_row(plain(each.label), f"{each.rows:,}", f"{each.kept:,}")
        console.print(made)
        say("")
    for number, line in enumerate(selected(selection)):
        say(line, None if number else "bold")
