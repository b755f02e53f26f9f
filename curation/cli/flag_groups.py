"""Flags that several commands take together, and that reach each command as one object."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., None]


def flag_group(parameter: str, make: Callable[..., Any]) -> Callable[[Command], Command]:
    """A decorator. Typer sees the parameters of `make` in place of the command's `parameter`, which gets its result."""
    flags = inspect.signature(make).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**options: Any) -> None:
            made = make(**{name: options.pop(name) for name in flags})
            command(**options, **{parameter: made})

        own = [each for each in inspect.signature(command).parameters.values() if each.name != parameter]
        shown = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in (*own, *flags.values())]
        run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in shown}
        return run

    return decorate
