"""A requirement, and a few words on a person that meet it, fail it or leave it open."""

from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec.structs import replace

from generators.banks.cases import given_name, permits, stated, unknown
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

YES, NO, OPEN = _VERDICTS = ("yes", "no", "cannot tell")


class Facts(msgspec.Struct, frozen=True):
    asked: str
    joined: Literal["all", "any"]
    known: dict[str, bool | None]  # By requirement. None where the text does not say.
    aside: str | None  # A predicate that the rule does not ask for.


class ShortEvidence(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("One requirement, which is met, failed or said to be unknown", 8, twins=False),
        1: Level("The gap goes unremarked, beside a fact that does not matter", 4, twins=False),
        2: Level("Two requirements, so that a gap may not matter", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return permits()

    def draw(self, scene: Scene) -> list[Facts]:
        *needs, aside = scene.sample(scene.domain["needs"], 3 if scene.level == 2 else 2)
        asked = scene.pick(("verdict", "verdict", "enough"))
        wanted = set(scene.sample(_VERDICTS, 2) if asked == "verdict" else [OPEN, scene.pick((YES, NO))])
        blank = Facts(asked, scene.pick(("all", "any")), {}, aside if scene.level else None)
        while True:
            known = {need: scene.pick((True, False, None)) for need in needs}
            twins = [replace(blank, known=known), replace(blank, known=known | {needs[0]: scene.chance()})]
            if set(map(_verdict, twins)) == wanted:
                return scene.shuffled(twins)

    def solve(self, facts: Facts) -> dict[str, Answer]:
        return {"verdict": _verdict(facts), "enough": _verdict(facts) != OPEN}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        who, needs = given_name(pen), list(map(predicate, pen.shuffled(facts.known)))
        pen.slots["who"] = who
        word = " and " if facts.joined == "all" else " or "
        does, do = word.join(need.does for need in needs), word.join(need.do for need in needs)
        rule = pen.say(pen.words["rules"], does=does, do=do)
        case = [stated(pen, who, (facts.aside, pen.chance()))] if facts.aside else []
        for need, truth in facts.known.items():
            own, remarked = pen.fork(), pen.chance((1, 0, 0.5)[pen.level])
            case.append(unknown(own, who, need) * remarked if truth is None else stated(own, who, (need, truth)))
        case = pen.shuffled(case)
        parts = [rule, *case] if pen.chance(0.8) else [*case, rule]
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _verdict(facts: Facts) -> str:
    truths, decisive = list(facts.known.values()), facts.joined == "any"
    if decisive not in truths and None in truths:
        return OPEN
    return YES if (any if decisive else all)(truths) else NO


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked == "enough":
        return pen.yes_no(**pen.words["enough"])
    words = pen.words["verdict"]
    return Choice(instructions=pen.say(words["ask"]), criteria={key: pen.say(words[key]) for key in _VERDICTS})
