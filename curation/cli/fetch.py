from pathlib import Path
from typing import Annotated

import typer

from curation.cli.options import Json
from curation.cli.terminal import print_json, progress, say


def command(
    families: Annotated[str, typer.Option(metavar="A,B", help="The public families to fetch. Default: all ten.")] = "",
    data_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder to fill. Default: $CURATE_DATA_DIR, else curated/data."),
    ] = None,
    jevbench: Annotated[bool, typer.Option(help="Fetch JevBench's public items too.")] = True,
    transfer: Annotated[
        bool | None, typer.Option(help="Fetch the nine transfer tasks too. Default: yes, unless families are named.")
    ] = None,
    json: Json = False,
) -> None:
    """Download the public datasets, JevBench and the transfer tasks, for a machine with no network."""
    from curation.build.fetch import fetch
    from curation.build.recipe import listed

    with progress() as report:
        result = fetch(listed(families), data_dir, jevbench, report, transfer)
    if json:
        print_json(result)
    else:
        say(f"Added {len(result.added)} files to {result.folder}; {len(result.kept)} were there already.", "bold")
        say(f"Use it with --data-dir {result.folder}, or set CURATE_DATA_DIR.")
