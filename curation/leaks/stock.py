"""Which of a benchmark's rows ask one question, and which texts are stock: said beside many different questions.

Repetition alone makes nothing stock, since benchmarks repeat a question for each option, candidate or prompt.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median_low
from typing import NamedTuple

from curation.leaks.fields import PASSAGE_CHARACTERS, SENTENCE_CHARACTERS
from curation.leaks.items import Item
from curation.leaks.roles import Field, Role

_MANY, _MANY_IN_A_SMALL_BENCHMARK, _SMALL = 5, 3, 200
_GENERIC_CHARACTERS = 60
_MOST_PROMPTS = 12  # A column of instructions has about this many at most.
_MOST_REPEATS = 32  # A passage has about this many questions at most.
_STANDS_OUT = 4  # Times as many questions as is usual for a text of its column.


class Shared(NamedTuple):
    stock: set[str]
    questions: list[int]  # For each item, the first that asks its question.
    many: int  # How many different questions make a wording stock.


def find_shared(items: Sequence[Item], owners: dict[str, list[int]], fields: dict[str, Field]) -> Shared:
    different = len({item.main_text for item in items}) if len(items) < _SMALL else len(items)
    many = min(_MANY, max(_MANY_IN_A_SMALL_BENCHMARK, (different + 1) // 2))
    repeated = [text for text, having in owners.items() if len(having) > 1]
    asked = [text for text in repeated if fields[text].role <= Role.FIELD]
    stock = _stock_questions(items, asked, owners, fields, many)

    questions = list(range(len(items)))
    first_alike: dict[Hashable, int] = {}
    for number in sorted({number for text in asked for number in owners[text]}):
        questions[number] = first_alike.setdefault(_identity(items[number], owners, stock), number)
    for text in repeated:
        if (role := fields[text].role) > Role.FIELD:
            beside = len({questions[number] for number in owners[text]})
            if beside >= (many if role == Role.ANSWER else 2):
                stock.add(text)
    return Shared(stock, questions, many)


def _telling(item: Item) -> list[str]:
    """The texts that make the item another question if they differ. Answers and instructions do not."""
    return [
        text
        for text, (role, _, is_partial, *_) in item.texts.items()
        if not is_partial
        and (role in (Role.QUESTION, Role.OPTION) or (role == Role.FIELD and len(text) >= SENTENCE_CHARACTERS))
    ]


def _identity(item: Item, owners: dict[str, list[int]], stock: set[str]) -> Hashable:
    own = [text for text, field in item.texts.items() if field.role <= Role.FIELD and text not in stock]
    sentences = [text for text in own if len(text) >= SENTENCE_CHARACTERS]
    shared = [text for text in sentences if 1 < len(owners[text]) <= _MOST_REPEATS]
    return max(shared, key=len) if shared else frozenset(own or _telling(item) or item.texts)


def _stock_questions(
    items: Sequence[Item], asked: list[str], owners: dict[str, list[int]], fields: dict[str, Field], many: int
) -> set[str]:
    """A column of instructions has few texts, each beside many questions. A column of questions is the reverse."""
    beside = {text: _questions_beside(items, owners[text], fields[text]) for text in asked}
    suspects = [text for text, count in beside.items() if count >= many]
    columns = defaultdict(list)
    for text, field in fields.items() if suspects else ():
        columns[field.column].append(beside.get(text, 1))
    usual = {column: median_low(counts) for column, counts in columns.items()}

    def is_stock(text: str) -> bool:
        (role, column, *_), count = fields[text], beside[text]
        variety, first = len(columns[column]), items[owners[text][0]]
        if len(text) >= PASSAGE_CHARACTERS and (role == Role.QUESTION or (role == Role.FIELD and variety > 1)):
            return False
        is_beside_a_question = first.texts[first.main_text].role == Role.QUESTION and text not in first.main_text
        if role == Role.PROMPT and is_beside_a_question and variety <= _MOST_PROMPTS and not fields[text].is_guess:
            return True
        # As "Which of these is true?" does, among questions that are each asked once.
        stands_out = count > _STANDS_OUT * usual[column]
        is_generic = len(text) < _GENERIC_CHARACTERS and any(
            other != text and field.role in (Role.QUESTION, Role.OPTION) for other, field in first.texts.items()
        )
        return count > 2 * variety or (stands_out and (is_generic or count > _MOST_REPEATS))

    return set(filter(is_stock, suspects))


def _questions_beside(items: Sequence[Item], having: list[int], field: Field) -> int:
    if field.is_guess:  # It may be a label or an example, so whatever differs counts.
        return len({frozenset(items[number].texts) for number in having})
    return len({frozenset(_telling(items[number])) for number in having})
