from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from curation import defaults
from curation.cli.options import Json, flag
from curation.cli.table_options import with_table_options
from curation.cli.teacher_options import with_limits, with_teachers
from curation.cli.terminal import out as console
from curation.cli.terminal import plain, print_json, progress, say
from curation.cli.terminal import table as new_table
from curation.teachers.settings import Limits, Teacher

if TYPE_CHECKING:
    from curation.labels.results import Review
    from sources.formats.table import Table

SentenceModel = Annotated[str | None, flag("M", "The sentence model: a Hub name or a folder. Default: MiniLM.")]
Device = Annotated[str | None, flag("D", "cpu, cuda or cuda:N. Default: a GPU if there is one.")]
_SHOWN, _CHARACTERS = 10, 70


@with_table_options
@with_teachers
@with_limits
def command(
    path: Annotated[str, typer.Argument(help="A labelled table, any records, or a build.")] = str(defaults.BUILD),
    out: Annotated[Path, flag("DIR", "Where to write the page and the CSV of corrections.")] = defaults.REVIEW,
    model: SentenceModel = None,
    probes: Annotated[bool, typer.Option("--probes", help="Also train probes out of fold. Much slower.")] = False,
    probe_model: Annotated[str | None, flag("M", "The probes' torso. Default: as for train-probe.")] = None,
    device: Device = None,
    json: Json = False,
    *,
    table: "Table",
    teachers: list[Teacher],
    limits: Limits,
) -> None:
    """Find wrong labels, rows that fit no class, and classes that are confused."""
    from curation.api.review import review

    with progress() as report:
        result = review(
            path, table, out=out, model=model, probes=probes, probe_model=probe_model, device=device,
            teacher=teachers, limits=limits, progress=report,
        )  # fmt: skip
    if json:
        print_json({name: value for name, value in msgspec.structs.asdict(result).items() if name != "suspects"})
    else:
        _show(result)


def _show(review: "Review") -> None:
    from curation.report import review_words as words

    if flagged := [each for each in review.suspects[:_SHOWN] if each.flagged]:
        made = new_table("where", "text", "label", "suggested", "score", left=4)
        for each in flagged:
            cells = words.place(each, review), _short(each.text or each.asked), _short(each.label)
            made.add_row(*map(plain, (*cells, _short(each.likeliest_other))), f"{each.score:.2f}")
        console.print(made)
        say("")
    say(words.verdict(review), "bold")
    for note in words.notes(review):
        say(note)
    if review.page:
        say(f"See {review.page}. Fill in {review.corrections}, and give it to `curate build --corrections`.", "dim")


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _CHARACTERS else f"{text[: _CHARACTERS - 1]}…"
