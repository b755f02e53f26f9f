"""A family says what a document holds, as blocks. This module sets them as prose, a list, a table and so on."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from generators.toolkit.grammar import capital
from generators.toolkit.pen import Pen, Wording
from generators.toolkit.vocabulary import common
from sources.family import stable_hash
from sources.record import Content


class Text(NamedTuple):
    """Sentences that run on as a paragraph, or stand as the points of a list. A `lead` ends in a colon."""

    heading: str
    sentences: Sequence[str]
    lead: str = ""
    points: Sequence[str] = ()  # Phrases under the lead. They are lettered in running text.


class Field(NamedTuple):
    """A label and a value for a form, and the wording, with a `{value}` slot, that says as much in running text."""

    label: str
    value: str
    wording: Wording


class Fields(NamedTuple):
    heading: str
    fields: Sequence[Field]


class Rows(NamedTuple):
    """Things of one kind. `columns` maps each key of a row to its header, and `wording` has those keys as slots."""

    heading: str
    columns: Mapping[str, str]
    rows: Sequence[Mapping[str, str]]
    wording: Wording


class Message(NamedTuple):
    sender: str
    text: str
    when: str = ""


class Messages(NamedTuple):
    """What people said. Every layout keeps the sender and the time with the words."""

    heading: str
    messages: Sequence[Message]


Block = Text | Fields | Rows | Messages


def lay_out(pen: Pen, title: str, blocks: Sequence[Block]) -> Content:
    """The document in the pen's layout. Each block needs a heading of its own."""
    return _LAYOUTS[pen.layout](pen, title, blocks)


def _prose(pen: Pen, title: str, blocks: Sequence[Block]) -> str:
    style = pen.pick(("{}\n{}", "{}. {}", "## {}\n\n{}"))
    return "\n\n".join([title, *(style.format(block.heading, _running(pen, block)) for block in blocks)])


def _list(pen: Pen, title: str, blocks: Sequence[Block]) -> str:
    bullet, heading = pen.pick("-*•"), pen.pick(("{}:", "{}", "### {}"))
    return "\n\n".join([title, *(f"{heading.format(b.heading)}\n{_bulleted(b, bullet)}" for b in blocks)])


def _table(pen: Pen, title: str, blocks: Sequence[Block]) -> str:
    header, heading = pen.pick(common()["table_headers"]), pen.pick(("**{}**", "## {}", "{}"))
    parts = [title]
    for block in blocks:
        if isinstance(block, Fields):
            body = _grid(header, [field[:2] for field in block.fields])
        elif isinstance(block, Rows):
            body = _grid(list(block.columns.values()), [[row[key] for key in block.columns] for row in block.rows])
        else:
            body = _bulleted(block, "-") if isinstance(block, Text) and block.points else _running(pen, block)
        parts.append(f"{heading.format(block.heading)}\n{body}")
    return "\n\n".join(parts)


def _thread(pen: Pen, title: str, blocks: Sequence[Block]) -> str:
    words = common()["thread"]
    asker, *others = pen.sample(common()["colleagues"], 3)
    minute, style = pen.between(8 * 60, 16 * 60), pen.pick(("[{0}] {1}: {2}", "{1} ({0}): {2}", "{1}, {0}\n{2}\n"))
    heading, prompt_at, closes = pen.pick(words["headings"]), pen.between(1, 4), pen.chance(0.3)
    posts = [(asker, pen.say(words["opening"], helper=others[0]))]
    for index, block in enumerate(blocks):
        if index == prompt_at:
            posts.append((asker, pen.say(words["prompt"])))
        # In a long thread, later parts are posted without remark.
        lead = pen.say(words["next" if index else "first"], asker=asker) if index < 3 else ""
        posts.append((others[index % 2], f"{lead}\n{heading.format(block.heading)}{_running(pen, block)}".lstrip()))
    if closes:
        posts.append((asker, pen.say(words["closing"])))
    lines = [pen.say(words["title"], title=title), ""]
    for sender, text in posts:
        minute += pen.between(1, 9)
        lines.append(style.format(f"{minute // 60:02}:{minute % 60:02}", sender, text))
    return "\n".join(lines).rstrip()


def _email(pen: Pen, title: str, blocks: Sequence[Block]) -> str:
    words = common()["email"]
    sender, reader = pen.sample(common()["colleagues"], 2)
    top = pen.say(words["top"], sender=sender, reader=reader, title=title)
    bottom = pen.say(words["bottom"], sender=sender)
    return "\n\n".join([top, *(f"{block.heading}: {_running(pen, block)}" for block in blocks), bottom])


def _json(pen: Pen, title: str, blocks: Sequence[Block]) -> dict[str, Any]:
    document: dict[str, Any] = {pen.pick(("title", "subject", "document")): title}
    for block in blocks:
        body: Any
        if isinstance(block, Fields):
            body = {_key(field.label): field.value for field in block.fields}
        elif isinstance(block, Rows):
            body = [{_key(header): row[key] for key, header in block.columns.items()} for row in block.rows]
        elif isinstance(block, Messages):
            body = [{"from": m.sender, **({"sent": m.when} if m.when else {}), "text": m.text} for m in block.messages]
        else:
            body = [{block.lead.rstrip(":"): list(block.points)}] if block.points else []
            body = body + list(block.sentences)
            body = body[0] if len(body) == 1 else body
        if document.setdefault(_key(block.heading), body) is not body:
            raise ValueError(f"two parts of one document are called {block.heading!r}")
    return document


def _running(pen: Pen, block: Block) -> str:
    if isinstance(block, Fields):
        turn = pen.random()
        return " ".join([capital(pen.say(_wording(pen, field, turn), value=field.value)) for field in block.fields])
    if isinstance(block, Rows):
        return " ".join([capital(pen.say(block.wording, **row)) for row in block.rows])
    if isinstance(block, Messages):
        return "\n".join([f'{_signed(message)}: "{message.text}"' for message in block.messages])
    if not block.points:
        return " ".join(block.sentences)
    points = "; ".join([f"({chr(ord('a') + index)}) {point}" for index, point in enumerate(block.points)])
    return " ".join([f"{block.lead} {points}.", *block.sentences])


def _wording(pen: Pen, field: Field, turn: float) -> str:
    """Chosen by label and not in sequence, so that a twin that lacks one field words the others alike."""
    if isinstance(field.wording, str):
        return field.wording
    usable = pen.usable(field.wording)
    return usable[stable_hash(turn, field.label) % len(usable)]


def _bulleted(block: Block, bullet: str) -> str:
    if isinstance(block, Fields):
        lines = [f"{field.label}: {field.value}" for field in block.fields]
    elif isinstance(block, Rows):
        lines = ["; ".join([f"{header}: {row[key]}" for key, header in block.columns.items()]) for row in block.rows]
    elif isinstance(block, Messages):
        lines = [f"{_signed(message)}: {message.text}" for message in block.messages]
    elif block.points:
        return "\n".join([block.lead, *(f"{bullet} {point}" for point in block.points), *block.sentences])
    else:
        lines = list(block.sentences)
    return "\n".join([f"{bullet} {line}" for line in lines])


def _grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join([f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)])


def _signed(message: Message) -> str:
    return f"{message.sender}, {message.when}" if message.when else message.sender


@lru_cache(maxsize=4096)
def _key(label: str) -> str:
    return re.sub(r"\W+", "_", label.lower().replace("'", "")).strip("_")


_LAYOUTS: dict[str, Callable[[Pen, str, Sequence[Block]], Content]] = {
    "prose": _prose, "list": _list, "table": _table, "thread": _thread, "json": _json, "email": _email,
}  # fmt: skip
LAYOUTS = tuple(_LAYOUTS)
