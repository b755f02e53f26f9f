import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from curation.cli.options import flag
from curation.cli.table_options import Columns, IdColumn, commas
from curation.cli.terminal import err, plain, progress

if TYPE_CHECKING:
    from curation.deciders.results import Decisions

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `export` or `train-probe` wrote.")]
Mix = Annotated[str | None, typer.Option(metavar="NAME", help="Which mix, if the run has several.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="One seed. Default: all of them, as an ensemble.")]
Device = Annotated[str | None, typer.Option(metavar="D", help="cpu, cuda or cuda:N. Default: a GPU if there is one.")]
_ERRORS_SHOWN = 2  # Sets of questions. With more, the terminal gets only each family's scores.


def command(
    model: ModelFolder,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Records, or new rows of a table that it was trained on.")
    ],
    out: Annotated[Path | None, flag("FILE", "Write the answers to a .csv or .jsonl file.")] = None,
    accuracy: Annotated[float | None, flag("SHARE", "Abstain as needed to reach this, such as 0.95.")] = None,
    min_confidence: Annotated[float | None, flag("P", "Abstain below this probability.")] = None,
    calibration: Annotated[str | None, flag("FILE", "Labelled rows to fit --accuracy on. Default: the mix's.")] = None,
    family: Annotated[str | None, flag("NAME", "Which table, if it was trained on several.")] = None,
    text_column: Annotated[
        list[str] | None, flag("NAME", "The text, if it is named otherwise than in training.")
    ] = None,
    label_column: Annotated[str, flag("NAME", "The labels, if they are named otherwise than in training.")] = "label",
    id_column: IdColumn = None,
    columns: Columns = None,
    mix: Mix = None,
    seed: Seed = None,
    device: Device = None,
    json: Annotated[bool, typer.Option("--json", help="Give the scores as JSON too, on standard error.")] = False,
) -> None:
    """Answer each row with calibrated probabilities. Labels, if there are any, are scored."""
    from curation.api.decide import decide
    from curation.report.answers import answer_lines
    from sources.formats.table import Table

    table = Table(text=text_column or "text", label=label_column, id=id_column, columns=commas(columns))
    with progress() as report:
        decisions = decide(
            model, Path(file) if "://" not in file else file, out=out, family=family, table=table, accuracy=accuracy,
            min_confidence=min_confidence, calibration=calibration, mix=mix, seed=seed, device=device, progress=report,
        )  # fmt: skip
    if not out:
        sys.stdout.buffer.writelines(answer_lines(decisions))
    if json:
        summary = {name: value for name, value in vars(decisions).items() if name not in ("answers", "rows")}
        typer.echo(msgspec.json.encode(summary | {"cut": decisions.cut, "abstained": decisions.abstained}), err=True)
        return
    _summarise(decisions)
    if out:
        err.print(plain(f"Wrote {len(decisions.rows):,} rows to {out}"), style="bold green", soft_wrap=True)


def _summarise(decisions: "Decisions") -> None:
    from curation.cli.grid_view import show_grid
    from curation.report import answers, errors
    from curation.report.decider_card import SCORE_COLUMNS, score_cells
    from curation.report.grid import Grid

    if decisions.scores and decisions.majority:
        for each in decisions.errors if len(decisions.errors) <= _ERRORS_SHOWN else ():
            err.print(plain(f"\n{errors.headline(each)}"), style="bold")
            for grid in errors.error_grids(each, brief=True):
                show_grid(grid, err)
        show_grid(answers.coverage_grid(decisions.coverage), err)
        scores = [*decisions.by_family.items()] if len(decisions.by_family) > 1 else []
        scores += [("all labelled", decisions.scores), ("the commonest answer", decisions.majority)]
        show_grid(Grid("Scores", ["family", *SCORE_COLUMNS], [[name, *score_cells(s)] for name, s in scores]), err)
    for sentence in answers.sentences(decisions):
        err.print(plain(sentence), style="yellow", soft_wrap=True)
