"""Whether a reply follows its instructions. The solver checks the reply's own text."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cached_property

import msgspec

from generators.banks.subjects import Fillers
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short, asking, spelled
from generators.toolkit.vocabulary import Words
from sources.record import Choice

# How each layout is written, and a pattern that only a reply in that layout holds.
_LAYOUTS: dict[str, tuple[Callable[[list[str]], str], str]] = {
    "bullets": (lambda items: "\n".join(f"- {item}" for item in items), r"(?m)^- "),
    "numbers": (lambda items: "\n".join(f"{at}. {item}" for at, item in enumerate(items, 1)), r"(?m)^1\. "),
    "commas": (", ".join, r"\w, \w"),
    "json": (json.dumps, r'\A\[".*"\]\Z'),
    "semicolons": ("; ".join, "; "),
    "slashes": (" / ".join, " / "),
    "tags": (lambda items: "".join(f"<li>{item}</li>" for item in items), "(?i)<li>"),
}
_ASPECTS = (("layout", "opening", "closing", "kind"), ("layout", "opening", "kind", "count", "case", "without"))

# What is wanted of a reply, by aspect. It always has a kind and a count.
Brief = dict[str, str]


class Facts(msgspec.Struct):
    ask: str
    brief: Brief
    replies: list[str]
    names: list[str]


class Format(Short[Facts]):
    name, summary, facts = "format", "Whether a reply follows its instructions, and which of two does", Facts
    levels: Mapping[int, Level] = {
        0: Level("One rule: a layout, a first or last word, or the subject", weight=3, twins=False),
        1: Level("Rules on number, letter case and what to leave out", weight=2, twins=False),
        2: Level("Flourishes that make a wrong reply look good", weight=2, twins=False),
        3: Level("Three rules at once, and which one is broken", twins=False),
    }

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return {kind: {"kind": kind} for kind in self.words["kinds"]}

    def draw(self, scene: Scene) -> list[Facts]:
        kind, kinds = scene.domain["kind"], scene.words["kinds"]
        spare, *members = scene.shuffled(kinds[kind])
        side = self.held_out if kind in self.held_out["domain"] else self.trained
        choices = {
            "layout": list(_LAYOUTS),
            "opening": scene.words["markers"],
            "closing": scene.words["markers"],
            "case": ["upper", "lower"],
            "count": ["2", "3", "4"],
        }
        # For each aspect, what is wanted and what a wrong reply does.
        ways = {aspect: scene.sample(values, 2) for aspect, values in choices.items()}
        ways["kind"] = [kind, scene.pick([name for name in side["domain"] if name != kind])]
        ways["without"] = [spare, ""]
        aspects = scene.sample(_ASPECTS[bool(scene.level)], 3 if scene.level == 3 else 1)
        if len(aspects) > 1 and ways["layout"][0] == "json":  # Nothing may stand beside JSON.
            ways["layout"] = scene.sample([name for name in _LAYOUTS if name != "json"], 2)
        brief = {aspect: ways[aspect][0] for aspect in ("kind", "count", *aspects)}

        def reply(wrong: str = "") -> str:
            done = brief | ({wrong: ways[wrong][1]} if wrong else {})
            items = scene.sample(members if done["kind"] == kind else kinds[done["kind"]], int(done["count"]))
            if wrong == "without":
                items[scene.between(0, len(items) - 1)] = spare
            layout = done.get("layout") or scene.pick(("commas", "commas", "bullets", "numbers"))
            polished = scene.level >= 2 and "json" not in ways["layout"] and scene.chance()
            flourish = scene.pick(scene.words["flourishes"]) + "." if polished else ""
            lines = (done.get("opening"), _LAYOUTS[layout][0](items), flourish, done.get("closing"))
            text = "\n".join(filter(None, lines))
            return {"upper": text.upper(), "lower": text.lower()}.get(done.get("case", ""), text)

        ask = scene.pick(("follows", "better", "fault")[: 3 if scene.level == 3 else 2])
        if ask == "fault":
            return [Facts(ask, brief, [reply(wrong)], aspects) for wrong in scene.sample(["", *aspects], 2)]
        replies, names = [reply(), reply(aspects[0])], asking.pair_names(scene)
        return [Facts(ask, brief, order[: 1 + (ask == "better")], names) for order in (replies, replies[::-1])]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        faults = self.faults(facts.brief, facts.replies[0])
        return {"follows": not faults, "better": facts.names[bool(faults)], "fault": next(iter(faults), "nothing")}

    def faults(self, brief: Brief, reply: str) -> list[str]:
        """The aspects of the brief that the reply misses."""
        words = re.findall(r"[\w-]+", reply.lower())
        items = [item.strip() for item in re.split(r'</?li>|^- |^\d\. |[,;/"\n]', reply.lower(), flags=re.MULTILINE)]
        named = [self._kind_of[item] for item in items if item in self._kind_of]
        checks: dict[str, Callable[[str], object]] = {
            "kind": lambda kind: set(named) == {kind},
            "count": lambda count: len(named) == int(count),
            "layout": lambda layout: re.search(_LAYOUTS[layout][1], reply),
            "opening": lambda word: words[0] == word.lower(),
            "closing": lambda word: words[-1] == word.lower(),
            "case": lambda case: reply.isupper() if case == "upper" else reply.islower(),
            "without": lambda member: member.lower() not in items,
        }
        return [aspect for aspect, wanted in brief.items() if not checks[aspect](wanted)]

    @cached_property
    def _kind_of(self) -> dict[str, str]:
        return {member.lower(): kind for kind, members in self.words["kinds"].items() for member in members}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, brief = pen.words, dict(facts.brief)
        pen.slots = Fillers(pen.fork())
        count = int(brief.pop("count"))
        task = pen.say(words["tasks"], kind=brief.pop("kind"), count=pen.pick((count, spelled(count))))
        rules = [
            pen.say(
                words["rules"][aspect][wanted] if aspect in ("layout", "case") else words["rules"][aspect], word=wanted
            )
            for aspect, wanted in brief.items()
        ]
        parts = {"instruction": " ".join([task, *rules])}
        if facts.ask == "better":
            replies = dict(zip(facts.names, facts.replies, strict=True))
            state, better = asking.compare(pen, pen.say(words["which"]), parts, replies)
            return Draft(state, {"better": better})
        state = asking.arrange(pen, parts | {"reply": facts.replies[0]})
        if facts.ask == "follows":
            return Draft(state, {"follows": pen.yes_no(*words["follows"].values())})
        criteria = {aspect: pen.say(words["faults"][aspect]) for aspect in ("nothing", *facts.names)}
        return Draft(state, {"fault": Choice(instructions=pen.say(words["fault"]), criteria=criteria)})


FAMILY = Format()
