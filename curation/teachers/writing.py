"""Write new rows for a task, and keep those that pass the filters and a blind second reading."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from curation.teachers import prompts, provenance, replies
from curation.teachers.answers import Failed, Reader
from curation.teachers.checking import second_reading
from curation.teachers.labelling import with_label
from curation.teachers.plan import Brief, Plan, Slot, quotas
from curation.teachers.results import Mark
from curation.teachers.task import Task
from sources.record import Record, as_text

if TYPE_CHECKING:
    from curation.teachers.chat import ChatServer

QUESTION, FAMILY = "label", "written"
ECHO = "the text repeats its instructions"
_ECHOES = ("the right answer must be", "a reader will be asked", "not to be copied", "\nmanner:", "\nanswer:")

# For each record, why dedup or the guard drops it, or None. It remembers the records of earlier calls.
Sieve = Callable[[Sequence[Record]], list[str | None]]


@dataclass
class Harvest:
    asked: dict[str, int]  # By option key.
    kept: dict[Slot, Record] = field(default_factory=dict)
    rejected: Counter[str] = field(default_factory=Counter)

    @property
    def counts(self) -> Counter[str]:
        return Counter(slot.key for slot in self.kept)


@dataclass(frozen=True)
class Author:
    task: Task
    writer: "ChatServer"
    reader: Reader
    sieve: Sieve
    seed: int
    dry_run: bool

    def write(self, rows: int, tries: int) -> Harvest:
        """Each round asks for just the rows that are missing, so no text is paid for and left unused."""
        harvest, plan = Harvest(quotas(self.task.asked().keys, rows)), Plan(self.task, self.writer, self.seed)
        self.sieve([self._example(at) for at in range(len(self.task.examples))])  # A copy of one is a duplicate.
        tried, round_number = Counter[str](), 0
        while slots := _next_slots(harvest, tried, tries):
            round_number += 1
            tried.update(slot.key for slot in slots)
            self._round(slots, plan.briefs(slots), harvest, f", round {round_number}" if round_number > 1 else "")
        return harvest

    def records(self, harvest: Harvest) -> list[Record]:
        """The rows, with the labels taking turns, and each marked with its origin."""
        rejected = provenance.share(harvest.rejected.total(), len(harvest.kept))
        mark = Mark("written", (self.writer.name,), prompts.WRITE_VERSION, self.reader.name, rejected)
        return [provenance.marked(harvest.kept[slot], mark) for slot in sorted(harvest.kept, key=lambda s: s.number)]

    def _round(self, slots: list[Slot], briefs: list[Brief], harvest: Harvest, suffix: str) -> None:
        texts = self.writer.write([brief.prompt for brief in briefs], replies.text, f"Writing{suffix}")
        drafts, unwritten = {}, {}
        for slot, brief, text in zip(slots, briefs, texts, strict=True):
            if isinstance(text, Failed) and self.dry_run:
                unwritten[slot] = self._record(slot, brief, "word" * brief.prompt.expected_tokens)
            elif isinstance(text, Failed):
                harvest.rejected[text.reason] += 1
            elif self._echoes(text):
                harvest.rejected[ECHO] += 1
            else:
                drafts[slot] = self._record(slot, brief, text)
        drafts = _passing(drafts, self.sieve(list(drafts.values())), harvest) | unwritten
        faults = second_reading(self.reader, list(drafts.values()), f"Checking{suffix}")
        harvest.kept |= _passing(drafts, faults, harvest)

    def _echoes(self, text: str) -> bool:
        question = as_text(self.task.asked().instructions)
        return any(echo.casefold() in f"\n{text.casefold()}" for echo in (*_ECHOES, question))

    def _record(self, slot: Slot, brief: Brief, text: str) -> Record:
        question = self.task.asked()
        name = f"{FAMILY}/{self.seed}/{question.keys.index(slot.key)}/{slot.number}"
        meta = {"source": FAMILY, "id": name, "group_id": name, "subject": brief.subject, "manner": brief.manner}
        return Record(text, {QUESTION: with_label(question, slot.key)}, meta)

    def _example(self, at: int) -> Record:
        example = self.task.examples[at]
        question = with_label(self.task.asked(), self.task.key_of(example))
        return Record(example.text, {QUESTION: question}, {"group_id": f"example/{at}"})


def _next_slots(harvest: Harvest, tried: Counter[str], tries: int) -> list[Slot]:
    slots, kept = [], harvest.counts
    for key, quota in harvest.asked.items():
        most = quota * tries
        slots += [Slot(key, number) for number in range(tried[key], min(tried[key] + quota - kept[key], most))]
    return slots


def _passing(drafts: dict[Slot, Record], faults: Sequence[str | None], harvest: Harvest) -> dict[Slot, Record]:
    harvest.rejected.update(filter(None, faults))
    return {slot: record for (slot, record), fault in zip(drafts.items(), faults, strict=True) if not fault}
