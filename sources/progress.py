"""How long jobs tell their caller where they are, since logic never prints."""

from collections.abc import Callable

# (stage, done, total); a total of None means that it is not known.
Progress = Callable[[str, float, float | None], None]


def silent(stage: str, done: float, total: float | None) -> None:
    """The default: report to nobody."""
