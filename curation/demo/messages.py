"""Short messages in the routing family's words. A small torso learns these in seconds, and the skill families not."""

from generators.families.routing import DOCUMENTS as ROUTING
from generators.toolkit import Pen
from sources.record import Choice, Noul, Question, Record


def message(seed: int) -> Record:
    words = ROUTING.words
    domains, phrases = list(words["domains"].values()), words["message"]
    pen = Pen(seed, words, domains[seed % len(domains)], "prose", 1)
    topics = pen.sample(pen.domain["topics"], 4)
    topic, repeat, channel = pen.pick(topics), pen.chance(), pen.pick(list(words["channels"]))
    request = pen.pick(pen.domain["topics"][topic]["asks"])
    parts = request, phrases["repeat" if repeat else "first_time"], phrases["wants"][channel]
    questions: dict[str, Question] = {
        "topic": Choice(instructions="What is the message about?", criteria=dict.fromkeys(topics), label=topic),
        "repeat": Noul(instructions="Has the sender asked for this before?", label=repeat),
        "channel": Choice(instructions="How should we reply?", criteria=dict(words["channels"]), label=channel),
    }
    # Grouped by request, so that the probes are scored on requests that they have not seen.
    return Record(" ".join(map(pen.say, parts)), questions, {"group_id": request})
