"""A rule that joins two conditions with "and" or "or", and a person who meets both, one or neither."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from generators.banks.cases import given_name, permits, stated
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question


class Facts(msgspec.Struct, frozen=True):
    asked: str
    joined: str  # "all" or "any"
    needs: list[str]
    bar: str | None
    truths: dict[str, bool]  # By predicate. The rule need not mention them all.


class ShortRules(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level('Two conditions, joined by "and" or "or"', 8, twins=False),
        1: Level("A fact that the rule does not mention", 4, twins=False),
        2: Level("A bar that overrides the conditions", 4, twins=False),
    }
    structures = ("all", "any")

    @property
    def domains(self) -> dict[str, Words]:
        return permits()

    def draw(self, scene: Scene) -> list[Facts]:
        *needs, idle = scene.shuffled(scene.domain["needs"])
        bar = scene.domain["bar"] if scene.level == 2 else None
        mentioned = [*needs, *([idle] if scene.level else []), *([bar] if bar else [])]
        asked = scene.pick(("allowed", "allowed", "outcome"))
        while True:
            one = Facts(asked, scene.structure, needs, bar, {each: scene.chance() for each in mentioned})
            deciding = scene.pick(mentioned)
            twin = replace(one, truths=one.truths | {deciding: not one.truths[deciding]})
            if _allowed(one) != _allowed(twin):
                return [one, twin]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        return {"allowed": _allowed(facts), "outcome": "allow" if _allowed(facts) else "refuse"}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, who = pen.words, given_name(pen)
        first, second = map(predicate, facts.needs)
        pen.slots["who"] = who
        rule = pen.say(words[facts.joined], does=first.does, do=first.do, also_does=second.does, also_do=second.do)
        bar = pen.say(words["bars"], does=predicate(facts.bar).does) if facts.bar else ""
        truths = pen.shuffled(facts.truths.items())
        case = [stated(pen, who, *truths[at : at + 2]) for at in range(0, len(truths), 2)]
        parts = [rule, bar, *case] if pen.chance(0.8) else [*case, rule, bar]
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _allowed(facts: Facts) -> bool:
    met = (all if facts.joined == "all" else any)(facts.truths[need] for need in facts.needs)
    return met and not (facts.bar is not None and facts.truths[facts.bar])


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked == "allowed":
        return pen.yes_no(**pen.words["allowed"])
    words = pen.words["outcome"]
    return Choice(
        instructions=pen.say(words["ask"]), criteria={key: pen.say(words[key]) for key in ("allow", "refuse")}
    )
