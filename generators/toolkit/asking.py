"""The many shapes that one question can take: how its state is arranged, and what its options are called."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from generators.toolkit.dice import Dice
from generators.toolkit.grammar import capital
from generators.toolkit.pen import Pen
from generators.toolkit.vocabulary import Words, read_vocabulary
from sources.record import Choice, Content, as_text

# What each option stands for, by its name.
Menu = dict[str, str]

_SHAPES = ("{Label}: {text}", "{Label}: {text}", "{Label}:\n{text}\n", "## {Label}\n{text}\n", "<{key}>{text}</{key}>")


@cache
def wordings() -> Words:
    return read_vocabulary(Path(__file__).with_name("asking.toml"))


def arrange(pen: Pen, parts: Mapping[str, Content]) -> Content:
    """The parts as a JSON object or as labelled text. A role that asking.toml lists goes by one of its synonyms."""
    labelled = {pen.say(wordings()["labels"].get(role, role)): part for role, part in parts.items()}
    if len(labelled) < len(parts):  # Two roles drew the same synonym.
        labelled = dict(parts)
    if pen.chance(0.45) or not all(isinstance(part, str) for part in parts.values()):
        return {label.replace(" ", "_"): part for label, part in labelled.items()}
    shape = pen.pick(_SHAPES)
    lines = (shape.format(Label=capital(k), key=k.replace(" ", "_"), text=as_text(v)) for k, v in labelled.items())
    return "\n".join(lines).rstrip()


def alone(pen: Pen, text: Content) -> Content:
    """A state of one part, which mostly needs no label."""
    return arrange(pen, {"text": text}) if pen.chance(0.2) else text


def unknown(dice: Dice) -> str:
    """One way to say that the text does not say."""
    return dice.pick(wordings()["unknown"])


def menu(dice: Dice, answers: Sequence[str]) -> Menu:
    """Options that are named by their own words, or else by letters or numbers."""
    if dice.chance(0.65):
        return {answer: answer for answer in answers}
    return dict(zip(dice.pick(wordings()["letterings"]), dice.shuffled(answers), strict=False))


def name_of(options: Menu, answer: str | None) -> str:
    """The name of the option that stands for the answer, or for "the text does not say" if there is none."""
    meanings = wordings()["unknown"] if answer is None else [answer]
    return next(name for name, meaning in options.items() if meaning in meanings)


def choose(instructions: str, options: Menu) -> Choice:
    criteria = {name: None if name == meaning else meaning for name, meaning in options.items()}
    return Choice(instructions=capital(instructions), criteria=criteria)


def verdict_names(dice: Dice) -> list[str]:
    """Names for true, false and unknown, in that order."""
    return dice.pick(wordings()["verdicts"]["names"])


def verdict_name(names: Sequence[str], truth: bool | None) -> str:
    return names[(True, False, None).index(truth)]


def choose_verdict(pen: Pen, instructions: str, names: Sequence[str]) -> Choice:
    means: Sequence[Any] = pen.wording(wordings()["verdicts"]["means"]) if pen.chance(0.6) else [None] * len(names)
    return Choice(instructions=capital(instructions), criteria=dict(zip(names, means, strict=True)))


def pair_names(dice: Dice) -> list[str]:
    """Names for two replies that are to be compared."""
    return dice.pick(wordings()["pairs"])


def compare(pen: Pen, instructions: str, parts: Mapping[str, Content], replies: Menu) -> tuple[Content, Choice]:
    """A state and a choice between replies, which stand either in the state or in the options."""
    if pen.level and pen.chance():
        return arrange(pen, {**parts, **replies}), Choice(instructions=instructions, criteria=dict.fromkeys(replies))
    return arrange(pen, parts), Choice(instructions=instructions, criteria=dict(replies))
