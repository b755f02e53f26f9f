"""Telling what a passage answers from what it does not."""

from collections.abc import Mapping

import msgspec

from generators.banks import subjects
from generators.banks.subjects import Claim
from generators.toolkit import Answer, Draft, Level, Pen, Scene, asking


class Facts(msgspec.Struct):
    ask: str
    asked: Claim
    known: list[Claim]
    options: asking.Menu
    verdicts: list[str]


class Unstated(subjects.AboutSubjects[Facts]):
    name, summary, facts = "unstated", "The answer to a question about a thing, or that the text does not say", Facts
    levels: Mapping[int, Level] = {
        0: Level("Two facts, of which one may be the answer", weight=3, twins=False),
        1: Level("More facts, and claims to judge as true, false or not given", weight=3, twins=False),
        2: Level("The answer is given, but for another thing", twins=False),
    }

    def draw(self, scene: Scene) -> list[Facts]:
        ask = scene.pick(("value", "value", "told", "told", *["verdict"] * bool(scene.level)))
        thing, rival = subjects.things(scene, 2)
        asked, spare, *rest = subjects.claims(scene, thing, scene.between(3, 5) if scene.level else 3)
        first, second, third = subjects.values(scene, asked.trait, 3)
        asked, verdicts = asked.but(value=first), asking.verdict_names(scene)
        options = asking.menu(scene, [first, second, asking.unknown(scene)])
        # With three options, "not stated" may be right little more than a third of the time, or it would be a shortcut.
        answers = scene.shuffled([asked, asked.but(value=second)])
        if ask == "told" or scene.chance(0.75):
            answers[1] = spare
        if scene.level == 2:
            rest = [
                *subjects.shared_out(scene, rest, rival),
                Claim(rival, asked.trait, scene.pick((first, second, third))),
            ]
        rest, at = scene.shuffled(rest), scene.between(0, len(rest))
        passages = ([*rest[:at], answer, *rest[at:]] for answer in answers)
        return [Facts(ask, asked, known, options, verdicts) for known in passages]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        value = subjects.value_of(facts.asked, facts.known)
        return {
            "value": asking.name_of(facts.options, value),
            "told": value is not None,
            "verdict": asking.verdict_name(facts.verdicts, subjects.verdict(facts.asked, facts.known)),
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        text, slots, words = subjects.describe(pen, facts.known), subjects.claim_slots(pen, facts.asked), pen.words
        state = asking.alone(pen, text)
        if facts.ask == "value":
            return Draft(state, {"value": asking.choose(pen.say(words["which"], **slots), facts.options)})
        if facts.ask == "verdict":
            ask = pen.say(words["whether"], **slots)
            return Draft(state, {"verdict": asking.choose_verdict(pen, ask, facts.verdicts)})
        told, ask = words["told"], "ask"
        if pen.level and pen.chance():
            state, ask = asking.arrange(pen, dict(pen.shuffled([("text", text), ("question", slots["wh"])]))), "beside"
        return Draft(state, {"told": pen.yes_no(told[ask], told["yes"], told["no"], **slots)})


FAMILY = Unstated()
