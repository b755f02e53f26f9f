from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from curation.cli.terminal import err, plain, print_json, progress, table

if TYPE_CHECKING:
    from curation.deciders.deciding import Decisions

Mix = Annotated[str | None, typer.Option(metavar="NAME", help="Which mix, if the run has several.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="One seed. Default: all of them, as an ensemble.")]
Device = Annotated[str | None, typer.Option(metavar="D", help="cpu, cuda or cuda:N. Default: a GPU if there is one.")]


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `export` or `train-probe` wrote.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Records, or new rows of a table that it was trained on.")
    ],
    family: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which table, if it was trained on several.")
    ] = None,
    mix: Mix = None,
    seed: Seed = None,
    device: Device = None,
    json: Annotated[bool, typer.Option("--json", help="Give the scores as JSON too, on standard error.")] = False,
) -> None:
    """Answer records with calibrated probabilities, one JSON line each. Labels, if there are any, are scored."""
    from curation.deciders.deciding import decide

    with progress() as report:
        decisions = decide(model, file, family=family, mix=mix, seed=seed, device=device, progress=report)
    for answers in decisions.answers:
        print_json({"answers": answers})
    if json:
        summary = {"scores": decisions.scores, "by_family": decisions.by_family, "cut": decisions.cut}
        typer.echo(msgspec.json.encode(summary), err=True)
    else:
        _summarise(decisions)


def _summarise(decisions: "Decisions") -> None:
    if decisions.cut:
        err.print(f'Cut to fit the window, and marked "cut": {decisions.cut:,} of the questions.', style="yellow")
    if decisions.scores:
        from curation.deciders.card import SCORE_COLUMNS, score_cells

        made = table("family", *SCORE_COLUMNS)
        for family, scores in decisions.by_family.items() if len(decisions.by_family) > 1 else ():
            made.add_row(plain(family), *score_cells(scores))
        made.add_row("all labelled", *score_cells(decisions.scores), style="bold")
        err.print(made)
