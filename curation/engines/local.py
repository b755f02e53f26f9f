"""Threads on this machine, for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

Result = TypeVar("Result")

_MOST_THREADS = 16  # One thread feeds them all, and each holds a few blocks in memory.
_PIECE = 1 << 14


class LocalEngine:
    gpus = 0

    def __init__(self, threads: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads = threads or min(cores, _MOST_THREADS)

    def map(
        self,
        function: Callable[..., Result],
        tasks: Iterable[Any],
        *shared: Any,
        gpus: int = 0,
        ordered: bool = False,
    ) -> Iterator[Result]:
        if self.threads == 1:
            yield from (function(task, *shared) for task in tasks)
            return
        running: list[Future[Result]] = []

        def collect() -> Result:
            future = running[0] if ordered else wait(running, return_when=FIRST_COMPLETED).done.pop()
            running.remove(future)
            return future.result()

        pool = ThreadPoolExecutor(self.threads)
        try:
            for task in tasks:
                running.append(pool.submit(function, task, *shared))
                if len(running) > 2 * self.threads:
                    yield collect()
            while running:
                yield collect()
        finally:
            pool.shutdown(cancel_futures=True)


def in_pieces(work: Callable[[int, int], object], count: int) -> None:
    """Call `work(start, end)` on pieces that cover `count` rows: on every core, if there is more than one piece."""
    engine = LocalEngine(None if count > _PIECE else 1)
    list(engine.map(lambda start: work(start, min(start + _PIECE, count)), range(0, count, _PIECE)))
