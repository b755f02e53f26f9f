from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation import defaults
from curation.cli import terminal
from curation.cli.options import AddedBenchmarks, DataDir, Json, OnlyBenchmarks, Threshold
from curation.cli.table_options import with_table_options
from curation.cli.teacher_options import KeyEnv, ReaderKeyEnv, with_limits
from curation.cli.terminal import err, out, plain, print_json, progress, say
from sources.errors import CurateError
from sources.family import PARTITIONS

if TYPE_CHECKING:
    from curation.build.build import Build
    from curation.teachers.settings import Limits
    from sources.formats.table import Table

Names = list[str] | None
_CONFLICTS_SHOWN = 3


@with_limits
@with_table_options
def command(
    families: Annotated[
        Names,
        typer.Option(
            metavar="A,B:N",
            help="Just these, or with a preset, these too. B:N sets a count. B may be a .py file.",
        ),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="decision-v7 (default), 8k, 9.9k or skills.")
    ] = None,
    without: Annotated[Names, typer.Option(metavar="A,B", help="Families to leave out.")] = None,
    recipe: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML recipe, which flags amend.")] = None,
    rows: Annotated[int | None, typer.Option(metavar="N", min=1, help="Train records a family.")] = None,
    total: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Train records in all. The counts become weights.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Which train rows are drawn. Default: 0.")] = None,
    own: Annotated[
        Names, typer.Option(metavar="[NAME=]PATH", help="Your own records or labelled table, as a family. Repeatable.")
    ] = None,
    levels: Annotated[
        Names,
        typer.Option(metavar="0,1:W", help="The generated families' levels to train on. 1:W gives one a weight."),
    ] = None,
    dedup_threshold: Threshold = None,
    no_dedup: Annotated[
        bool, typer.Option("--no-dedup", help="Keep duplicates. They still never stand in two partitions.")
    ] = False,
    corrections: Annotated[
        str | None, typer.Option(metavar="FILE", help="Apply the CSV from `curate review` that you filled in.")
    ] = None,
    drop_flagged: Annotated[
        bool, typer.Option("--drop-flagged", help="Leave out of train the rows that `curate review` would flag.")
    ] = False,
    select: Annotated[
        bool, typer.Option("--select", help="Choose each family's train rows as `curate select` does, not at random.")
    ] = False,
    target: Annotated[str | None, typer.Option(metavar="PATH", help="Select rows that are like these.")] = None,
    benchmark: AddedBenchmarks = None,
    only_benchmark: OnlyBenchmarks = None,
    no_guard: Annotated[bool, typer.Option("--no-guard", help="Do not check the rows against a benchmark.")] = False,
    data_dir: DataDir = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write.")] = defaults.BUILD,
    json: Json = False,
    key_env: KeyEnv = None,
    reader_key_env: ReaderKeyEnv = None,
    *,
    table: "Table",
    limits: "Limits",
) -> None:
    """Build a mix: train, calibration, development and test, without duplicates or benchmark leaks."""
    import msgspec

    from curation.api.build import build_mix
    from curation.build.recipe import listed, make_recipe
    from sources.formats.table import Table
    from sources.own import own_families

    if not own and table != Table():
        raise CurateError("--text-column, --label-column and their like describe a table. Name it with --own.")
    if families and not listed(families):
        raise CurateError("--families names no family. Name some, or leave it out for the default preset.")
    if no_dedup and dedup_threshold is not None:
        raise CurateError("Give --dedup-threshold or --no-dedup, not both.")
    review = {key: value for key, value in (("corrections", corrections), ("drop_flagged", drop_flagged)) if value}
    wanted = make_recipe(
        families or (), file=recipe, without=without or (), own=own_families(own or (), table), preset=preset,
        rows=rows, total=total, seed=seed, dedup=False if no_dedup else dedup_threshold, levels=levels,
        review=review or None, select={"target": target} if target else {} if select else None,
    )  # fmt: skip
    with progress() as report:
        result = build_mix(
            wanted, folder, benchmark, not no_guard, data_dir, report,
            only_benchmarks=only_benchmark, limits=limits, key_env=key_env, reader_key_env=reader_key_env,
        )  # fmt: skip
    if json:
        print_json({"folder": result.folder, "usage": result.usage} | msgspec.to_builtins(result.manifest))
    else:
        show(result)
    _warn(result)


def show(result: "Build") -> None:
    from curation.report import build_words as words
    from curation.report.teacher_words import usage_sentence

    manifest = result.manifest
    made = terminal.table("family", *PARTITIONS, "dropped")
    for name, family in manifest.families.items():
        counts = [family.partitions[partition].records for partition in PARTITIONS]
        made.add_row(plain(name), *(f"{count:,}" for count in (*counts, family.dropped.total())))
    made.add_section()
    made.add_row("records", *(f"{file.records:,}" for file in manifest.files.values()), style="bold")
    made.add_row("questions", *(f"{file.questions:,}" for file in manifest.files.values()))
    out.print(made)
    lines = [words.why_dropped(manifest), *words.changes(manifest), words.too_long(manifest)]
    lines += words.by_models(manifest) if result.folder else []
    lines += [usage_sentence(result.usage)] if result.usage else []
    for line in filter(None, (*lines, words.how_guarded(manifest))):
        say(line)
    say(f"Wrote {result.folder}" if result.folder else "This was a dry run, and nothing was written.", "bold green")


def _warn(result: "Build") -> None:
    from curation.report.build_words import shortfalls

    warnings = [*result.notes, *shortfalls(result.manifest)]
    for name, family in result.manifest.families.items():
        if family.conflicts:
            warnings.append(f"{name}: texts with conflicting labels were left out. manifest.json lists them all.")
        for text, labels in list(family.conflicts.items())[:_CONFLICTS_SHOWN]:
            where = ", ".join(f"{label} in {record_id}" for record_id, label in list(labels.items())[:4])
            warnings.append(f"  {text[:60]!r} is {where}")
    for warning in warnings:
        err.print(plain(warning), style="yellow", soft_wrap=True)
