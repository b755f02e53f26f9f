"""`curate serve`."""

import os
import socket
import threading
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path
from types import TracebackType
from typing import Any

from curation.deciders.deciding import open_model
from curation.defaults import PORT
from sources.errors import CurateError
from sources.progress import Progress, silent
from sources.record import Noul, Record

_SECONDS_TO_FINISH = 1


class Server:
    """It answers from the moment that it is made, until it is closed. Use it in a `with` block."""

    def __init__(self, app: Any, listener: socket.socket) -> None:
        import uvicorn

        host, port = listener.getsockname()[:2]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self.is_local = ip_address(host).is_loopback
        config = uvicorn.Config(app, log_level="warning", lifespan="off", timeout_graceful_shutdown=_SECONDS_TO_FINISH)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.2)  # In short waits, so that Ctrl-C is heard.

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()


def serve(
    model: Path | str,
    *,
    host: str = "127.0.0.1",
    port: int = PORT,
    key_env: str | None = None,
    mix: str | None = None,
    seed: int | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Server:
    """Start answering the System One API. Clients must send the key that the variable `key_env` holds, if it is named.

    Port 0 takes any free one.
    """
    try:
        import uvicorn  # noqa: F401

        from curation.deciders.serving.app import make_app
    except ModuleNotFoundError as missing:
        raise CurateError(
            f'Serving needs {missing.name}. Install the extra "serve", as in pip install ".[serve]".'
        ) from None
    key = os.environ.get(key_env, "").strip() if key_env else None
    if key_env and not key:
        raise CurateError("The variable that --key-env names is not set. Put the key in it, or leave the flag out.")
    folder = Path(model)
    opened = open_model(folder, mix, seed, device, progress)
    made = datetime.fromtimestamp(folder.stat().st_mtime, UTC).date().isoformat()
    about = {"name": folder.resolve().name, "description": "A decider made with curate", "release_date": made}
    with _bound(host, port) as listener:  # Before the model loads, so that a port in use is told at once.
        list(opened.answer([Record("ready", {"ready": Noul(instructions="Ready?")})]))  # The first answer is slow.
        listener.listen()
        return Server(make_app(opened, about, key), listener.dup())


def _bound(host: str, port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host or "127.0.0.1", port))
    except (OSError, OverflowError) as error:
        listener.close()
        raise CurateError(f"Cannot listen on {host}, port {port} ({error}). Name another --host or --port.") from None
    return listener
