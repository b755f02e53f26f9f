"""Whether a source bears out an answer or a claim."""

from collections.abc import Mapping

import msgspec

from generators.banks import subjects
from generators.banks.subjects import Claim
from generators.toolkit import Answer, Draft, Level, Pen, Scene, asking, capital
from sources.record import Content

_ASKS = ("supported", "supported", "supported", "supported", "better", "verdict", "invented")


class Facts(msgspec.Struct):
    ask: str
    source: list[Claim]
    thing: str
    answer: dict[str, str]  # The thing's values by trait. The first is what the question asks for.
    rival: str  # What the other answer gives, when two are compared.
    names: list[str]  # Of the two answers, or of the three verdicts.

    @property
    def said(self) -> list[Claim]:
        return [Claim(self.thing, trait, value) for trait, value in self.answer.items()]


class Support(subjects.AboutSubjects[Facts]):
    name, summary, facts = "support", "Whether a source supports an answer", Facts
    levels: Mapping[int, Level] = {
        0: Level("A source of two facts, which the answer repeats or contradicts", weight=2, twins=False),
        1: Level("A longer source, which may be silent", weight=3, twins=False),
        2: Level("The answer adds a second claim", weight=2, twins=False),
        3: Level("A second thing, from which the answer may be taken", twins=False),
    }

    def draw(self, scene: Scene) -> list[Facts]:
        ask = scene.pick(_ASKS if scene.level else _ASKS[:5])
        thing, other = subjects.things(scene, 2)
        spare, *source = subjects.claims(scene, thing, scene.between(4, 6) if scene.level else 3)
        said = scene.sample(source, 2 if scene.level == 2 and ask != "better" else 1)
        doubted = scene.pick(said)
        rival = next(value for value in subjects.values(scene, doubted.trait, 2) if value != doubted.value)
        changed = doubted.but(value=rival)
        if ask == "verdict":
            versions = scene.sample([doubted, changed, spare], 2)
        else:
            versions = [doubted, spare if scene.level and ask != "better" and scene.chance(0.4) else changed]
        rest = [claim for claim in source if claim != doubted]
        rest = subjects.shared_out(scene, rest, other) if scene.level == 3 else rest
        at, sources = scene.between(0, len(rest)), []
        for version in versions:
            others = [(changed if version == doubted else doubted).but(thing=other)] * (scene.level == 3)
            sources.append([*rest[:at], version, *others, *rest[at:]])
        names = asking.verdict_names(scene) if ask == "verdict" else scene.shuffled(asking.pair_names(scene))
        answer = {claim.trait: claim.value for claim in said}
        return [Facts(ask, source, thing, answer, rival, names) for source in sources]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        verdicts = [subjects.verdict(claim, facts.source) for claim in facts.said]
        supported = all(verdicts)
        if facts.ask == "verdict":
            return {"verdict": asking.verdict_name(facts.names, False if False in verdicts else supported or None)}
        return {"supported": supported, "invented": not supported, "better": facts.names[not supported]}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, first = pen.words, facts.said[0]
        source, asked = subjects.describe(pen, facts.source), subjects.question(pen, first)
        parts: dict[str, Content] = {"source": source, "question": asked}
        if facts.ask == "better":
            answers = [_answer(pen, [claim]) for claim in (first, first.but(value=facts.rival))]
            replies = dict(sorted(zip(facts.names, answers, strict=True)))
            state, better = asking.compare(pen, pen.say(words["which"]), parts, replies)
            return Draft(state, {"better": better})
        supported = words["supported"]
        yes, no, role = supported["yes"], supported["no"], "answer" if pen.chance(0.65) else "claim"
        said = _answer(pen, facts.said, bare=role == "answer")
        if facts.ask == "supported" and pen.chance(0.25):
            said = f'"{asked}" "{said}"' if role == "answer" else said
            return Draft(source, {"supported": pen.yes_no(supported["inside"], yes, no, said=said)})
        state = asking.arrange(pen, (parts if role == "answer" else {"source": source}) | {role: said})
        if facts.ask == "verdict":
            return Draft(state, {"verdict": asking.choose_verdict(pen, pen.say(words["verdict"]), facts.names)})
        meanings = (yes, no) if facts.ask == "supported" else (no, yes)
        return Draft(state, {facts.ask: pen.yes_no(words[facts.ask]["ask"], *meanings, it=role)})


def _answer(pen: Pen, said: list[Claim], bare: bool = True) -> str:
    """The claims in a sentence. If `bare`, a single one may be given as its value alone."""
    first, *more = said
    if bare and not more and pen.chance(0.45):
        return first.value
    predicates = " and ".join(subjects.saying_of(pen, claim).does for claim in said)
    claim = f"{first.thing} {predicates}" if more else subjects.clause(pen, first)
    return pen.say(pen.words["answers"], claim=claim) if pen.level else f"{capital(claim)}."


FAMILY = Support()
