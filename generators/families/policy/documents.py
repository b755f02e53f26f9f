"""A short written policy with one or two limits, and a case that lies near one of them."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from typing import Literal

import msgspec
from msgspec.structs import replace

from generators.toolkit import (
    EVERY_NOVELTY,
    Answer,
    Block,
    Draft,
    Field,
    Fields,
    Generator,
    Level,
    Pen,
    Redraw,
    Rows,
    Scene,
    Text,
    lay_out,
)
from generators.toolkit.dates import elapsed, months_before
from generators.toolkit.grammar import capital, plural
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question, Score

# A slot of the templates, and the list in each domain that fills it.
_THINGS = {
    "item": "items", "supply": "supplies", "activity": "activities", "trouble": "troubles", "bill": "bills",
    "purchase": "purchases", "contest": "contests",
}  # fmt: skip


class Policy(msgspec.Struct, frozen=True):
    template: str
    unit: str
    inclusive: Literal["up_to", "from"]
    limits: list[int]
    outcomes: list[str]  # One more than there are limits, lowest band first.
    concession: int  # Added to every limit for the favoured.
    waiver: str | None  # The outcome when the limits are waived.


class Facts(msgspec.Struct, frozen=True):
    asked: str
    policy: Policy
    amounts: list[int]  # The measure is their sum, unless there are events.
    events: list[datetime]
    favoured: bool
    waived: bool
    aside: int
    who: str
    reference: str


class Policies(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A document with a title, a layout and up to three bands", 2),
        2: Level("Dates or parts to work the measure out from, and a group with other limits", 1),
        3: Level("An overriding exception and time zones", 1),
    }
    filler = ("aside", "who", "reference")
    structures = (
        "return window", "age limit", "spend threshold", "quantity limit", "warranty", "response time", "late fee",
        "volume discount", "cancellation", "weight limit",
    )  # fmt: skip
    held_out_structures = ("authorisation", "deadline")

    def draw(self, scene: Scene) -> list[Facts]:
        template = scene.words["templates"][scene.structure]
        policy = _policy(scene, template)
        asked, top = scene.pick(("outcome", "outcome", "scale", "lowest", "highest")), len(policy.limits)
        first, second = scene.sample(range(top + 1), 2)
        if asked in ("lowest", "highest"):
            named = 0 if asked == "lowest" else top
            first, second = scene.shuffled([named, second if first == named else first])
        favoured, aside = bool(policy.concession) and scene.chance(), scene.between(*template["aside"]["range"])
        blank = Facts(asked, policy, [], [], favoured, False, aside, scene.person(), scene.reference())
        sizes = [_size(scene, template, _limits(blank), policy.inclusive, band) for band in (first, second)]
        one, twin = _cases(scene, template, blank, sizes)
        # Where it would move the case as far, let the concession or the waiver be the fact that differs.
        others = [replace(one, favoured=not favoured), replace(one, waived=policy.waiver is not None)]
        others = [other for other in others if _band(other) == second]
        return scene.shuffled([one, scene.pick(others) if others and scene.chance(0.7) else twin])

    def solve(self, facts: Facts) -> dict[str, Answer]:
        band, outcomes = _band(facts), facts.policy.outcomes
        return {"outcome": outcomes[band], "scale": band, "lowest": band == 0, "highest": band == len(outcomes) - 1}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        template = pen.words["templates"][facts.policy.template]
        status, small = template.get("status", pen.domain["status"]), pen.between(3, 9)
        pen.slots.update({slot: pen.pick(pen.domain[things]) for slot, things in _THINGS.items()})
        pen.slots.update(who=facts.who, given=facts.who.split()[0], reference=facts.reference)
        pen.slots.update(status=status, statuses=plural(status), few=pen.between(3, 8), many=pen.between(10, 25, 5))
        pen.slots.update(small=pen.money(small), large=pen.money(small + pen.between(4, 16)))
        pen.slots["firm"] = pen.company(pen.domain["trades"])
        title, question = pen.say(template["title"]), _question(facts, pen, template)
        terms, case = _terms(facts.policy, pen, template), _case(facts, pen, template)
        blocks = [*terms, case] if pen.chance(0.7) else [case, *terms]
        return Draft(lay_out(pen, title, blocks), {facts.asked: question})


def _limits(facts: Facts) -> list[int]:
    return [limit + facts.policy.concession * facts.favoured for limit in facts.policy.limits]


def _band(facts: Facts) -> int:
    policy = facts.policy
    if facts.waived and policy.waiver:
        return policy.outcomes.index(policy.waiver)
    size = elapsed(facts.events[0], facts.events[1], policy.unit) if facts.events else sum(facts.amounts)
    return sum(size > limit if policy.inclusive == "up_to" else size >= limit for limit in _limits(facts))


def _policy(scene: Scene, template: Words) -> Policy:
    limits, outcomes = [scene.between(*template["limit"])], list(template["outcomes"])
    if scene.chance(0.5 if scene.level == 1 else 0.8):
        limits.append(limits[0] + scene.between(*template["gap"]))
    else:
        del outcomes[1]
    concession = scene.pick(template["concessions"]) if scene.level > 1 else 0
    waiver = template["waiver"]["outcome"] if scene.level == 3 else None
    return Policy(scene.structure, template["unit"], template["inclusive"], limits, outcomes, concession, waiver)


def _size(scene: Scene, template: Words, limits: list[int], inclusive: str, band: int) -> int:
    """A measure in the band, more often than not at one of its edges."""
    step = template["limit"][2]
    bottom = max(limits[0] - 4 * step, (limits[0] + 1) // 2)
    starts = [bottom, *(limit + (inclusive == "up_to") for limit in limits), limits[-1] + 5 * step]
    low, high = starts[band], starts[band + 1] - 1
    if scene.chance(0.4):
        return scene.between(low, high)
    inward = scene.between(0, step // 3)
    return low + inward if band == len(limits) or (band > 0 and scene.chance()) else high - inward


def _cases(scene: Scene, template: Words, blank: Facts, sizes: list[int]) -> list[Facts]:
    """Cases with these measures, alike in all but one amount or one event."""
    if scene.level == 1 and "stated" in template:
        return [replace(blank, amounts=[size]) for size in sizes]
    if "parts" in template:
        rest = scene.between(2 + min(sizes) // 12, 2 + min(sizes) // 4)
        return [replace(blank, amounts=[size - rest, rest]) for size in sizes]
    if template["unit"] == "minute":
        fixed, zone = scene.moment(), scene.zone()
        others = [(fixed + timedelta(minutes=size * template["direction"])).astimezone(zone) for size in sizes]
        pairs = [[fixed, other][:: template["direction"]] for other in others]
        if scene.level < 3:
            pairs = [[event.astimezone(fixed.tzinfo).replace(tzinfo=None) for event in pair] for pair in pairs]
        return [replace(blank, events=pair) for pair in pairs]
    end = datetime.combine(scene.day(), time())
    end = end.replace(day=min(end.day, 28))
    if template["unit"] == "day":
        starts = [end - timedelta(days=size) for size in sizes]
    else:
        months, slacks = (1, (0, 1, 9, 20, 27)) if template["unit"] == "month" else (12, (0, -1, -40, -200, -364))
        slack = timedelta(days=scene.pick(slacks))
        starts = [months_before(end, size * months) + slack for size in sizes]
        if any(start.day > 28 for start in starts):  # Such a day has no anniversary in some months.
            raise Redraw
    return [replace(blank, events=[start, end]) for start in starts]


def _amount(pen: Pen, number: int, unit: str) -> str:
    return pen.converted(number, unit) if unit in ("minute", "g") else pen.amount(number, unit)


def _terms(policy: Policy, pen: Pen, template: Words) -> list[Block]:
    words, unit = pen.words, policy.unit
    bands = (template.get("bands") or words["bands"])[policy.inclusive]
    edges = ["", *(_amount(pen, limit, unit) for limit in policy.limits), ""]
    when, rows = pen.pick(template["when"]), []
    for at, outcome in enumerate(policy.outcomes):
        kind = "first" if at == 0 else "last" if at == len(policy.limits) else "middle"
        band = pen.say(bands[kind], low=edges[at], high=edges[at + 1])
        rows.append({"when": pen.say(when, band=band), "then": pen.say(template["outcomes"][outcome])})
    notes = []
    if policy.concession:
        notes.append(pen.say(template["extension"], extra=_amount(pen, abs(policy.concession), unit)))
    if policy.waiver:
        then = pen.say(template["outcomes"][policy.waiver])
        notes.append(pen.say(words["waivers"], clause=template["waiver"]["rule"], then=then))
    notes.append(pen.say(template["note"]))
    heading = pen.say(words["policy_heading"])
    if pen.layout == "table":
        cells = [{key: capital(text) for key, text in row.items()} for row in rows]
        return [Rows(heading, pen.pick(words["columns"]), cells, ()), Text(pen.say(words["notes_heading"]), notes)]
    sentences = [pen.say(words["frames"], **row) for row in rows]
    if pen.chance(0.4):
        sentences[-1] = pen.say(words["last_frames"], **rows[-1])
    return [Text(heading, sentences + notes)]


def _case(facts: Facts, pen: Pen, template: Words) -> Fields:
    words, policy = pen.words, facts.policy
    if facts.events:
        kinds = template["events"]
        values = [pen.moment(event) if policy.unit == "minute" else pen.date(event) for event in facts.events]
    else:
        kinds = template["parts"] if len(facts.amounts) > 1 else [template["stated"]]
        values = [_amount(pen, amount, policy.unit) for amount in facts.amounts]
    fields = [Field(kind["label"], value, kind["says"]) for kind, value in zip(kinds, values, strict=True)]
    aside = template["aside"]
    rest = [Field(aside["label"], pen.amount(facts.aside, aside["unit"]), aside["says"])]
    if policy.concession:
        wording = words["favoured" if facts.favoured else "unfavoured"]
        rest.append(Field(capital(pen.slots["status"]), "yes" if facts.favoured else "no", wording))
    if policy.waiver:
        said = "yes" if facts.waived else "no"
        rest.append(Field(template["waiver"]["label"], said, template["waiver"][said]))
    person = Field(template.get("role") or pen.domain["role"], facts.who, template["opening"])
    return Fields(pen.say(words["case_heading"]), [person, *fields, *pen.shuffled(rest)])


def _question(facts: Facts, pen: Pen, template: Words) -> Question:
    instructions = pen.say(template["asks"][facts.asked])
    if facts.asked in ("lowest", "highest"):
        outcomes = [pen.say(template["outcomes"][name]) for name in facts.policy.outcomes]
        named = outcomes.pop(0 if facts.asked == "lowest" else -1)
        return pen.yes_no(instructions, f"{named}.", f"{', or '.join(outcomes)}.")
    options = {name: capital(pen.say(template["outcomes"][name])) + "." for name in facts.policy.outcomes}
    if facts.asked == "scale":
        return Score(instructions=instructions, criteria=list(options.values()))
    return Choice(instructions=instructions, criteria=options)
