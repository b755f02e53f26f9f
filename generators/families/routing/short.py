"""A short message, and the teams that might take it."""

from collections.abc import Mapping
from functools import cache

import msgspec
from msgspec.structs import replace

from generators.banks import bank
from generators.banks.cases import given_name
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

CATCH_ALL = "Other"


class Facts(msgspec.Struct, frozen=True):
    asked: str
    teams: list[str]  # Those on offer. A yes-or-no question names the first.
    needed: str  # The team whose business the message is.
    settled: str | None  # A team whose business the sender brings up only to dismiss it.


@cache
def _desks() -> dict[str, Words]:
    return {place: {"place": place, "teams": teams} for place, teams in bank("desks").items()}


class ShortRouting(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("One request, and three or four teams", 8, twins=False),
        1: Level("A mention of another matter, which is settled", 4, twins=False),
        2: Level("The right team may be missing, which leaves the catch-all", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return _desks()

    def draw(self, scene: Scene) -> list[Facts]:
        teams = scene.shuffled(scene.domain["teams"])
        asked = scene.pick(("team", "team", "team", "belongs"))
        offered = [*teams[:3], CATCH_ALL] if scene.level == 2 else teams[: scene.between(3, 4)]
        needed = scene.sample(teams[: len(offered)], 2) if asked == "team" else [teams[0], scene.pick(teams[1:])]
        settled = scene.pick([team for team in teams if team not in needed]) if scene.level else None
        blank = Facts(asked, offered, "", settled)
        return [replace(blank, needed=team) for team in scene.shuffled(needed)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        team = facts.needed if facts.needed in facts.teams else CATCH_ALL
        return {"team": team, "belongs": team == facts.teams[0]}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, teams = pen.words, pen.domain["teams"]
        pen.slots["name"] = given_name(pen)
        body = [pen.fork().say(teams[facts.needed][1:])]
        if facts.settled:
            body = pen.shuffled([*body, pen.say(words["settled"], matter=teams[facts.settled][0])])
        state = pen.passage(pen.say(words["openers"]), *body, pen.say(words["closers"]))
        return Draft(state, {facts.asked: _question(facts, pen)})


def _question(facts: Facts, pen: Pen) -> Question:
    words, teams = pen.words, pen.domain["teams"]
    if facts.asked == "belongs":
        return pen.yes_no(**words["belongs"], team=facts.teams[0], matter=teams[facts.teams[0]][0])
    wording = pen.wording(words["describes"])
    criteria = {
        team: pen.say(words["catch_all"]) if team == CATCH_ALL else pen.say(wording, matter=teams[team][0])
        for team in facts.teams
    }
    return Choice(instructions=pen.say(words["team"]), criteria=criteria)
