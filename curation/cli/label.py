from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.options import AddedBenchmarks, DataDir, Json, OnlyBenchmarks, flag
from curation.cli.table_options import with_table_options
from curation.cli.teacher_options import Addresses, KeyEnvs, NoGuard, OnlyModels, named_teachers, with_limits
from curation.cli.terminal import err, plain, print_json, progress, say
from curation.report.teacher_words import agreement_sentence, by_reason, usage_sentence
from curation.teachers.results import Agreement, Labelled
from curation.teachers.settings import CHECKED, Limits

if TYPE_CHECKING:
    from sources.formats.table import Table

_LABELS_SHOWN = 12


@with_limits
@with_table_options
def command(
    path: Annotated[str, typer.Argument(metavar="PATH", help="Decision records or a table. Some may have labels.")],
    out: Annotated[Path, flag("FILE", "The .jsonl file of labelled records to write.")],
    addresses: Addresses = None,
    models: OnlyModels = None,
    key_envs: KeyEnvs = None,
    task: Annotated[Path | None, flag("FILE", "A table's question and described options, as for `write`.")] = None,
    check: Annotated[str | None, flag("PATH", "Labelled rows to measure the teacher on first.")] = None,
    check_questions: Annotated[int, flag("N", "The most labelled questions to measure it on.")] = CHECKED,
    min_agreement: Annotated[float, flag("SHARE", "Stop there if it gives fewer of their labels than this.")] = 0,
    min_confidence: Annotated[float, flag("P", "Set a row aside if its label is less likely than this.")] = 0,
    rows: Annotated[int | None, flag("N", "Take only the first N rows.")] = None,
    no_dedup: Annotated[bool, typer.Option("--no-dedup", help="Keep rows that repeat another's text.")] = False,
    no_guard: NoGuard = False,
    benchmarks: AddedBenchmarks = None,
    only_benchmarks: OnlyBenchmarks = None,
    data_dir: DataDir = None,
    json: Json = False,
    *,
    table: "Table",
    limits: Limits,
) -> None:
    """Have a teacher give unlabelled rows a label and a soft target."""
    from curation.api.label import label

    with progress() as report:
        result = label(
            path, named_teachers(addresses, models, key_envs), out, task=task, table=table,
            check=check, check_questions=check_questions, min_agreement=min_agreement, min_confidence=min_confidence,
            rows=rows, dedup=not no_dedup, guard=not no_guard, benchmarks=benchmarks, only_benchmarks=only_benchmarks,
            data_dir=data_dir, limits=limits, progress=report, on_agreement=_tell_agreement,
        )  # fmt: skip
    if json:
        print_json(result)
    else:
        _summarise(result)


def _tell_agreement(agreement: list[Agreement]) -> None:
    for each in agreement:
        err.print(plain(agreement_sentence(each)), soft_wrap=True)


def _summarise(result: Labelled) -> None:
    counted = f"{result.labelled:,} of {result.rows:,} rows"
    had = f" {result.had_labels:,} others keep the labels that they came with." if result.had_labels else ""
    names = " and ".join(result.teachers)
    if result.out:
        say(f"Wrote {result.out}. {names} labelled {counted}.{had}", "bold")
    else:
        say(f"This was a dry run, and wrote nothing. {names} would label {counted}.{had}", "bold")
    if result.labels and result.out:
        more = "; and more" if len(result.labels) > _LABELS_SHOWN else ""
        say(f"Labels given: {by_reason(dict(islice(result.labels.items(), _LABELS_SHOWN)))}{more}.")
        if not result.soft:
            say("The teacher gave no probabilities, so each target is all on its label.")
    if result.notes:
        say(f"Among the labels that rows came with: {by_reason(result.notes)}.")
    if result.set_aside:
        where = f" See {result.set_aside_file}." if result.set_aside_file else ""
        say(f"Set aside {sum(result.set_aside.values()):,} rows: {by_reason(result.set_aside)}.{where}", "yellow")
    say(usage_sentence(result.usage))
