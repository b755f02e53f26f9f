from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from curation import defaults
from curation.cli.study_options import MIX_HELP, run, with_study_options


@with_study_options
def command(
    mix: Annotated[Path, typer.Argument(metavar="[MIX]", help=MIX_HELP)] = defaults.BUILD,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Drop just these, one at a time. Default: each family.")
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option(metavar="A,B:N", help="Add these families, or files, one at a time.")
    ] = None,
    curve: Annotated[bool, typer.Option("--curve", help="Trace accuracy against the number of rows.")] = False,
    **options: Any,
) -> None:
    """Drop or add one family at a time, to see which helps and which hurts."""
    from curation.api.ablate import ablate

    run(study=partial(ablate, mix, drop=drop or (), add=add or (), curve=curve), **options)
