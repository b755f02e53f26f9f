"""Whether the facts on file suffice. A gap matters only if filling it could change the outcome."""

from collections.abc import Mapping
from datetime import date
from itertools import product

import msgspec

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
    Scene,
    Text,
    lay_out,
)
from generators.toolkit.conditions import Condition, Value, any_value, clause, draw_condition, draw_value, field
from generators.toolkit.grammar import capital, spelled
from sources.record import Choice, Question

NOTHING = "nothing"
# The verdicts of a pair, by question. Every answer is as likely as any other.
_PAIRS = {
    "verdict": [("yes", "open"), ("no", "open"), ("yes", "no")],
    "enough": [("yes", "open"), ("no", "open")],
    "shown": [("yes", "open")],
    "ruled_out": [("no", "open")],
}

Values = dict[str, Value | None]


class Facts(msgspec.Struct, frozen=True):
    asked: str
    conditions: list[Condition]
    needed: int
    bar: Condition | None  # Rules the case out, whatever else holds.
    values: Values  # None where the file does not say.
    others: Values
    today: date
    who: str
    reference: str


class Evidence(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A case file that remarks on every gap", 2),
        2: Level("Unremarked gaps, and gaps that do not matter", 1),
        3: Level("Fewer remarks, and other units", 1),
    }
    filler = ("others", "who", "reference")
    structures = ("all", "any", "all but barred")
    held_out_structures = ("two of", "any but barred")

    def draw(self, scene: Scene) -> list[Facts]:
        attributes = scene.domain["attributes"]
        size = 3 if scene.structure == "two of" else scene.between(2, 2 if scene.level == 1 else 3)
        labels = scene.shuffled(attributes)
        conditions = [draw_condition(scene, label, attributes[label]) for label in labels[:size]]
        bar = None
        if "barred" in scene.structure:
            bar = draw_condition(scene, labels[size], attributes[labels[size]]).opposite()
        spare = labels[size + bool(bar) :][: scene.level]
        others = {label: None if scene.chance(0.4) else any_value(scene, attributes[label]) for label in spare}
        needed = {"all": size, "any": 1, "two": 2}[scene.structure.split()[0]]
        asked = scene.pick(("verdict", "verdict", "missing", *_PAIRS))
        facts = Facts(asked, conditions, needed, bar, {}, others, scene.day(), scene.person(), scene.reference())
        twins = _missing_twins(scene, facts) if asked == "missing" else _verdict_twins(scene, facts)
        return [msgspec.structs.replace(facts, values=values) for values in scene.shuffled(twins)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        known = [None if (v := facts.values[c.attribute]) is None else c.holds(v) for c in _tested(facts)]
        verdict = _verdict(facts, known)
        gaps = [label for label, value in facts.values.items() if value is None]
        return {
            "verdict": {"yes": "qualifies", "no": "does_not_qualify", "open": "cannot_tell"}[verdict],
            "enough": verdict != "open",
            "shown": verdict == "yes",
            "ruled_out": verdict == "no",
            "missing": gaps[0] if verdict == "open" else NOTHING,  # Asked only of files with one gap at most.
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words = pen.words
        pen.slots.update(who=facts.who, reference=facts.reference, needed=spelled(facts.needed))
        question = _question(facts, pen)
        kind = "all" if facts.needed == len(facts.conditions) else "any" if facts.needed == 1 else "some"
        notes = [pen.say(words["bar"], clause=clause(pen, facts.bar))] if facts.bar else []
        notes.append(pen.say(words["caution"]))
        points = [clause(pen, condition) for condition in facts.conditions]
        lead = pen.say(words["lead"][kind])
        lead = pen.say(words["barred_lead"], lead=lead) if facts.bar else capital(lead)
        rule = Text(pen.say(words["rule_heading"]), notes, lead, points)
        fields = [
            Field(pen.domain["role"], facts.who, pen.domain["opening"]),
            Field("Today's date", pen.date(facts.today), words["today"]),
        ]
        for label, value in pen.shuffled((facts.values | facts.others).items()):
            # The harder the level, the more often a gap goes unremarked.
            remarked = pen.chance((1.0, 0.6, 0.3)[pen.level - 1])
            gap = Field(label, pen.pick(words["blanks"]), pen.say(words["gap"], about=_about(pen, label)))
            if value is not None or remarked:
                fields.append(gap if value is None else field(pen, label, value, facts.today))
        case = Fields(pen.say(words["case_heading"]), fields)
        blocks: list[Block] = [rule, case] if pen.chance(0.7) else [case, rule]
        return Draft(lay_out(pen, pen.say(pen.domain["title"]), blocks), {facts.asked: question})


def _tested(facts: Facts) -> list[Condition]:
    return [*facts.conditions, facts.bar] if facts.bar else facts.conditions


def _verdict(facts: Facts, known: list[bool | None]) -> str:
    """Try every way of filling the gaps."""
    size = len(facts.conditions)
    ways = product(*[(False, True) if truth is None else (truth,) for truth in known])
    outcomes = {sum(way[:size]) >= facts.needed and not any(way[size:]) for way in ways}
    return "open" if len(outcomes) == 2 else "yes" if True in outcomes else "no"


def _verdict_twins(scene: Scene, facts: Facts) -> list[Values]:
    """Two files that differ in one fact. Beyond the first level, other facts may be missing and not matter."""
    tested, wanted = _tested(facts), scene.pick(_PAIRS[facts.asked])
    for _ in range(100):
        known = [None if scene.level > 1 and scene.chance(0.3) else scene.chance() for _ in tested]
        at = scene.between(0, len(tested) - 1)
        for truth in (True, False):
            if _verdict(facts, [*known[:at], truth, *known[at + 1 :]]) != wanted[0]:
                continue
            other = None if wanted[1] == "open" else not truth
            if _verdict(facts, [*known[:at], other, *known[at + 1 :]]) == wanted[1]:
                values = _values(scene, tested, known)
                return [values | _values(scene, [tested[at]], [each]) for each in (truth, other)]
    raise Redraw


def _missing_twins(scene: Scene, facts: Facts) -> list[Values]:
    """Two files that each lack a different deciding fact, or none."""
    tested = _tested(facts)
    gaps = scene.sample([*(condition.attribute for condition in tested), NOTHING], 2)
    for _ in range(100):
        truths = [scene.chance() for _ in tested]
        files = [[None if c.attribute == gap else t for c, t in zip(tested, truths, strict=True)] for gap in gaps]
        if all(None not in known or _verdict(facts, known) == "open" for known in files):
            values = _values(scene, tested, [*truths])
            return [{label: None if label == gap else value for label, value in values.items()} for gap in gaps]
    raise Redraw


def _values(scene: Scene, conditions: list[Condition], known: list[bool | None]) -> Values:
    attributes, close = scene.domain["attributes"], scene.level > 1
    return {
        c.attribute: None if truth is None else draw_value(scene, c, attributes[c.attribute], truth, close)
        for c, truth in zip(conditions, known, strict=True)
    }


def _about(pen: Pen, label: str) -> str:
    attribute = pen.domain["attributes"][label]
    if "noun" in attribute:
        return attribute["noun"]
    return f"when {attribute['event']}" if "event" in attribute else f"whether {attribute['yes']}"


def _question(facts: Facts, pen: Pen) -> Question:
    instructions, options = pen.say(pen.words["questions"][facts.asked]), pen.words["options"]
    if facts.asked == "verdict":
        return Choice(instructions=instructions, criteria={k: pen.say(v) for k, v in options["verdict"].items()})
    if facts.asked == "missing":
        criteria = {c.attribute: pen.say(options["ask"], about=_about(pen, c.attribute)) for c in _tested(facts)}
        return Choice(instructions=instructions, criteria=criteria | {NOTHING: pen.say(options["nothing"])})
    return pen.yes_no(instructions, **pen.words["described"][facts.asked])
