from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.options import DataDir, Json
from curation.cli.terminal import out, plain, print_json, say, table
from sources.family import Partition

if TYPE_CHECKING:
    from curation.families import Listed

_SETTING = ("domain", "layout", "structure", "register", "level")


def command(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FAMILY]...", help="Families to show samples of, or a generator's .py file."),
    ] = None,
    samples: Annotated[
        int | None,
        typer.Option(metavar="N", help="Groups of records to show from each. Default: 1 if families are named."),
    ] = None,
    level: Annotated[int | None, typer.Option(metavar="N", help="Show samples of this level alone.")] = None,
    partition: Annotated[Partition, typer.Option(help="The partition to draw samples from.")] = "train",
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the build to draw train samples from.")] = 0,
    data_dir: DataDir = None,
    as_json: Json = False,
) -> None:
    """List every family with its licence, or show samples of some."""
    from curation.families import list_families

    samples = int(bool(names)) if samples is None else samples
    found = list_families(names or (), samples, partition, seed, data_dir, level)
    if as_json:
        print_json({"families": list(map(_as_json, found))})
    elif any(family.samples for family in found):
        for family in found:
            _show(family)
    else:
        listing = table("Family", "What it asks", "Origin", "Licence", left=4)
        for about in (family.about for family in found):
            listing.add_row(*map(plain, (about.name, about.summary, about.origin, about.licence)))
        out.print(listing)
        say("\nSee samples with `curate families NAME`.", "dim")


def _as_json(family: "Listed") -> dict[str, object]:
    levels = [{"level": number, **level._asdict()} for number, level in family.levels.items()]
    return vars(family.about) | {
        "levels": levels,
        "samples": [[r.to_json() for r in group] for group in family.samples],
    }


def _show(family: "Listed") -> None:
    from generators.samples import readable

    about = family.about
    say(f"{about.name}: {about.summary}", "bold")
    say(f"Licence: {about.licence}. Credit: {about.credit}\n")
    if any(level.adds for level in family.levels.values()):
        levels, whole = (
            table("Level", "What it adds", "Default share", left=2),
            sum(each.weight for each in family.levels.values()),
        )
        for number, level in family.levels.items():
            levels.add_row(str(number), plain(level.adds), f"{level.weight / whole:.0%}")
        out.print(levels)
        say("Choose one with --level.\n", "dim")
    for record in (record for group in family.samples for record in group):
        setting = ", ".join(f"{key} {record.meta[key]}" for key in _SETTING if key in record.meta)
        say(f"── {record.meta.get('id', about.name)}  {setting}".rstrip(), "cyan")
        say(readable(record) + "\n")
