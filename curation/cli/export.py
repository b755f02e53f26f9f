from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curation import defaults
from curation.cli import terminal
from curation.cli.decide import Device, Mix, Seed
from curation.cli.options import Json
from curation.cli.terminal import print_json, progress, say, table
from curation.defaults import EXPORT_FOLDER

if TYPE_CHECKING:
    from curation.deciders.results import ExportResult


def command(
    run: Annotated[Path, typer.Argument(metavar="[RUN]", help="The folder that `train-probe` wrote.")] = defaults.STUDY,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = EXPORT_FOLDER,
    mix: Mix = None,
    seed: Seed = None,
    average: Annotated[
        bool, typer.Option("--average", help="Make one model of the seeds, if it scores as well as their ensemble.")
    ] = False,
    trim_vocab: Annotated[
        bool, typer.Option("--trim-vocab", help="Shrink the embedding table. Any text still encodes.")
    ] = False,
    vocab_size: Annotated[
        int | None, typer.Option(metavar="N", help="Trim to this many ids. Default: two fifths of them.")
    ] = None,
    quantize: Annotated[
        Literal["int8", "int4"] | None, typer.Option(help="Keep the weights as integers, on disk and in memory.")
    ] = None,
    eval_size: Annotated[
        int | None, typer.Option(metavar="QUESTIONS", help="Score each step on this many a family. Default: the run's.")
    ] = None,
    device: Device = None,
    json: Json = False,
) -> None:
    """Write a run's probes as a self-contained decider, and show what each step cost."""
    from curation.api.export import export

    with progress() as report:
        result = export(
            run, out, mix=mix, seed=seed, trim_vocab=trim_vocab, vocab_size=vocab_size, quantize=quantize,
            average=average, eval_size=eval_size, device=device, progress=report,
        )  # fmt: skip
    (print_json if json else _show)(result)


def _show(result: "ExportResult") -> None:
    from curation.report import decider_card as card

    made = table(*card.STEP_COLUMNS)
    for cells in card.step_cells(result.steps):
        made.add_row(*cells)
    terminal.out.print(made)
    say(card.how_measured(result), "dim")
    if result.vocabulary:
        say(card.what_was_kept(result.vocabulary), "dim")
    for note in result.notes:
        say(note, "yellow")
    which = (
        f"the {'average' if result.averaged else 'ensemble'} of {len(result.seeds)} seeds"
        if result.seeds[1:]
        else f"seed {result.seeds[0]}"
    )
    say(f"Wrote {result.folder}: {result.mix}, {which}.")
