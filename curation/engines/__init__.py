"""Where tasks run: on this machine's threads, or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal, Protocol, TypeVar

from curation.engines.local import LocalEngine
from sources.errors import CurateError

EngineName = Literal["local", "ray"]
Result = TypeVar("Result")


class Engine(Protocol):
    @property
    def gpus(self) -> int:
        """How many GPUs the engine can hand out, one to a task."""

    def map(
        self,
        function: Callable[..., Result],
        tasks: Iterable[Any],
        *shared: Any,
        gpus: int = 0,
        ordered: bool = False,
    ) -> Iterator[Result]:
        """Yield `function(task, *shared)` for each task, as each finishes or else in order.

        Tasks are drawn only as there is room. A task may run twice, if its worker dies. Its exceptions come back.
        """


def open_engine(name: str, threads: int | None = None) -> AbstractContextManager[Engine]:
    """`threads` is for the local engine: by default one a core, and 1 runs each task in the calling thread."""
    if name == "local":
        return nullcontext(LocalEngine(threads))
    if name == "ray":
        from curation.engines.cluster import connect

        return connect()
    raise CurateError(f"There is no engine {name!r}. Choose local or ray.")
