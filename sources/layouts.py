"""The ways in which one text is laid out as a state."""

from random import Random
from typing import Any

from sources.record import Content

_CHANNELS = ("email", "chat", "web form", "app")


def lay_out(text: str, noun: str, rng: Random, sent: bool) -> Content:
    """Plain text two times in three, else wrapped. Only what a person `sent` can be a ticket or a chat."""
    if rng.random() < 2 / 3:
        return text
    layouts: list[Content] = [{"document": text}, {noun: text}]
    if sent:
        layouts += [{"ticket": {"channel": rng.choice(_CHANNELS), "body": text}}, [{"role": "user", "content": text}]]
    return rng.choice(layouts)


def bare(state: Any) -> Any:
    """A state without such a wrapping, so that one text in two layouts is seen to be one text."""
    match state:
        case [only]:
            return bare(only)
        case {"channel": _, "body": only, **rest} | {"role": _, "content": only, **rest} if not rest:
            return bare(only)
        case dict() if len(state) == 1:
            return bare(*state.values())
    return state
