"""Reading a fact that is stated, denied or corrected."""

from collections.abc import Mapping

import msgspec

from generators.banks import subjects
from generators.banks.subjects import Claim
from generators.toolkit import Answer, Draft, Level, Pen, Scene, asking


class Facts(msgspec.Struct):
    asked: Claim
    told: list[str]  # The value that holds, and then one that is denied, withdrawn or another thing's.
    rest: list[Claim]
    rival: str
    options: asking.Menu  # Empty for a yes-or-no question.


class Stated(subjects.AboutSubjects[Facts]):
    name, summary, facts = "stated", "What a short text states, denies or corrects", Facts
    levels: Mapping[int, Level] = {
        0: Level("One fact among two", weight=2, twins=False),
        1: Level("A denial", weight=2, twins=False),
        2: Level("A correction", weight=2, twins=False),
        3: Level("A second thing with the same trait", twins=False),
    }

    def draw(self, scene: Scene) -> list[Facts]:
        thing, rival = subjects.things(scene, 2)
        asked, *rest = subjects.claims(scene, thing, scene.between(2, 3) if scene.level else 2)
        values = subjects.values(scene, asked.trait, scene.between(2, 4))
        options = asking.menu(scene, values) if scene.chance() else {}
        asked, rest = asked.but(value=values[0]), subjects.shared_out(scene, rest, rival) if scene.level == 3 else rest
        return [Facts(asked, told, rest, rival, options) for told in (values[:2], values[1::-1])]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        if facts.options:
            return {"value": asking.name_of(facts.options, facts.told[0])}
        return {"holds": facts.told[0] == facts.asked.value}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        pen.slots = subjects.Fillers(pen.fork(), **pen.slots)
        right, wrong = (facts.asked.but(value=value) for value in facts.told)
        if pen.level in (1, 2):
            text = subjects.describe(pen, facts.rest, self._revised(facts, right, wrong, pen.fork()))
        else:
            rivals = [wrong.but(thing=facts.rival)] * (pen.level == 3)
            text = subjects.describe(pen, pen.shuffled([right, *facts.rest, *rivals]))
        state, slots, words = asking.alone(pen, text), subjects.claim_slots(pen, facts.asked), pen.words
        if facts.options:
            return Draft(state, {"value": asking.choose(pen.say(words["which"], **slots), facts.options)})
        return Draft(state, {"holds": pen.yes_no(*words["holds"].values(), **slots)})

    def _revised(self, facts: Facts, right: Claim, wrong: Claim, pen: Pen) -> str:
        if pen.level == 1 and not facts.options and pen.chance():
            asked = subjects.saying_of(pen, facts.asked)
            return f"{right.thing} {asked.does if right == facts.asked else asked.denials[0]}."
        said, unsaid = subjects.saying_of(pen, right), subjects.saying_of(pen, wrong)
        return pen.say(
            pen.words["denials" if pen.level == 1 else "corrections"],
            right=f"{right.thing} {said.does}",
            wrong=f"{right.thing} {unsaid.does}",
            not_wrong=f"{right.thing} {unsaid.denials[0]}",
            value=right.value,
            other=wrong.value,
        )


FAMILY = Stated()
