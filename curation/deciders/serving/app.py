"""The HTTP side of the System One API."""

import hmac
import sys
from collections.abc import Awaitable, Callable
from io import BytesIO
from typing import Any
from uuid import uuid4

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from curation.deciders.deciding import Model
from curation.deciders.serving import protocol
from curation.deciders.serving.batching import Batcher, Busy
from sources.errors import CurateError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MOST_BYTES = 1 << 20
_TOO_LARGE = f"A request takes at most {MOST_BYTES:,} bytes."


def make_app(model: Model, about: dict[str, str], key: str | None = None) -> Starlette:
    """`about` is the model's entry in /v1/models."""
    batcher = Batcher(model.answer)

    async def system_one(request: Request) -> Any:
        body = await _body(request)
        try:
            content = msgspec.json.decode(body)
        except (ValueError, RecursionError) as fault:
            raise HTTPException(400, f"The body is not valid JSON: {fault}") from None
        try:
            record = protocol.as_record(content)
        except ValueError as fault:
            raise HTTPException(422, f"The request is not valid: {fault}") from None
        try:
            return protocol.reply(about["name"], record, *await batcher.ask(record))
        except Busy:
            raise HTTPException(503, "Too many requests are waiting.", {"Retry-After": "1"}) from None
        except CurateError as fault:
            raise HTTPException(422, str(fault)) from None

    async def models(_: Request) -> Any:
        return {"models": [about]}

    def guarded(handle: Callable[[Request], Awaitable[Any]]) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            if key and not (scheme.lower() == "bearer" and hmac.compare_digest(given.encode("latin-1"), key.encode())):
                raise HTTPException(401, "The key is missing or wrong.", {"WWW-Authenticate": "Bearer"})
            return _response(await handle(request))

        return endpoint

    routes = [Route("/v1/systemone", guarded(system_one), methods=["POST"]), Route("/v1/models", guarded(models))]
    return Starlette(routes=routes, exception_handlers={HTTPException: _refusal, 500: _refusal})


async def _body(request: Request) -> bytes:
    """Refused as soon as it is known to be too large. The System One client compresses all but short bodies."""
    encoding, length = (
        request.headers.get("content-encoding", "identity").lower(),
        request.headers.get("content-length", ""),
    )
    if encoding not in ("identity", "zstd"):
        raise HTTPException(415, "Send the body as it is, or compressed with zstd.")
    if length.isdecimal() and int(length) > MOST_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    body = b""
    try:
        async for piece in request.stream():
            if len(body := body + piece) > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
        if encoding == "zstd":
            body = zstd.ZstdFile(BytesIO(body)).read(MOST_BYTES + 1)
    except (ClientDisconnect, zstd.ZstdError, EOFError):
        raise HTTPException(400, "The body is cut short or damaged.") from None
    if len(body) > MOST_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    return body


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _response({"detail": error.detail}, error.status_code, dict(error.headers or {}))
    return _response({"detail": "The server failed. Its log says why."}, 500)


def _response(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    headers = (headers or {}) | {"x-typesafe-request-id": uuid4().hex}
    return Response(msgspec.json.encode(content), status, headers, "application/json")
