"""The flags that name teachers and limit what they cost, declared once for every command."""

from pathlib import Path
from typing import Annotated

import typer

from curation.cli.flag_groups import flag_group
from curation.cli.options import flag
from curation.teachers.settings import CONCURRENCY, TIMEOUT, Limits, Teacher
from sources.errors import CurateError

_NONE = "-"


_TEACHER = "A decider's folder, a URL that ends in /v1/systemone, or an OpenAI-compatible base URL. Repeatable."
_MODEL = "The teacher's model, if its server offers several."
_KEY_ENV = "The environment variable that holds the teacher's key."

Addresses = Annotated[list[str] | None, flag("T", _TEACHER, "--teacher")]
Models = Annotated[list[str] | None, flag("NAME", _MODEL, "--teacher-model")]
# For a command that has no other model.
OnlyModels = Annotated[list[str] | None, flag("NAME", _MODEL, "--teacher-model", "--model")]
KeyEnvs = Annotated[list[str] | None, flag("NAME", _KEY_ENV, "--key-env")]
KeyEnv = Annotated[str | None, flag("NAME", _KEY_ENV, "--key-env")]
ReaderKeyEnv = Annotated[str | None, flag("NAME", "The environment variable that holds the second reader's key.")]
NoGuard = Annotated[bool, typer.Option("--no-guard", help="Do not check the rows against any benchmark.")]


def named_teachers(addresses: Addresses = None, models: Models = None, key_envs: KeyEnvs = None) -> list[Teacher]:
    """The n-th model and key belong to the n-th teacher. One address with several models is several teachers."""
    addresses, models, key_envs = addresses or [], models or [], key_envs or []
    if not addresses and (models or key_envs):
        raise CurateError("There is no default teacher. Name one with --teacher.")
    if len(addresses) == 1:
        addresses = addresses * (len(models) or 1)
    if len(key_envs) == 1 and len(set(addresses)) == 1:
        key_envs = key_envs * len(addresses)
    for name, values in (("--teacher-model", models), ("--key-env", key_envs)):
        if values and len(values) != len(addresses):
            raise CurateError(f"Give {name} once for each teacher, in their order. Write {_NONE} where one takes none.")

    def nth(values: list[str], at: int) -> str | None:
        return values[at] if values and values[at] != _NONE else None

    return [Teacher(address, nth(models, at), nth(key_envs, at)) for at, address in enumerate(addresses)]


def _limits(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the requests and tokens, and send no row.")
    ] = False,
    max_requests: Annotated[int | None, flag("N", "Stop after N requests. With 0, only the cache answers.")] = None,
    max_tokens: Annotated[int | None, flag("N", "Stop before the run's input and output tokens pass N.")] = None,
    concurrency: Annotated[int, flag("N", "Requests in flight at once.")] = CONCURRENCY,
    timeout: Annotated[float, flag("SECONDS", "How long to wait for one reply.")] = TIMEOUT,
    cache: Annotated[Path | None, flag("DIR", "Where replies are kept. Default: curate's own cache.")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Ask again where a reply was unusable.")] = False,
) -> Limits:
    return Limits(
        dry_run=dry_run, max_requests=max_requests, max_tokens=max_tokens, concurrency=concurrency, timeout=timeout,
        cache=cache, retry_failed=retry_failed,
    )  # fmt: skip


with_teachers = flag_group("teachers", named_teachers)  # A list of `Teacher`, empty if none is named.
with_limits = flag_group("limits", _limits)
