from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from curation import defaults
from curation.cli.study_options import MIX_HELP, run, with_study_options


@with_study_options
def command(
    mix: Annotated[Path, typer.Argument(metavar="[MIX]", help=MIX_HELP)] = defaults.BUILD,
    runs: Annotated[
        int | None, typer.Option(metavar="N", help="At most this many runs in all. Default: enough for two rounds.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", help="At most about this long.")] = None,
    **options: Any,
) -> None:
    """Search for better weights for a mix's families, and write them as a recipe.

    Each run trains on half as many questions as the mix has, unless --budget says otherwise.
    """
    from curation.api.search import search

    run(study=partial(search, mix, runs=runs, minutes=minutes), **options)
