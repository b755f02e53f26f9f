"""Rating a short text against a rubric in words."""

from collections.abc import Mapping
from functools import cached_property

import msgspec

from generators.banks.subjects import Fillers
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short, asking, capital
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Score


class Facts(msgspec.Struct):
    ask: str
    rubric: list[str]  # The grades on offer, in order.
    place: int  # Of the grade that the text was written to meet.
    bar: int  # The place in the rubric that a yes-or-no question asks about.
    earlier: str  # The grade of an account that the text replaces, if any.


class Rubric(Short[Facts]):
    name, summary, facts = "rubric", "Where a short text falls on a scale that is described in words", Facts
    levels: Mapping[int, Level] = {
        0: Level("Two or three grades of a scale", weight=3, twins=False),
        1: Level("The whole scale, and whether a grade is reached", weight=3, twins=False),
        2: Level("An earlier account that no longer counts", twins=False),
    }

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return {
            f"{quality} of {subject}": scale | {"quality": quality, "it": subject}
            for quality, scale in self.words["scales"].items()
            for subject in scale["subjects"]
        }

    def draw(self, scene: Scene) -> list[Facts]:
        rubric = [grade["name"] for grade in scene.domain["grades"]]
        if not scene.level:
            kept = scene.sample(rubric, scene.between(2, 3))
            rubric = [name for name in rubric if name in kept]
        ask = scene.pick(("rating", "rating", "rating", "grade", "reaches")[: 5 if scene.level else 4])
        bar = scene.between(1, len(rubric) - 1)
        grades = [scene.pick(rubric[:bar]), scene.pick(rubric[bar:])] if ask == "reaches" else scene.sample(rubric, 2)
        earlier = scene.pick(rubric) if scene.level == 2 else ""
        return [Facts(ask, rubric, rubric.index(grade), bar, earlier) for grade in grades]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        return {"rating": facts.place, "grade": facts.rubric[facts.place], "reaches": facts.place >= facts.bar}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, grades = pen.words, {grade["name"]: grade for grade in pen.domain["grades"]}
        pen.slots = Fillers(pen.fork(), **pen.slots)
        text = capital(pen.fork().say(grades[facts.rubric[facts.place]]["cases"]))
        if facts.earlier:
            text = pen.say(words["replaced"], old=pen.fork().say(grades[facts.earlier]["cases"]), new=text)
        # The text is not put into a register, since its tone may be what is rated.
        state = asking.alone(pen, f"{pen.say(words['leads'])} {text}")
        which, named = pen.between(0, 1), pen.chance(0.4)
        means = {name: grades[name]["means"][which] for name in facts.rubric}
        if facts.ask == "reaches":
            scale = "; ".join(f"{name} ({meaning.lower()})" for name, meaning in means.items())
            reaches = pen.yes_no(*words["reaches"].values(), scale=scale, grade=facts.rubric[facts.bar])
            return Draft(state, {"reaches": reaches})
        ask = pen.say(words["rate"])
        if facts.ask == "grade":
            return Draft(state, {"grade": Choice(instructions=ask, criteria=means)})
        levels = [f"{capital(name)}: {meaning.lower()}" if named else meaning for name, meaning in means.items()]
        return Draft(state, {"rating": Score(instructions=ask, criteria=levels)})


FAMILY = Rubric()
