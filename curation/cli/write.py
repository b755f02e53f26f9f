from pathlib import Path
from typing import Annotated

import typer

from curation.cli.options import AddedBenchmarks, DataDir, Json, OnlyBenchmarks, flag
from curation.cli.teacher_options import KeyEnv, NoGuard, ReaderKeyEnv, with_limits
from curation.cli.terminal import print_json, progress, say
from curation.report.teacher_words import by_reason, usage_sentence
from curation.teachers.results import Written
from curation.teachers.settings import TRIES, Limits, Teacher, second_reader


@with_limits
def command(
    spec: Annotated[Path, typer.Argument(metavar="SPEC", help="A TOML or JSON file that describes the task.")],
    teacher: Annotated[str, flag("URL", "The base URL of an OpenAI-compatible server.")],
    rows: Annotated[int, flag("N", "How many rows to keep, in equal shares of each label.")],
    out: Annotated[Path, flag("FILE", "The .jsonl file of records to write.")],
    model: Annotated[
        str | None, flag("NAME", "The teacher's model, if its server offers several.", "--teacher-model", "--model")
    ] = None,
    key_env: KeyEnv = None,
    reader: Annotated[str | None, flag("T", "The teacher for the blind second reading. Default: the writer.")] = None,
    reader_model: Annotated[str | None, flag("NAME", "The second reader's model.")] = None,
    reader_key_env: ReaderKeyEnv = None,
    tries: Annotated[int, flag("N", "The most texts to ask for, for each row that is wanted.")] = TRIES,
    seed: Annotated[int, flag("N", "Another seed asks for other rows.")] = 0,
    no_guard: NoGuard = False,
    benchmarks: AddedBenchmarks = None,
    only_benchmarks: OnlyBenchmarks = None,
    data_dir: DataDir = None,
    json: Json = False,
    *,
    limits: Limits,
) -> None:
    """Have a teacher write new rows for a task, and keep those that pass a blind second reading.

    \b
    A task looks like this. Use `levels` for a scale, and neither for a yes or no.
      description = "Messages to a bank's help desk"
      question = "Which team should answer?"
      options = ["cards", "loans", "fraud"]
      examples = [{ text = "My card came bent.", label = "cards" }]
    """
    from curation.api.write import write

    writer = Teacher(teacher, model, key_env)
    with progress() as report:
        result = write(
            spec, writer, rows, out, reader=second_reader(writer, reader, reader_model, reader_key_env), tries=tries,
            seed=seed, guard=not no_guard, benchmarks=benchmarks, only_benchmarks=only_benchmarks, data_dir=data_dir,
            limits=limits, progress=report,
        )  # fmt: skip
    if json:
        print_json(result)
    elif result.out:
        _summarise(result)
    else:
        say("This was a dry run, and wrote nothing.", "bold")
        say(usage_sentence(result.usage))
        say(f"That is if every text passes its checks. Rejected ones are replaced, at up to {tries} times that cost.")


def _summarise(result: Written) -> None:
    kept, rejected = sum(result.kept.values()), sum(result.rejected.values())
    say(f"Wrote {kept:,} rows to {result.out}, written by {result.teacher} and checked by {result.reader}.", "bold")
    if rejected:
        share = rejected / (kept + rejected)
        say(f"Rejected {rejected:,} of {kept + rejected:,} texts ({share:.0%}): {by_reason(result.rejected)}.")
    if short := [
        f"{name} has {count:,} of {result.asked[name]:,}"
        for name, count in result.kept.items()
        if count < result.asked[name]
    ]:
        say(f"Some labels fell short: {'; '.join(short)}. Raise --tries, or describe them more fully.", "yellow")
    say(usage_sentence(result.usage))
