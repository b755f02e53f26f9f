"""Small questions about a price list: drawing them, answering them, slipping up on them, and wording the answer."""

from datetime import date, datetime, timedelta, timezone

import msgspec
from msgspec.structs import replace

from generators.toolkit.generator import Scene
from generators.toolkit.grammar import capital, listing, spelled
from generators.toolkit.pen import Pen
from generators.toolkit.vocabulary import common

# A number, a day's ordinal, minutes to add to a clock, names, or None for "the list does not say".
Value = int | list[str] | None

_SIGNED = ("afford", "saving")


class Item(msgspec.Struct, frozen=True):
    size: int
    price: int
    day: date


class Task(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    names: list[str] = []
    number: int = 0  # A threshold, a count, a budget, a percentage or a number of days.
    zones: tuple[int, int] = (0, 0)  # From and to, in minutes east of UTC.


def draw_task(scene: Scene, kind: str, items: dict[str, Item]) -> Task:
    names = scene.sample(items, 3 if kind == "total" and scene.chance(0.3 * scene.level) else 2)
    match kind:
        case "filter":  # One item is always right on the threshold, and often it is the largest.
            sizes = sorted(item.size for item in items.values())
            return Task(kind, number=sizes[-1] if scene.chance(0.25) else scene.pick(sizes[-4:-1]))
        case "rank":
            return Task(kind, number=scene.between(2, 3))
        case "lookup":
            absent = [name for name in scene.domain["names"] if name not in items]
            return Task(kind, [scene.pick(absent) if scene.chance(0.4) else names[0]])
        case "discount":
            return Task(kind, names[: min(scene.level, 2)], scene.pick((10, 20, 25, 50)))
        case "afford":
            spare = scene.domain["prices"][2] * scene.pick((-2, -1, 1, 2, 3))
            return Task(kind, names, sum(items[name].price for name in names) + spare)
        case "deadline":
            return Task(kind, names[:1], scene.pick((-14, -10, -7, -3, 5, 10, 14, 21, 30)))
        case "clock":
            origin, target = scene.sample(common()["zones"], 2)
            return Task(kind, zones=(origin["minutes"], target["minutes"]))
        case "difference":
            return Task(kind, sorted(names, key=lambda name: -items[name].size))
        case _:
            return Task(kind, [] if kind == "earliest" else names)


def truth(task: Task, items: dict[str, Item]) -> Value:
    named = [items[name] for name in task.names if name in items]
    match task.kind:
        case "total":
            return sum(item.size for item in named)
        case "difference":
            return named[0].size - named[1].size
        case "filter":
            return [name for name, item in items.items() if item.size > task.number]
        case "rank":
            return sorted(items, key=lambda name: items[name].price)[: task.number]
        case "earliest":
            return [min(items, key=lambda name: items[name].day)]
        case "lookup":
            return named[0].price if named else None
        case "discount":  # In hundredths.
            return sum(item.price for item in named) * (100 - task.number)
        case "afford":
            return task.number - sum(item.price for item in named)
        case "saving":  # Negative when the request is mistaken about which is cheaper.
            return named[1].price - named[0].price
        case "deadline":
            return named[0].day.toordinal() + task.number
        case "span":
            return abs((named[0].day - named[1].day).days)
        case _:
            return task.zones[1] - task.zones[0]


def is_right(task: Task, items: dict[str, Item], value: Value) -> bool:
    right = truth(task, items)
    if task.kind == "filter" and isinstance(value, list) and isinstance(right, list):
        return sorted(value) == sorted(right)
    return value == right


def slip(scene: Scene, task: Task, items: dict[str, Item], omissions: bool) -> Value:
    """A wrong answer of the sort that a hurried reader gives. With `omissions` it may just leave something out."""
    right, other = truth(task, items), scene.pick([name for name in items if name not in task.names])
    slips: list[Value]
    if isinstance(right, list):
        spare = [name for name in items if name not in right]
        if task.kind == "filter":
            slips = [[*right, max(spare, key=lambda name: items[name].size)], right[omissions:]]
        else:
            slips = [right[::-1], [*right[:-2], *right[:-3:-1]], [*right[:-1], scene.pick(spare)]]
    elif task.kind == "lookup" or right is None:
        slips = [items[other].price, None if omissions else right]
    elif task.kind == "clock":
        slips = [-right, right - 60, right + 60]
    else:
        size, price = scene.domain["sizes"][2], scene.domain["prices"][2]
        step = {"total": size, "difference": size, "discount": 100 * price, "deadline": 1, "span": 1}.get(
            task.kind, price
        )
        misread = truth(replace(task, names=[*task.names[:-1], other]), items)
        careless = truth(replace(task, number=-task.number if task.kind == "deadline" else 0), items)
        slips = [right + step * scene.pick((-2, -1, 1, 2)), right + step, misread]
        slips += [-right, -right] if task.kind in _SIGNED else [careless]
        slips = [value for value in slips if isinstance(value, int) and value and (value > 0 or task.kind in _SIGNED)]
    return scene.pick([value for value in slips if value != right])


def size(pen: Pen, number: int, converted: bool) -> str:
    return (pen.converted if converted else pen.amount)(number, pen.domain["unit"])


def task_slots(pen: Pen, task: Task, call: datetime) -> dict[str, str]:
    """What the wordings of a task may mention. A question about zones is about the time of a `call`."""
    if task.kind == "clock":
        origin, target = (call.replace(tzinfo=timezone(timedelta(minutes=zone))) for zone in task.zones)
        return {"call": pen.moment(origin), "place": pen.zone_name(target).replace(", ", " (") + ")"}
    if not task.names:
        return {"count": spelled(task.number), "limit": size(pen, task.number, False)}
    days = f"{pen.amount(abs(task.number), 'day')} {'after' if task.number > 0 else 'before'}"
    slots = {"names": listing(task.names), "first": task.names[0], "last": task.names[-1]}
    return slots | {"number": str(task.number), "budget": pen.money(task.number), "days": days}


def answer(pen: Pen, task: Task, value: Value, call: datetime, curt: bool) -> str:
    wordings, slots = pen.words["tasks"][task.kind], task_slots(pen, task, call)
    if value is None or value == []:
        return pen.say(wordings["nothing"], **slots)
    wording = "{value}." if curt and task.kind not in _SIGNED else wordings["reply"]
    if isinstance(value, list):
        text = ", then ".join(value) if task.kind == "rank" else listing(value)
    elif task.kind in ("total", "difference"):
        text = size(pen, value, pen.chance())
    elif task.kind == "deadline":
        text = pen.date(date.fromordinal(value))
    elif task.kind == "span":
        text = pen.pick((pen.amount, pen.converted))(value, "day")
    elif task.kind == "clock":
        text = pen.moment(call + timedelta(minutes=value))
    else:
        text = pen.money(value / 100 if task.kind == "discount" else abs(value))
        wording = wordings["negative"] if value < 0 else wording
    return capital(pen.say(wording, value=text, **slots))
