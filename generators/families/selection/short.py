"""Two or three things to choose between, a requirement, and then a price to break the tie."""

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
    features: list[bool]  # Whether it meets each requirement.
    price: int | None


class Facts(msgspec.Struct, frozen=True):
    asked: str
    needs: list[str]
    candidates: dict[str, Candidate]
    named: str  # The candidate that a yes-or-no question names.


@cache
def _purchases() -> dict[str, Words]:
    return {
        thing: {"thing": thing, "prices": prices, "needs": needs}
        for thing, (prices, *needs) in bank("purchases").items()
    }


class ShortSelection(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("Which of two meets a requirement", 8, twins=False),
        1: Level("The cheapest of three that meets it", 4, twins=False),
        2: Level("A second requirement", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return _purchases()

    def draw(self, scene: Scene) -> list[Facts]:
        needs = scene.sample(scene.domain["needs"], 2 if scene.level == 2 else 1)
        names = scene.sample(common()["brands"], 3) if scene.level else scene.pick(scene.words["labels"])
        if scene.level:
            low, high = scene.domain["prices"]
            prices = scene.sample(range(low, high + 1, 1 if high < 60 else 5 if high < 500 else 50), len(names))
        while True:
            drawn = [
                Candidate([scene.chance(0.7) for _ in needs], prices[at] if scene.level else None)
                for at in range(len(names))
            ]
            if sum(all(each.features) for each in drawn) in ((1, 2) if scene.level else (1,)):
                break
        asked = scene.pick(("winner", "winner", "wins")) if scene.level else "winner"
        one = Facts(asked, needs, dict(zip(names, drawn, strict=True)), "")
        winner = _winner(one)
        loser = scene.pick([name for name in names if name != winner])
        one = replace(one, named=winner)
        swapped = one.candidates | {winner: one.candidates[loser], loser: one.candidates[winner]}
        return scene.shuffled([one, replace(one, candidates=swapped)])

    def solve(self, facts: Facts) -> dict[str, Answer]:
        return {"winner": _winner(facts), "wins": _winner(facts) == facts.named}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, needs = pen.words, list(map(predicate, facts.needs))
        does, do = " and ".join(need.does for need in needs), " and ".join(need.do for need in needs)
        wish = [pen.say(words["wishes"], does=does, do=do), pen.say(words["cheapest"]) if pen.level else ""]
        offers = []
        for name, each in facts.candidates.items():
            says = " and ".join([said(pen, *fact) for fact in zip(facts.needs, each.features, strict=True)])
            price = "" if each.price is None else pen.money(each.price)
            offers.append(pen.say(words["priced" if price else "offers"], name=name, says=says, price=price))
        parts = [*wish, *offers] if pen.chance(0.75) else [*offers, *wish]
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _winner(facts: Facts) -> str:
    eligible = {name: each.price or 0 for name, each in facts.candidates.items() if all(each.features)}
    return min(eligible, key=eligible.__getitem__)


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked == "wins":
        return pen.yes_no(**pen.words["wins"], name=facts.named)
    return Choice(instructions=pen.say(pen.words["winner"]), criteria=dict.fromkeys(facts.candidates))
