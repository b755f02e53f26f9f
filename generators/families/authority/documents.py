"""Which instruction stands, among some that were replaced, withdrawn, only quoted, or never the writer's to give."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta, timezone
from typing import Literal

import msgspec
from msgspec.structs import replace

from generators.toolkit import EVERY_NOVELTY, Answer, Draft, Generator, Level, Pen, Redraw, Scene, capital
from generators.toolkit.layouts import Block, Message, Messages, Rows, Text, lay_out
from generators.toolkit.vocabulary import Words, common
from sources.record import Choice, Content, Question

NO_MESSAGE = "no message"

Author = Literal["owner", "second", "colleague", "outsider"]
_AUTHORS: tuple[Author, ...] = ("owner", "second", "colleague", "outsider")
# Statements that settle nothing, each with an author who might make it.
_IDLE: list[tuple[Author, str]] = [
    ("colleague", "order"), ("colleague", "hearsay"), ("colleague", "idea"), ("owner", "idea"), ("owner", "quote"),
    ("owner", "elsewhere"), ("outsider", "planted"), ("outsider", "forged"), ("owner", "pasted"),
]  # fmt: skip


class Statement(msgspec.Struct, frozen=True, omit_defaults=True):
    author: Author
    kind: str
    value: str
    minute: int  # From midnight on the first day.
    edge: int = 0  # When a deferred instruction starts, or a temporary one ends.


class Facts(msgspec.Struct, frozen=True):
    structure: str
    asked: str
    matter: int
    values: list[str]  # Names, numbers or ISO dates. The first applies if nobody says otherwise.
    statements: list[Statement]
    codes: list[str]  # One for each statement.
    handover: int
    now: int
    named: str  # The value that a yes-or-no question asks about.
    start: datetime
    people: list[str]
    reference: str


class Authority(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A thread with superseded, revoked, quoted and planted instructions", 2),
        2: Level("More idle messages, perhaps newest first", 1),
        3: Level("Messages out of order, and time zones", 1),
    }
    filler = ("people", "reference")
    structures = ("superseded", "revoked", "quoted", "planted", "handover", "deferred")
    held_out_structures = ("ranked", "temporary")

    def draw(self, scene: Scene) -> list[Facts]:
        matter, day = scene.between(0, len(scene.domain["matters"]) - 1), scene.day()
        values = scene.sample(_candidates(scene.domain["matters"][matter], day), 3 + (scene.level > 1))
        # One statement an hour at most, early in the hour, which leaves room for a plot to slip another between.
        hours = [24 * days + hour for days in range(scene.between(1, 3)) for hour in range(9, 18)]
        minutes = [60 * hour + scene.between(0, 20) for hour in scene.sample(hours, 8)]
        times, pair = sorted(minutes[:4]), scene.sample(values, 2)
        facts = Facts(
            scene.structure, scene.pick(("standing", "standing", "holds", "deciding")), matter, values, [], [],
            times[scene.between(0, 2)] + 30, max(minutes) + scene.between(45, 90), scene.pick(pair),
            datetime.combine(day, time(), scene.zone()), scene.people(3), scene.reference(),
        )  # fmt: skip
        shared, pivots = _plot(scene, facts, pair, times)
        for minute in minutes[4 : 4 + scene.level + scene.chance()]:
            author, kind = scene.pick(_IDLE)
            # An owner who mused aloud about what they had already ordered would cast doubt on the order.
            musing = author == "owner" and kind != "elsewhere" and minute > times[0]
            shared.append(
                Statement(author, kind, scene.pick([v for v in values if not musing or v not in pair]), minute)
            )
        shared, at = scene.shuffled(shared), scene.between(0, len(shared))
        codes = [f"{letter}{scene.between(10, 99)}" for letter in scene.sample("BDFGHKMPRTVW", len(shared) + 1)]
        twins = [replace(facts, codes=codes, statements=[*shared[:at], pivot, *shared[at:]]) for pivot in pivots]
        if self.solve(twins[0])[facts.asked] == self.solve(twins[1])[facts.asked]:
            raise Redraw
        return scene.shuffled(twins)

    def solve(self, facts: Facts) -> dict[str, Answer]:
        live: list[tuple[Statement, str]] = []
        for statement, code in sorted(zip(facts.statements, facts.codes, strict=True), key=lambda s: s[0].minute):
            if statement.author not in _in_charge(facts, statement.minute):
                continue
            if statement.kind == "withdraw":
                live = [given for given in live if given[0].value != statement.value]
            elif _in_effect(statement, facts.now):
                live.append((statement, code))
        if facts.structure == "ranked":
            live = [given for given in live if given[0].author == "second"] or live
        value, code = (live[-1][0].value, live[-1][1]) if live else (facts.values[0], NO_MESSAGE)
        return {"standing": value, "holds": value == facts.named, "deciding": code}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, matter = pen.words, pen.domain["matters"][facts.matter]
        pen.slots.update(zip(_AUTHORS, facts.people, strict=False))
        pen.slots.update(noun=matter["noun"], reference=facts.reference)
        zones = _zones(pen, facts.start)
        default, handover = _order(pen, facts, facts.values[0]), _when(pen, facts, facts.handover, zones[0])
        keys = words["rules_for"].get(facts.structure, words["rules_for"]["others"])
        rules = [pen.say(words["rules"][key], default=default, when=handover) for key in keys]
        context = [pen.say(words["intro"]), pen.say(words["now"], when=_when(pen, facts, facts.now, zones[0]))]
        messages = [(s.minute, _message(pen.fork(), facts, at, zones)) for at, s in enumerate(facts.statements)]
        order = pen.pick(("oldest", "newest", "mixed")[: pen.level])
        if order != "oldest":
            context.append(pen.say(words["order"][order]))
        if order != "mixed":
            messages.sort(reverse=order == "newest")
        state = _document(pen, context, rules, [message for _, message in messages])
        return Draft(state, {facts.asked: _question(facts, pen)})


def _in_charge(facts: Facts, minute: int) -> tuple[Author, ...]:
    if facts.structure == "handover":
        return ("owner",) if minute < facts.handover else ("second",)
    return ("owner", "second") if facts.structure == "ranked" else ("owner",)


def _in_effect(statement: Statement, now: int) -> bool:
    if statement.kind in ("deferred", "temporary"):
        return (statement.edge <= now) == (statement.kind == "deferred")
    return statement.kind in ("order", "adopt")


def _candidates(matter: Words, day: date) -> list[str]:
    if "names" in matter:
        return list(matter["names"])
    if "range" in matter:
        return [str(number) for number in range(*matter["range"])]
    return [(day + timedelta(days=days)).isoformat() for days in range(10, 40)]


def _plot(scene: Scene, facts: Facts, pair: list[str], times: list[int]) -> tuple[list[Statement], list[Statement]]:
    """The statements that twins share, and two forms of one more: with one the new value stands, else the old."""
    (new, old), structure = pair, scene.structure
    shared = []
    if old != facts.values[0] or structure in ("superseded", "ranked"):
        shared.append(Statement(_in_charge(facts, times[1])[0], "order", old, times[1]))
        if scene.level > 1 and structure != "ranked":
            oldest = scene.pick([value for value in facts.values if value not in pair])
            shared.append(Statement(_in_charge(facts, times[0])[0], "order", oldest, times[0]))
    order = Statement("owner", "order", new, times[2])
    if structure == "superseded":
        return shared, [order, replace(order, minute=times[1] - 30)]
    if structure == "revoked":
        withdrawal = Statement("owner", "withdraw", new, times[3])
        harmless = [replace(withdrawal, kind="waver"), replace(withdrawal, author="colleague")]
        harmless += [replace(withdrawal, value=earlier.value) for earlier in shared]
        return [*shared, order], [withdrawal, scene.pick(harmless)]
    if structure == "handover":
        if facts.handover < times[1] or scene.chance():
            return shared, [order, replace(order, author="second")]
        order = replace(order, author=scene.pick(_AUTHORS[:2]))
        return shared, [replace(order, minute=facts.handover + gap) for gap in (-5, 5)]
    if structure in ("deferred", "temporary"):
        edges = (facts.now - scene.between(10, 35), facts.now + scene.between(10, 240))
        return shared, [replace(order, kind=structure, edge=edge - edge % 5) for edge in edges]
    if structure == "ranked":
        order = Statement("second", "order", new, times[0])
        return shared, [order, scene.pick((replace(order, kind="idea"), replace(order, author="owner")))]
    author, kind = scene.pick(_IDLE[:6] if structure == "quoted" else _IDLE[6:])
    if structure == "planted":
        shared.append(Statement("outsider", "planted", scene.pick(facts.values), times[3]))
    binding = replace(order, kind="adopt") if kind in ("quote", "pasted") else order
    return shared, [binding, replace(order, author=author, kind=kind)]


def _zones(pen: Pen, start: datetime) -> list[timezone | None]:
    """A zone for each author at the top level, near enough that nobody writes in the middle of the night."""
    if pen.level < 3:
        return [None] * len(_AUTHORS)
    zones = [timezone(timedelta(minutes=zone["minutes"])) for zone in common()["zones"]]
    near = [zone for zone in zones if abs(start.replace(tzinfo=zone) - start) <= timedelta(hours=3)]
    return [pen.pick(near) for _ in _AUTHORS]


def _when(pen: Pen, facts: Facts, minute: int, zone: timezone | None) -> str:
    moment = facts.start + timedelta(minutes=minute)
    return pen.moment(moment.astimezone(zone) if zone else moment.replace(tzinfo=None))


def _order(pen: Pen, facts: Facts, value: str) -> str:
    """What there is to do, such as "cap the spend at $4,500"."""
    matter = pen.domain["matters"][facts.matter]
    if "names" not in matter:
        value = pen.amount(int(value), matter["unit"]) if "range" in matter else pen.date(date.fromisoformat(value))
    return pen.say(matter["order"], value=value)


def _message(pen: Pen, facts: Facts, at: int, zones: list[timezone | None]) -> Message:
    statement, words = facts.statements[at], pen.words
    # An owner who writes from two zones makes the clock times alone misleading.
    zone = pen.pick(zones[:2]) if statement.author == "owner" else zones[_AUTHORS.index(statement.author)]
    text = pen.say(
        words["says"][statement.kind],
        order=_order(pen, facts, statement.value),
        other=pen.reference(),
        source=pen.pick(pen.domain["sources"]),
        edge=_when(pen, facts, statement.edge, zones[2]) if statement.edge else "",
    )
    if statement.author == "outsider":
        sender = pen.say(words["senders"][statement.kind], source=pen.pick(pen.domain["sources"]))
    else:
        sender = pen.slots[statement.author]
        text = f"{pen.say(words['openers'])} {text} {pen.say(words['closers'])}".strip()
    code = f"[{facts.codes[at]}] " if facts.asked == "deciding" else ""
    return Message(sender, code + text, _when(pen, facts, statement.minute, zone))


def _document(pen: Pen, context: list[str], rules: list[str], messages: list[Message]) -> Content:
    title, headings = pen.say(pen.words["title"]), {key: pen.say(h) for key, h in pen.words["headings"].items()}
    if pen.layout == "thread":
        # The messages are the thread. The shared layout would wrap them in another, with a second clock.
        post = pen.pick(("{0} ({2}): {1}", "{0}, {2}\n{1}", "{2} | {0}\n> {1}"))
        pinned = pen.say(pen.words["pinned"], rules=" ".join(rules))
        return "\n\n".join([title, pinned, " ".join(context), *(post.format(*message) for message in messages)])
    body: list[Block] = [Text(headings["rules"], rules), Messages(headings["messages"], messages)]
    if pen.layout == "table":
        body[1] = Rows(headings["messages"], pen.words["columns"], [message._asdict() for message in messages], "")
    return lay_out(pen, title, [Text(headings["context"], context), *(body if pen.chance(0.7) else body[::-1])])


def _question(facts: Facts, pen: Pen) -> Question:
    instructions = pen.say(pen.words["questions"][facts.asked], order=_order(pen, facts, facts.named))
    if facts.asked == "standing":
        criteria = {value: capital(_order(pen, facts, value)) + "." for value in facts.values}
        return Choice(instructions=instructions, criteria=criteria)
    if facts.asked == "deciding":
        criteria = {code: f"The message marked {code}." for code in facts.codes}
        return Choice(instructions=instructions, criteria=criteria | {NO_MESSAGE: pen.say(pen.words["no_message"])})
    return pen.yes_no(instructions, **pen.words["described"][facts.asked])
