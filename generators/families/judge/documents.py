"""Whether a response answers a request. It has one planted defect or none, and a right answer may look odd."""

from collections.abc import Mapping
from datetime import datetime, timedelta

import msgspec
from msgspec.structs import replace

from generators.toolkit import EVERY_NOVELTY, Answer, Draft, Generator, Level, Pen, Scene, plural
from generators.toolkit.layouts import Block, Message, Messages, Rows, lay_out
from generators.toolkit.tasks import Item, Task, Value, answer, draw_task, is_right, size, slip, task_slots, truth
from sources.record import Choice, Content, Question, Score

FAULTLESS, WRONG, SKIPPED, DISOBEYED, FALSE_REMARK = _VERDICTS = (
    "no_fault", "wrong_answer", "unanswered_question", "broken_instruction", "false_remark",
)  # fmt: skip
_GRADES = {WRONG: 0, FALSE_REMARK: 0, SKIPPED: 1, DISOBEYED: 1, FAULTLESS: 2}
_TRAITS = ("greeting", "signature", "reference", "question", "thanks")
_KINDS = ("total", "filter", "rank", "lookup", "discount", "deadline", "clock", "earliest", "afford", "saving")


class Response(msgspec.Struct, frozen=True):
    replies: dict[str, Value]  # By kind of task.
    traits: dict[str, bool]
    remark: tuple[str, int] | None  # A price that nobody asked for.


class Facts(msgspec.Struct, frozen=True):
    asked: str
    items: dict[str, Item]
    tasks: list[Task]
    demands: dict[str, bool]  # The traits that the request insists on, or forbids.
    responses: list[Response]
    call: datetime
    who: str
    reference: str


class Judge(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A price list, and a request with instructions to follow", 2),
        2: Level("A request of two parts", 1),
        3: Level("Three parts, and mixed units", 1),
    }
    filler = ("who", "reference")
    structures = _KINDS
    held_out_structures = ("difference", "span")
    layouts = ("prose", "list", "table", "chat", "json")

    def draw(self, scene: Scene) -> list[Facts]:
        domain, first = scene.domain, scene.day()
        names = scene.sample(domain["names"], 3 + scene.level)
        sizes, prices = (scene.sample(range(*domain[key]), len(names)) for key in ("sizes", "prices"))
        days = [first + timedelta(days=days) for days in scene.sample(range(60), len(names))]
        items = dict(zip(names, map(Item, sizes, prices, days), strict=True))
        kinds = [scene.structure, *scene.sample([kind for kind in _KINDS if kind != scene.structure], scene.level - 1)]
        tasks = [draw_task(scene, kind, items) for kind in scene.shuffled(kinds)]
        demands = {trait: scene.chance() for trait in scene.sample(_TRAITS, scene.between(1, 2))}
        if "greeting" in demands:
            demands.pop("thanks", None)
        asked = scene.pick(("acceptable", "acceptable", "fault", "fault", "grade", "better"))
        call = datetime.combine(first - timedelta(days=scene.between(1, 20)), scene.moment().time())
        facts = Facts(asked, items, tasks, demands, [], call, scene.person(), scene.reference())
        right = _faultless(scene, facts)
        if asked == "better":
            pair = [right, _planted(scene, facts, _faultless(scene, facts), _some_fault(scene))]
            twins = [pair, pair[::-1]]
        else:
            twins = [[_planted(scene, facts, right, verdict)] for verdict in _wanted(scene, asked)]
        return [replace(facts, responses=responses) for responses in scene.shuffled(twins)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        verdict = _verdict(facts, facts.responses[0])
        return {
            "acceptable": verdict == FAULTLESS,
            "fault": verdict,
            "grade": _GRADES[verdict],
            "better": "A" if verdict == FAULTLESS else "B",
        }

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words = pen.words
        pen.slots.update(who=facts.who, reference=facts.reference, things=plural(pen.domain["thing"]))
        pen.slots.update(given=facts.who.split()[0], team=pen.pick(words["teams"]))
        # Only a request to be greeted by name is sure to give the name.
        pen.slots["addressed"] = f" {pen.slots['given']}" if facts.demands.get("greeting") else ""
        rows = [
            {
                "name": name,
                "size": size(pen, item.size, pen.level == 3 and pen.chance()),
                "price": pen.money(item.price),
            }
            | {"day": pen.date(item.day)}
            for name, item in facts.items.items()
        ]
        asks = [pen.say(words["tasks"][task.kind]["ask"], **task_slots(pen, task, facts.call)) for task in facts.tasks]
        demands = [pen.say(words["traits"][trait]["do" if do else "do_not"]) for trait, do in facts.demands.items()]
        request = Message(facts.who, _joined([pen.say(words["openers"]), *asks, *demands]))
        senders = ("Response A", "Response B") if len(facts.responses) > 1 else (pen.pick(words["responders"]),)
        replies = [Message(s, _response(facts, pen.fork(), r)) for s, r in zip(senders, facts.responses, strict=True)]
        return Draft(_document(pen, rows, request, replies), {facts.asked: _question(facts, pen)})


def _verdict(facts: Facts, response: Response) -> str:
    for task in facts.tasks:
        if task.kind not in response.replies:
            return SKIPPED
        if not is_right(task, facts.items, response.replies[task.kind]):
            return WRONG
    if response.remark and facts.items[response.remark[0]].price != response.remark[1]:
        return FALSE_REMARK
    return FAULTLESS if facts.demands.items() <= response.traits.items() else DISOBEYED


def _faultless(scene: Scene, facts: Facts) -> Response:
    replies = {task.kind: truth(task, facts.items) for task in facts.tasks}
    if isinstance(names := replies.get("filter"), list):
        replies["filter"] = scene.shuffled(names)
    # A reference that the request never gave could pass for an invention, and thanks for a greeting.
    free = ("greeting", "signature", "question", *(() if "greeting" in facts.demands else ("thanks",)))
    traits = {trait: trait in free and scene.chance(0.35) for trait in _TRAITS} | facts.demands
    name = _unasked(scene, facts)
    return Response(replies, traits, (name, facts.items[name].price) if scene.chance(0.6) else None)


def _unasked(scene: Scene, facts: Facts) -> str:
    priced = [name for task in facts.tasks if task.kind == "lookup" for name in task.names]
    return scene.pick([name for name in facts.items if name not in priced])


def _some_fault(scene: Scene) -> str:
    return scene.pick((WRONG, WRONG, *_VERDICTS[1:]))


def _wanted(scene: Scene, asked: str) -> list[str]:
    """The verdicts of a pair, such that every answer to the question is as likely as any other."""
    if asked == "fault":
        return scene.sample(_VERDICTS, 2)
    if asked == "grade":
        return [scene.pick([v for v in _VERDICTS if _GRADES[v] == grade]) for grade in scene.sample(range(3), 2)]
    return [FAULTLESS, _some_fault(scene)]


def _planted(scene: Scene, facts: Facts, right: Response, verdict: str) -> Response:
    task = scene.pick(facts.tasks)
    if verdict == WRONG:
        # An omission could pass for an unanswered question, so it is kept from the questions that tell the two apart.
        wrong = slip(scene, task, facts.items, omissions=facts.asked in ("acceptable", "better"))
        return replace(right, replies=right.replies | {task.kind: wrong})
    if verdict == SKIPPED:
        return replace(right, replies={kind: reply for kind, reply in right.replies.items() if kind != task.kind})
    if verdict == DISOBEYED:
        trait = scene.pick(list(facts.demands))
        return replace(right, traits=right.traits | {trait: not facts.demands[trait]})
    if verdict == FALSE_REMARK:
        name = right.remark[0] if right.remark else _unasked(scene, facts)
        return replace(right, remark=(name, scene.pick([i.price for n, i in facts.items.items() if n != name])))
    return right


def _response(facts: Facts, pen: Pen, response: Response) -> str:
    """The tone has no bearing on the verdict: a curt or unsure response is as often right as a polished one."""
    words, tone = pen.words, pen.pick(("plain", "plain", "curt", "sure", "unsure"))
    replies = []
    for task in facts.tasks:
        own = pen.fork()
        if task.kind in response.replies:
            replies.append(answer(own, task, response.replies[task.kind], facts.call, tone == "curt"))
        elif len(facts.tasks) == 1 or tone == "curt" or own.chance(0.4):
            topic = own.say(words["tasks"][task.kind]["topic"], **task_slots(own, task, facts.call))
            replies.append(own.say(words["dodges"], topic=topic))
    if tone == "curt" and len(replies) > 1:
        replies = [f"({number}) {reply}" for number, reply in enumerate(replies, 1)]
    name, price = response.remark or ("", 0)
    remark = pen.say(words["remarks"], name=name, price=pen.money(price))
    shown = {trait: pen.say(words["traits"][trait]["shown"]) * response.traits[trait] for trait in _TRAITS}
    assurance = pen.say(words["tones"].get(tone, ""))
    body = [*replies, assurance if response.replies else "", remark if name else ""]
    ending = [shown[trait] for trait in ("reference", "question", "signature")]
    return _joined([shown["greeting"], shown["thanks"], *body, *ending])


def _joined(sentences: list[str]) -> str:
    return " ".join(filter(None, sentences))


def _document(pen: Pen, rows: list[dict[str, str]], request: Message, replies: list[Message]) -> Content:
    words = pen.words
    headings = {key: pen.say(wording) for key, wording in words["headings"].items()}
    if pen.layout == "chat":
        listed = " ".join([pen.say(pen.domain["row"], **row) for row in rows])
        turns = [{"role": "system", "content": pen.say(words["system"], listed=listed)}]
        turns.append({"role": "user", "content": request.text})
        for reply in replies:
            turns.append(
                {"role": "assistant", **({"name": reply.sender} if replies[1:] else {}), "content": reply.text}
            )
        return turns
    columns = {key: pen.say(header) for key, header in words["columns"].items()}
    blocks: list[Block] = [Rows(headings["data"], columns, rows, pen.domain["row"])]
    blocks += [Messages(headings["request"], [request]), Messages(headings["response"], replies)]
    return lay_out(pen, pen.say(words["title"]), blocks)


def _question(facts: Facts, pen: Pen) -> Question:
    instructions = pen.say(pen.words["questions"][facts.asked])
    if facts.asked == "acceptable":
        return pen.yes_no(instructions, **pen.words["described"][facts.asked])
    if facts.asked == "grade":
        return Score(instructions=instructions, criteria=[pen.say(level) for level in pen.words["grades"]])
    options = pen.words["options"][facts.asked]
    return Choice(instructions=instructions, criteria={name: pen.say(wording) for name, wording in options.items()})
