"""What a model got wrong: each class's recall, the classes that it confuses, and the wrong answers themselves."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from curation.studies.metrics import AnswerKey
from curation.studies.results import ClassScore, Confusion, Errors, WrongAnswer
from sources.record import Question, as_text

_EXCERPT = 400  # Characters.
_FEWEST_LISTED = 10  # Of each question's wrong answers, however many questions share the list.
_MOST_NAMES = 10  # A family with more question ids than this uses them as serial numbers.


def find_errors(key: AnswerKey, probabilities: np.ndarray, listed: int | None = None) -> list[Errors]:
    """One entry for each question of each family. `probabilities` is one run's, as `padded` makes them.

    About `listed` wrong answers are kept in all, the most confident first. None keeps every one.
    """
    marks = key.mark(probabilities[None])
    picks, confidence = marks.choice[0], marks.confidence[0]
    sets = _by_question(key)
    most = None if listed is None else max(_FEWEST_LISTED, listed // len(sets))
    found = []
    for (family, name), places in sets.items():
        questions = [key.question(place) for place in places]
        pairs = Counter((str(q.answer), q.keys[picks[place]]) for place, q in zip(places, questions, strict=True))
        wrong = sorted((p for p in places if picks[p] != key.answers[p]), key=lambda place: -confidence[place])
        classes = _classes(questions, pairs)
        found.append(
            Errors(
                family=family,
                question=name,
                questions=len(places),
                wrong=len(wrong),
                classes=classes,
                confusion=[Confusion(*pair, count) for pair, count in pairs.most_common() if classes],
                answers=[_wrong(key, place, picks.item(place), confidence.item(place)) for place in wrong[:most]],
            )
        )
    return found


def described(question: Question, option: str) -> str:
    meaning = question.options[option]
    return excerpt(option if meaning is None else f"{option}: {as_text(meaning)}")


def excerpt(content: object) -> str:
    text = as_text(content)
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}…"


def _by_question(key: AnswerKey) -> dict[tuple[str, str], list[int]]:
    """The places of each family's questions, by id, or by type where the ids say nothing."""
    names = defaultdict(set)
    for record, name in key.asked:
        names[record.family].add(name)
    sets = defaultdict(list)
    for place, (record, name) in enumerate(key.asked):
        sets[record.family, name if len(names[record.family]) <= _MOST_NAMES else key.types[place]].append(place)
    return dict(sorted(sets.items()))


def _classes(questions: Sequence[Question], pairs: Counter[tuple[str, str]]) -> list[ClassScore]:
    """Empty where the options differ from row to row, since they are then no classes."""
    offered = Counter(option for question in questions for option in question.keys)
    if sum(offered.values()) <= len(offered) * len(questions) / 2:
        return []
    answered, picked = Counter[str](), Counter[str]()
    for (answer, pick), count in pairs.items():
        answered[answer] += count
        picked[pick] += count
    in_order = questions[0].keys if questions[0].type != "choice" else []
    names = dict.fromkeys([*in_order, *sorted(offered)])
    return [
        ClassScore(
            name=name,
            questions=answered[name],
            picked=picked[name],
            recall=pairs[name, name] / answered[name] if answered[name] else None,
            precision=pairs[name, name] / picked[name] if picked[name] else None,
        )
        for name in names
        if answered[name] or picked[name]
    ]


def _wrong(key: AnswerKey, place: int, pick: int, confidence: float) -> WrongAnswer:
    record, question = key.asked[place][0], key.question(place)
    return WrongAnswer(
        row=key.rows[place],
        id=None if record.meta.get("id") is None else str(record.meta["id"]),
        state=excerpt(record.state),
        instructions=excerpt(question.instructions),
        answer=described(question, str(question.answer)),
        pick=described(question, question.keys[pick]),
        confidence=confidence,
    )
