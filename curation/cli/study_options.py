"""The options that train-probe, ablate and search share, declared once."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from curation import defaults
from curation.cli.options import AddedBenchmarks, DataDir, Json, OnlyBenchmarks
from curation.cli.table_options import with_table_options
from curation.cli.terminal import print_json, progress
from curation.studies.options import EVAL_SIZE
from sources.errors import CurateError

if TYPE_CHECKING:
    from sources.formats.table import Table

MIX_HELP = "A folder that `curate build` wrote, a file of records, or a labelled table."


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@with_table_options
def run(
    study: Callable[..., Any],
    table: "Table",
    model: Annotated[
        str | None, _option("M", "A Hub id or a folder. Default: Qwen3.5-2B-Base on a GPU, else all-MiniLM-L6-v2.")
    ] = None,
    layer: Annotated[int | None, _option("N", "The layer to read. Default: two thirds up a decoder.")] = None,
    head: Annotated[str | None, _option("H", "span, pointer, or token for a decoder.")] = None,
    rank: Annotated[int | None, _option("N", "The rank of the LoRA adapter. Default: 16.")] = None,
    seeds: Annotated[int | None, _option("N", "Runs for each mix. Default: 3 to compare, else 1.")] = None,
    budget: Annotated[int | None, _option("QUESTIONS", "What every run trains on. Default: the smallest mix.")] = None,
    epochs: Annotated[float | None, _option("N", "Equal passes over each mix, instead of an equal budget.")] = None,
    learning_rate: Annotated[float | None, _option("RATE", "Default: by the model.")] = None,
    max_tokens: Annotated[int | None, _option("N", "Tokens read of a question. Default: the model's window.")] = None,
    eval_size: Annotated[
        int | None, _option("QUESTIONS", f"The most to score of each family. Default: {EVAL_SIZE}, or all of a file.")
    ] = None,
    eval_on: Annotated[
        str | None, _option("DATA", "Score on this instead: transfer, a whole file, or a build's held-out rows.")
    ] = None,
    unseen: Annotated[
        list[str] | None, _option("A,B", "Untrained families to score too, or none. Default: two, to compare.")
    ] = None,
    benchmark: AddedBenchmarks = None,
    only_benchmark: OnlyBenchmarks = None,
    no_benchmark: Annotated[bool, typer.Option("--no-benchmark", help="Neither guard nor score a benchmark.")] = False,
    data_dir: DataDir = None,
    device: Annotated[str | None, _option("D", "cpu, cuda or cuda:N. Default: a GPU if there is one.")] = None,
    engine: Annotated[str, _option("local|ray", "ray spreads the runs over the cluster at $RAY_ADDRESS.")] = "local",
    out: Annotated[Path, _option("DIR", "Where runs are kept, for later studies to reuse.")] = defaults.STUDY,
    json: Json = False,
) -> None:
    """Run a study with the shared options, and show its result."""
    from curation.cli.study_view import show

    if no_benchmark and (benchmark or only_benchmark):
        raise CurateError("Name a benchmark or give --no-benchmark, not both.")
    with progress() as report:
        result = study(
            model=model, layer=layer, head=head, rank=rank, device=device,
            learning_rate=learning_rate, max_tokens=max_tokens,
            seeds=seeds, budget=budget, epochs=epochs,
            eval_size=eval_size, eval_on=eval_on, unseen=() if unseen == ["none"] else unseen or None,
            benchmarks=() if no_benchmark else benchmark or None, only_benchmarks=only_benchmark or None,
            table=table, data_dir=data_dir, engine=engine, out=out, progress=report,
        )  # fmt: skip
    (print_json if json else show)(result)
    if any(mix.failed for mix in result.mixes):
        raise typer.Exit(2)


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of `run` in place of the command's `**options`."""
    own = list(inspect.signature(command).parameters.values())[:-1]
    shared = list(inspect.signature(run).parameters.values())[1:]
    command.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    return command
