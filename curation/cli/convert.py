from pathlib import Path
from typing import Annotated

import typer

from curation.cli.options import Json
from curation.cli.terminal import print_json, say


def command(
    source: Annotated[str, typer.Argument(help="Records in any of the formats: a file, a folder or hf://owner/name.")],
    out: Annotated[Path, typer.Argument(help="A new file, or a folder to hold a file for each of the source's.")],
    to: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="kev, strands, jevbench or parquet. Default: kev, or parquet by ending."),
    ] = None,
    json: Json = False,
) -> None:
    """Move records between the Kev, Strands and JevBench formats and a flat Parquet."""
    from curation.conversion import convert

    result = convert(source, out, to)
    if json:
        print_json(result)
        return
    say(f"Wrote {result.records:,} records to {result.out} as {result.rows:,} {result.format} rows.", "bold")
    for what, records in result.lost.items():
        say(f"The format cannot hold {what} ({records:,} records).", "yellow")
