import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from curation import defaults
from curation.cli.options import Benchmarks, DataDir, Json, flag
from curation.cli.table_options import Columns, IdColumn, commas
from curation.cli.teacher_options import with_limits, with_teachers
from curation.cli.terminal import progress
from curation.engines import EngineName
from curation.teachers.settings import Limits, Teacher

Several = list[str] | None
_PATHS = f"Files, folders, globs or hf://owner/name. Default: {defaults.BUILD}."
_FIELD = "such as text or messages.content. Repeatable. Default: all the text in a row."


@with_limits
@with_teachers
def command(
    paths: Annotated[Several, typer.Argument(metavar="[PATH]...", help=_PATHS)] = None,
    benchmarks: Benchmarks = None,
    text_field: Annotated[Several, flag("F", f"A field of the data to read, {_FIELD}")] = None,
    benchmark_field: Annotated[Several, flag("F", f"A field of the benchmark to look for, {_FIELD}")] = None,
    columns: Columns = None,
    benchmark_columns: Annotated[str | None, flag("A,B", "The same, for a benchmark that has no header.")] = None,
    id_column: IdColumn = None,
    exclude: Annotated[Several, flag("PATTERN", "Files or folders to pass over, such as '*.py'. Repeatable.")] = None,
    threshold: Annotated[
        float | None, flag("SCORE", "The least share of an item that makes a leak. Default: about 0.6.")
    ] = None,
    to_review: Annotated[Path | None, flag("FILE", "Write the findings as a CSV to fill in with verdicts.")] = None,
    verdicts: Annotated[
        Several, flag("FILE", "Obey such a file: ok excuses a row, leak removes it. Repeatable.")
    ] = None,
    clean: Annotated[Path | None, flag("DIR", "Write copies without the leaking rows.")] = None,
    html: Annotated[Path | None, flag("FILE", "Write the findings as one offline page.")] = None,
    semantic: Annotated[bool, typer.Option("--semantic", help="Also list likely paraphrases, for review.")] = False,
    semantic_model: Annotated[
        str | None, flag("M", "For --semantic: a Hub id, a folder, or `multilingual` to find translations.")
    ] = None,
    semantic_cutoff: Annotated[
        float | None, flag("COSINE", "For --semantic: how alike a row must be. Default: by the model.")
    ] = None,
    engine: Annotated[EngineName, typer.Option(help="ray uses the cluster at $RAY_ADDRESS, or starts one.")] = "local",
    data_dir: DataDir = None,
    json: Json = False,
    *,
    teachers: list[Teacher],
    limits: Limits,
) -> None:
    """Find benchmark items in training data. Exit status: 0 clean, 1 leaks found, 2 could not check."""
    if not (semantic or semantic_model or semantic_cutoff):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin on every core as it loads.
    gc.set_threshold(1_000_000)  # Collecting while numba and SciPy load would add a quarter to start-up.
    from curation.cli import leak_output
    from curation.leaks import leak_check

    html = None if limits.dry_run else html
    if html:
        from curation.report.page import check_replaceable

        check_replaceable(html)
    with progress() as bars:
        report = leak_check(
            paths, benchmarks, text_fields=text_field or (), benchmark_fields=benchmark_field or (),
            columns=commas(columns), benchmark_columns=commas(benchmark_columns), id_column=id_column,
            exclude=exclude or (), threshold=threshold, verdicts=verdicts, to_review=to_review, clean=clean,
            semantic=semantic, semantic_model=semantic_model, semantic_cutoff=semantic_cutoff,
            teacher=teachers, limits=limits, engine=engine, data_dir=data_dir, progress=bars,
        )  # fmt: skip
    if html:
        from curation.report.leak_page import write_leak_page

        write_leak_page(report, html)
    if json:
        leak_output.write_json(report)
    else:
        leak_output.show(report, html)
    raise typer.Exit(1 if report.leaks else 0)
