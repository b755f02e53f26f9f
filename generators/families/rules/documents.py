"""Random rule trees, applied to cases whose values lie at the thresholds."""

from collections.abc import Mapping
from datetime import date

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
from generators.toolkit.conditions import Condition, Value, any_value, clause, draw_condition, draw_value, field
from generators.toolkit.trees import Node, as_json, as_named_parts, as_outline, grow
from sources.record import Choice, Content, Question


class Facts(msgspec.Struct, frozen=True):
    asked: str
    claim: str  # The outcome that a yes-or-no question names.
    tree: Node
    then: str
    otherwise: str
    conditions: list[Condition]
    values: dict[str, Value]
    others: dict[str, Value]
    today: date
    who: str
    reference: str


class Rules(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A document with a tree of two to five conditions", 2),
        2: Level('"Unless", "none of" and values at the thresholds', 1),
        3: Level("Quantities in other units", 1),
    }
    filler = ("others", "who", "reference")
    group_size = 4
    # No two of these have one truth table, however the conditions are reordered, or they or the outcome negated.
    structures = (
        "all(a, b)",
        "all(a, b, c)",
        "all(a, any(b, c))",
        "branch(a, b, c)",
        "two(a, b, c)",
        "all(a, b, c, d)",
        "all(a, b, any(c, d))",
        "all(a, any(b, c, d))",
        "all(any(a, b), any(c, d))",
        "all(a, branch(b, c, d))",
        "all(a, any(b, c), any(d, e))",
        "branch(a, all(b, c), any(d, e))",
    )
    held_out_structures = (
        "all(a, any(b, all(c, d)))",
        "all(a, two(b, c, d))",
        "branch(a, all(b, c), d)",
        "branch(all(a, b), c, d)",
    )

    def draw(self, scene: Scene) -> list[Facts]:
        """Two pairs. The deciding fact differs within each, and a fact that does not matter differs between them."""
        attributes, outcomes = scene.domain["attributes"], list(scene.domain["outcomes"])
        positive = scene.level == 1 or scene.chance(0.6)
        tree, signs = grow(scene, scene.structure, positive, plain=scene.level == 1)
        labels = scene.shuffled(attributes)
        conditions = [draw_condition(scene, label, attributes[label]) for label in labels[: len(signs)]]
        conditions = [c if sign else c.opposite() for c, sign in zip(conditions, signs, strict=True)]
        truths, deciding, idle = _turning_point(scene, tree, len(signs))

        def value(at: int, truth: bool) -> Value:
            return draw_value(scene, conditions[at], attributes[labels[at]], truth, close=scene.level > 1)

        one = Facts(
            asked=scene.pick(("outcome", "applies", "audit")),
            claim=scene.pick(outcomes),
            tree=tree,
            then=outcomes[not positive],
            otherwise=outcomes[positive],
            conditions=conditions,
            values={labels[at]: value(at, truth) for at, truth in enumerate(truths)},
            others={label: any_value(scene, attributes[label]) for label in labels[len(signs) :][: scene.level]},
            today=scene.day(),
            who=scene.person(),
            reference=scene.reference(),
        )
        if idle:
            at = scene.pick(idle)
            two = replace(one, values=one.values | {labels[at]: value(at, not truths[at])})
        else:
            two, spare = one, labels[len(signs)]
            while two == one:
                two = replace(one, others=one.others | {spare: any_value(scene, attributes[spare])})
        flip = {labels[deciding]: value(deciding, not truths[deciding])}
        return [one, replace(one, values=one.values | flip), two, replace(two, values=two.values | flip)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        holds = facts.tree.holds([c.holds(facts.values[c.attribute]) for c in facts.conditions])
        outcome = facts.then if holds else facts.otherwise
        return {"outcome": outcome, "applies": outcome == facts.claim, "audit": outcome == facts.claim}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        pen.slots["reference"] = facts.reference
        question = _question(facts, pen)
        fields = [
            Field(pen.domain["role"], facts.who, pen.domain["opening"]),
            Field("Today's date", pen.date(facts.today), pen.words["today"]),
            *[field(pen, *stated, facts.today) for stated in pen.shuffled((facts.values | facts.others).items())],
        ]
        return Draft(_document(facts, pen, Fields(pen.say(pen.words["case_heading"]), fields)), {facts.asked: question})


def _turning_point(scene: Scene, tree: Node, size: int) -> tuple[list[bool], int, list[int]]:
    """Truths under which one condition decides the outcome, that condition, and those that then make no difference."""
    deciding = scene.between(0, size - 1)

    def outcomes(truths: list[bool]) -> tuple[bool, bool]:
        return tree.holds(truths), tree.holds(_flipped(truths, deciding))

    for _ in range(100):
        truths = [scene.chance() for _ in range(size)]
        if (pair := outcomes(truths))[0] != pair[1]:
            return truths, deciding, [at for at in range(size) if outcomes(_flipped(truths, at)) == pair]
    raise Redraw


def _flipped(truths: list[bool], at: int) -> list[bool]:
    return [*truths[:at], not truths[at], *truths[at + 1 :]]


def _document(facts: Facts, pen: Pen, case: Fields) -> Content:
    words, results = pen.words, pen.domain["outcomes"]
    title, heading = pen.say(pen.domain["title"]), pen.say(words["rule_heading"])
    clauses = [clause(pen, condition) for condition in facts.conditions]
    subject = pen.say(words["subject"], result=results[facts.then])
    otherwise = pen.say(words["otherwise"], result=results[facts.otherwise])
    if pen.layout == "json":
        document = lay_out(pen, title, [case])
        assert isinstance(document, dict)
        rule = {
            "when": as_json(facts.tree, clauses),
            "then": results[facts.then],
            "otherwise": results[facts.otherwise],
        }
        return document | {"rule": rule}
    if pen.layout == "list":
        return f"{lay_out(pen, title, [case])}\n\n{as_outline(pen, facts.tree, clauses, subject, otherwise)}"
    parts = as_named_parts(pen, facts.tree, clauses, heading, subject, otherwise)
    return lay_out(pen, title, [*parts, case] if pen.chance(0.7) else [case, *parts])


def _question(facts: Facts, pen: Pen) -> Question:
    results = pen.domain["outcomes"]
    instructions = pen.say(pen.words["questions"][facts.asked], result=results[facts.claim])
    if facts.asked != "outcome":
        return pen.yes_no(instructions, **pen.words["described"][facts.asked])
    wording = pen.pick(pen.words["option"])
    return Choice(instructions=instructions, criteria={k: pen.say(wording, result=v) for k, v in results.items()})
