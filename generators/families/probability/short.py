"""One thing picked at random, from a stated share or from counts."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import msgspec
from msgspec.structs import replace

from generators.banks import bank
from generators.toolkit import Answer, Draft, Level, Pen, Redraw, Scene, Short, listing, plural, spelled
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question, Score

_WHOLES = (100, 100, 100, 10, 10, 5)
_PLAIN_PERCENTAGES = (*range(2, 21), *range(46, 55), *range(80, 99))  # Few, about half, and most.
_BANDS = (Fraction(1, 3), Fraction(2, 3))


class Facts(msgspec.Struct, frozen=True):
    asked: str
    kinds: list[str]  # Questions name the first.
    counts: list[int]


@cache
def _chances() -> dict[str, Words]:
    return {
        thing: {"thing": thing, "things": plural(thing), "where": where, "kinds": kinds}
        for thing, (where, *kinds) in bank("chances").items()
    }


class ShortProbability(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("A share, in words and as a percentage", 8, twins=False),
        1: Level("The figure alone", 4, twins=False),
        2: Level("Counts of two or three kinds, in place of the share", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return _chances()

    def draw(self, scene: Scene) -> list[Facts]:
        counted = scene.level == 2
        asked = scene.pick(("is", "likely", "band", "pick")[: 4 if counted else 3])
        kinds = scene.sample(scene.domain["kinds"], scene.between(2, 3) if asked == "pick" else 2)
        whole, blank = scene.pick(_WHOLES) if scene.level else 100, Facts(asked, kinds, [])
        # The answers come first, so that each is as likely as any other.
        answers = {"pick": kinds, "band": range(3)}.get(asked, (False, True))
        twins = []
        for wanted in scene.sample(answers, 2):
            for _ in range(50):
                share = scene.between(1, whole - 1) if scene.level else scene.pick(_PLAIN_PERCENTAGES)
                counts = [scene.between(2, 30) for _ in kinds] if counted else [share, whole - share]
                if _is_clear(facts := replace(blank, counts=counts)) and _label(self.solve(facts)[asked]) == wanted:
                    twins.append(facts)
                    break
            else:
                raise Redraw
        return twins

    def solve(self, facts: Facts) -> dict[str, Answer]:
        shares = _shares(facts)
        return {
            "is": {True: shares[0], False: 1 - shares[0]},
            "likely": shares[0] > Fraction(1, 2),
            "pick": dict(zip(facts.kinds, shares, strict=True)),
            "band": _band(facts),
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words = pen.words
        pen.slots.update(kind=facts.kinds[0], other=facts.kinds[1])
        if pen.level == 2:
            pairs = pen.shuffled(zip(facts.counts, facts.kinds, strict=True))
            tally = listing([f"{number} are {_many(kind)}" for number, kind in pairs])
            parts = [pen.say(words["counts"], tally=tally, total=sum(facts.counts))]
        else:
            share = _share(pen, facts.counts[0], sum(facts.counts))
            if pen.level == 0:
                share = pen.say(words["in_words"][_band(facts)], share=share)
            rest = pen.say(words["rest"], others=_many(facts.kinds[1]))
            parts = [
                pen.say(words["shares" if pen.level else "worded_shares"], share=share, kinds=_many(facts.kinds[0]))
            ]
            parts.append(rest if pen.chance(0.3) else "")
        return Draft(pen.passage(*parts, pen.say(words["drawn"])), {facts.asked: _question(facts, pen)})


def _shares(facts: Facts) -> list[Fraction]:
    return [Fraction(number, sum(facts.counts)) for number in facts.counts]


def _band(facts: Facts) -> int:
    return sum(_shares(facts)[0] > bound for bound in _BANDS)


def _is_clear(facts: Facts) -> bool:
    """Whether the answer is well away from a tie, and from the edge of a band."""
    shares = _shares(facts)
    if facts.asked == "band":
        return all(abs(shares[0] - bound) > Fraction(1, 20) for bound in _BANDS)
    best, second = sorted(shares, reverse=True)[:2]
    return best - second >= Fraction(1, 5)


def _label(answer: Answer) -> object:
    return answer if isinstance(answer, str | int) else max(answer, key=answer.__getitem__)


def _many(kind: str) -> str:
    """What "a tenor" or "ripe" becomes when it is said of several."""
    article, _, noun = kind.partition(" ")
    return plural(noun) if article in ("a", "an") else kind


def _share(pen: Pen, part: int, whole: int) -> str:
    if whole == 100:
        return pen.say(pen.words["percentages"], part=part)
    written = spelled if pen.chance() else str
    return pen.say(pen.words["ratios"], part=written(part), whole=written(whole))


def _question(facts: Facts, pen: Pen) -> Question:
    words = pen.words[facts.asked]
    if facts.asked == "pick":
        return Choice(instructions=pen.say(words["ask"]), criteria=dict.fromkeys(facts.kinds))
    if facts.asked == "band":
        return Score(instructions=pen.say(words["ask"]), criteria=list(pen.wording(words["levels"])))
    return pen.yes_no(**words)
