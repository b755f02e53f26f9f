"""One run's dealings with its teachers: the cache, the caps, the threads and the count of what was spent."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from curation.teachers.answers import Failed
from curation.teachers.cache import Cache
from curation.teachers.results import Usage
from curation.teachers.settings import Limits
from sources.errors import CurateError
from sources.io.offline import cache_folder
from sources.progress import Progress, silent

Item = TypeVar("Item")
Result = TypeVar("Result")

RESUME = "Nothing was written, but the replies so far are cached, so the same command goes on from here."
_BYTES_A_TOKEN = 3.5
_PROGRESS_EVERY = 0.2


class CapReached(CurateError):
    """The run needs more requests or tokens than it was allowed."""


class _Stopped(Exception):
    """Another thread has ended the run."""


@dataclass
class Bill:
    """One request's tokens. They start as estimates, and the server's own counts replace them."""

    input_tokens: int
    output_tokens: int


def estimate_tokens(text: str) -> int:
    return int(len(text.encode()) / _BYTES_A_TOKEN) + 1


class Session(ExitStack):
    """A context manager, which closes the cache and the teachers' connections."""

    def __init__(self, limits: Limits | None = None, progress: Progress = silent) -> None:
        super().__init__()
        self.limits, self.progress = limits or Limits(), progress
        self.usage = Usage(estimated=self.limits.dry_run)
        self.cache = Cache(Path(self.limits.cache) if self.limits.cache else cache_folder() / "teachers")
        self.callback(self.cache.close)
        self._accounts = threading.Condition()
        self._reserved = 0  # The most tokens that the requests in flight can cost.
        self._stopped = threading.Event()

    def recall(self, key: bytes) -> Any:
        """What the cache holds, or None if the teacher must be asked."""
        found = self.cache.get(key)
        if found is None or (isinstance(found, Failed) and self.limits.retry_failed):
            return None
        with self._accounts:
            self.usage.cached += 1
        return found

    def count_failure(self, reason: str) -> None:
        with self._accounts:
            self.usage.failed[reason] += 1

    def foresee(self, bill: Bill) -> None:
        """Count a request that a dry run leaves unsent."""
        with self._accounts:
            self.usage.requests += 1
            self._charge(bill)

    @contextmanager
    def spending(self, bill: Bill) -> Iterator[None]:
        """Admit one request, whose `bill` is the most that it can cost. The block corrects the bill."""
        most, usage, limits = bill.input_tokens + bill.output_tokens, self.usage, self.limits
        with self._accounts:
            while limits.max_tokens is not None and usage.tokens + self._reserved + most > limits.max_tokens:
                if not self._reserved:
                    raise CapReached(f"Stopped at the cap of {limits.max_tokens:,} tokens")
                self._accounts.wait()  # Those in flight may cost less than was set aside for them.
            if self._stopped.is_set():
                raise _Stopped
            if usage.requests == limits.max_requests:
                raise CapReached(f"Stopped at the cap of {limits.max_requests:,} requests")
            usage.requests += 1
            self._reserved += most
        try:
            yield
        finally:
            with self._accounts:
                self._reserved -= most
                self._charge(bill)
                self._accounts.notify_all()

    def sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise _Stopped

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], title: str) -> list[Result]:
        """Do `work` on many threads. An error ends it, once the replies that are already paid for are cached."""
        results: dict[int, Result] = {}
        places = iter(range(len(items)))
        errors: list[Exception] = []

        def serve() -> None:
            try:
                while not self._stopped.is_set() and (place := next(places, None)) is not None:
                    results[place] = work(items[place])
            except Exception as error:
                errors.append(error)
                self._stopped.set()

        pool = ThreadPoolExecutor(self.limits.concurrency)
        try:
            running = {pool.submit(serve) for _ in range(min(self.limits.concurrency, len(items)))}
            while running:
                running = wait(running, _PROGRESS_EVERY).not_done
                self.progress(title, len(results), len(items))
        except BaseException:
            self._stopped.set()
            raise
        finally:
            pool.shutdown(wait=False)
        if errors and isinstance(errors[0], CapReached):
            raise CapReached(f"{errors[0]}, with {len(results):,} of {len(items):,} done ({title.lower()}). {RESUME}")
        if errors:
            raise errors[0]
        return [results[place] for place in range(len(items))]

    def _charge(self, bill: Bill) -> None:
        self.usage.input_tokens += bill.input_tokens
        self.usage.output_tokens += bill.output_tokens
