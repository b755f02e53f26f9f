"""A decision, and later words that change it or only seem to."""

from collections.abc import Mapping
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from generators.banks.details import affairs, clause, draw_detail, question
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

Kind = Literal["changed", "idle", "undone"]
CHANGED, IDLE, UNDONE = get_args(Kind)
_SIDES = ("as first decided", "as said later")


class Facts(msgspec.Struct, frozen=True):
    asked: str
    detail: str
    item: str
    values: list[str]  # The one first decided on, then the one that each later sentence names.
    later: list[Kind]  # What each later sentence does.


class ShortAuthority(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("A decision, then a real change or an idle remark", 8, twins=False),
        1: Level("Two later remarks", 4, twins=False),
        2: Level("A change that may be taken back", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return affairs()

    def draw(self, scene: Scene) -> list[Facts]:
        asked = scene.pick(("stands", "stands", "unchanged") if scene.level else ("which", "unchanged"))
        detail, values = draw_detail(scene, 3 if scene.level else 2)
        kinds = (CHANGED, IDLE, UNDONE) if scene.level == 2 else (CHANGED, IDLE)
        blank = Facts(asked, detail, scene.pick(scene.domain["items"]), values, [])
        wanted = scene.sample(values, 2) if asked == "stands" else [values[0], scene.pick(values[1:])]
        while True:
            twins = [replace(blank, later=[scene.pick(kinds) for _ in values[1:]]) for _ in wanted]
            if list(map(_standing, twins)) == wanted:
                return scene.shuffled(twins)

    def solve(self, facts: Facts) -> dict[str, Answer]:
        unchanged = _standing(facts) == facts.values[0]
        return {"stands": _standing(facts), "unchanged": unchanged, "which": _SIDES[not unchanged]}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, first = pen.words, clause(pen, facts.detail, facts.item, facts.values[0])
        pen.slots.update(boss=pen.pick(words["bosses"]), item=facts.item, first=first)
        parts = [pen.say(words["decided"])]
        for kind, value in zip(facts.later, facts.values[1:], strict=True):
            own, outsider = pen.fork(), pen.pick(words["outsiders"])
            parts.append(own.say(words[IDLE if kind == IDLE else CHANGED], value=value, outsider=outsider))
            parts.append(own.say(words[UNDONE]) if kind == UNDONE else "")
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _standing(facts: Facts) -> str:
    changes = [value for kind, value in zip(facts.later, facts.values[1:], strict=True) if kind == CHANGED]
    return changes[-1] if changes else facts.values[0]


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked == "unchanged":
        return pen.yes_no(**pen.words["unchanged"])
    instructions = pen.say(pen.words["stands"], question=question(pen, facts.detail, facts.item))
    if facts.asked == "which":
        return Choice(instructions=instructions, criteria=dict(zip(_SIDES, facts.values, strict=True)))
    return Choice(instructions=instructions, criteria=dict.fromkeys(facts.values))
