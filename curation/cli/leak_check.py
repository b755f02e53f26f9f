import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from curation.cli.options import Benchmarks, DataDir, Json
from curation.cli.terminal import progress
from curation.engines import EngineName

_FIELD = "such as text or messages.content. Repeatable. Default: all the text in a row."


def command(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Files, folders, globs or hf://owner/name. Default: the last build."),
    ] = None,
    benchmarks: Benchmarks = None,
    text_fields: Annotated[
        list[str] | None, typer.Option("--text-field", metavar="F", help=f"A field of the data to read, {_FIELD}")
    ] = None,
    benchmark_fields: Annotated[
        list[str] | None,
        typer.Option("--benchmark-field", metavar="F", help=f"A field of the benchmark to look for, {_FIELD}"),
    ] = None,
    clean: Annotated[Path | None, typer.Option(metavar="DIR", help="Write copies without the leaking rows.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the findings as one offline page.")] = None,
    semantic: Annotated[bool, typer.Option("--semantic", help="Also list likely paraphrases, for review.")] = False,
    engine: Annotated[EngineName, typer.Option(help="ray uses the cluster at $RAY_ADDRESS, or starts one.")] = "local",
    data_dir: DataDir = None,
    json: Json = False,
) -> None:
    """Find benchmark items in training data. Exit status: 0 clean, 1 leaks found, 2 could not check."""
    if not semantic:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on every core as it loads.
    gc.set_threshold(1_000_000)  # Collecting while numba and SciPy load would add a quarter to start-up.
    from curation.cli import leak_output
    from curation.leaks import leak_check

    if html:
        from curation.report.page import check_replaceable

        check_replaceable(html)
    with progress() as bars:
        report = leak_check(
            paths,
            benchmarks,
            text_fields=text_fields or (),
            benchmark_fields=benchmark_fields or (),
            clean=clean,
            semantic=semantic,
            engine=engine,
            data_dir=data_dir,
            progress=bars,
        )
    if html:
        from curation.report.leak_page import write_leak_page

        write_leak_page(report, html)
    if json:
        leak_output.write_json(report)
    else:
        leak_output.show(report, html)
    gc.freeze()  # And as much again at exit.
    raise typer.Exit(1 if report.leaks else 0)
