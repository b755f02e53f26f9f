from pathlib import Path
from typing import Annotated

import typer

from curation import defaults
from curation.cli.terminal import progress, say


def command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = defaults.DEMO,
    model: Annotated[str | None, typer.Option(metavar="M", help="The torso. Default: all-MiniLM-L6-v2.")] = None,
    budget: Annotated[int | None, typer.Option(metavar="QUESTIONS", min=1, help="Training for each probe.")] = None,
) -> None:
    """Build two mixes, catch a planted leak, and compare probes trained on them. Needs no dataset hub."""
    from curation.build.build import Build
    from curation.cli import build, leak_output, study_view
    from curation.demo.tour import demo_steps
    from curation.leaks import LeakReport

    for number, (title, step) in enumerate(demo_steps(out, model, budget).items(), 1):
        say(f"\n{number}. {title}\n", "bold cyan")
        with progress() as report:
            result = step(progress=report)
        if isinstance(result, Build):
            build.show(result)
        elif isinstance(result, LeakReport):
            leak_output.show(result, None)
        else:
            study_view.show(result)
