"""From a teacher's address to its client."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from curation.teachers.answers import Reader
from curation.teachers.session import Session
from curation.teachers.settings import Teacher, checked_url
from sources.errors import CurateError

if TYPE_CHECKING:
    from curation.teachers.chat import ChatServer

_KINDS = "a decider's folder, a URL that ends in /v1/systemone, or a base URL such as http://localhost:8080/v1"


def open_reader(teacher: Teacher, session: Session) -> Reader:
    address = str(teacher.address)
    if "://" not in address:
        if not address or not Path(address).is_dir():
            raise CurateError(f"The teacher {address!r} is neither a folder nor a URL. Name {_KINDS}.")
        if teacher.model or teacher.key_env:
            raise CurateError(f"The teacher {address} is a folder, which takes no model's name and no key.")
        from curation.teachers.local import LocalDecider

        return LocalDecider(Path(address), session)
    if _is_chat(address):
        return open_writer(teacher, session)
    from curation.teachers.system_one import SystemOneServer

    return SystemOneServer(teacher, checked_url(address).geturl(), session)


def open_writer(teacher: Teacher, session: Session) -> "ChatServer":
    if not _is_chat(str(teacher.address)):
        raise CurateError(
            "Only a language model can write. Name the base URL of an OpenAI-compatible server, such as "
            "http://localhost:8080/v1. A decider or a System One endpoint can check its rows, as the reader."
        )
    from curation.teachers.chat import ChatServer

    url = checked_url(str(teacher.address))
    url = url._replace(path=url.path.removesuffix("/chat/completions") if url.path else "/v1")
    return ChatServer(teacher, url.geturl(), session)


def open_pair(teacher: Teacher, reader: Teacher | None, session: Session) -> tuple["ChatServer", Reader]:
    """A writer, and the teacher that checks its texts. Two models at one address share its key."""
    writer = open_writer(teacher, session)
    if reader and reader.address == teacher.address:
        reader = replace(reader, key_env=reader.key_env or teacher.key_env)
    return writer, open_reader(reader, session) if reader else writer


def _is_chat(address: str) -> bool:
    return "://" in address and not address.strip().rstrip("/").endswith("/v1/systemone")
