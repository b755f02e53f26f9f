"""Two to four hops through aliases, tables and ownership, among records whose names look alike."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
from itertools import cycle, pairwise, permutations

import msgspec
from msgspec.structs import replace

from generators.toolkit import (
    EVERY_NOVELTY,
    Answer,
    Block,
    Draft,
    Field,
    Fields,
    Generator,
    Level,
    Pen,
    Redraw,
    Rows,
    Scene,
    Text,
    lay_out,
)
from generators.toolkit.grammar import capital, plural
from generators.toolkit.vocabulary import Words, common
from sources.record import Choice, Question

Table = dict[str, str]


class Override(msgspec.Struct, frozen=True, omit_defaults=True):
    """Replaces a row, from a moment on or above an amount."""

    hop: int
    key: str
    value: str
    since: datetime | None = None
    above: int = 0


class Facts(msgspec.Struct, frozen=True):
    first: int  # The kind at which the chain starts.
    tables: list[Table]  # A value that is a key of its own table means "the same as that row".
    aliases: Table
    alias_hop: int
    overrides: list[Override]  # Those with a moment are in the order in which they take effect.
    logged: datetime  # Without a zone, only the date is shown.
    amount: int
    asides: list[int]  # Fills a column of names that lead nowhere.
    who: str
    reference: str
    asked: str = "reach"
    subjects: list[str] = []
    target: str = ""


class Lookup(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("Two hops through tables of look-alike names", 2),
        2: Level("Three hops, through shuffled tables", 1),
        3: Level("Four hops, and changes out of order", 1),
    }
    filler = ("asides", "who", "reference")
    structures = ("plain", "aliases", "dated changes", "zoned changes", "limits")
    held_out_structures = ("same as", "aliases and dated changes")

    def draw(self, scene: Scene) -> list[Facts]:
        facts = _records(scene)
        twins = _override_twins(scene, facts) if facts.overrides and scene.chance(0.7) else _swap_twins(scene, facts)
        starts = facts.aliases if facts.aliases and facts.alias_hop == 0 else facts.tables[0]
        ends = {start: (follow(twins[0], start), follow(twins[1], start)) for start in scene.shuffled(starts)}
        asked = scene.pick(("reach", "reach", "reach", "confirm", "same", "which"))
        subjects, target = _subjects(asked, ends)
        if scene.structure == "same as" and facts.tables[0][subjects[0]] not in facts.tables[0]:
            raise Redraw  # The subject's own row must be one that points to another.
        subjects = scene.shuffled(subjects)
        return [replace(twin, asked=asked, subjects=subjects, target=target) for twin in scene.shuffled(twins)]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        ends = [follow(facts, subject) for subject in facts.subjects]
        if facts.asked == "which":
            return {"which": facts.subjects[ends.index(facts.target)]}
        return {"reach": ends[0], "confirm": ends[0] == facts.target, "same": ends[0] == ends[-1]}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, kinds = pen.words, pen.domain["kinds"][facts.first :][: len(facts.tables) + 1]
        pen.slots.update(reference=facts.reference)
        question = _question(facts, pen, kinds)
        blocks: list[Block] = [_table(facts, pen, kinds, hop) for hop in range(len(facts.tables))]
        notes = [pen.say(words["caution"])] if pen.chance(0.4) and not facts.aliases else []
        if facts.aliases:
            kind = kinds[facts.alias_hop]
            style = pen.pick([s for s in words["aliases"] if "tails" not in kind or not s.get("numbers_only")])
            blocks.append(_aliases(facts, pen, kind, style))
            notes.append(pen.say(style["note"]))
        blocks = pen.shuffled(blocks) if pen.level > 1 else blocks
        if facts.overrides:
            style = words["changes" if facts.overrides[0].since else "limits"]
            blocks.append(_overrides(facts, pen, kinds, style))
            notes.append(pen.say(style["note"]))
        if notes:
            blocks.insert(pen.pick((0, len(blocks))), Text(pen.say(words["note_heading"]), notes))
        blocks.insert(pen.pick((0, 0, len(blocks))), _request(facts, pen))
        return Draft(lay_out(pen, pen.say(pen.domain["title"]), blocks), {facts.asked: question})


def follow(facts: Facts, name: str) -> str:
    """Where a name leads, as things stood when the request was logged."""
    for hop, table in enumerate(facts.tables):
        key = facts.aliases.get(name, name)
        name = table.get(table[key], table[key])
        for o in facts.overrides:
            if (o.hop, o.key) == (hop, key) and (o.since <= facts.logged if o.since else facts.amount > o.above):
                name = o.value
    return name


def _names(scene: Scene, kind: Words, size: int) -> list[str]:
    """Names that share their beginnings and their endings."""
    if "heads" not in kind:
        heads = [f"{name} " for name in scene.sample(common()["given_names"], 3)]
        tails = scene.sample(common()["surnames"], 3)
    elif "tails" in kind:
        heads, tails = scene.sample(kind["heads"], 2 + size // 6), scene.sample(kind["tails"], 3 + size // 6)
    else:
        heads, tails = scene.sample(kind["heads"], 2), list(map("".join, permutations(scene.sample("123456789", 3))))
    return scene.sample([head + tail for head in heads for tail in tails], size)


def _records(scene: Scene) -> Facts:
    kinds, structure = scene.domain["kinds"], scene.structure
    aliased = "aliases" in structure
    hops = scene.level + 1 - (aliased or structure == "same as")
    ends = [at for at, kind in enumerate(kinds) if "role" in kind and at >= hops]
    first = (ends[-1] if structure == "limits" else scene.pick(ends)) - hops
    width, alias_hop = scene.between(3, 4 if scene.level == 1 else 5), scene.between(0, hops - 1)
    layers = []
    aliases: Table = {}
    for hop in range(hops + 1):
        size = width + (hop == 0)
        names = _names(scene, kinds[first + hop], size * (2 if aliased and hop == alias_hop else 1))
        aliases |= dict(zip(names[size:], names, strict=False))
        layers.append(names[:size])
    # Every name is led to, so that no option can be ruled out without following the chain.
    alias_of, tables = {name: alias for alias, name in aliases.items()}, []
    for keys, values in pairwise(layers):
        values = scene.shuffled([*values, scene.pick(values)][: len(keys)])
        tables.append({key: alias_of.get(value, value) for key, value in zip(keys, values, strict=True)})
    if structure == "same as":
        rows = scene.sample(tables[0], 2)
        extra = [name for name in _names(scene, kinds[first], 9) if name not in tables[0]]
        tables[0] = dict(scene.shuffled([*tables[0].items(), *zip(extra, rows, strict=False)]))
    logged = scene.moment() if "zoned" in structure else datetime.combine(scene.day(), time())
    overrides = _draw_overrides(scene, tables, logged) if "changes" in structure or structure == "limits" else []
    amount = scene.between(*scene.domain["measure"]["range"][:2]) if structure == "limits" else 0
    asides = [scene.between(0, 59) for _ in range(8)]
    return Facts(
        first, tables, aliases, alias_hop, overrides, logged, amount, asides, scene.person(), scene.reference()
    )


def _draw_overrides(scene: Scene, tables: list[Table], logged: datetime) -> list[Override]:
    size, limits = scene.between(2, 2 + scene.level // 2), scene.structure == "limits"
    hop = len(tables) - 1 if limits else scene.between(0, len(tables) - 1)
    table, keys = tables[hop], scene.sample(tables[hop], size)
    values = [scene.pick([value for value in table.values() if value != table[key]]) for key in keys]
    if limits:
        span = scene.domain["measure"]["range"]
        return [Override(hop, key, value, above=scene.between(*span)) for key, value in zip(keys, values, strict=True)]
    if size == 3 and values[0] != values[2]:
        keys[2] = keys[0]  # One row changes twice.
    step = timedelta(hours=2) if logged.tzinfo else timedelta(days=5)
    moments = [logged + step * (2 * steps + 1) for steps in sorted(scene.sample(range(-4, 4), size))]
    return [Override(hop, *change) for change in zip(keys, values, moments, strict=True)]


def _override_twins(scene: Scene, facts: Facts) -> list[Facts]:
    """The same request on either side of one override."""
    override = scene.pick(facts.overrides)
    if override.since is None:
        step = scene.domain["measure"]["range"][2]
        gaps = (-scene.pick((0, step // 2, step)), scene.between(1, step))
        return [replace(facts, amount=override.above + gap) for gap in gaps]
    if override.since.tzinfo is None:
        gaps = (-scene.between(1, 8), scene.between(0, 8))
        return [replace(facts, logged=override.since + timedelta(days=gap)) for gap in gaps]
    since, gaps = override.since.astimezone(scene.zone()), (-scene.between(10, 200, 5), scene.between(10, 200, 5))
    return [replace(facts, logged=since + timedelta(minutes=gap)) for gap in gaps]


def _swap_twins(scene: Scene, facts: Facts) -> list[Facts]:
    """The same records, but that two rows have changed places."""
    renamed, hop = bool(facts.aliases) and scene.chance(), scene.between(0, len(facts.tables) - 1)
    table = facts.aliases if renamed else facts.tables[hop]
    one, other = scene.sample([key for key, value in table.items() if value not in table], 2)
    swapped = table | {one: table[other], other: table[one]}
    if renamed:
        return [facts, replace(facts, aliases=swapped)]
    if any(swapped.get(override.key) == override.value for override in facts.overrides):
        raise Redraw  # A change that changes nothing reads as a mistake.
    return [facts, replace(facts, tables=[*facts.tables[:hop], swapped, *facts.tables[hop + 1 :]])]


def _subjects(asked: str, ends: dict[str, tuple[str, str]]) -> tuple[list[str], str]:
    """What to ask about so that the twins disagree, given where each start leads in each of them."""
    for subject, (one, twin) in ends.items():
        if one == twin:
            continue
        if asked in ("reach", "confirm"):
            return [subject], one
        for other, (first, second) in ends.items():
            if asked == "same" and other != subject and (first == one) != (second == twin):
                return [subject, other], ""
            if asked == "which" and first != one == second:
                return [subject, other, *[start for start, pair in ends.items() if one not in pair][:3]], one
    raise Redraw


def _values(table: Table) -> list[str]:
    return sorted({value for value in table.values() if value not in table})


def _called(kind: Words, name: str) -> str:
    return str(kind.get("called", "{}").format(name))


def _link(pen: Pen, kinds: list[Words], hop: int, key: str, value: str) -> str:
    return pen.say(kinds[hop + 1]["link"], key=_called(kinds[hop], key), value=_called(kinds[hop + 1], value))


def _table(facts: Facts, pen: Pen, kinds: list[Words], hop: int) -> Rows:
    table, source, kind = facts.tables[hop], kinds[hop], kinds[hop + 1]
    columns, rows = {"key": capital(source["noun"]), "value": kind["column"]}, []
    values = _values(table)
    if "aside" in kind and pen.chance(0.25 * (pen.level - 1)):
        columns["aside"] = kind["aside"][0]
    for (key, value), aside in zip(table.items(), cycle(facts.asides)):
        row = {"key": key, "value": value, "text": _link(pen, kinds, hop, key, value) + "."}
        if value in table:
            slots = {"key": _called(source, key), "other": _called(source, value), "column": kind["noun"]}
            row |= {
                "value": pen.say(pen.words["same_as"], **slots),
                "text": pen.say(pen.words["same_sentence"], **slots),
            }
        if "aside" in columns:
            others = [name for name in values if name != value]
            row["aside"] = others[aside % len(others)]
            row["text"] += " " + pen.say(kind["aside"][1], aside=_called(kind, row["aside"]))
        rows.append(row)
    return Rows(kind["heading"], columns, rows, "{text}")


def _aliases(facts: Facts, pen: Pen, kind: Words, style: Words) -> Rows:
    rows = [
        {"old": old, "new": new, "text": pen.say(style["sentence"], old=_called(kind, old), new=_called(kind, new))}
        for old, new in pen.shuffled(facts.aliases.items())
    ]
    return Rows(style["heading"], dict(zip(("old", "new"), style["columns"], strict=True)), rows, "{text}")


def _when(pen: Pen, moment: datetime) -> str:
    return pen.moment(moment) if moment.tzinfo else pen.date(moment)


def _overrides(facts: Facts, pen: Pen, kinds: list[Words], style: Words) -> Rows:
    measure, rows = pen.domain["measure"], []
    for o in pen.shuffled(facts.overrides) if pen.level == 3 else facts.overrides:
        limit = pen.amount(o.above, measure["unit"])
        when = _when(pen, o.since) if o.since else pen.say(style["when"], noun=measure["noun"], limit=limit)
        rows.append({"when": when, "change": _link(pen, kinds, o.hop, o.key, o.value)})
    columns = dict(zip(("when", "change"), style["columns"], strict=True))
    return Rows(pen.say(style["heading"]), columns, rows, style["sentence"])


def _request(facts: Facts, pen: Pen) -> Fields:
    words, measure = pen.words, pen.domain["measure"]
    fields = [
        Field(pen.pick(words["case_label"]), facts.who, pen.domain["opening"]),
        Field("Logged", _when(pen, facts.logged), words["logged_at" if facts.logged.tzinfo else "logged_on"]),
    ]
    if facts.amount:
        amount = (pen.converted if pen.level > 1 else pen.amount)(facts.amount, measure["unit"])
        fields.append(Field(measure["label"], amount, measure["noun"] + " is {value}."))
    return Fields(pen.say(words["case_heading"]), fields)


def _question(facts: Facts, pen: Pen, kinds: list[Words]) -> Question:
    start, end = kinds[0], kinds[-1]
    instructions = pen.say(
        pen.words["questions"][facts.asked],
        subject=_called(start, facts.subjects[0]),
        other=_called(start, facts.subjects[-1]),
        nouns=plural(start["noun"]),
        target=_called(end, facts.target),
        role=end["role"],
        which="which" if "heads" in end else "who",
    )
    if facts.asked in ("confirm", "same"):
        return pen.yes_no(instructions, **pen.words["described"][facts.asked])
    options = facts.subjects if facts.asked == "which" else _values(facts.tables[-1])
    return Choice(instructions=instructions, criteria=dict.fromkeys(options))
