"""A long layered policy: definitions, limits, exceptions and amendments, among clauses that only look relevant."""

from collections.abc import Mapping
from datetime import date, timedelta

import msgspec
from msgspec.structs import replace

from generators.toolkit import (
    EVERY_NOVELTY,
    Answer,
    Draft,
    Field,
    Fields,
    Generator,
    Level,
    Pen,
    Redraw,
    Scene,
    lay_out,
)
from generators.toolkit.conditions import Condition, Value, any_value, draw_condition, draw_value, field
from generators.toolkit.grammar import capital, plural
from generators.toolkit.rulebook import MULTIPLES, Change, Clause, Definition, Rulebook, Test
from sources.record import Choice, Question

_SECTIONS = {1: (2, 3), 2: (4, 6), 3: (7, 8)}
_OUTCOMES: dict[str, list[tuple[str, ...]]] = {
    "outcome": [("approve", "refer"), ("approve", "refuse"), ("refer", "refuse")],
    "approved": [("approve", "refer"), ("approve", "refer"), ("approve", "refuse")],
    "barred": [("approve", "refuse"), ("refer", "refuse")],
}


class Facts(msgspec.Struct, frozen=True):
    asked: str
    precedence: str
    definitions: dict[str, Definition]
    topic: int
    clauses: list[Clause]  # Those of the topic's section.
    elsewhere: dict[int, list[Clause]]
    filing_governs: bool
    who: str
    reference: str
    values: dict[str, Value] = {}
    dates: tuple[date, ...] = ()  # Of the event, and of filing.
    amount: int = 0
    term: str = ""
    figures: tuple[int, ...] = ()  # The options, when the limit is asked for.


class Handbook(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A handbook of numbered sections, with exceptions and near-miss clauses", 2),
        2: Level("More sections, and definitions that nest", 1),
        3: Level("Up to eight sections, and other units", 1),
    }
    filler = ("elsewhere", "who", "reference")
    structures = ("first", "last", "lowest", "highest")
    held_out_structures = ("stacked",)

    def draw(self, scene: Scene) -> list[Facts]:
        asked = scene.pick(("outcome", "outcome", "outcome", "limit", "limit", "approved", "barred", "term"))
        # The answers are settled first, so that each is as likely as any other.
        wanted = scene.pick(_OUTCOMES.get(asked, [()]))
        for _ in range(20):
            facts = _handbook(scene, asked)
            for _ in range(12):
                if twins := _twins(scene, facts, wanted):
                    return scene.shuffled(twins)
        raise Redraw

    def solve(self, facts: Facts) -> dict[str, Answer]:
        most = limit(facts)
        outcome = "refuse" if most is None else "approve" if facts.amount <= most else "refer"
        return {
            "outcome": outcome,
            "approved": outcome == "approve",
            "barred": outcome == "refuse",
            "limit": f"{most or 0:,}",
            "term": holds(facts, facts.term),
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, domain = pen.words, pen.domain
        pen.slots.update(
            organisation=pen.company(domain["trades"]),
            handbook=pen.pick(domain["handbook"]),
            year=pen.between(2017, 2020),
            requests=plural(domain["request"]),
            members=plural(domain["member"]),
            governs=words["case"]["filed"] if facts.filing_governs else domain["event"],
            who=facts.who,
            reference=facts.reference,
        )
        question, book = _question(facts, pen), Rulebook(pen, facts.precedence)
        book.opening()
        book.definitions(facts.definitions)
        for topic, clauses in sorted((facts.elsewhere | {facts.topic: facts.clauses}).items()):
            book.section(domain["topics"][topic], clauses)
        book.closing()
        book.blocks.insert(pen.pick((0, len(book.blocks), len(book.blocks))), _case(facts, pen))
        return Draft(lay_out(pen, pen.say(words["edition"]), book.blocks), {facts.asked: question})


def _in_force(facts: Facts, changes: tuple[Change, ...]) -> Change | None:
    day = facts.dates[facts.filing_governs]
    return next((change for change in reversed(changes) if change.adopted and change.day <= day), None)


def holds(facts: Facts, test: Test) -> bool:
    if isinstance(test, Condition):
        return test.holds(facts.values[test.attribute])
    definition = facts.definitions[test]
    change, (first, *rest) = _in_force(facts, definition.changes), definition.tests
    tests = [change.condition if change and change.condition else first, *rest]
    return (all if definition.every else any)(holds(facts, each) for each in tests)


def limit(facts: Facts) -> int | None:
    """The limit on this case under the rules in force, or None if the case is barred."""
    figures = []
    for rule in facts.clauses:
        change = _in_force(facts, rule.changes)
        deleted = change and not change.figure
        if deleted or (rule.when and not holds(facts, rule.when)) or (rule.unless and holds(facts, rule.unless)):
            continue
        if not rule.figure:
            return None
        figures.append((change or rule).figure)
    special = figures[1:] or figures
    rulings = {"first": special[0], "last": special[-1], "lowest": min(special), "highest": max(special)}
    return (rulings | {"stacked": sum(figures)})[facts.precedence]


def _handbook(scene: Scene, asked: str) -> Facts:
    attributes, level, today = scene.domain["attributes"], scene.level, scene.day()
    # Definitions and clauses draw on different attributes, so that no clause contradicts a term in it.
    numbers = scene.shuffled(label for label, attribute in attributes.items() if "unit" in attribute)
    others = scene.shuffled(label for label in attributes if label not in numbers)
    direct = [numbers.pop(), others.pop(), others.pop()]
    definitions: dict[str, Definition] = {}
    for at, term in enumerate(scene.sample(scene.pick(scene.words["terms"]), level + 1)):
        label, second = numbers[at % 2], others[at % 2 if at < 2 else 1 - at % 2]
        first, redrawn = (draw_condition(scene, label, attributes[label]) for _ in range(2))
        tests: tuple[Test, ...] = (first, draw_condition(scene, second, attributes[second]))
        if at >= 2 and scene.chance(0.7):
            tests = (first, list(definitions)[1 - at % 2])
        amended = level > 1 and redrawn.bounds != first.bounds and scene.chance(0.4)
        changes = (Change(_near(scene, today), scene.chance(0.75), condition=redrawn),) if amended else ()
        definitions[term] = Definition(tests[: 2 if level > 1 or scene.chance(0.6) else 1], scene.chance(), changes)
    topic = scene.between(0, len(scene.domain["topics"]) - 1)
    rest = scene.shuffled(at for at in range(len(scene.domain["topics"])) if at // 2 != topic // 2)
    topics = [topic, topic ^ 1, *rest][: scene.between(*_SECTIONS[level])]
    sections = {at: _section(scene, at, list(definitions), direct, today, at == topic) for at in topics}
    clauses, term = sections.pop(topic), scene.pick(list(definitions))
    setting = scene.chance(), scene.person(), scene.reference()
    return Facts(asked, scene.structure, definitions, topic, clauses, sections, *setting, term=term)


def _near(scene: Scene, today: date) -> date:
    return today + timedelta(days=scene.between(-120, 120))


def _section(scene: Scene, topic: int, terms: list[str], labels: list[str], today: date, central: bool) -> list[Clause]:
    attributes, step = scene.domain["attributes"], scene.domain["topics"][topic]["step"]
    figures = [step * multiple for multiple in scene.shuffled(MULTIPLES)]
    extras = [step * multiple for multiple in scene.shuffled(range(1, 10))] if scene.structure == "stacked" else figures
    ground, *labels = scene.shuffled(labels)
    tests: list[Test] = [draw_condition(scene, label, attributes[label]) for label in labels]
    tests = scene.shuffled(tests + scene.sample(terms, 2))
    bar = draw_condition(scene, ground, attributes[ground]).opposite()
    clauses = [Clause(extras.pop(), tests.pop()) for _ in range(scene.between(2, 2 + (scene.level > 1)))]
    if isinstance(clauses[0].when, Condition) and scene.chance(0.3 * scene.level):
        clauses[0] = replace(clauses[0], unless=scene.pick(terms))
    clauses += [Clause(0, bar, tests.pop() if scene.chance(0.6) else None)] * (central or scene.chance(0.7))
    clauses = [Clause(figures.pop()), *scene.shuffled(clauses)]
    amended = scene.pick(clauses) if central else None
    for at, rule in enumerate(clauses):
        if rule is amended or scene.chance(0.15):
            deleted = not rule.figure or (at > 0 and scene.chance(0.3))
            days = sorted({_near(scene, today) for _ in range(1 if deleted else scene.between(1, 2))})
            pool = extras if at else figures
            changes = tuple(Change(day, scene.chance(0.75), 0 if deleted else pool.pop()) for day in days)
            clauses[at] = replace(rule, changes=changes)
    return clauses


def _twins(scene: Scene, facts: Facts, wanted: tuple[str, ...]) -> list[Facts]:
    """A case, and the same case with one detail or its dates altered, if they get the answers wanted."""
    attributes, step = scene.domain["attributes"], scene.domain["topics"][facts.topic]["step"]
    changes = [change for rule in facts.clauses for change in rule.changes]
    changes += [change for definition in facts.definitions.values() for change in definition.changes]
    tests = [test for rule in facts.clauses for test in (rule.when, rule.unless)]
    tests += [test for definition in facts.definitions.values() for test in definition.tests]
    conditions = [
        c for c in scene.shuffled(tests + [change.condition for change in changes]) if isinstance(c, Condition)
    ]

    def value(condition: Condition, truth: bool) -> dict[str, Value]:
        close = scene.chance(0.25 * scene.level)
        return {condition.attribute: draw_value(scene, condition, attributes[condition.attribute], truth, close)}

    values = {label: any_value(scene, attribute) for label, attribute in attributes.items()}
    for condition in {condition.attribute: condition for condition in conditions}.values():
        values |= value(condition, scene.chance())
    pivot = scene.pick(changes).day
    gap = timedelta(days=scene.between(6, 30) * (-1 if scene.domain.get("ahead") else 1))
    days = scene.shuffled([pivot - timedelta(days=scene.between(1, 12)), pivot + timedelta(days=scene.between(0, 12))])
    dates = [(day - gap, day) if facts.filing_governs else (day, day + gap) for day in days]
    one = replace(facts, values=values, dates=dates[0])
    twins = [replace(one, dates=dates[1])]
    twins += [replace(one, values=values | value(c, not c.holds(values[c.attribute]))) for c in conditions[:2]]
    for twin in twins:
        if settled := _settle(scene, [one, twin], wanted, step):
            return [replace(each, amount=settled[0], figures=settled[1]) for each in (one, twin)]
    return []


def _settle(scene: Scene, pair: list[Facts], wanted: tuple[str, ...], step: int) -> tuple[int, tuple[int, ...]] | None:
    """The amount, and the figures to offer, with which two cases get the answers wanted."""
    one, twin = pair
    if one.asked == "term":
        return (step * scene.pick(MULTIPLES), ()) if holds(one, one.term) != holds(twin, one.term) else None
    limits = sorted({most for facts in pair if (most := limit(facts))})
    if limit(one) == limit(twin) or len(limits) != 2 - ("refuse" in wanted):
        return None
    if one.asked == "limit":
        base = one.clauses[0].figure if one.precedence == "stacked" else 0
        printed = [figure for rule in one.clauses for figure in rule.figures]
        lures = [printed[0], *(base + figure for figure in printed[1:])]
        return step * scene.pick(MULTIPLES), tuple(dict.fromkeys(limits + scene.shuffled(lures)))[:4]
    if len(limits) == 2:
        return scene.between(limits[0] + 1, limits[1]), ()
    return limits[0] + (-scene.between(0, 2 * step) if "approve" in wanted else scene.between(1, 2 * step)), ()


def _case(facts: Facts, pen: Pen) -> Fields:
    words, topic = pen.words["case"], pen.domain["topics"][facts.topic]
    amount = (pen.converted if pen.level == 3 else pen.amount)(facts.amount, topic["unit"])
    fields = [
        Field("Reference", facts.reference, "This is {request} {value}."),
        Field("From", f"{facts.who}, one of our {pen.slots['members']}", words["who"]),
        Field("Subject", topic["about"], words["subject"]),
        Field(capital(topic["noun"].removeprefix("the ")), amount, topic["noun"] + " is {value}."),
    ]
    for label, day in zip((pen.domain["event"], words["filed"]), facts.dates, strict=True):
        fields.append(Field(capital(label), pen.date(day), f"The {label} is {{value}}."))
    fields += [field(pen, label, value, facts.dates[1]) for label, value in pen.shuffled(facts.values.items())]
    return Fields(pen.say(pen.words["headings"]["case"]), fields)


def _question(facts: Facts, pen: Pen) -> Question:
    topic = pen.domain["topics"][facts.topic]
    instructions = pen.say(pen.words["questions"][facts.asked], noun=topic["noun"], term=facts.term)
    if facts.asked == "outcome":
        return Choice(instructions=instructions, criteria={k: pen.say(v) for k, v in pen.words["options"].items()})
    if facts.asked == "limit":
        criteria = {f"{figure:,}": f"The limit is {pen.amount(figure, topic['unit'])}." for figure in facts.figures}
        return Choice(instructions=instructions, criteria=criteria)
    return pen.yes_no(instructions, **pen.words["described"][facts.asked])
