"""Which of two people a passage says something of, or that it does not say."""

from collections.abc import Mapping
from functools import cached_property
from typing import Literal

import msgspec

from generators.banks.subjects import Fillers
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short, asking
from generators.toolkit.vocabulary import Words


class Remark(msgspec.Struct, frozen=True):
    quality: int
    side: bool
    who: int | None  # None is "one of them".
    how: Literal["plainly", "in contrast", "by elimination"] = "plainly"


class Facts(msgspec.Struct):
    ask: str
    people: list[str]
    quality: int
    side: bool
    remarks: list[Remark]
    options: asking.Menu


class Attribution(Short[Facts]):
    name, summary, facts = "attribution", "Which of two people did something, or that the text does not say", Facts
    levels: Mapping[int, Level] = {
        0: Level("One remark about one of two people", weight=3, twins=False),
        1: Level("The other person is the opposite, or the remark names nobody", weight=3, twins=False),
        2: Level("The text shows a quality without naming it", weight=3, twins=False),
        3: Level("A second remark, and answers by elimination", twins=False),
    }

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return {place: {"place": place, "roles": roles} for place, roles in self.words["places"].items()}

    def draw(self, scene: Scene) -> list[Facts]:
        ask, people = scene.pick(("who", "who", "who", "told")), _people(scene)
        quality, other, third = scene.sample(range(len(scene.words["qualities"])), 3)
        side, who = scene.chance(), scene.between(0, 1)
        how = scene.pick(("plainly", "in contrast", "in contrast", "by elimination")[: (1, 3, 3, 4)[scene.level]])
        versions = [[Remark(quality, side, person, how)] for person in (who, 1 - who)]  # type: ignore[arg-type]
        # With three options, "not stated" may be right little more than a third of the time, or it would be a shortcut.
        if ask == "told" or scene.chance(0.77):
            beside = [msgspec.structs.replace(versions[0][0], quality=other)]
            versions[1] = scene.pick((beside, [], beside, [], [Remark(quality, side, None)])[: 5 if scene.level else 3])
        extra = [Remark(third, scene.chance(), scene.between(0, 1))] * (scene.level == 3)
        options = asking.menu(scene, [*people, asking.unknown(scene)])
        return [Facts(ask, people, quality, side, remarks + extra, options) for remarks in versions]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        telling = (each.who for each in facts.remarks if (each.quality, each.side) == (facts.quality, facts.side))
        who = next(telling, None)
        answer = None if who is None else facts.people[who]
        return {"who": asking.name_of(facts.options, answer), "told": who is not None}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, (a, b) = pen.words, pen.shuffled(facts.people)
        pen.slots = Fillers(pen.fork(), **pen.slots, a=a, b=b)
        opening, did = pen.say(words["openings"]), _doing(pen, facts.quality, facts.side, shown=False)
        own = pen.fork()
        remarks = [_remark(own, remark, facts.people) for remark in own.shuffled(facts.remarks)]
        # Asides keep the length of a passage from telling whether it holds the answer.
        aside = own.say(words["asides"]) if own.chance(0.25 if remarks else 0.7) or not (remarks or pen.level) else ""
        state = asking.alone(pen, pen.passage(opening, *own.shuffled([aside, " ".join(remarks)])))
        if facts.ask == "who":
            return Draft(state, {"who": asking.choose(pen.say(words["who"], did=did), facts.options)})
        return Draft(state, {"told": pen.yes_no(*words["told"].values(), did=did)})


def _people(scene: Scene) -> list[str]:
    names = scene.people(2)
    styles = (
        [f"the {role}" for role in scene.sample(scene.domain["roles"], 2)],
        [f"the {role}" for role in scene.sample(scene.domain["roles"], 2)],
        [look.format_map(Fillers(scene)) for look in scene.sample(scene.words["looks"], 2)],
        [name.split()[0] for name in names],
        names,
    )
    return scene.pick(styles)


def _doing(pen: Pen, quality: int, side: bool, shown: bool) -> str:
    return pen.say(pen.words["qualities"][quality][("shows" if shown else "is") + ("" if side else "_not")])


def _remark(pen: Pen, remark: Remark, people: list[str]) -> str:
    did, opposite = (_doing(pen, remark.quality, side, pen.level >= 2) for side in (remark.side, not remark.side))
    if remark.who is None:
        return pen.say(pen.words["someone"], did=did)
    who, other = people[remark.who], people[1 - remark.who]
    if remark.how == "in contrast" and pen.chance():
        who, did, other, opposite = other, opposite, who, did
    wording = {"plainly": "says", "in contrast": "contrasts", "by elimination": "by_elimination"}[remark.how]
    return pen.say(pen.words[wording], who=who, did=did, other=other, opposite=opposite)


FAMILY = Attribution()
