"""Who should handle a request, when several handlers sound right. The catch-all is right no more often than another."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

import msgspec
from msgspec.structs import replace

from generators.toolkit import EVERY_NOVELTY, Answer, Draft, Generator, Level, Pen, Scene, listing, plural
from generators.toolkit.conditions import Condition, Value, any_value, clause, draw_condition, draw_value, field
from generators.toolkit.layouts import Block, Field, Fields, Message, Messages, Rows, Text, lay_out
from sources.record import Choice, Question, Score

_EXTRAS = ("urgency", "repeat", "channel")
_CHANNELS = ("phone", "email", "text")


class Diversion(msgspec.Struct, frozen=True, omit_defaults=True):
    """Sends a topic elsewhere: when a condition holds, outside office hours (by the desk's clock), or from a date."""

    topic: str
    to: str
    condition: Condition | None = None
    hours: tuple[int, int] | None = None
    since: date | None = None


class Request(msgspec.Struct, frozen=True):
    asks: list[str]
    settled: list[str]  # Topics that the sender brings up and needs nothing done about.
    sent: datetime  # In the desk's zone.
    values: dict[str, Value]


class Facts(msgspec.Struct, frozen=True):
    asked: str
    extras: list[str]
    directory: dict[str, str]  # The handler of each topic that has one.
    handlers: list[str]  # In order of precedence. The last is the catch-all.
    diversions: list[Diversion]
    request: Request
    named: str  # The handler that a yes-or-no question asks about.
    due: int  # Days from the sending to the sender's deadline.
    limits: tuple[int, int]  # The most days to a deadline that make a request urgent, and pressing.
    repeat: bool
    channel: str
    who: str
    reference: str


class Routing(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A directory of overlapping teams, with several questions a message", 2),
        2: Level("Decoy exceptions and close values", 1),
        3: Level("More decoys, and values at the limits", 1),
    }
    filler = ("who", "reference")
    structures = ("topics", "two requests", "exception", "hours", "moved")
    held_out_structures = ("stacked",)

    def draw(self, scene: Scene) -> list[Facts]:
        domain, attributes = scene.domain, scene.domain["attributes"]
        # Two topics are left to the catch-all. Each of the rest goes to its usual handler, or to the less busy of two.
        directory: dict[str, str] = {}
        for topic in scene.shuffled(domain["topics"])[2:]:
            suited = domain["topics"][topic]["handlers"]
            directory[topic] = suited[0] if scene.chance(0.4) else min(suited, key=list(directory.values()).count)
        handlers = [*scene.shuffled(dict.fromkeys(directory.values())), scene.pick(domain["catch_all"])]
        values = {label: any_value(scene, attribute) for label, attribute in attributes.items()}
        limits = scene.pick(((1, 5), (2, 7), (3, 10), (2, 5), (3, 14), (4, 10)))
        due = scene.between(*scene.pick(((1, limits[0]), (limits[0] + 1, limits[1]), (limits[1] + 1, limits[1] + 6))))
        facts = Facts(
            scene.pick(("handler", "handler", "handler", "belongs")),
            scene.sample(domain.get("extras", _EXTRAS), scene.between(1, 2)), directory, handlers, [],
            Request([], [], scene.moment(), values), "", due, limits, scene.chance(), scene.pick(_CHANNELS),
            scene.person(), scene.reference(),
        )  # fmt: skip
        facts, requests = (_by_topic if scene.structure in ("topics", "two requests") else _diverted)(scene, facts)
        raised = [topic for request in requests for topic in request.asks]
        spare = [topic for topic in directory if topic not in raised]
        decoys = [_decoy(scene, facts, topic) for topic in scene.sample(spare, scene.level - 1)]
        at = scene.between(0, len(decoys))
        facts = replace(facts, diversions=[*decoys[:at], *facts.diversions, *decoys[at:]])
        named = _handler(replace(facts, request=scene.pick(requests)))
        return [replace(facts, request=request, named=named) for request in scene.shuffled(requests)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        handler = _handler(facts)
        return {
            "handler": handler,
            "belongs": handler == facts.named,
            "urgency": sum(facts.due <= limit for limit in facts.limits),
            "repeat": facts.repeat,
            "channel": facts.channel,
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, request = pen.words, facts.request
        pen.slots.update(who=facts.who, reference=facts.reference, company=pen.company(pen.domain["trade"]))
        pen.slots.update(units=plural(pen.domain["unit"]), fallback=facts.handlers[-1])
        # Half the time the options say what each handler takes, as a router's usually do, and the state does not.
        in_options = facts.asked == "handler" and pen.chance()
        takes = {h: [topic for topic, owner in facts.directory.items() if owner == h] for h in facts.handlers[:-1]}
        rows = [
            {"handler": handler, "takes": "; ".join(topics), "listed": listing(topics)}
            for handler, topics in takes.items()
        ]
        headings = {key: pen.say(wording) for key, wording in words["headings"].items()}
        guide: list[Block] = [Text(headings["rules"], _rules(facts, pen))]
        if not in_options:
            columns = {key: pen.say(header) for key, header in words["columns"].items()}
            guide.insert(0, Rows(headings["directory"], columns, pen.shuffled(rows), words["takes"]))
        tested = [diversion.condition.attribute for diversion in facts.diversions if diversion.condition]
        shown = [label for label in request.values if pen.chance(0.3) or label in tested]
        fields = [field(pen, label, request.values[label], request.sent) for label in shown]
        fields.insert(0, Field("Reference", facts.reference, words["reference"]))
        message = Message(facts.who, _message(facts, pen.fork()), _sent(facts, pen))
        case: list[Block] = [Fields(headings["details"], fields), Messages(headings["request"], [message])]
        state = lay_out(pen, pen.say(words["title"]), [*guide, *case] if pen.chance() else [*case[::-1], *guide])
        described = {row["handler"]: pen.say(words["describes"], **row) if in_options else None for row in rows}
        described[facts.handlers[-1]] = pen.say(words["anything_else"]) if in_options else None
        return Draft(state, {key: _question(facts, pen, key, described) for key in (facts.asked, *facts.extras)})


def _handler(facts: Facts) -> str:
    def destination(topic: str) -> str:
        diverted = (d.to for d in facts.diversions if d.topic == topic and _applies(d, facts.request))
        return next(diverted, facts.directory.get(topic, facts.handlers[-1]))

    return min(map(destination, facts.request.asks), key=facts.handlers.index)


def _applies(diversion: Diversion, request: Request) -> bool:
    if diversion.condition:
        return diversion.condition.holds(request.values[diversion.condition.attribute])
    if diversion.hours:
        return not diversion.hours[0] <= request.sent.hour < diversion.hours[1]
    return diversion.since is not None and request.sent.date() >= diversion.since


def _by_topic(scene: Scene, facts: Facts) -> tuple[Facts, list[Request]]:
    """Twins that ask for different things. In one the other's topic may come up too, as already settled."""
    owned: dict[str, list[str]] = {handler: [] for handler in facts.handlers}
    for topic in scene.shuffled(scene.domain["topics"]):
        owned[facts.directory.get(topic, facts.handlers[-1])].append(topic)
    wanted = scene.sample(facts.handlers, 2)
    one, other = (owned[handler].pop() for handler in wanted)
    if scene.structure == "topics":
        pairs = ((one, other), (other, one))
        mentioned = scene.level > 1 or scene.chance()
        return facts, [replace(facts.request, asks=[ask], settled=[past] * mentioned) for ask, past in pairs]
    # Both also ask for something whose handler ranks no higher than either answer.
    lowest = max(map(facts.handlers.index, wanted))
    also = scene.pick([topic for handler in facts.handlers[lowest:] for topic in owned[handler]])
    step = scene.pick((1, -1))
    return facts, [replace(facts.request, asks=[ask, also][::step]) for ask in (one, other)]


def _diverted(scene: Scene, facts: Facts) -> tuple[Facts, list[Request]]:
    """Twins that ask for the same thing, of which one alone meets an exception."""
    topic, *others = scene.shuffled(facts.directory)
    request = replace(facts.request, asks=[topic], settled=others[: scene.chance(0.25 * scene.level)])
    sent, to = request.sent, _elsewhere(scene, facts, topic)
    if scene.structure == "hours":
        hours = (scene.between(7, 10), scene.between(16, 19))
        edge, gap = sent.replace(hour=scene.pick(hours), minute=0), scene.between(10, 240 // scene.level, 5)
        times = [edge + timedelta(minutes=minutes) for minutes in (-gap, gap)]
        return replace(facts, diversions=[Diversion(topic, to, hours=hours)]), [replace(request, sent=t) for t in times]
    if scene.structure == "moved":
        reach = (20, 5, 1)[scene.level - 1]
        times = [sent - timedelta(days=scene.between(1, reach)), sent + timedelta(days=scene.between(0, reach - 1))]
        diversion = Diversion(topic, to, since=sent.date())
        return replace(facts, diversions=[diversion]), [replace(request, sent=t) for t in times]
    attributes = scene.domain["attributes"]
    first, second = (draw_condition(scene, label, attributes[label]) for label in scene.sample(attributes, 2))
    diversions = [Diversion(topic, to, first)]

    def meeting(request: Request, condition: Condition, holds: bool) -> Request:
        value = draw_value(scene, condition, attributes[condition.attribute], holds, scene.level > 1)
        return replace(request, values=request.values | {condition.attribute: value})

    if scene.structure == "stacked":
        rest = [handler for handler in facts.handlers[:-1] if handler not in (to, facts.directory[topic])]
        diversions.append(Diversion(topic, scene.pick(rest or facts.handlers[-1:]), second))
        request = meeting(request, second, scene.chance(0.7))
    return replace(facts, diversions=diversions), [meeting(request, first, holds) for holds in (True, False)]


def _elsewhere(scene: Scene, facts: Facts, topic: str) -> str:
    """The topic's other suitable handler or, often enough to give it an even share of the answers, the catch-all."""
    suited = scene.domain["topics"][topic]["handlers"]
    others = [handler for handler in suited if handler in facts.handlers and handler != facts.directory[topic]]
    return facts.handlers[-1] if scene.chance(2 / len(facts.handlers)) or not others else others[0]


def _decoy(scene: Scene, facts: Facts, topic: str) -> Diversion:
    label = scene.pick(list(scene.domain["attributes"]))
    condition = draw_condition(scene, label, scene.domain["attributes"][label])
    return Diversion(topic, _elsewhere(scene, facts, topic), condition)


def _rules(facts: Facts, pen: Pen) -> list[str]:
    words, rules = pen.words["rules"], []
    if len(facts.request.asks) > 1:
        rules.append(pen.say(words["precedence"], order=", then ".join(facts.handlers)))
    for diversion in facts.diversions:
        slots = {"topic": diversion.topic, "to": diversion.to}
        if diversion.condition:
            rules.append(pen.say(words["condition"], clause=clause(pen, diversion.condition), **slots))
        elif diversion.hours:
            opens, closes = (datetime.combine(facts.request.sent, time(hour)) for hour in diversion.hours)
            zone = pen.zone_name(facts.request.sent)
            rules.append(pen.say(words["hours"], opens=pen.clock(opens), closes=pen.clock(closes), zone=zone, **slots))
        elif diversion.since:
            rules.append(pen.say(words["since"], day=pen.date(diversion.since), **slots))
    if len({diversion.topic for diversion in facts.diversions}) < len(facts.diversions):
        rules.append(pen.say(words["first"]))
    return [pen.say(words["listed"]), *rules]


def _sent(facts: Facts, pen: Pen) -> str:
    """Where office hours matter the time has a zone, which past the first level is the sender's and not the desk's."""
    sent = facts.request.sent
    if not any(diversion.hours for diversion in facts.diversions):
        return pen.moment(sent.replace(tzinfo=None))
    return pen.moment(sent.astimezone(pen.zone()) if pen.level > 1 else sent)


def _message(facts: Facts, pen: Pen) -> str:
    words, topics, request = pen.words["message"], pen.domain["topics"], facts.request
    # Twins word their requests differently, and the rest alike.
    asks = [pen.fork().say(topics[topic]["asks"]) for topic in request.asks]
    dated = pen.level > 1 and not any(diversion.hours for diversion in facts.diversions)
    deadline = pen.date(request.sent + timedelta(days=facts.due))
    avoided = pen.pick([channel for channel in _CHANNELS if channel != facts.channel])
    asides = {
        "urgency": pen.say(words["by_date" if dated else "within"], day=deadline, span=pen.converted(facts.due, "day")),
        "repeat": pen.say(words["repeat" if facts.repeat else "first_time"]),
        "channel": f"{pen.say(words['avoids'][avoided])} {pen.say(words['wants'][facts.channel])}".strip(),
    }
    steer = pen.say(words["steer"], guess=pen.pick(facts.handlers)) if pen.chance(0.15 * pen.level) else ""
    body = [f" {pen.say(words['also'])} ".join(asks), *(asides[key] for key in facts.extras), steer]
    # First or last, so that no "this" in between can be taken to mean the settled matter.
    for topic in request.settled:
        body.insert(pen.pick((0, len(body))), pen.say(words["settled"], past=topics[topic]["past"]))
    parts = [pen.say(words["greeting"]), *body, pen.say(words["thanks"])]
    return " ".join(filter(None, parts))


def _question(facts: Facts, pen: Pen, key: str, handlers: dict[str, str | None]) -> Question:
    words = pen.words
    instructions = pen.say(words["questions"][key], named=facts.named)
    if key in ("handler", "channel"):
        return Choice(instructions=instructions, criteria=handlers if key == "handler" else dict(words["channels"]))
    if key == "urgency":
        soon, later = (pen.amount(limit, "day") for limit in facts.limits)
        levels = [pen.say(level, soon=soon, later=later) for level in pen.pick(words["urgency"])]
        return Score(instructions=instructions, criteria=levels)
    return pen.yes_no(instructions, **pen.words["described"][key])
