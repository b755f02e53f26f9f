from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.options import Json, Threshold
from curation.cli.table_options import Columns, commas
from curation.cli.terminal import out, plain, print_json, progress, say, table
from curation.duplicates.settings import THRESHOLD
from curation.engines import EngineName

if TYPE_CHECKING:
    from curation.duplicates.corpus.run import Deduplicated

_TEXT = "What to compare, such as body or messages.content. Repeatable. Default: text, or else all but ids."
_LABEL = "Rows that differ in this column never repeat each other. Give '' to ignore labels."
_FILES_SHOWN = 20


def command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, globs or hf://owner/name.")],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write the copies.")],
    threshold: Threshold = None,
    text_column: Annotated[
        list[str] | None, typer.Option("--text-column", "--text-field", metavar="NAME", help=_TEXT)
    ] = None,
    label_column: Annotated[str, typer.Option(metavar="NAME", help=_LABEL)] = "label",
    columns: Columns = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Files to pass over. Repeatable.")
    ] = None,
    engine: Annotated[EngineName, typer.Option(help="ray uses the cluster at $RAY_ADDRESS, or starts one.")] = "local",
    json: Json = False,
) -> None:
    """Copy files, each in its own format, without their duplicates and near-duplicates."""
    from curation.duplicates.corpus.run import dedup

    with progress() as report:
        result = dedup(
            paths, folder, threshold=THRESHOLD if threshold is None else threshold, text_columns=text_column or (),
            label_column=label_column, columns=commas(columns), exclude=exclude or (), engine=engine, progress=report,
        )  # fmt: skip
    (print_json if json else _show)(result)


def _show(result: "Deduplicated") -> None:
    made = table("file", "compared by", "rows", "dropped", left=2)
    for file in result.files[:_FILES_SHOWN]:
        made.add_row(plain(file.file), plain(file.compared_by), f"{file.rows:,}", f"{file.dropped:,}")
    out.print(made)
    if more := result.files[_FILES_SHOWN:]:
        say(f"--json lists {len(more):,} more files.", "dim")
    if result.other_labels:
        say(f"{result.other_labels:,} rows have another's text but not its label, and were kept.", "yellow")
    if dropped := "; ".join(f"{count:,} {reason}" for reason, count in result.dropped.items() if count):
        say(f"Dropped: {dropped}. {result.listed} gives the row that each matched.")
    say(f"Kept {result.kept:,} of {result.rows:,} rows. Wrote {result.folder}", "bold green")
