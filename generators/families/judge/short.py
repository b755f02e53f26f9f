"""A fact, a question about it, and a reply that is right, wrong or no answer at all."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from generators.banks.details import affairs, clause, draw_detail, question
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Question

RIGHT, WRONG, DODGED = _VERDICTS = ("correct", "wrong", "no answer")


class Facts(msgspec.Struct, frozen=True):
    asked: str
    detail: str
    entries: dict[str, str]  # Each thing's value.
    item: str  # The thing that the reply should be about.
    reply: dict[str, str]  # What the reply says of each thing that it mentions.


class ShortJudge(Short[Facts]):
    facts = Facts
    levels: Mapping[int, Level] = {
        0: Level("A reply against one fact", 8, twins=False),
        1: Level("A second fact, which a wrong reply may take", 4, twins=False),
        2: Level("An extra remark, which may be the false part", 4, twins=False),
    }

    @property
    def domains(self) -> dict[str, Words]:
        return affairs()

    def draw(self, scene: Scene) -> list[Facts]:
        (item, other), (detail, values) = scene.sample(scene.domain["items"], 2), draw_detail(scene, 3)
        entries = {item: values[0], other: values[1]} if scene.level else {item: values[0]}
        right = entries if scene.level == 2 else {item: values[0]}
        slipped = scene.pick(list(right))
        wrong = right | {slipped: scene.pick([value for value in values if value != right[slipped]])}
        replies = {RIGHT: right, WRONG: wrong, DODGED: {key: right[key] for key in right if key != item}}
        asked = scene.pick(("acceptable", "verdict"))
        wanted = scene.sample(_VERDICTS, 2) if asked == "verdict" else [RIGHT, scene.pick((WRONG, WRONG, DODGED))]
        blank = Facts(asked, detail, entries, item, {})
        return [replace(blank, reply=replies[verdict]) for verdict in scene.shuffled(wanted)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        truthful = facts.reply.items() <= facts.entries.items()
        verdict = WRONG if not truthful else RIGHT if facts.item in facts.reply else DODGED
        return {"acceptable": verdict == RIGHT, "verdict": verdict}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, detail, item = pen.words, facts.detail, facts.item
        known = ", and ".join(clause(pen, detail, *entry) for entry in pen.shuffled(facts.entries.items()))
        own = pen.fork()
        if item in facts.reply:
            value = facts.reply[item]
            reply = own.say(words["replies"], value=value, clause=clause(own, detail, item, value))
        else:
            reply = own.say(words["dodges"], item=item)
        for other in (other for other in facts.reply if other != item):
            reply += " " + pen.say(words["remarks"], clause=clause(pen, detail, other, facts.reply[other]))
        state = pen.say(words["frames"], known=known, question=question(pen, detail, item), reply=reply)
        return Draft(pen.passage(state), {facts.asked: _question(facts, pen)})


def _question(facts: Facts, pen: Pen) -> Question:
    if facts.asked == "acceptable":
        return pen.yes_no(**pen.words["acceptable"])
    words = pen.words["verdict"]
    return Choice(instructions=pen.say(words["ask"]), criteria={key: pen.say(words[key]) for key in _VERDICTS})
