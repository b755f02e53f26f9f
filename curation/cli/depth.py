from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation import defaults
from curation.cli import terminal
from curation.cli.decide import Device
from curation.cli.grid_view import show_grid
from curation.cli.options import Json
from curation.cli.study_options import MIX_HELP
from curation.cli.table_options import with_table_options
from curation.cli.terminal import print_json, progress, say
from curation.defaults import DEPTH_BUDGET, DEPTH_FOLDER
from curation.studies.options import COMPARISON_SEEDS, EVAL_SIZE
from sources.errors import CurateError

if TYPE_CHECKING:
    from curation.studies.depth_results import DepthResult
    from sources.formats.table import Table


@with_table_options
def command(
    table: "Table",
    mix: Annotated[Path, typer.Argument(metavar="[MIX]", help=MIX_HELP)] = defaults.BUILD,
    model: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A Hub id or a folder. Repeatable. Default: train-probe's.")
    ] = None,
    layers: Annotated[str | None, typer.Option(metavar="N,N", help="Default: ten, evenly spaced.")] = None,
    head: Annotated[str | None, typer.Option(metavar="H", help="span (default) or pointer.")] = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Heads to train on each layer.")] = COMPARISON_SEEDS,
    budget: Annotated[int, typer.Option(metavar="QUESTIONS", help="The most to train on.")] = DEPTH_BUDGET,
    eval_size: Annotated[int, typer.Option(metavar="QUESTIONS", help="The most to score for each family.")] = EVAL_SIZE,
    max_tokens: Annotated[int | None, typer.Option(metavar="N", help="Tokens read. Default: the window.")] = None,
    device: Device = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the plot and the scores.")] = DEPTH_FOLDER,
    json: Json = False,
) -> None:
    """Find the torso and the layer to read: run each frozen torso once, and train only heads."""
    from curation.api.depth import depth

    try:
        asked = [int(layer) for layer in layers.split(",")] if layers else []
    except ValueError:
        raise CurateError(f"--layers takes numbers between commas, such as 8,12,16, not {layers!r}.") from None
    with progress() as report:
        result = depth(
            mix, model or (), layers=asked, head=head, seeds=seeds, budget=budget, eval_size=eval_size,
            max_tokens=max_tokens, device=device, table=table, out=out, progress=report,
        )  # fmt: skip
    (print_json if json else _show)(result)


def _show(result: "DepthResult") -> None:
    from curation.report import depth as words

    for torso in result.torsos:
        show_grid(words.layers(torso))
    terminal.out.line()
    say(words.method(result), "dim")
    for note in result.notes:
        say(note, "yellow")
    for finding in words.findings(result):
        say(finding.text)
    say(words.recommendation(result), "bold green")
    say(f"Plot: {result.report}")
