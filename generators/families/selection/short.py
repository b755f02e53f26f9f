"""A thing to choose: one requirement, then rivals to tell apart, then a price to break the tie."""

from collections.abc import Mapping
from functools import cache

import msgspec
from msgspec.structs import replace

from generators.banks import bank
from generators.banks.cases import said
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words, common
from sources.record import Choice, Question


class Candidate(msgspec.Struct, frozen=True):
    feature: str  # The one thing that is said of it,
    holds: bool = True  # or denied.
    price: int | None = None


class Facts(msgspec.Struct, frozen=True):
    asked: str  # With "match", the candidates are described in the options and not in the state.
    need: str
    candidates: dict[str, Candidate]
    named: str  # The candidate that a yes-or-no question names.


@cache
def _purchases() -> dict[str, Words]:
    purchases = bank("purchases").items()
    return {thing: {"thing": thing, "prices": prices, "needs": needs} for thing, (prices, *needs) in purchases}


class ShortSelection(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("One requirement, against one candidate or a line on each", 8, twins=False),
        1: Level("Two candidates in the text, to be told apart", 4, twins=False),
        2: Level("Three, of which the cheapest that fits wins", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return _purchases()

    def draw(self, scene: Scene) -> list[Facts]:
        needs, names = scene.shuffled(scene.domain["needs"]), scene.sample(common()["brands"], 3)
        asked = scene.pick(("winner", "winner", "wins") if scene.level else ("match", "fits"))
        if asked == "match":
            candidates = dict(zip(names, map(Candidate, needs), strict=True))
            return [Facts(asked, need, candidates, "") for need in needs[:2]]
        fit, unfit = Candidate(needs[0]), Candidate(needs[0], False)
        if asked == "fits":
            return [Facts(asked, needs[0], {names[0]: each}, names[0]) for each in (fit, unfit)]
        drawn = [fit, unfit]
        if scene.level == 2:
            low, high = scene.domain["prices"]
            prices = scene.sample(range(low, high + 1, 1 if high < 60 else 5 if high < 500 else 50), 3)
            drawn = [replace(each, price=price) for each, price in zip((fit, fit, unfit), prices, strict=True)]
        one = Facts(asked, needs[0], dict(zip(names, scene.shuffled(drawn), strict=False)), "")
        winner = _winner(one)
        loser = scene.pick([name for name in one.candidates if name != winner])
        swapped = one.candidates | {winner: one.candidates[loser], loser: one.candidates[winner]}
        return [replace(one, candidates=each, named=winner) for each in scene.shuffled([one.candidates, swapped])]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        winner = _winner(facts)
        return {"match": winner, "winner": winner, "fits": winner == facts.named, "wins": winner == facts.named}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, need = pen.words, predicate(facts.need)
        wish = [pen.say(words["wishes"], does=need.does, do=need.do), pen.say(words["cheapest"]) * (pen.level == 2)]
        offers = [pen.say(words["shortlists"])]
        if facts.asked != "match":
            offers = [_offer(pen, name, each) for name, each in facts.candidates.items()]
        parts = [*wish, *offers] if pen.chance(0.75) else [*offers, *wish]
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _winner(facts: Facts) -> str:
    """The cheapest that meets the need, or "" if none does."""
    fit = {
        name: each.price or 0 for name, each in facts.candidates.items() if each.holds and each.feature == facts.need
    }
    return min(fit, key=fit.__getitem__, default="")


def _offer(pen: Pen, name: str, candidate: Candidate) -> str:
    says = said(pen, candidate.feature, candidate.holds)
    if candidate.price is None:
        return pen.say(pen.words["offers"], name=name, says=says)
    return pen.say(pen.words["priced"], name=name, says=says, price=pen.money(candidate.price))


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked in ("fits", "wins"):
        return pen.yes_no(**pen.words[facts.asked], name=facts.named)
    criteria: dict[str, str | None] = dict.fromkeys(facts.candidates)
    if facts.asked == "match":
        criteria = {name: f"It {said(pen, each.feature, each.holds)}." for name, each in facts.candidates.items()}
    return Choice(instructions=pen.say(pen.words["winner"]), criteria=criteria)
