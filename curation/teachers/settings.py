"""Which teacher to ask, and what a run may spend."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated
from urllib.parse import SplitResult, urlsplit

import msgspec

from sources.errors import CurateError

CONCURRENCY, MOST_CONCURRENT, TIMEOUT = 16, 512, 300.0
CHECKED = 200  # So many labelled questions give a teacher's agreement to within about 7 points.
TRIES = 4  # Texts that `write` may ask for, for each row that is wanted.
REGISTERS = (
    "a casual chat message",
    "a formal letter",
    "terse notes",
    "a short email to a colleague",
    "something said aloud on the phone",
    "a plain explanation for a newcomer",
)


@dataclass(frozen=True)
class Teacher:
    address: str | Path  # A decider's folder, a URL that ends in /v1/systemone, or an OpenAI-compatible base URL.
    model: str | None = None  # A server that offers one model needs no name.
    key_env: str | None = None  # The environment variable that holds this server's key.


NamedTeacher = Teacher | str | Path


def as_teachers(named: NamedTeacher | Sequence[NamedTeacher]) -> list[Teacher]:
    listed = [named] if isinstance(named, NamedTeacher) else named
    teachers = [each if isinstance(each, Teacher) else Teacher(each) for each in listed]
    if not teachers:
        raise CurateError("There is no default teacher. Name one with --teacher.")
    if len({(str(teacher.address), teacher.model) for teacher in teachers}) < len(teachers):
        raise CurateError("The same teacher is named twice, and would only agree with itself. Name each one once.")
    return teachers


def second_reader(teacher: Teacher, address: str | None, model: str | None, key_env: str | None) -> Teacher | None:
    """The reader that these flags name, if any. A model alone means another one on the teacher's server."""
    return Teacher(address or teacher.address, model, key_env) if address or model else None


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The caps count what one run sends to all of its teachers, retries included. Cached replies are free."""

    max_requests: int | None = None
    max_tokens: int | None = None
    dry_run: bool = False  # Estimate the requests and tokens. No row is sent and no output is written.
    concurrency: int = CONCURRENCY
    timeout: float = TIMEOUT  # Seconds to wait for one reply.
    cache: Path | str | None = None  # A folder. The default lies in curate's own cache.
    retry_failed: bool = False  # Ask again where the cache holds a refusal or an unusable reply.

    def __post_init__(self) -> None:
        if min(self.max_requests or 0, self.max_tokens or 0) < 0:
            raise CurateError("--max-requests and --max-tokens cannot be negative.")
        if not 1 <= self.concurrency <= MOST_CONCURRENT:
            raise CurateError(f"--concurrency takes 1 to {MOST_CONCURRENT}, not {self.concurrency}.")
        if not 0 < self.timeout < float("inf"):
            raise CurateError("--timeout takes a positive number of seconds.")


class Rewrite(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A recipe's `[rewrite]` table. It names no key, so that someone else's recipe cannot send yours anywhere."""

    teacher: str
    model: str | None = None
    families: tuple[str, ...] = ()  # Default: all.
    share: Annotated[float, msgspec.Meta(gt=0, le=1)] = 1.0  # Of each family's train groups.
    registers: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = REGISTERS
    reader: str | None = None  # The teacher that gives the blind second reading. Default: the writer.
    reader_model: str | None = None

    def __post_init__(self) -> None:
        for address in (self.teacher, self.reader or ""):
            if "://" in address:
                checked_url(address)


def checked_url(address: str) -> SplitResult:
    """The parts of a teacher's address. No error quotes it, since it may hold a secret."""
    try:
        parts = urlsplit(address.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not address.isprintable() or " " in address.strip():
        raise CurateError("The teacher's address is not a URL such as http://localhost:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise CurateError(
            "A teacher's address may hold no password, query or fragment, since it is recorded. "
            "Put the key in an environment variable, and name that with --key-env."
        )
    return parts._replace(path=parts.path.rstrip("/"))
