"""The way to one server: its address, its key, and what its errors mean."""

import os
import re
import time
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import urlsplit

import httpx2
import msgspec

from curation.teachers import answers
from curation.teachers.settings import Limits, Teacher
from sources.errors import CurateError

# A service's usual key goes only where that service's own library would send it.
_SERVICES = (
    ("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com"),
    ("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "https://api.typesafe.ai"),
)
_PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-type", "content-length", "user-agent"}
_CONNECT_TIMEOUT = 10
_SHORTEST_SECRET = 8  # A stand-in such as "x" or "EMPTY" is no secret, and would match innocent text.
_LONGEST_QUOTE = 300

_TOO_LONG = re.compile(r"context.(length|size|window)|too (long|many tokens)|maximum.{0,20}length", re.I)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged", re.I)
_NO_MODEL = re.compile(
    r"(unknown|invalid|no such|not a valid) model|model.{0,200}(not.found|not exist|not available)|pinned to", re.I
)


class Fault(Exception):
    """One request went wrong. `said` is the server's own account of it."""

    def __init__(self, reason: str, said: str = "", status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.reason, self.said, self.status, self.retry_after = reason, said, status, retry_after

    def __str__(self) -> str:
        return f"{self.reason} ({self.said[:_LONGEST_QUOTE]!r})" if self.said else self.reason


class NotFound(CurateError):
    """The server has nothing at this address."""


class Connection:
    def __init__(self, teacher: Teacher, url: str, limits: Limits) -> None:
        self.url = url
        parts = urlsplit(url)
        usual = (key for key, base, default in _SERVICES if _origin(os.environ.get(base) or default) == _origin(url))
        self._usual_key_env = next(usual, None)
        self._key_env = teacher.key_env or self._usual_key_env
        self._key = os.environ.get(self._key_env or "", "").strip()
        # The name is not quoted, since people pass the key itself here by mistake.
        if teacher.key_env and not self._key and not limits.dry_run and limits.max_requests != 0:
            raise CurateError("The environment variable that --key-env names is not set. Give a name, not a key.")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise CurateError(f"${self._key_env} holds a space or a character that no key has. Set it again.")
        is_local = bool(re.fullmatch(r"localhost|::1|0\.0\.0\.0|127(\.\d+){3}", parts.hostname or ""))
        self.http = httpx2.Client(
            timeout=httpx2.Timeout(limits.timeout, connect=min(limits.timeout, _CONNECT_TIMEOUT)),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=limits.concurrency),
            follow_redirects=False,  # Rows go only where the user sent them.
            trust_env=not is_local,  # Nor through a proxy, on their way to this machine.
            event_hooks={"request": [self._sign]},
        )

    def _sign(self, request: httpx2.Request) -> None:
        # The OpenAI library adds account headers from the environment, whichever server it talks to.
        is_meant = self._usual_key_env == "OPENAI_API_KEY"
        for name in list(request.headers):
            if name == "authorization" or not (is_meant or name in _PLAIN_HEADERS):
                del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def broken(self, cause: BaseException | None) -> Fault:
        """The fault of a request that brought no whole response."""
        if isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout):
            return Fault(answers.TIMED_OUT)
        return Fault(answers.UNREACHABLE, self.without_key(str(cause or "")))

    def fault(self, status: int, body: object, headers: httpx2.Headers) -> Fault | CurateError:
        """What an HTTP error means: a `Fault` of one request, or an error that no other request would escape."""
        said = self.without_key(" ".join(_message(body).split()))
        quoted = f"{self.url} answered {status}" + (f" ({said[:_LONGEST_QUOTE]!r})." if said else ".")
        if status == 402 or (status == 429 and "insufficient_quota" in str(body)):
            return CurateError(f"{quoted} The account is out of credit.")
        if status in (409, 429, 502, 503, 529):
            return Fault(answers.BUSY, said, status, _retry_after(headers))
        if status == 413 or _TOO_LONG.search(said):
            return Fault(answers.TOO_LONG, said, status)
        if _FILTERED.search(said):
            return Fault(answers.REFUSED, said, status)
        if status == 401 or (status == 403 and "logprobs" not in said):  # Such a reply may quote part of the key.
            fault = f"did not accept the key in ${self._key_env}" if self._key else "wants a key"
            return CurateError(
                f"{self.url} {fault} ({status}). Put its key in an environment variable, and name that with --key-env."
            )
        if _NO_MODEL.search(said):
            return CurateError(f"{quoted} Check the model's name.")
        if status in (404, 405, 410, 501) or status < 400:
            return NotFound(f"{quoted} Check the model's name and the address, which most often ends in /v1.")
        if status == 408 or status >= 500:
            return Fault(answers.SERVER_ERROR, said, status, _retry_after(headers))
        return Fault(answers.NOT_ACCEPTED, said, status)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc


def _message(body: object) -> str:
    """The words of an error's body. A validation error also repeats the request, which is left out."""
    if isinstance(body, list):
        return "; ".join(map(_message, body))
    if isinstance(body, dict):
        return " ".join(_message(body[key]) for key in ("error", "detail", "loc", "message", "msg") if body.get(key))
    return body if isinstance(body, str) else ""


def _retry_after(headers: httpx2.Headers) -> float | None:
    stated = headers.get("retry-after", "")
    try:
        return max(0.0, msgspec.convert(stated, float, strict=False))
    except msgspec.ValidationError:
        date = parsedate_tz(stated)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
