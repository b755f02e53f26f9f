"""Choose among candidates: hard requirements first, then priorities and tie-breaks."""

from collections.abc import Mapping
from datetime import datetime, timedelta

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
from generators.toolkit.conditions import Condition, Value, clause, draw_condition, draw_value, field
from generators.toolkit.grammar import capital, plural
from generators.toolkit.vocabulary import Words, common
from sources.record import Choice, Question, Score

NONE = "none of them"
TIME, FEE = "time", "fee"  # Beside a domain's attributes. A time is a number of minutes from `Facts.start`.
_MINUTE = timedelta(minutes=1)
_TIMES: Words = {"range": [1440, 2160, 60], "wants": "less"}

Candidate = dict[str, Value]


class Priority(msgspec.Struct, frozen=True, omit_defaults=True):
    attribute: str
    order: tuple[str, ...] = ()  # Names, best first.
    margin: int = 0  # What is this close to the best ties with it.
    with_fee: bool = False

    def cost(self, candidate: Candidate, domain: Words) -> int:
        value = candidate[self.attribute]
        if isinstance(value, str):
            return self.order.index(value)
        if _attribute(domain, self.attribute).get("wants") != "less":
            return -value
        return value + (int(candidate[FEE]) if self.with_fee else 0)


class Facts(msgspec.Struct, frozen=True):
    domain: str  # Which says of each quantity whether more or less is better.
    asked: str
    requirements: list[list[Condition]]  # Each is met by any one of its conditions.
    fallback: bool  # The last requirement is dropped if nothing meets them all.
    wishes: list[Condition]  # A point each. Points come before the priorities.
    priorities: list[Priority]
    start: datetime
    who: str
    reference: str
    candidates: dict[str, Candidate] = {}
    focus: str = ""


class Selection(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A document with three or four candidates, priorities and tie-breaks", 2),
        2: Level("More rules, and values at the bounds", 1),
        3: Level("Up to five candidates, and other units", 1),
    }
    filler = ("who", "reference")
    structures = ("ranked", "margin", "total", "times", "alternatives")
    held_out_structures = ("points", "fallback")

    def draw(self, scene: Scene) -> list[Facts]:
        facts = _rules(scene)
        size = scene.between(3, 4) + (scene.level == 3)
        names = _names(scene, size, facts.who)
        # The answers are settled first, so that each is as likely as any other.
        wanted: list[Answer] = []
        if facts.asked == "shortlist":
            wanted = [*scene.pick(((0, 1), (2, 3)))]
        elif facts.asked == "standing":
            wanted = [*scene.sample(("selected", "outranked", "ruled_out"), 2)]
        elif facts.asked == "pick_or_none" and scene.chance(2 / (size + 1)):
            wanted = [NONE]
        for _ in range(60):
            passing = 1 if wanted in ([NONE], [0, 1]) else scene.between(2 + (facts.asked == "runner_up"), size)
            passing = 3 if wanted == [2, 3] else min(passing, max(size - 1, 3))
            one = replace(facts, candidates=_candidates(scene, facts, names, passing))
            try:
                if twins := self._twins(scene, one, wanted):
                    return scene.shuffled(twins)
            except Redraw:
                continue
        raise Redraw

    def _twins(self, scene: Scene, one: Facts, wanted: list[Answer]) -> list[Facts]:
        """Alter one detail of one acceptable candidate, until that changes the answer as wanted."""
        one = replace(one, focus=scene.pick(shortlist(one, list(one.candidates))))
        answer, row = self.solve(one)[one.asked], one.candidates[one.focus]
        required = [condition for either in one.requirements for condition in either]
        ranked: list[Priority | Condition] = [*one.priorities, *one.wishes]
        tried = scene.shuffled(ranked) if scene.chance(0.7) else []
        tried += scene.shuffled(required)
        for rule in tried:
            label, attribute = rule.attribute, _attribute(scene.domain, rule.attribute)
            if isinstance(rule, Condition):
                value = draw_value(scene, rule, attribute, not rule.holds(row[label]), scene.level > 1)
            else:
                value = scene.pick(_spread(scene, attribute, 2) + [c[label] for c in one.candidates.values()])
            twin = replace(one, candidates=one.candidates | {one.focus: row | {label: value}})
            answers = [answer, self.solve(twin)[one.asked]]
            if answers[0] != answers[1] and all(each in answers for each in wanted) and (wanted or NONE not in answers):
                return [one, twin]
        return []

    def solve(self, facts: Facts) -> dict[str, Answer]:
        names, domain = list(facts.candidates), self.words["domains"][facts.domain]
        acceptable = shortlist(facts, names)
        first = winner(facts, acceptable, domain)
        answers: dict[str, Answer] = {
            "pick": first,
            "pick_or_none": first,
            "chosen": first == facts.focus,
            "eligible": facts.focus in acceptable,
            "standing": "selected"
            if first == facts.focus
            else "outranked"
            if facts.focus in acceptable
            else "ruled_out",
            "shortlist": min(len(acceptable), 3),
        }
        if facts.asked == "runner_up":
            answers["runner_up"] = winner(facts, shortlist(facts, [name for name in names if name != first]), domain)
        return answers

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, domain = pen.words, pen.domain
        pen.slots.update(who=facts.who, reference=facts.reference, things=plural(domain["thing"]))
        pen.slots.update(focus=domain.get("called", "{}").format(facts.focus))
        pen.slots.update(price=next(iter(domain["attributes"])).lower(), fee=domain[FEE]["label"].lower())
        question = _question(facts, pen)
        fields = [
            Field("Requested by", facts.who, domain["opening"]),
            Field("Today's date", pen.date(facts.start), words["today"]),
        ]
        rules: list[Block] = [_requirements(facts, pen)]
        if facts.wishes:
            points = [clause(pen, wish) for wish in facts.wishes]
            rules.append(Text(pen.say(words["wish_heading"]), [], pen.say(words["wishes"]), points))
        rules.append(_priorities(facts, pen))
        first, second = pen.shuffled([rules, _offers(facts, pen)])
        blocks = [Fields(pen.say(words["case_heading"]), fields), *first, *second]
        return Draft(lay_out(pen, pen.say(domain["title"]), blocks), {facts.asked: question})


def shortlist(facts: Facts, names: list[str]) -> list[str]:
    """Those of the names that meet the requirements."""
    before = names
    for either in facts.requirements:
        before, names = names, [n for n in names if any(c.holds(facts.candidates[n][c.attribute]) for c in either)]
    return before if facts.fallback and not names else names


def winner(facts: Facts, names: list[str], domain: Words) -> str:
    if not names:
        return NONE
    if facts.wishes:
        points = {name: sum(w.holds(facts.candidates[name][w.attribute]) for w in facts.wishes) for name in names}
        names = [name for name in names if points[name] == max(points.values())]
    for priority in facts.priorities:
        costs = [priority.cost(facts.candidates[name], domain) for name in names]
        names = [name for name, cost in zip(names, costs, strict=True) if cost <= min(costs) + priority.margin]
    if len(names) > 1:
        raise Redraw
    return names[0]


def _attribute(domain: Words, label: str) -> Words:
    return domain[label] | _TIMES if label == TIME else domain[label] if label == FEE else domain["attributes"][label]


def _rules(scene: Scene) -> Facts:
    attributes, structure, level = scene.domain["attributes"], scene.structure, scene.level
    price, *numbers = [label for label, attribute in attributes.items() if "unit" in attribute]
    numbers = scene.shuffled(numbers + [price] * (structure != "total"))
    timed = structure == "times" and scene.pick(("requirement", "priority"))
    lead = {"margin": numbers[0], "total": price, "times": TIME if timed == "priority" else ""}.get(structure)
    # The last priority is a quantity, on which candidates seldom tie.
    ranked = [lead, numbers[-1]] if lead else [numbers[-1]]
    labels = scene.shuffled(label for label in attributes if label not in ranked)
    while len(ranked) < (1 if structure == "points" else scene.between(level, min(level + 1, 3))):
        ranked.insert(-1, labels.pop())
    priorities = [_priority(scene, label, label == price and structure == "total") for label in ranked]
    if structure == "margin":
        priorities[0] = replace(priorities[0], margin=attributes[ranked[0]]["range"][2] * scene.between(1, 2))
    conditions = [draw_condition(scene, label, attributes[label]) for label in labels]
    wishes = [conditions.pop() for _ in range(3 * (structure == "points"))]
    size = max(scene.between(level - 1, level), 2 if structure == "fallback" else 1)
    requirements = [[conditions.pop()] for _ in range(size)]
    if structure == "alternatives":
        scene.pick(requirements).append(conditions.pop())
    if timed == "requirement":
        requirements[-1] = [draw_condition(scene, TIME, _TIMES)]
    asked = ["pick", "pick", "pick", "chosen", "runner_up"]
    asked += ["pick_or_none", "eligible", "standing", "shortlist"] * (structure != "fallback")
    domain = next(name for name, words in scene.words["domains"].items() if words is scene.domain)
    setting = scene.moment().replace(minute=0), scene.person(), scene.reference()
    return Facts(domain, scene.pick(asked), requirements, structure == "fallback", wishes, priorities, *setting)


def _priority(scene: Scene, label: str, with_fee: bool) -> Priority:
    attribute = _attribute(scene.domain, label)
    if "values" in attribute:
        return Priority(label, order=tuple(scene.shuffled(attribute["values"])))
    return Priority(label, with_fee=with_fee)


def _names(scene: Scene, size: int, who: str) -> list[str]:
    if "trades" not in scene.domain:
        return [name for name in scene.people(size + 1) if name != who][:size]
    return [f"{brand} {scene.pick(scene.domain['trades'])}" for brand in scene.sample(common()["brands"], size)]


def _spread(scene: Scene, attribute: Words, size: int) -> list[Value]:
    """Different values, which lie close together if they are numbers."""
    if "range" not in attribute:
        return scene.sample(attribute.get("values", (False, True)), 2)
    low, high, step = attribute["range"]
    low = scene.between(low, max(low, high - (size + 1) * step), step)
    return [low + step * steps for steps in scene.sample(range(size + 2), size)]


def _candidates(scene: Scene, facts: Facts, names: list[str], passing: int) -> dict[str, Candidate]:
    """`passing` of them meet every requirement, and each of the others misses one. Early priorities often tie."""
    domain, closeness, size = scene.domain, 0.25 * (scene.level - 1), len(names)
    rows: list[Candidate] = [{} for _ in names]
    for priority in facts.priorities:
        for label in (priority.attribute, FEE)[: 1 + priority.with_fee]:
            apart = priority is facts.priorities[-1] or priority.margin or priority.with_fee or label == TIME
            values = _spread(scene, _attribute(domain, label), size if apart else 2)
            for at, row in enumerate(rows):
                row[label] = values[at] if apart else scene.pick(values)
    short = facts.fallback and scene.chance(0.6)  # All miss the last requirement, so that it is dropped.
    for at, row in enumerate(rows):
        missed = scene.pick(facts.requirements) if at >= passing else None
        truths = [(wish, scene.chance()) for wish in facts.wishes]
        for either in facts.requirements:
            met = None if either is missed or (short and either is facts.requirements[-1]) else scene.pick(either)
            truths += [(condition, condition is met) for condition in either]
        for c, truth in truths:
            row[c.attribute] = draw_value(scene, c, _attribute(domain, c.attribute), truth, scene.chance(closeness))
    return dict(zip(names, scene.shuffled(rows), strict=True))


def _clause(facts: Facts, pen: Pen, condition: Condition) -> str:
    if condition.attribute != TIME:
        return clause(pen, condition)
    moment = pen.moment(facts.start + condition.bounds[0] * _MINUTE)
    return pen.say(pen.words["deadline"][condition.test], noun=pen.domain[TIME]["noun"], moment=moment)


def _requirements(facts: Facts, pen: Pen) -> Text:
    words, points = pen.words, []
    for either in facts.requirements:
        one, *others = [_clause(facts, pen, condition) for condition in either]
        points.append(pen.say(words["either"], one=one, other=others[0]) if others else one)
    heading = pen.say(words["rule_heading"])
    if len(points) == 1 and not facts.fallback:
        return Text(heading, [pen.say(words["must_one"], clause=points[0])])
    return Text(heading, [pen.say(words["fallback"])] if facts.fallback else [], pen.say(words["must"]), points)


def _priorities(facts: Facts, pen: Pen) -> Text:
    words, bests, notes = pen.words, [pen.words["most_points"]] if facts.wishes else [], []
    for priority in facts.priorities:
        attribute, label = _attribute(pen.domain, priority.attribute), priority.attribute.lower()
        kind = (
            "total" if priority.with_fee else "name" if priority.order else "flag" if "yes" in attribute else "number"
        )
        bests.append(pen.say(words["best"][kind], **attribute | {"label": label, "order": ", ".join(priority.order)}))
        if priority.margin:
            unit = "percentage point" if attribute["unit"] == "%" else attribute["unit"]
            notes.append(pen.say(words["margin"], label=label, margin=pen.amount(priority.margin, unit)))
        if priority.with_fee:
            notes.append(pen.say(words["extra"]))
    heading = pen.say(words["order_heading"])
    if len(bests) > 1 and pen.chance(0.4):
        return Text(heading, notes, pen.say(words["ranked"]), bests)
    steps = [pen.say(words[step], best=best) for step, best in zip(("first", "second", "later"), bests, strict=False)]
    return Text(heading, [steps[0], *notes, *steps[1:]] if facts.priorities[0].margin else steps + notes)


def _offers(facts: Facts, pen: Pen) -> list[Block]:
    """One table of all the candidates, or a part for each."""
    drawn = next(iter(facts.candidates.values()))
    labels = [label for label in (*pen.domain["attributes"], FEE, TIME) if label in drawn]
    offers = {
        name: [_field(facts, pen, label, row[label]) for label in labels] for name, row in facts.candidates.items()
    }
    if pen.layout not in ("table", "list", "json") or (pen.layout != "table" and pen.chance()):
        return [Fields(name, fields) for name, fields in offers.items()]
    rows = [
        {capital(pen.domain["thing"]): name} | {f.label: f.value for f in fields} for name, fields in offers.items()
    ]
    return [Rows(capital(pen.slots["things"]), {label: label for label in rows[0]}, rows, "")]


def _field(facts: Facts, pen: Pen, label: str, value: Value) -> Field:
    if label not in (TIME, FEE):
        return field(pen, label, value, facts.start.date())
    shown = pen.money(int(value))
    if label == TIME:
        local = [(facts.start + int(value) * _MINUTE).astimezone(pen.zone()) for _ in range(6)]
        shown = pen.moment(max(local, key=lambda moment: 8 <= moment.hour < 19))  # By day, where possible.
    return Field(pen.domain[label]["label"], shown, pen.domain[label]["says"])


def _question(facts: Facts, pen: Pen) -> Question:
    instructions, options = pen.say(pen.words["questions"][facts.asked]), pen.words["options"]
    if facts.asked == "shortlist":
        return Score(instructions=instructions, criteria=pen.pick(options["shortlist"]))
    if facts.asked == "standing":
        return Choice(instructions=instructions, criteria={k: pen.say(v) for k, v in options["standing"].items()})
    if facts.asked in ("chosen", "eligible"):
        return pen.yes_no(instructions, **pen.words["described"][facts.asked])
    none = {NONE: pen.say(options["none"])} if facts.asked == "pick_or_none" else {}
    return Choice(instructions=instructions, criteria=dict.fromkeys(facts.candidates) | none)
