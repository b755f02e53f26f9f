import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation import defaults
from curation.cli.options import Benchmarks, DataDir, Json, LabelColumn, TextColumns
from curation.cli.terminal import err, out, plain, print_json, progress, say, table
from sources.errors import CurateError
from sources.family import PARTITIONS

if TYPE_CHECKING:
    from curation.build.build import Build

Names = list[str] | None
_CONFLICTS_SHOWN = 3


def command(
    families: Annotated[
        Names,
        typer.Option(metavar="A,B:N", help="Exactly these families, or with a preset, these too. B:N sets a count."),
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
    text_column: TextColumns = None,
    label_column: LabelColumn = "label",
    question: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The question that a table's labels answer.")
    ] = None,
    benchmark: Benchmarks = None,
    no_guard: Annotated[bool, typer.Option("--no-guard", help="Do not check the rows against a benchmark.")] = False,
    data_dir: DataDir = None,
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write.")] = defaults.BUILD,
    json: Json = False,
) -> None:
    """Build a mix: train, calibration, development and test, without duplicates or benchmark leaks."""
    import msgspec

    from curation.build.build import build_mix
    from curation.build.recipe import listed, make_recipe
    from sources.own import Own

    if not own and (text_column or question or label_column != "label"):
        raise CurateError("--text-column, --label-column and --question describe a table. Name it with --own.")
    if families and not listed(families):
        raise CurateError("--families names no family. Name some, or leave it out for the default preset.")
    sources: dict[str, Own] = {}
    for name, path in map(_name_and_path, own or ()):
        if name in sources:
            raise CurateError(f"Two of your own families are called {name!r}. Name them, as in --own NAME=PATH.")
        sources[name] = Own(path=path, text=text_column or "text", label=label_column, question=question)
    settings = {"preset": preset, "rows": rows, "total": total, "seed": seed}
    wanted = make_recipe(families or (), file=recipe, without=without or (), own=sources, **settings)
    with progress() as report:
        result = build_mix(wanted, folder, benchmark, not no_guard, data_dir, report)
    if json:
        print_json({"folder": result.folder} | msgspec.to_builtins(result.manifest))
    else:
        show(result)
    _warn(result)


def show(result: "Build") -> None:
    manifest = result.manifest
    made = table("family", *PARTITIONS, "dropped")
    for name, family in manifest.families.items():
        counts = [family.partitions[partition].records for partition in PARTITIONS]
        made.add_row(plain(name), *(f"{count:,}" for count in (*counts, family.dropped.total())))
    made.add_section()
    made.add_row("records", *(f"{file.records:,}" for file in manifest.files.values()), style="bold")
    made.add_row("questions", *(f"{file.questions:,}" for file in manifest.files.values()))
    out.print(made)
    for line in filter(None, (manifest.why_dropped(), manifest.how_guarded())):
        say(line)
    say(f"Wrote {result.folder}", "bold green")


def _warn(result: "Build") -> None:
    warnings = result.manifest.shortfalls()
    for name, family in result.manifest.families.items():
        if family.conflicts:
            warnings.append(f"{name}: texts with conflicting labels were left out. manifest.json lists them all.")
        for text, labels in list(family.conflicts.items())[:_CONFLICTS_SHOWN]:
            where = ", ".join(f"{label} in {record_id}" for record_id, label in list(labels.items())[:4])
            warnings.append(f"  {text[:60]!r} is {where}")
    for warning in warnings:
        err.print(plain(warning), style="yellow", soft_wrap=True)


def _name_and_path(spec: str) -> tuple[str, str]:
    if not Path(spec).exists() and (named := re.fullmatch(r"([\w.-]+)=(.+)", spec)):
        return named[1], named[2]
    stem = spec.split("@")[0] if spec.startswith("hf://") else Path(spec).resolve().name
    return re.sub(r"[^\w-]+", "_", Path(stem).name.partition(".")[0]).strip("_").lower() or "own", spec
