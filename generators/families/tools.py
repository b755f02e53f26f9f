"""Whether a tool can serve a request, and which one can."""

from collections.abc import Mapping
from functools import cached_property

import msgspec

from generators.banks import bank
from generators.banks.subjects import Fillers
from generators.toolkit import Answer, Draft, Level, Pen, Scene, Short, asking, capital, plural
from generators.toolkit.vocabulary import Words
from sources.record import Choice, Content

_ASKS = ("fits", "fits", "fits", "fits", "which", "intent", "intent", "any")


class Facts(msgspec.Struct):
    ask: str
    needed: str  # The tool that the request was written for.
    offered: list[str]
    none: str  # The name of the option for no tool, if there is one.
    dropped: str  # The tool for a request that the user takes back, if any.


class Tools(Short[Facts]):
    name, summary, facts = "tools", "Whether a tool can serve a request, and which one can", Facts
    levels: Mapping[int, Level] = {
        0: Level("The wrong tools are about something else", weight=3, twins=False),
        1: Level("Tools have parameters, and come in lists", weight=3, twins=False),
        2: Level("The wrong tools are on the same subject", weight=3, twins=False),
        3: Level("The user takes back an earlier request", weight=0.5, twins=False),
    }

    @cached_property
    def domains(self) -> Mapping[str, Words]:
        return bank("services")

    @cached_property
    def tools(self) -> dict[str, Words]:
        return {tool["name"]: tool | {"of": name} for name, each in self.domains.items() for tool in each["tools"]}

    def draw(self, scene: Scene) -> list[Facts]:
        ask = scene.pick(_ASKS if scene.level else _ASKS[:-1])
        own = scene.shuffled(tool["name"] for tool in scene.domain["tools"])
        # Other services come from the same side of the split, so that train never shows a held-out tool.
        service = self.tools[own[0]]["of"]
        side = self.held_out if service in self.held_out["domain"] else self.trained
        near = {service, *(name for names in scene.words["neighbours"] if service in names for name in names)}
        services = scene.sample([name for name in side["domain"] if name not in near], 5)
        far = [scene.pick(self.domains[name]["tools"])["name"] for name in services]
        first, second, *rest = own + far if scene.level >= 2 else own[:1] + far
        size = 1 if ask == "fits" else scene.between(2, 3 if ask == "any" else 5)
        none = scene.pick(scene.words["none_names"]) if scene.chance({"which": 0.4, "intent": 0.8}.get(ask, 0)) else ""
        # Every option is as likely as any other, "none" included.
        unserved = ask in ("fits", "any") or (none and scene.chance(2 / (size + 1)))
        offered = scene.shuffled([first, *(rest if unserved else [second, *rest])][:size])
        pairs = ((first, second), (second, first))
        return [Facts(ask, needed, offered, none, other if scene.level == 3 else "") for needed, other in pairs]

    def solve(self, facts: Facts) -> dict[str, Answer]:
        served = facts.needed in facts.offered
        return {facts.ask: served if facts.ask in ("fits", "any") else facts.needed if served else facts.none}

    def write(self, facts: Facts, pen: Pen) -> Draft:
        words, request = pen.words, self._request(facts, pen.fork())
        tools = [self.tools[name] for name in facts.offered]
        if facts.ask in ("which", "intent"):
            wording = pen.wording(words["describe" if facts.ask == "which" else "intents"])
            bare = facts.ask == "intent" and pen.chance(0.4)
            criteria = {tool["name"]: None if bare else _described(pen, tool, wording) for tool in tools}
            if facts.none:
                criteria[facts.none] = None if bare else pen.say(words["none_means"])
            state = asking.arrange(pen, {"request": request}) if pen.chance(0.25) else request
            return Draft(state, {facts.ask: Choice(instructions=pen.say(words[facts.ask]["ask"]), criteria=criteria)})
        ask, yes, no = words[facts.ask].values()
        if facts.ask == "fits" and pen.chance(0.35):
            named = _shown(pen, tools, pen.pick(("line", "signature") if pen.level else ("line",)))[0]
            return Draft(
                request, {"fits": pen.yes_no(words["named"]["ask"], yes, no, tool=f"{named}".rstrip(".") + ".")}
            )
        style = pen.pick(("line", "object", "signature", "parameters", "schema")[: 5 if pen.level else 2])
        shown = _shown(pen, tools, style)
        listed = "\n".join(f"- {each}" for each in shown) if isinstance(shown[0], str) else shown
        parts = [("request", request), ("tool", shown[0]) if facts.ask == "fits" else ("tools", listed)]
        return Draft(asking.arrange(pen, dict(pen.shuffled(parts))), {facts.ask: pen.yes_no(ask, yes, no)})

    def _request(self, facts: Facts, pen: Pen) -> str:
        pen.slots = Fillers(pen.fork())
        request = pen.say(self.tools[facts.needed]["requests"])
        if facts.dropped:
            request = f"{pen.say(pen.words['set_aside'], old=pen.say(self.tools[facts.dropped]['requests']))} {request}"
        return pen.voice(pen.say(pen.words["messages"], request=request))


def _described(pen: Pen, tool: Words, wording: str) -> str:
    verb, _, rest = tool["does"].partition(" ")
    return pen.say(wording, does=tool["does"], doing=f"{plural(verb)} {rest}")


def _shown(pen: Pen, tools: list[Words], style: str) -> list[Content]:
    wording, naming = pen.wording(pen.words["describe"]), pen.pick(("plain", "plain", "dotted", "camel"))
    shown: list[Content] = []
    for tool in tools:
        head, *tail = tool["name"].split("_")
        names = {"dotted": f"{tool['of']}.{tool['name']}", "camel": head + "".join(map(capital, tail))}
        name, about, takes = names.get(naming, tool["name"]), _described(pen, tool, wording), tool["takes"]
        types = {each: {"type": "number" if each in pen.words["numeric"] else "string"} for each in takes}
        schema = {"type": "object", "properties": types, "required": takes[:2]}
        forms: dict[str, Content] = {
            "line": f"{name}: {about}",
            "signature": f"{name}({', '.join(takes)}) - {about}",
            "object": {"name": name, "description": about},
            "parameters": {"name": name, "description": about, "parameters": takes},
            "schema": {"name": name, "description": about, "parameters": schema},
        }
        shown.append(forms[style])
    return shown


FAMILY = Tools()
