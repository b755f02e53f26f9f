from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.options import DataDir, Json
from curation.cli.terminal import out, plain, print_json, say, table
from sources.family import Partition

if TYPE_CHECKING:
    from curation.families import Listed

_SETTING = ("domain", "layout", "structure", "level")


def command(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[FAMILY]...", help="Families to show samples of.")
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(metavar="N", help="Groups of records to show from each. Default: 1 if families are named."),
    ] = None,
    partition: Annotated[Partition, typer.Option(help="The partition to draw samples from.")] = "train",
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the build to draw train samples from.")] = 0,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """List every family with its licence, or show samples of some."""
    from curation.families import list_families

    found = list_families(names or (), int(bool(names)) if samples is None else samples, partition, seed, data_dir)
    if as_json:
        rows = [vars(f.about) | {"samples": [[r.to_json() for r in group] for group in f.samples]} for f in found]
        print_json({"families": rows})
    elif any(family.samples for family in found):
        for family in found:
            _show(family)
    else:
        listing = table("Family", "What it asks", "Origin", "Licence", left=4)
        for about in (family.about for family in found):
            listing.add_row(*map(plain, (about.name, about.summary, about.origin, about.licence)))
        out.print(listing)
        say("\nSee samples with `curate families NAME`.", "dim")


def _show(family: "Listed") -> None:
    from generators.samples import readable

    about = family.about
    say(f"{about.name}: {about.summary}", "bold")
    say(f"Licence: {about.licence}. Credit: {about.credit}\n")
    for record in (record for group in family.samples for record in group):
        setting = ", ".join(f"{key} {record.meta[key]}" for key in _SETTING if key in record.meta)
        say(f"── {record.meta.get('id', about.name)}  {setting}".rstrip(), "cyan")
        say(readable(record) + "\n")
