from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from curation.cli.study_options import MIX_HELP, run, with_study_options


@with_study_options
def command(
    mixes: Annotated[
        list[Path] | None, typer.Argument(metavar="[MIX]...", help=f"{MIX_HELP} Default: curated/build.")
    ] = None,
    **options: Any,
) -> None:
    """Train and score probes on a mix. Given several, compare each with the first."""
    from curation.api.train_probe import train_probe

    run(study=partial(train_probe, mixes or ()), **options)
