"""A job's steps: which questions each one shows, and with which options. Depends on the seed alone, not the path."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from sources.record import Record
from trainer.model.prompts import MOST_JOINT_OPTIONS, Item, Prompt, Prompter
from trainer.settings import Job

T = TypeVar("T")

QUESTIONS_A_STEP = 8
NONE_OF_THESE_RATE = 0.15

_STEPS_DEALT_TOGETHER = 32
_CATCH_ALL = re.compile(r"\b(none|others?|else|neither|otherwise|unknown|misc|miscellaneous|fallback)\b", re.IGNORECASE)


def items_of(job: Job, prompter: Prompter) -> list[Item]:
    """The questions that a job will see, in order. Only those are tokenised."""
    every = [Record(record.state, {name: q}) for record in job.records for name, q in record.questions.items()]
    drawn = draw(range(len(every)), job.questions, Random(f"draw {job.seed}"))
    distinct = drawn[: len(every)]
    items = dict(zip(distinct, prompter.items([every[index] for index in distinct]), strict=True))
    return [items[index] for index in drawn]


def draw(items: Sequence[T], budget: int, random: Random) -> list[T]:
    """`budget` questions in shuffled epochs, so that none comes twice before all have come once."""
    drawn: list[T] = []
    while len(drawn) < budget:
        drawn += random.sample(items, min(len(items), budget - len(drawn)))
    return drawn


def steps(drawn: Sequence[Item], prompter: Prompter, random: Random) -> Iterator[list[Prompt]]:
    """Steps of equally many questions and about equally many tokens.

    Equal questions give every mix the same number of updates for a budget. Equal tokens fill fixed shapes.
    """
    size = QUESTIONS_A_STEP * _STEPS_DEALT_TOGETHER
    for start in range(0, len(drawn), size):
        prompts = [show(item, prompter, random) for item in drawn[start : start + size]]
        prompts.sort(key=lambda prompt: -prompt.length)
        dealt: list[list[Prompt]] = [[] for _ in range(count_steps(len(prompts)))]
        for first in range(0, len(prompts), len(dealt)):
            dealt.sort(key=lambda step: sum(prompt.length for prompt in step))
            for step, prompt in zip(dealt, prompts[first : first + len(dealt)], strict=False):
                step.append(prompt)
        random.shuffle(dealt)
        yield from dealt


def count_steps(questions: int) -> int:
    return -(-questions // QUESTIONS_A_STEP)


def show(item: Item, prompter: Prompter, random: Random) -> Prompt:
    """A question for training. A choice's options are shuffled, and one may give way to none-of-these."""
    target = item.question.distribution
    if item.question.type != "choice":
        return prompter.prompt(item, item.options, target)
    order = random.sample(range(len(target)), len(target))
    if item.apart:
        # Options that are read apart do not see each other, so a sample of the wrong ones teaches the same.
        wrong = [index for index in order if not target[index]]
        spared = set(wrong[MOST_JOINT_OPTIONS - 1 :])
        order = [index for index in order if index not in spared]
    options = [item.options[index] for index in order]
    if random.random() < NONE_OF_THESE_RATE and _takes_none_of_these(item):
        # It takes the place and the target of any one option, so it is right just as often as any other.
        options[random.randrange(len(options))] = random.choice(prompter.none_of_these)
    prompt = prompter.prompt(item, options, [target[index] for index in order])
    if len(prompt.passages[0].tokens) > prompter.window:  # None-of-these was longer than the option that it replaced.
        return prompter.prompt(item, [item.options[index] for index in order], prompt.target)
    return prompt


def _takes_none_of_these(item: Item) -> bool:
    # Beside a question's own catch-all it would be a second right answer.
    keys = item.question.keys
    return len(keys) > 2 and not _CATCH_ALL.search(" ".join(keys).replace("_", " "))
