"""The kinds of question that a labelled row supports."""

from collections.abc import Mapping, Sequence
from random import Random

from sources.record import Choice, Noul


def pick_one(rng: Random, wordings: Sequence[str], options: Mapping[str, str | None], label: str) -> Choice:
    """A choice among shuffled options, one time in four without their descriptions."""
    described = rng.random() < 0.75
    criteria = {name: options[name] if described else None for name in rng.sample(list(options), len(options))}
    return Choice(instructions=rng.choice(wordings), criteria=criteria, label=label)


def is_it(rng: Random, wordings: Sequence[str], phrases: Mapping[str, str], label: str, truth: bool) -> Noul:
    """A yes or no question about the row's own class if `truth`, else about another."""
    subject = label if truth else rng.choice([name for name in phrases if name != label])
    return Noul(instructions=rng.choice(wordings).format(phrases[subject]), label=truth)


def coin(rng: Random) -> bool:
    return rng.random() < 0.5
