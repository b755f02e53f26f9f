"""One or two steps of inference, to true, false or unknown."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product

import msgspec

from generators.banks.subjects import Fillers
from generators.toolkit import Answer, Draft, Level, Pen, Redraw, Scene, Short, asking, capital
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words

_TRAITS = 5
_ANSWERS = {"verdict": (True, False, None), "holds": (True, False), "follows": (True, None)}

# One of the subject's traits, by its number, and whether it holds.
Literal = tuple[int, bool]


class Case(msgspec.Struct):
    rules: list[tuple[Literal, Literal]]  # If the first, then the second.
    known: Literal


class Facts(msgspec.Struct):
    ask: str
    case: Case
    claim: Literal
    verdicts: list[str]


def entailed(case: Case, claim: Literal) -> bool | None:
    """Whether the claim is true in every world that fits the case, or in none. None if it is true in some."""
    fitting = {
        world[claim[0]] == claim[1]
        for world in product((False, True), repeat=_TRAITS)
        if world[case.known[0]] == case.known[1]
        and all(world[given] != holds or world[then] == follows for (given, holds), (then, follows) in case.rules)
    }
    return fitting.pop() if len(fitting) == 1 else None


class Inference(Short[Facts]):
    name, summary, facts = "inference", "What follows from a rule or two: true, false or unknown", Facts
    levels: Mapping[int, Level] = {
        0: Level("One rule, whose condition is met or is said to be unknown", weight=3, twins=False),
        1: Level("Facts and rules that do not apply", weight=2, twins=False),
        2: Level("Two steps, and claims that are denials", weight=2, twins=False),
        3: Level("Reasoning backwards, 'only if' and 'either'", twins=False),
    }

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return {
            noun: {"noun": noun, "traits": traits, "human": kind == "people"}
            for kind in ("things", "people")
            for noun, traits in self.words[kind].items()
        }

    def draw(self, scene: Scene) -> list[Facts]:
        ask = scene.pick(("verdict", "verdict", "verdict", "holds", "holds", "follows"))
        a, b, c, d, e = scene.shuffled(range(_TRAITS))
        claim, verdicts = (c, scene.level < 2 or scene.chance(0.7)), asking.verdict_names(scene)
        middle, start = (b, scene.level < 3 or scene.chance()), (a, scene.level < 3 or scene.chance(0.7))
        cases = []
        for ending in (True, False):
            end = (c, ending)
            rules = [(start, end)] if scene.level < 2 else [(start, middle), (middle, end)]
            if scene.level == 1:
                rules.append(((b, True), (scene.pick((c, d)), not ending)))
            if scene.level == 3:  # A rule may be turned round, which keeps its sense, or reversed, which does not.
                rules = [scene.pick(((p, q), (_not(q), _not(p)), (q, p))) for p, q in rules]
            known = [start, (e, True), *([_not(start)] if scene.level else [])]
            cases += [Case(rules, fact) for fact in known]
        found = []
        for answer in scene.sample(_ANSWERS[ask], 2):
            fitting = [case for case in cases if entailed(case, claim) is answer]
            if not fitting:
                raise Redraw
            found.append(Facts(ask, scene.pick(fitting), claim, verdicts))
        return found

    def solve(self, facts: Facts) -> dict[str, Answer]:
        truth = entailed(facts.case, facts.claim)
        return {facts.ask: asking.verdict_name(facts.verdicts, truth) if facts.ask == "verdict" else bool(truth)}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words = pen.words
        pen.slots = Fillers(pen.fork(), **pen.slots)
        name = pen.slots["x"] = pen.say(("{given}", "{person}") if pen.domain["human"] else words["names"])
        rules = pen.passage(*(_rule(pen.fork(), *rule) for rule in pen.shuffled(facts.case.rules)))
        member = pen.say("{x} is a/an {noun}.") if pen.domain["human"] else ""
        condition = facts.case.rules[0][0]
        # A small model seldom finds out by itself that a fact is beside the point, so level 0 names the gap.
        told = pen.level > 0 or facts.case.known[0] in (condition[0], facts.claim[0])
        wordings, literal = (words["facts"], facts.case.known) if told else (words["gaps"], condition)
        known = pen.passage(member, pen.say(wordings, **{"is": _said(pen, literal)}))
        claim = f"{name} {_said(pen, facts.claim)}"
        trait = predicate(pen.domain["traits"][facts.claim[0]])
        asked = f"{trait.asked(name)}?" if facts.claim[1] else f"is it the case that {claim}?"
        slots = {"claim": claim, "question": capital(asked), "lower_question": asked}
        parts = {"rules": rules, "facts": known}
        joined = " ".join(part if part.endswith(".") else f"{part}." for part in pen.shuffled(parts.values()))
        state = asking.arrange(pen, parts) if pen.chance(0.25) else asking.alone(pen, joined)
        if facts.ask != "verdict":
            return Draft(state, {facts.ask: pen.yes_no(*words[facts.ask].values(), **slots)})
        ask = pen.say(words["verdict"], **slots)
        if pen.level and pen.chance(0.3):
            state = asking.arrange(pen, {"rules": joined, "claim": f"{capital(claim)}."})
            ask = pen.say(words["verdict_beside"])
        return Draft(state, {"verdict": asking.choose_verdict(pen, ask, facts.verdicts)})


def _not(literal: Literal) -> Literal:
    return literal[0], not literal[1]


def _said(pen: Pen, literal: Literal) -> str:
    trait = predicate(pen.domain["traits"][literal[0]])
    return trait.does if literal[1] else trait.denials[0]


def _rule(pen: Pen, given: Literal, then: Literal) -> str:
    form = "implies"
    # "Every ... does not" can be read in two ways, so a denial is put as "no ..." or with "if".
    if not then[1]:
        form, then = ("excludes", _not(then)) if pen.chance(0.6) else ("denies", then)
    elif pen.level == 3 and pen.chance():
        form = "only" if given[1] else "either"
    slots = {"if": _said(pen, given), "first": _said(pen, _not(given)), "then": _said(pen, then)}
    who = ("who", f"that {pen.domain['noun']}") if pen.domain["human"] else ("that", "it")
    return pen.say(pen.words[form], that=who[0], it=who[1], **slots)


FAMILY = Inference()
