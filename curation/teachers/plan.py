"""What each new row is to be about, settled before it is written. A longer plan starts with the shorter one."""

from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from curation.teachers import prompts, replies
from curation.teachers.answers import Failed
from curation.teachers.prompts import Prompt
from curation.teachers.task import Task
from sources.family import stable_hash

if TYPE_CHECKING:
    from curation.teachers.chat import ChatServer

MANNERS = (
    "plain and direct",
    "casual, in everyday words",
    "formal and careful",
    "hurried and terse",
    "with concrete details, such as names, dates or amounts",
    "indirect, so that the answer must be worked out",
    "with a side remark that does not bear on the answer",
)
_LENGTHS = (1, 0.6, 1.5)  # Times the usual length.
_USUAL_WORDS, _FEWEST_WORDS = 35, 3
_PAGE = 12  # Subjects that one request asks for.
_ROWS_A_PAGE = 3 * _PAGE
_TAKEN_SHOWN, _EXAMPLES_SHOWN = 60, 3
_ANY_SUBJECT = "one of your own choosing"


class Slot(NamedTuple):
    key: str  # The label.
    number: int  # Counts that label's texts, kept or not.


class Brief(NamedTuple):
    subject: str
    manner: str
    prompt: Prompt


def quotas(keys: list[str], rows: int) -> dict[str, int]:
    return {key: rows // len(keys) + (at < rows % len(keys)) for at, key in enumerate(keys)}


class Plan:
    def __init__(self, task: Task, writer: "ChatServer", seed: int) -> None:
        self._task, self._writer, self._seed = task, writer, seed
        self._description, self._question = str(task.description), task.asked()
        self._examples = [(task.key_of(example), example.text) for example in task.examples]
        lengths = [len(example.text.split()) for example in task.examples]
        self._words = task.words or median(lengths or [_USUAL_WORDS])
        self._pages: dict[str | None, list[list[str]]] = {}

    def briefs(self, slots: list[Slot]) -> list[Brief]:
        if not self._task.subjects:
            self._plan_subjects(slots)
        return [self._brief(slot) for slot in slots]

    def _list_for(self, slot: Slot) -> str | None:
        """A choice's options each need their own subjects. Other labels share theirs, so no subject tells the label."""
        return slot.key if self._question.type == "choice" else None

    def _plan_subjects(self, slots: list[Slot]) -> None:
        needed = {self._list_for(slot): 0 for slot in slots}
        for slot in slots:
            needed[self._list_for(slot)] = max(needed[self._list_for(slot)], slot.number // _ROWS_A_PAGE + 1)
        # A list grows a page at a time, since each request names the subjects that are taken.
        while short := [key for key, pages in needed.items() if len(self._pages.setdefault(key, [])) < pages]:
            given = self._writer.write([self._next_page(key) for key in short], replies.subjects, "Planning subjects")
            for key, page in zip(short, given, strict=True):
                self._pages[key].append([_ANY_SUBJECT] if isinstance(page, Failed) else page)

    def _next_page(self, key: str | None) -> Prompt:
        pages = self._pages[key]
        taken = [subject for page in pages for subject in page][-_TAKEN_SHOWN:]
        draw = stable_hash(self._seed, len(pages))
        return prompts.planning(self._description, self._question, key, _PAGE, taken, draw)

    def _brief(self, slot: Slot) -> Brief:
        subjects = self._task.subjects or self._pages[self._list_for(slot)][slot.number // _ROWS_A_PAGE]
        subject = subjects[slot.number % len(subjects)]
        # Every label goes through the same manners and lengths, so that neither tells the label.
        manner = MANNERS[(self._seed + slot.number) % len(MANNERS)]
        words = max(_FEWEST_WORDS, round(self._words * _LENGTHS[stable_hash(self._seed, slot.number) % len(_LENGTHS)]))
        alike = [text for key, text in self._examples if key == slot.key]
        examples = sorted(alike, key=lambda text: stable_hash(slot.number, text))[:_EXAMPLES_SHOWN]
        draw = stable_hash(self._seed, slot.number)
        prompt = prompts.writing(self._description, self._question, slot.key, subject, manner, words, examples, draw)
        return Brief(subject, manner, prompt)
