"""Try a download again when the server is busy or briefly down."""

import logging
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

ATTEMPTS, FIRST_WAIT, LONGEST_WAIT = 5, 0.5, 30.0  # Waits are in seconds, and double.


def retrying(download: Callable[[], Result]) -> Result:
    """Only a 429 or a 5xx is tried again, so a server that cannot be reached still fails at once."""
    import stamina

    logging.getLogger("stamina").setLevel(logging.ERROR)
    waits = {"wait_initial": FIRST_WAIT, "wait_jitter": FIRST_WAIT, "wait_max": LONGEST_WAIT}
    return stamina.retry(on=_wait_after, attempts=ATTEMPTS, timeout=None, **waits)(download)()


def status_of(error: BaseException | None) -> int | None:
    """The HTTP status behind an error, which clients may have wrapped in one of their own."""
    return getattr(_response(error), "status_code", None)


def _response(error: BaseException | None) -> object:
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def _wait_after(error: Exception) -> bool | float:
    status = status_of(error) or 0
    if status != 429 and status < 500:
        return False
    asked = getattr(_response(error), "headers", {}).get("Retry-After", "")
    return min(float(asked), LONGEST_WAIT) if asked.isdigit() and int(asked) else True
