"""Requests that arrive while the model is busy are answered together. None waits for others to come."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from sources.record import Record

Result = TypeVar("Result")

MOST_WAITING = 1024
_QUESTIONS_AT_ONCE = 128


class Busy(Exception):
    pass


class Batcher(Generic[Result]):
    def __init__(self, answer: Callable[[Sequence[Record]], Iterable[Result]]) -> None:
        self._answer, self._thread = answer, ThreadPoolExecutor(1)
        self._waiting = deque[tuple[Record, asyncio.Future[Result]]]()
        self._working: asyncio.Task[None] | None = None

    async def ask(self, record: Record) -> Result:
        if len(self._waiting) >= MOST_WAITING:
            raise Busy
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((record, result))
        if self._working is None or self._working.done():
            self._working = asyncio.create_task(self._work())
        return await result

    async def _work(self) -> None:
        while self._waiting:
            batch, room = [], _QUESTIONS_AT_ONCE
            while self._waiting and room > 0:
                batch.append(self._waiting.popleft())
                room -= len(batch[-1][0].questions)
            await self._settle(batch)

    async def _settle(self, batch: list[tuple[Record, asyncio.Future[Result]]]) -> None:
        answers = self._thread.submit(lambda: list(self._answer([record for record, _ in batch])))
        try:
            for (_, result), answer in zip(batch, await asyncio.wrap_future(answers), strict=True):
                if not result.done():
                    result.set_result(answer)
        except Exception as error:
            if len(batch) > 1:  # One request's fault must not be its neighbours'.
                for each in batch:
                    await self._settle([each])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
