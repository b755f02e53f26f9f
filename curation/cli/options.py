"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Benchmarks = Annotated[
    list[str] | None,
    typer.Option(
        "--benchmark",
        metavar="B",
        help="jevbench, a file, a folder or hf://owner/name. Repeatable. Default: $CURATE_BENCHMARK, else jevbench.",
    ),
]
DataDir = Annotated[
    Path | None,
    typer.Option("--data-dir", metavar="DIR", help="A folder that `curate fetch` filled. Default: $CURATE_DATA_DIR."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text-column", metavar="NAME", help="A table's column of text. Repeatable. Default: text."),
]
LabelColumn = Annotated[str, typer.Option("--label-column", metavar="NAME", help="A table's column of labels.")]
