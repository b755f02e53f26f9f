"""From records to tasks: questions that are alike enough to judge one another, with their options lined up."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from sources.layouts import bare
from sources.record import Question, Record, as_text

FEWEST_QUESTIONS = 10
_FEWEST_ALONE = 30  # Fewer questions of one id join the family's other questions of their type.
_MOST_ROWS, _MOST_CELLS = 50_000, 5_000_000  # In memory at once: questions, and questions times classes.
_MOST_CLASSES = 512
_ROWS_A_WORDING = 10
_BY_CHANCE = 0.001

Menu = tuple[tuple[str, str | None], ...]  # Each option's key and description.


@dataclass(frozen=True)
class Survey:
    """The labelled questions of some records, numbered in order."""

    records: np.ndarray  # The place of each question's record.
    positions: np.ndarray  # Its place among that record's questions.
    tasks: dict[str, np.ndarray]  # The questions of each task, by its name.


@dataclass(frozen=True)
class Task:
    """Questions whose options are columns: classes where options recur from row to row, and else places in a list."""

    records: list[Record]  # Each with its one question.
    states: list[str]
    instructions: list[str] | None  # None unless they differ in what they ask.
    classes: list[str] | None
    option_texts: list[str]
    options: np.ndarray  # Rows by columns: a place in `option_texts`, or -1 where the row lacks that option.
    positions: np.ndarray  # Rows by columns: the option's place in its question.
    given: np.ndarray  # The column of each row's label.
    uniform: bool  # Every row has the same instructions and options.


def survey(records: Iterable[Record]) -> Survey:
    places, positions = array("q"), array("q")
    found: dict[tuple[str, str, str], array] = defaultdict(lambda: array("q"))
    for place, record in enumerate(records):
        for position, (name, question) in enumerate(record.questions.items()):
            if question.answer is not None:
                kind = f"{len(question.options)} levels" if question.type == "score" else question.type
                found[record.family, kind, name].append(len(places))
                places.append(place)
                positions.append(position)
    kinds_of = Counter((family, name) for family, _, name in found)
    rare_of = Counter(key[:2] for key, questions in found.items() if len(questions) < _FEWEST_ALONE)
    several = len({family for family, _, _ in found}) > 1
    tasks: dict[str, array] = defaultdict(lambda: array("q"))
    for (family, kind, name), questions in sorted(found.items()):
        if len(questions) < _FEWEST_ALONE and rare_of[family, kind] > 1:
            name = f"other questions ({kind})"
        elif kinds_of[family, name] > 1:
            name = f"{name} ({kind})"
        tasks[f"{family}: {name}" if several else name] += questions
    return Survey(
        np.array(places, int), np.array(positions, int), {name: np.sort(each) for name, each in tasks.items()}
    )


def blocks(records: Sequence[Record], found: Survey, questions: np.ndarray) -> Iterator[tuple[np.ndarray, Task]]:
    """A task in parts that fit in memory, each a random sample of it, with the numbers of its questions."""
    if not len(questions):
        return
    sample = questions[:: max(1, len(questions) // 500)]
    options = [question_of(records, found, number)[2].options for number in sample]
    width = len({(key, as_text(text)) for each in options for key, text in each.items()})
    count = -(-len(questions) // min(_MOST_ROWS, _MOST_CELLS // min(width, _MOST_CLASSES)))
    for part in np.array_split(np.random.default_rng(0).permutation(questions), count):
        numbers = np.sort(part)
        yield numbers, task_of(records, found, numbers)


def question_of(records: Sequence[Record], found: Survey, number: int) -> tuple[Record, str, Question]:
    record = records[found.records[number]]
    return record, *list(record.questions.items())[found.positions[number]]


def typed_label(question: Question, key: str) -> bool | int | str:
    """An option as a question of that type writes its label."""
    return {"noul": key == "true", "score": question.keys.index(key)}.get(question.type, key)


def state_text(record: Record) -> str:
    """The state as prose: out of its wrapping, and with no braces or quotation marks around its fields."""
    state = bare(record.state)
    if isinstance(state, dict):
        return "\n".join(f"{name}: {as_text(value)}" for name, value in state.items())
    return as_text(state) if state else ""


def task_of(source: Sequence[Record], found: Survey, numbers: np.ndarray) -> Task:
    records, instructions, menu_of, answers = [], [], [], []
    menus: dict[Menu, int] = {}
    last: dict | None = None
    for record, name, question in (question_of(source, found, number) for number in numbers.tolist()):
        if last is None or question.options != last or list(question.options) != list(last):
            last = question.options
            menu = tuple((key, None if text is None else as_text(text)) for key, text in last.items())
            menu_number = menus.setdefault(menu, len(menus))
        records.append(record if len(record.questions) == 1 else Record(record.state, {name: question}, record.meta))
        instructions.append(as_text(question.instructions))
        menu_of.append(menu_number)
        answers.append(question.keys.index(str(question.answer)))
    classes, texts, options, positions = _columns(list(menus), len(records), question.type == "choice")
    positions = positions[menu_of]
    given = (positions == np.array(answers)[:, None]).argmax(axis=1)
    states = [state_text(record) for record in records]
    uniform = len(menus) == len(set(instructions)) == 1
    matter = not any(states) or _instructions_matter(instructions, given, question.type)
    shown = instructions if matter else None
    return Task(records, states, shown, classes, texts, options[menu_of], positions, given, uniform)


def _columns(menus: list[Menu], rows: int, choice: bool) -> tuple[list[str] | None, list[str], np.ndarray, np.ndarray]:
    """The classes, if there are any; the options' texts; and `Task.options` and `Task.positions` for each menu."""
    pairs = {(key, text) for menu in menus for key, text in menu if text is not None}
    keys, descriptions = {key for key, _ in pairs}, {text for _, text in pairs}
    # Keys such as A to D only point at their descriptions: one key has many, or one description goes by several keys.
    pointers = choice and len(menus) > 1 and (len(pairs) > 4 * len(keys) or len(pairs) > 1.5 * len(descriptions))
    names = [[text if pointers and text else key for key, text in menu] for menu in menus]
    column_of = {name: column for column, name in enumerate(dict.fromkeys(name for each in names for name in each))}
    recur = len(menus) == 1 or len(column_of) <= min(_MOST_CLASSES, rows)
    recur = recur and all(len(set(each)) == len(each) for each in names)
    options = np.full((len(menus), len(column_of) if recur else max(map(len, menus))), -1, np.int32)
    positions, texts = options.copy(), dict[str, int]()
    for row, menu in enumerate(menus):
        columns = [column_of[name] for name in names[row]] if recur else list(range(len(menu)))
        spelled = (text if pointers and text else f"{key.replace('_', ' ')} {text or ''}".strip() for key, text in menu)
        options[row, columns] = [texts.setdefault(text, len(texts)) for text in spelled]
        positions[row, columns] = range(len(menu))
    return list(column_of) if recur else None, list(texts), options, positions


def _instructions_matter(instructions: list[str], given: np.ndarray, kind: str) -> bool:
    """False where they are a few wordings of one question, which would only blur which rows are alike."""
    wording_of = np.unique([zlib.crc32(text.encode(errors="replace")) for text in instructions], return_inverse=True)[1]
    wordings = wording_of.max() + 1
    if wordings == 1 or kind == "noul" or wordings * _ROWS_A_WORDING > len(given):
        return wordings > 1
    label_of = np.unique(given, return_inverse=True)[1]
    seen = np.zeros((wordings, label_of.max() + 1))
    np.add.at(seen, (wording_of, label_of), 1)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(given)
    return chdtrc((wordings - 1) * label_of.max(), ((seen - expected) ** 2 / expected).sum()) < _BY_CHANCE
