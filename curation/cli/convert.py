from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.options import Json
from curation.cli.table_options import with_table_options
from curation.cli.terminal import print_json, say

if TYPE_CHECKING:
    from sources.formats.table import Table


@with_table_options
def command(
    source: Annotated[str, typer.Argument(help="Records or a labelled table: a file, a folder or hf://owner/name.")],
    out: Annotated[Path, typer.Argument(help="A new file, or a folder to hold a file for each of the source's.")],
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="kev, strands, jevbench or parquet. Default: kev, or parquet by ending."),
    ] = None,
    json: Json = False,
    *,
    table: "Table",
) -> None:
    """Write records or a labelled table in the Kev, Strands or JevBench format, or as flat Parquet."""
    from curation.conversion import convert
    from sources.formats.kev import long_state_warning

    result = convert(source, out, to, table)
    if json:
        print_json(result)
        return
    say(f"Wrote {result.records:,} records to {result.out} as {result.rows:,} {result.format} rows.", "bold")
    for what, records in result.lost.items():
        say(f"The format cannot hold {what} ({records:,} records).", "yellow")
    if result.dropped:
        say(f"Left out: {', '.join(f'{rows:,} {reason}' for reason, rows in result.dropped.items())}.", "yellow")
    for change, rows in result.relabelled.items():
        say(f"The label {change} ({rows:,} rows).", "yellow")
    if result.long_states:
        say(long_state_warning(result.long_states), "yellow")
    if result.licences:
        say(f"The licences and credits are in {result.licences}. Keep it with the data.")
