"""Try a download again when the server is busy or briefly down."""

from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

ATTEMPTS, FIRST_WAIT, LONGEST_WAIT = 5, 0.5, 30.0  # Waits are in seconds, and double.


def retrying(download: Callable[[], Result]) -> Result:
    """Only a 429 or a 5xx is tried again, so a server that cannot be reached still fails at once."""
    import tenacity

    def wait(state: tenacity.RetryCallState) -> float:
        response = _response(state.outcome.exception() if state.outcome else None)
        asked = getattr(response, "headers", {}).get("Retry-After", "")
        return min(
            max(FIRST_WAIT * 2 ** (state.attempt_number - 1), int(asked) if asked.isdecimal() else 0), LONGEST_WAIT
        )

    is_busy = tenacity.retry_if_exception(lambda error: (status := status_of(error) or 0) == 429 or status >= 500)
    return tenacity.Retrying(retry=is_busy, wait=wait, stop=tenacity.stop_after_attempt(ATTEMPTS), reraise=True)(
        download
    )


def status_of(error: BaseException | None) -> int | None:
    """The HTTP status behind an error, which clients may have wrapped in one of their own."""
    return getattr(_response(error), "status_code", None)


def _response(error: BaseException | None) -> object:
    while error is not None and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)
