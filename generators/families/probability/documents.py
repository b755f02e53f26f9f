"""Counts and base rates. Something is picked at random, and the target is the exact chance of each answer."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction
from math import comb, prod

import msgspec
from msgspec.structs import replace

from generators.toolkit import (
    EVERY_NOVELTY,
    Answer,
    Block,
    Draft,
    Generator,
    Level,
    Pen,
    Redraw,
    Rows,
    Scene,
    Text,
    lay_out,
    listing,
    plural,
)
from sources.record import Choice, Question, Score

_ASKED = {
    "log": ("outcome", "source", "exceeds"),
    "screening": ("outcome", "outcome", "exceeds", "band"),
    "two stage": ("outcome", "source", "exceeds", "band"),
}
_ANY = ("outcome", "source", "source", "exceeds", "band", "pair")
_BANDS = ((25, 50), (25, 75), (30, 60), (40, 70), (20, 50), (35, 65))
_BASE_RATES = {True: (1, 2, 3, 4, 5, 8, 10, 15, 20, 25, 30, 40, 50), False: (10, 20, 30, 40, 50, 60, 70, 75, 80)}
_MARGIN = 0.02  # No label hangs on less than this, so that rounding cannot excuse another.


class Tally(msgspec.Struct, frozen=True, omit_defaults=True):
    """So many things, of which `hits` had the outcome. In a screening they gave the signal, and a log lists ones."""

    source: str
    size: int
    hits: int
    minutes: int = 0  # After the cut-off, in a log.

    def __post_init__(self) -> None:
        if not 0 <= self.hits <= self.size:
            raise ValueError(f"{self.hits} out of {self.size} is not a possible count")


class Facts(msgspec.Struct, frozen=True):
    structure: str
    asked: str
    sources: list[str]
    tallies: list[Tally]
    removed: list[Tally]
    pool: list[str]  # The sources that are picked from, if not all of them.
    seen: bool  # The outcome, when the source is asked for. The signal, in a screening.
    bounds: tuple[int, int]  # Percentages.
    cutoff: datetime
    earlier: list[Tally]
    who: str
    company: str


class Probability(Generator[Facts]):
    facts = Facts
    novelties = EVERY_NOVELTY
    levels: Mapping[int, Level] = {
        1: Level("A document of counts, rates, a screening or a log", 2),
        2: Level("More sources, and stale figures", 1),
        3: Level("Time zones", 1),
    }
    filler = ("earlier", "who", "company")
    structures = ("counts", "rates", "screening", "removal", "log")
    held_out_structures = ("two stage",)

    def draw(self, scene: Scene) -> list[Facts]:
        asked = scene.pick(_ASKED.get(scene.structure, _ANY))
        sources = scene.sample(scene.domain["sources"], scene.between(2 + (scene.level > 1), 3 + (scene.level > 2)))
        whole = asked == "source" or scene.structure in ("log", "two stage")
        pool = [] if whole else sources[: scene.between(0, min(scene.level, 2))]
        earlier = [_tally(scene, source) for source in sources[: scene.between(0, scene.level - 1)]]
        facts = Facts(
            scene.structure, asked, sources, [], [], pool, scene.chance(0.75), scene.pick(_BANDS), scene.moment(),
            earlier, scene.person(), scene.company(scene.domain["trade"]),
        )  # fmt: skip
        answers = sources if asked == "source" else range(3) if asked in ("band", "pair") else (False, True)
        wanted = scene.sample(answers, 2)
        for _ in range(40):
            base = _filled(scene, facts)
            at = scene.between(0, len(pool or base.tallies) - 1)
            found = {}
            for _ in range(8):
                case = replace(base, tallies=_varied(scene, base, at))
                found[_clear_answer(case)] = case
                if all(answer in found for answer in wanted):
                    return [found[answer] for answer in wanted]
        raise Redraw

    def solve(self, facts: Facts) -> dict[str, Answer]:
        weights = _weights(facts)
        total = sum(weights.values())
        if facts.asked in ("outcome", "source", "pair"):
            return {facts.asked: {answer: Fraction(weight, total) for answer, weight in weights.items()}}
        passed = [100 * weights[True] > bound * total for bound in facts.bounds]
        return {"exceeds": passed[1], "band": sum(passed)}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, domain = pen.words, pen.domain
        pen.slots.update(who=facts.who, company=facts.company, things=plural(domain["thing"]))
        pen.slots["that"] = "who" if domain.get("people") else "that"
        pen.slots.update(period=pen.say(words["periods"]), day=pen.date(facts.cutoff))
        background = pen.say(words["log_background" if facts.structure == "log" else "background"])
        figures = [Text(pen.say(words["headings"]["background"]), [background]), *_figures(facts, pen)]
        notes = [pen.say(words["earlier"], **_row(pen, tally)) for tally in facts.earlier]
        if pen.chance(0.2 * pen.level):
            notes.append(pen.say(words["hunch"], colleague=pen.person(), guess=domain[pen.pick(("yes", "no"))]))
        if notes:
            figures.append(Text(pen.say(words["headings"]["notes"]), notes))
        blocks = [*figures, Text(pen.say(words["headings"]["pick"]), _pick(facts, pen))]
        return Draft(lay_out(pen, pen.say(words["title"]), blocks), {facts.asked: _question(facts, pen)})


def _weights(facts: Facts) -> dict[bool | str | int, int]:
    """How many equally likely ways lead to each answer."""
    if facts.structure == "screening":
        had, had_not = (tally.hits if facts.seen else tally.size - tally.hits for tally in facts.tallies)
        return {True: had, False: had_not}
    counts = {source: [0, 0] for source in facts.pool or [tally.source for tally in facts.tallies]}
    for sign, tallies in ((1, facts.tallies), (-1, facts.removed)):
        for tally in tallies:
            if tally.source in counts and tally.minutes >= 0:
                counts[tally.source][False] += sign * (tally.size - tally.hits)
                counts[tally.source][True] += sign * tally.hits
    if facts.structure == "two stage":
        common = prod(sum(pair) for pair in counts.values())
        counts = {source: [n * common // sum(pair) for n in pair] for source, pair in counts.items()}
    if facts.asked == "source":
        return {source: counts[source][facts.seen] if source in counts else 0 for source in facts.sources}
    misses, hits = map(sum, zip(*counts.values(), strict=True))
    if facts.asked == "pair":
        return {0: comb(misses, 2), 1: misses * hits, 2: comb(hits, 2)}
    return {True: hits, False: misses}


def _clear_answer(facts: Facts) -> bool | str | int | None:
    """The label, unless it is a close call."""
    weights = _weights(facts)
    total = sum(weights.values())
    if total < 3:
        return None
    if facts.asked in ("exceeds", "band"):
        leads = [weights[True] / total - bound / 100 for bound in facts.bounds]
        label = leads[1] > 0 if facts.asked == "exceeds" else sum(lead > 0 for lead in leads)
        return label if min(map(abs, leads)) >= _MARGIN else None
    best, second, *_ = sorted(weights, key=weights.__getitem__, reverse=True)
    return best if weights[best] - weights[second] >= 2 * _MARGIN * total else None


def _tally(scene: Scene, source: str) -> Tally:
    if scene.structure == "log":
        minutes = scene.between(5, 240, 5) * (1 if scene.chance(0.7) else -1)
        return Tally(source, 1, int(scene.chance()), minutes)
    if scene.structure == "rates":
        size = scene.between(20, 200 * scene.level, 20)
        return Tally(source, size, size * scene.between(1, 19) // 20)
    size = scene.between(8, 12 + 16 * scene.level)
    return Tally(source, size, scene.between(2, size - 2))


def _filled(scene: Scene, facts: Facts) -> Facts:
    if facts.structure == "screening":
        # The absence of a signal leaves room for doubt only if the signal is often missed.
        rates = (scene.between(*((60, 95) if facts.seen else (40, 70)), 5), scene.between(5, 30, 5))
        return replace(facts, tallies=_screened(scene.between(2000, 12000, 2000), 50, rates), earlier=[])
    if facts.structure == "log":
        entries = [_tally(scene, scene.pick(facts.sources)) for _ in range(5 + 2 * scene.level)]
        return replace(facts, tallies=entries, earlier=[])
    tallies = [_tally(scene, source) for source in facts.sources]
    removed = []
    for tally in scene.sample(tallies, min(scene.level, 2)) if facts.structure == "removal" else ():
        hits, misses = scene.between(2, tally.hits), scene.between(2, tally.size - tally.hits)
        removed.append(Tally(tally.source, *scene.pick(((hits, hits), (misses, 0), (hits + misses, hits)))))
    return replace(facts, tallies=tallies, removed=removed)


def _screened(size: int, percent: int, rates: tuple[int, ...]) -> list[Tally]:
    sizes = (size * percent // 100, size * (100 - percent) // 100)
    return [Tally(side, n, n * rate // 100) for side, n, rate in zip(("yes", "no"), sizes, rates, strict=True)]


def _varied(scene: Scene, facts: Facts, at: int) -> list[Tally]:
    """The same figures but for one line of them, or for the base rate of a screening."""
    tallies = facts.tallies
    if facts.structure == "screening":
        percent = scene.pick(_BASE_RATES[facts.seen])
        rates = tuple(100 * tally.hits // tally.size for tally in tallies)
        return _screened(sum(tally.size for tally in tallies), percent, rates)
    new = _tally(scene, scene.pick(facts.sources) if facts.structure == "log" else tallies[at].source)
    for gone in facts.removed:
        if gone.source == new.source:
            new = Tally(new.source, new.size + gone.size, new.hits + gone.hits)
    return [*tallies[:at], new, *tallies[at + 1 :]]


def _via(pen: Pen, sources: list[str]) -> str:
    return pen.domain["via"].format(listing(sources, "or"))


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:g}%"


def _row(pen: Pen, tally: Tally) -> dict[str, str]:
    numbers = {"size": tally.size, "hits": tally.hits, "misses": tally.size - tally.hits}
    row = {"source": tally.source, "via": _via(pen, [tally.source]), "rate": _percent(tally.hits, tally.size)}
    return row | {key: f"{number:,}" for key, number in numbers.items()}


def _figures(facts: Facts, pen: Pen) -> list[Block]:
    words, heading = pen.words, pen.say(pen.words["headings"]["figures"])
    if facts.structure == "screening":
        had, had_not = (_row(pen, tally) for tally in facts.tallies)
        size = sum(tally.size for tally in facts.tallies)
        slots = {f"yes_{key}": text for key, text in had.items()} | {f"no_{key}": text for key, text in had_not.items()}
        slots |= {"size": f"{size:,}", "base": _percent(facts.tallies[0].size, size)}
        slots["quiet"] = _percent(facts.tallies[1].size - facts.tallies[1].hits, facts.tallies[1].size)
        return [Text(heading, [pen.say(line, **slots) for line in words["screening"][pen.level - 1]["lines"]])]
    form = pen.pick(words["forms"].get(facts.structure, words["forms"]["counts"]))
    rows = [_row(pen, tally) for tally in pen.shuffled(facts.tallies)]
    if facts.structure == "log":
        # At the top level the log keeps the time of another zone than the cut-off's.
        start = facts.cutoff.astimezone(pen.zone()) if pen.level == 3 else facts.cutoff.replace(tzinfo=None)
        entries = sorted(facts.tallies, key=lambda entry: entry.minutes)
        results = [(entry, "yes" if n < entry.hits else "no") for entry in entries for n in range(entry.size)]
        rows = [
            _row(pen, entry)
            | {"number": str(number), "result": pen.domain[result]}
            | {"when": pen.moment(start + timedelta(minutes=entry.minutes))}
            for number, (entry, result) in enumerate(results, pen.between(100, 900))
        ]
    blocks: list[Block] = [Rows(heading, {k: pen.say(v) for k, v in form["columns"].items()}, rows, form["says"])]
    if facts.removed:
        gone = []
        for tally in facts.removed:
            wording = words["removed_mixed" if 0 < tally.hits < tally.size else "removed"]
            gone.append(pen.say(wording, result=pen.domain["yes" if tally.hits else "no"], **_row(pen, tally)))
        blocks.append(Text(pen.say(words["headings"]["removed"]), gone))
    return blocks


def _pick(facts: Facts, pen: Pen) -> list[str]:
    words, domain, number = pen.words["pick"], pen.domain, "two" if facts.asked == "pair" else "one"
    if facts.structure == "screening":
        return [pen.say(words["screening"], seen=domain["signal" if facts.seen else "no_signal"])]
    cutoff = pen.moment(facts.cutoff if pen.level == 3 else facts.cutoff.replace(tzinfo=None))
    scope = "log" if facts.structure == "log" else "some" if facts.pool else "all"
    among = pen.say(words["among"][scope], via=_via(pen, facts.pool or facts.sources), when=cutoff)
    lines = [pen.say(words["two stage" if facts.structure == "two stage" else number], among=among)]
    if facts.removed:
        lines.append(pen.say(words["without_removed"]))
    if facts.asked == "source":
        lines.append(pen.say(words["seen"], seen=domain["yes" if facts.seen else "no"]))
    return lines


def _question(facts: Facts, pen: Pen) -> Question:
    low, high = facts.bounds
    instructions = pen.say(pen.words["questions"][facts.asked], high=high)
    if facts.asked == "source":
        described = pen.chance()
        criteria = {
            source: pen.say("The {thing} {via}.", via=_via(pen, [source])) if described else None
            for source in facts.sources
        }
        return Choice(instructions=instructions, criteria=criteria)
    if facts.asked in ("band", "pair"):
        levels = pen.pick(pen.words["levels"][facts.asked])
        return Score(instructions=instructions, criteria=[pen.say(level, low=low, high=high) for level in levels])
    return pen.yes_no(instructions, **pen.words["described"][facts.asked])
