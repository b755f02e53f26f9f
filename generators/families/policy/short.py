"""A policy of one or two sentences, and a case."""

import re
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from generators.banks.cases import one_thing, policies, stated
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.predicates import predicate
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

_MEASURE = re.compile(r"(?P<before>.*)<(?P<side>max|min) (?P<low>\d+)-(?P<high>\d+) (?P<unit>.+)>(?P<after>.*)")


class Facts(msgspec.Struct, frozen=True):
    asked: str
    good: str
    bad: str
    condition: str  # A predicate, or a measure if there is a limit.
    forbids: bool = False  # Whether the condition leads to the bad outcome.
    limit: int | None = None
    value: bool | int = False
    waived: bool | None = None  # None if the policy has no exception.


class ShortPolicies(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("One condition, in words", 10, twins=False),
        1: Level("A number against a limit", 3, twins=False),
        2: Level("A rule that forbids, or one with an exception", 3, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return policies()

    def draw(self, scene: Scene) -> list[Facts]:
        domain, forbids = scene.domain, scene.level == 2 and scene.chance(0.4)
        asked = scene.pick(("outcome", "outcome", "granted", "granted", "complies" if scene.level < 2 else "refused"))
        if scene.level == 1 or (scene.level == 2 and not forbids and scene.chance(0.3)):
            limit, values = _near_limit(scene, domain["measure"])
            blank = Facts(asked, domain["good"], domain["bad"], domain["measure"], limit=limit)
        else:
            condition, values = domain["bar"] if forbids else scene.pick(domain["needs"]), [False, True]
            blank = Facts(asked, domain["good"], domain["bad"], condition, forbids)
        failing, passing = sorted((replace(blank, value=value) for value in values), key=_complies)
        if scene.level == 2 and not forbids:
            failing = replace(failing, waived=False)
            passing = scene.pick([replace(passing, waived=False), replace(failing, waived=True)])
        return scene.shuffled([failing, passing])

    def solve(self, facts: Facts) -> dict[str, Answer]:
        granted = _complies(facts) or bool(facts.waived)
        outcome = "pass" if granted else "fail"
        return {"outcome": outcome, "granted": granted, "refused": not granted, "complies": _complies(facts)}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, good, bad, it = pen.words, predicate(facts.good), predicate(facts.bad), one_thing(pen)
        pen.slots.update(it=it, good=good.does, bad=bad.does)
        if facts.limit is None:
            condition = predicate(facts.condition)
            fails, case = pen.pick(condition.denials), [(facts.condition, bool(facts.value))]
        else:
            side, limit = _parts(facts.condition)["side"], facts.limit
            condition = predicate(_measured(pen, facts.condition, limit, pen.say(words["within"][side])))
            fails = predicate(_measured(pen, facts.condition, limit, pen.say(words["beyond"][side]))).does
            case = [(_measured(pen, facts.condition, facts.value), True)]
        kind = "bars" if facts.forbids else "needs" if pen.level else "simple"
        rule = pen.say(words[kind], does=condition.does, do=condition.do, fails=fails)
        exception = ""
        if facts.waived is not None:
            waiver = pen.wording(words["waivers"])
            exception = pen.say(words["exceptions"], waiver=predicate(waiver).does)
            case = pen.shuffled([*case, (waiver, facts.waived)])
        parts = [rule, exception, stated(pen, it, *case)]
        parts = parts if pen.chance(0.8) else [parts[-1], *parts[:-1]]
        return Draft(pen.passage(*parts), {facts.asked: _question(facts, pen, it)})


def _parts(measure: str) -> dict[str, str]:
    found = _MEASURE.fullmatch(measure)
    assert found, measure
    return found.groupdict()


def _complies(facts: Facts) -> bool:
    if facts.limit is None:
        return bool(facts.value) != facts.forbids
    return facts.value <= facts.limit if _parts(facts.condition)["side"] == "max" else facts.value >= facts.limit


def _near_limit(scene: Scene, measure: str) -> tuple[int, list[int]]:
    """A round limit, and a value on each side of it. Neither is on it, so "under" and "up to" mean the same."""
    low, high = (int(_parts(measure)[end]) for end in ("low", "high"))
    step = 1 if high <= 40 else 5 if high <= 200 else 10 if high <= 1000 else 100
    limit, reach = scene.between(-(-low // step) * step, high, step), max(2 * step, (high - low) * 2 // 3)
    below, above = (scene.between(step, reach, step) for _ in range(2))
    return limit, [max(limit - below, limit // 3, 1), limit + above]


def _measured(pen: Pen, measure: str, number: int, bound: str = "") -> str:
    """The measure as a predicate, such as "weighs at most 7 kg"."""
    parts = _parts(measure)
    return parts["before"] + f"{bound} {pen.amount(number, parts['unit'])}".lstrip() + parts["after"]


def _question(facts: Facts, pen: Pen, it: str) -> Question:
    good, bad = predicate(facts.good), predicate(facts.bad)
    if facts.asked == "outcome":
        return Choice(
            instructions=pen.say(pen.words["outcome"]), criteria={"pass": f"It {good.does}.", "fail": f"It {bad.does}."}
        )
    if facts.asked == "complies":
        return pen.yes_no(**pen.words["complies"])
    named, other = (good, bad) if facts.asked == "granted" else (bad, good)
    return pen.yes_no(**pen.words["named"], asked=named.asked(it), named=named.does, other=other.does)
