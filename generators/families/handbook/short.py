"""A defined term, then a clause that uses it, then an amendment to the definition."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from generators.banks.cases import one_thing, policies, stated
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question


class Facts(msgspec.Struct, frozen=True):
    asked: str
    terms: list[str]  # For a thing that fits the definition, and for any other.
    outcomes: list[str]  # Likewise.
    definitions: list[str]  # The first, and the one that an amendment would put in its place.
    adopted: bool
    truths: dict[str, bool]


class ShortHandbook(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("Whether a defined term fits", 8, twins=False),
        1: Level("A clause that uses the term", 4, twins=False),
        2: Level("An amendment to the definition, adopted or not", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return policies()

    def draw(self, scene: Scene) -> list[Facts]:
        domain = scene.domain
        definitions = scene.sample(domain["needs"], 2 if scene.level == 2 else 1)
        asked = scene.pick(("outcome", "granted") if scene.level else ("fits", "fits", "term"))
        truths = {definition: scene.chance() for definition in definitions}
        terms, outcomes = scene.pick(scene.words["terms"]), [domain["good"], domain["bad"]]
        one = Facts(asked, terms, outcomes, definitions, scene.level == 2 and scene.chance(), truths)
        return [one, replace(one, truths=truths | {definitions[one.adopted]: not _fits(one)})]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        fits = _fits(facts)
        outcome = predicate(facts.outcomes[not fits]).does
        return {"fits": fits, "granted": fits, "term": facts.terms[not fits], "outcome": outcome}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, it = pen.words, one_thing(pen)
        good, bad = map(predicate, facts.outcomes)
        pen.slots.update(it=it, term=facts.terms[0], other=facts.terms[1], good=good.does, bad=bad.does)
        pen.slots.update(book=pen.pick(words["books"]), asked=good.asked(it))
        first, *amended = map(predicate, facts.definitions)
        parts = [pen.say(words["two_terms" if facts.asked == "term" else "definitions"], does=first.does, do=first.do)]
        if pen.level:
            parts = pen.shuffled([*parts, pen.say(words["clauses"])])
        for new in amended:
            parts.append(pen.say(words["adopted" if facts.adopted else "rejected"], does=new.does, do=new.do))
        parts.append(stated(pen, it, *pen.shuffled(facts.truths.items())))
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen)})


def _fits(facts: Facts) -> bool:
    return facts.truths[facts.definitions[facts.adopted]]


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked in ("fits", "granted"):
        return pen.yes_no(**pen.words[facts.asked])
    options = facts.terms if facts.asked == "term" else [predicate(outcome).does for outcome in facts.outcomes]
    return Choice(instructions=pen.say(pen.words["asks"][facts.asked]), criteria=dict.fromkeys(options))
