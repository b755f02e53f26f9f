"""A few entries of one kind, of which the question wants one, directly or by way of a person."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from generators.banks.details import affairs, clause, draw_detail, draw_values, question
from generators.toolkit import Answer, Draft, Level, Pen, Redraw, Scene, Short
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

_PERSON = {"events": "host", "objects": "borrower", "jobs": "owner"}


class Facts(msgspec.Struct, frozen=True):
    asked: str
    detail: str
    entries: dict[str, str]  # Each thing's value.
    item: str  # The thing that is asked about.
    claim: str  # The value that a question names.
    link: str | None = None  # What else is known of each person,
    linked: dict[str, str] = {}  # and its value for each.
    offered: list[str] = []  # The values to choose from, where the text does not hold them all.
    aside: tuple[str, str, str] | None = None  # Another detail, of another thing, and its value.


class ShortLookup(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("One entry, beside another of a different kind", 8, twins=False),
        1: Level("Up to four entries of the same kind", 4, twins=False),
        2: Level("A second hop, by way of a person", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return affairs()

    def draw(self, scene: Scene) -> list[Facts]:
        if scene.level == 0:
            return _one_entry(scene)
        size = scene.pick((2, 2, 3, 4) if scene.level == 1 else (2, 3))
        items, (detail, values) = scene.sample(scene.domain["items"], size), draw_detail(scene, size)
        link, linked = None, {}
        if scene.level == 2:
            detail, link = _PERSON[scene.domain["kind"]], scene.pick(list(scene.words["links"]))
            values = draw_values(scene, detail, size)
            linked = dict(zip(values, scene.sample(scene.words["links"][link]["values"], size), strict=True))
        asked = scene.pick(("value", "value", "item", "matches") if link is None else ("value", "value", "matches"))
        entries = dict(zip(items, values, strict=True))
        one = Facts(asked, detail, entries, items[0], linked.get(values[0], values[0]), link, linked)
        return scene.shuffled([one, replace(one, entries=entries | {items[0]: values[1], items[1]: values[0]})])

    def solve(self, facts: Facts) -> dict[str, Answer]:
        found = {item: facts.linked[value] if facts.link else value for item, value in facts.entries.items()}
        holder = next((item for item, value in found.items() if value == facts.claim), "")
        return {"value": found[facts.item], "item": holder, "matches": holder == facts.item}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        clauses = [clause(pen, facts.detail, *entry) for entry in pen.shuffled(facts.entries.items())]
        clauses = pen.shuffled([*clauses, clause(pen, *facts.aside)]) if facts.aside else clauses
        for person, value in pen.shuffled(facts.linked.items()):
            clauses.append(pen.say(pen.words["links"][facts.link]["says"], person=person, value=value))
        pairs = [clauses[at : at + 2] for at in range(0, len(clauses), 2)]
        sentences = [
            pen.say(pen.words["pairs"], first=pair[0], second=pair[1]) if pair[1:] else f"{pair[0]}." for pair in pairs
        ]
        return Draft(pen.passage(pen.say(pen.words["openers"]), *sentences), {facts.asked: _question(facts, pen)})


def _one_entry(scene: Scene) -> list[Facts]:
    item, other = scene.sample(scene.domain["items"], 2)
    (detail, values), (other_detail, (other_value,)) = draw_detail(scene, 3), draw_detail(scene, 1)
    if other_detail == detail:
        raise Redraw
    blank = Facts(scene.pick(("value", "matches")), detail, {}, item, values[0], offered=values)
    blank = replace(blank, aside=(other_detail, other, other_value))
    return [replace(blank, entries={item: value}) for value in scene.shuffled(values[:2])]


def _question(facts: Facts, pen: Pen) -> Question:
    words = pen.words
    if facts.link:
        link = words["links"][facts.link]
        person = pen.say(words["people"][facts.detail], item=facts.item)
        ask, claim = (pen.say(link[key], person=person, value=facts.claim) for key in ("asks", "says"))
    else:
        ask, claim = question(pen, facts.detail, facts.item), clause(pen, facts.detail, facts.item, facts.claim)
    if facts.asked == "matches":
        return pen.yes_no(**words["matches"], claim=claim)
    if facts.asked == "item":
        return Choice(instructions=pen.say(words["item"], value=facts.claim), criteria=dict.fromkeys(facts.entries))
    return Choice(instructions=ask, criteria=dict.fromkeys(facts.offered or (facts.linked or facts.entries).values()))
