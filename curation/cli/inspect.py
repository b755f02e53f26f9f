from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from curation import defaults
from curation.cli import terminal
from curation.cli.options import Json
from curation.cli.table_options import with_table_options
from curation.cli.terminal import out, plain, print_json, progress, say

if TYPE_CHECKING:
    from curation.audit.findings import Audit, MakeUp
    from sources.formats.table import Table

_COLOURS = {"serious": "bold red", "warning": "yellow", "note": "dim"}
_LABELS_SHOWN = 30  # The commonest and the rarest.


@with_table_options
def command(
    path: Annotated[str, typer.Argument(help="A build, any records, or a labelled table.")] = str(defaults.BUILD),
    json: Json = False,
    *,
    table: "Table",
) -> None:
    """Audit a set: its make-up, repeats, overlap, conflicting labels and shortcuts, the worst finding first."""
    from curation.audit.audit import inspect

    with progress() as report:
        audit = inspect(path, table, report)
    (print_json if json else _show)(audit)


def _show(audit: "Audit") -> None:
    for finding in audit.findings:
        about = plain(f"{finding.family}: " if finding.family else "") + plain(finding.message)
        out.print(Text.assemble((f"{finding.severity:<8}", _COLOURS[finding.severity]), about), soft_wrap=True)
        for example in finding.examples:
            say(f"          {example}", "dim")
    if not audit.findings:
        say(f"No fault found in {audit.records:,} records.", "bold green")
    for family in audit.families:
        if family.same_options and family.labels:
            counts = [f"{label} {count:,}" for label, count in family.labels.items()]
            if len(counts) > _LABELS_SHOWN:
                counts[_LABELS_SHOWN // 2 : -_LABELS_SHOWN // 2] = [f"{len(counts) - _LABELS_SHOWN} more in --json"]
            say(f"Labels of {family.family}: {'; '.join(counts)}.")
    say("")
    columns = "train", "held out", "yes-no/choice/score", "words", "top label", "first"
    made = terminal.table("family", *columns, "position", "length", "question")
    for family in audit.families:
        made.add_row(plain(family.family), *_cells(family))
    out.print(made)
    say(
        "Words: a state's median (most). Top label: its share. First: choices whose first option is right."
        "\nPosition, length, question: points above chance for a guess from that alone.",
        "dim",
    )


def _cells(family: "MakeUp") -> list[str]:
    train = family.records.get("train", 0)
    return [
        f"{train:,}",
        f"{sum(family.records.values()) - train:,}",
        "/".join(str(family.questions.get(kind, 0)) for kind in ("noul", "choice", "score")),
        f"{family.words['median']:,} ({family.words['most']:,})",
        _share(max(family.labels.values(), default=0), sum(family.labels.values())),
        _share(family.positions.get(1, 0), sum(family.positions.values())),
        *([f"{round(100 * shortcut.gain):+d}" for shortcut in family.shortcuts] or ["-"] * 3),
    ]


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "-"
