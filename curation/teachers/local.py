"""A decider on this machine, as a teacher. Its answers cost nothing, so the caps do not count them."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

import curation
from curation.teachers import answers
from curation.teachers.answers import Case, Failed, Reading
from curation.teachers.cache import cache_key
from curation.teachers.session import Session
from sources.errors import CurateError
from sources.io.output import sha256
from sources.record import Record

_BATCH = 256


class LocalDecider:
    def __init__(self, folder: Path, session: Session) -> None:
        self._folder, self._session = folder, session
        self.name = folder.resolve().name
        # By content, so that a model trained again in the same folder is asked again.
        files = sorted(file for file in folder.rglob("*") if file.suffix in (".safetensors", ".json"))
        self._edition = cache_key([sha256(file) for file in files])
        if not any(file.suffix == ".safetensors" for file in files):
            raise CurateError(f"{folder} holds no model. Name a folder that `curate export` or `train-probe` wrote.")

    @cached_property
    def _decider(self) -> Any:
        return curation.Decider(self._folder, progress=self._session.progress)

    def read(self, cases: Sequence[Case], title: str) -> list[Reading | Failed]:
        """A decider averages two option orders itself."""
        session, read = self._session, []
        for start in range(0, len(cases), _BATCH):
            records = [
                Record(state, {"q": msgspec.structs.replace(question, label=None, target=None)})
                for state, question in cases[start : start + _BATCH]
            ]
            keys = [cache_key(self._edition, record) for record in records]
            found = {key: session.recall(key) for key in keys}
            unknown = {key: record for key, record in zip(keys, records, strict=True) if found[key] is None}
            if unknown and not session.limits.dry_run:
                for key, given in zip(unknown, self._decider.decide(list(unknown.values())).answers, strict=True):
                    found[key] = Failed(answers.TOO_LONG) if given["q"].cut else given["q"].probabilities
                    session.cache.put(key, found[key])
            read += [found[key] or Failed(answers.NOT_ASKED) for key in keys]
            session.progress(title, len(read), len(cases))
        return [each if isinstance(each, Failed) else Reading(each) for each in read]
