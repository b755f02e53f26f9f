"""What every teacher behind a URL shares: choosing its model, the cache, retries, and knowing when to give up."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import tenacity

from curation.teachers import answers
from curation.teachers.answers import Case, Failed, Reading
from curation.teachers.cache import cache_key
from curation.teachers.connection import Connection, Fault, NotFound
from curation.teachers.session import RESUME, Bill, Item, Result, Session
from curation.teachers.settings import Teacher
from sources.errors import CurateError

ATTEMPTS = 8  # For a request that fails on the way or on the server. The waits add up to about half a minute.
BACKOFF = tenacity.wait_exponential(multiplier=0.25, max=30) + tenacity.wait_random(0, 0.25)
READ_TRIES = 6  # For a question whose replies are unusable. Such a reply is short, and a lost row is dear.
_LONGEST_WAIT = 600  # Seconds of Retry-After that are worth waiting for.
_SLOW_ATTEMPTS = 3  # For a request that times out, or a server that has never answered.
_HOPELESS = 16  # So many requests that fail for good, with none that succeeds, end the run.
_PASSING = (answers.BUSY, answers.SERVER_ERROR, answers.TIMED_OUT, answers.UNREACHABLE)


class Model(NamedTuple):
    name: str
    edition: str = ""  # Tells apart the models that a server has offered under one name.


class Server(ABC):
    def __init__(self, teacher: Teacher, url: str, session: Session) -> None:
        self._session = session
        self._connection = Connection(teacher, url, session.limits)
        session.callback(self._connection.http.close)
        self._lock = threading.Lock()
        self._asking: WeakValueDictionary[bytes, Any] = WeakValueDictionary()
        self._is_reachable = self._is_of_use = False
        self._failures: list[tuple[bytes, Fault]] = []  # Since the last success.
        self._model = Model(teacher.model) if teacher.model else self._only_model()

    @property
    def name(self) -> str:
        return self._model.name

    @abstractmethod
    def _models(self) -> list[Model]:
        """What the server says that it offers."""

    @abstractmethod
    def _orders(self, case: Case) -> list[list[str]]:
        """The orders in which to show the options."""

    @abstractmethod
    def _read_once(self, case: Case, order: list[str]) -> dict[str, float] | Failed:
        """The probability of each option, when they are shown in this order."""

    def read(self, cases: Sequence[Case], title: str) -> list[Reading | Failed]:
        return self._map(self._read, cases, title)

    def _read(self, case: Case) -> Reading | Failed:
        readings, failed = [], None
        for order in self._orders(case):
            given = self._read_once(case, order)
            if not isinstance(given, Failed):
                readings.append(Reading({key: given[key] for key in case.question.keys}))
            elif (failed := given).reason != answers.NOT_ASKED:
                break
        return failed or Reading.mean(readings)

    def _map(self, work: Callable[[Item], Result], items: Sequence[Item], title: str) -> list[Result]:
        results = self._session.map(work, items, title)
        if self._failures and not self._is_of_use:
            raise self._hopeless()
        return results

    def _ask(self, request: object, expected: Bill, send: Callable[[Fault | None], Any], tries: int) -> Any:
        """The answer from the cache or the server, or `Failed`. `send` is told what was wrong with its last try."""
        key = cache_key(self._connection.url, self._model, request)
        with self._lock:
            turn = self._asking.setdefault(key, threading.Lock())
        with turn:  # A second row that asks the same waits for the first one's answer.
            answer = self._session.recall(key)
            if answer is None and self._session.limits.dry_run:
                self._session.foresee(expected)
                return Failed(answers.NOT_ASKED)
            if answer is None:
                return self._settle(key, self._insist(send, tries))
            if not isinstance(answer, Failed):
                self._succeeded()
            return answer

    @contextmanager
    def _spending(self, bill: Bill) -> Iterator[None]:
        with self._session.spending(bill):
            try:
                yield
            except Fault as fault:
                if fault.status or fault.reason == answers.UNREACHABLE:  # The model did no work.
                    bill.input_tokens = bill.output_tokens = 0
                raise

    def _insist(self, send: Callable[[Fault | None], Any], tries: int) -> Any:
        """An answer, or the last `Fault`."""
        last = None
        for _ in range(tries):
            try:
                return self._retrying()(partial(self._counting_faults, send, last))
            except Fault as fault:
                last = fault
                if fault.reason not in (answers.MALFORMED, answers.CUT_OFF):
                    break
        return last

    def _counting_faults(self, send: Callable[[Fault | None], Any], last: Fault | None) -> Any:
        try:
            return send(last)
        except Fault as fault:
            self._session.count_failure(fault.reason)
            raise

    def _retrying(self) -> tenacity.Retrying:
        def fault_of(state: Any) -> Fault:
            return state.outcome.exception()

        def is_spent(state: tenacity.RetryCallState) -> bool:
            fault = fault_of(state)
            is_slow = fault.reason == answers.TIMED_OUT or (not fault.status and not self._is_reachable)
            attempts = _SLOW_ATTEMPTS if is_slow else ATTEMPTS
            return state.attempt_number >= attempts or (fault.retry_after or 0) > _LONGEST_WAIT

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, Fault) and error.reason in _PASSING),
            wait=lambda state: max(fault_of(state).retry_after or 0, BACKOFF(state)),
            stop=is_spent,
            sleep=self._session.sleep,
            reraise=True,
        )

    def _settle(self, key: bytes, outcome: Any) -> Any:
        if not isinstance(outcome, Fault):
            self._session.cache.put(key, outcome)
            self._is_reachable = True
            self._succeeded()
            return outcome
        if outcome.reason in (answers.BUSY, answers.UNREACHABLE):  # No row is to blame, so none is set aside.
            wait = f" It asks for a wait of {outcome.retry_after:,.0f} seconds." if outcome.retry_after else ""
            raise CurateError(f"Gave up on {self._connection.url}: {outcome}.{wait} {RESUME}")
        with self._lock:
            if self._is_of_use and outcome.reason not in _PASSING:
                self._session.cache.put(key, Failed(outcome.reason))
            else:
                self._failures.append((key, outcome))
                if len(self._failures) >= _HOPELESS:
                    raise self._hopeless()
        return Failed(outcome.reason)

    def _succeeded(self) -> None:
        # Failures are cached only now: a server that fails every request is set up wrongly, and will be mended.
        with self._lock:
            self._is_of_use = True
            for key, fault in self._failures:
                if fault.reason not in _PASSING:
                    self._session.cache.put(key, Failed(fault.reason))
            self._failures.clear()

    def _hopeless(self) -> CurateError:
        return CurateError(
            f"{self.name} at {self._connection.url} gave no usable reply to {len(self._failures):,} requests in a row. "
            f"In the last, {self._failures[-1][1]}. {RESUME}"
        )

    def _only_model(self) -> Model:
        """The model that the server offers now, or if it cannot be reached, the one that it last offered."""
        url, cache = self._connection.url, self._session.cache
        remembered = cache.get(cache_key(url))
        try:
            offered = self._retrying()(self._models)
        except Fault as fault:
            if fault.reason == answers.UNREACHABLE and remembered:
                return Model(*remembered)
            if fault.reason in _PASSING:
                raise CurateError(f"Gave up on {url}: {fault}. Check the address, and that the server is up.") from None
            offered = []
        except NotFound:
            offered = []
        if len(offered) != 1:
            names = ", ".join(sorted(model.name for model in offered))[:300]
            fault_text = f"offers {len(offered)} models ({names})" if offered else "lists no models"
            raise CurateError(f"{url} {fault_text}. Check the address, and name one with --teacher-model.")
        cache.put(cache_key(url), offered[0])
        return offered[0]
