"""Have a teacher restate groups. A group whose rewrite fails a check stays as it was."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import msgspec

from curation.stages.stage import Group, Stage
from curation.teachers.answers import Reader
from curation.teachers.opening import open_pair
from curation.teachers.prompts import REWRITE_VERSION
from curation.teachers.results import Rewritten
from curation.teachers.rewriting import Attempt, rewrite
from curation.teachers.session import Session
from curation.teachers.settings import Rewrite, Teacher, second_reader
from sources.family import stable_hash

if TYPE_CHECKING:
    from curation.teachers.chat import ChatServer


class Rewriter:
    """One build's rewriting. All families share its session, and so its caps."""

    def __init__(
        self, settings: Rewrite, session: Session, key_env: str | None = None, reader_key_env: str | None = None
    ) -> None:
        self._settings, self._session = settings, session
        self._teacher = Teacher(settings.teacher, settings.model, key_env)
        self._reader = second_reader(self._teacher, settings.reader, settings.reader_model, reader_key_env)
        self.results: dict[str, Rewritten] = {}  # By family.

    def stage_for(self, family: str) -> Stage | None:
        return partial(self._run, family) if family in (self._settings.families or (family,)) else None

    @cached_property
    def _pair(self) -> tuple["ChatServer", Reader]:
        return open_pair(self._teacher, self._reader, self._session)

    def _run(self, family: str, groups: Iterable[Group]) -> Iterator[Group]:
        writer, reader = self._pair
        planned = [(group, self._attempt(group)) for group in groups]
        rewrite(writer, reader, [each for _, each in planned if each], family, self._session.limits.dry_run)
        if self._session.limits.dry_run:
            yield from (group for group, _ in planned)
            return
        result = self.results.setdefault(family, Rewritten(writer.name, reader.name, REWRITE_VERSION))
        for group, attempt in planned:
            if attempt and attempt.fault:
                result.rejected[attempt.fault] += len(group.records)
            elif attempt:
                result.kept += len(group.records)
                group = msgspec.structs.replace(group, records=attempt.rewritten)
            yield group

    def _attempt(self, group: Group) -> Attempt | None:
        """Both choices depend on the group alone, so that a larger build asks only about its new groups."""
        name, registers = group.records[0].group, self._settings.registers
        if stable_hash("rewrite", name) / 2**64 >= self._settings.share:
            return None
        return Attempt(group.records, registers[stable_hash("register", name) % len(registers)])
