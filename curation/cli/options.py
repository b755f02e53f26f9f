"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer


def flag(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


Benchmarks = Annotated[
    list[str] | None,
    typer.Option(
        "--benchmark",
        metavar="B",
        help="jevbench, transfer, a path or hf://owner/name. Repeatable. Default: $CURATE_BENCHMARK, else jevbench.",
    ),
]
AddedBenchmarks = Annotated[
    list[str] | None,
    typer.Option(
        "--benchmark",
        metavar="B",
        help="Guard against this too: transfer, a file, a folder or hf://owner/name. Repeatable.",
    ),
]
OnlyBenchmarks = Annotated[
    list[str] | None,
    typer.Option("--only-benchmark", metavar="B", help="Guard against this in place of the default. Repeatable."),
]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", metavar="DIR", help="A folder that `curate fetch` filled. Default: $CURATE_DATA_DIR."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="J", help="How alike two rows must be for one to go, from 0.5 to 1. Default: 0.8."),
]
