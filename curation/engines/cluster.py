"""Ray: the cluster that $RAY_ADDRESS names, or else a new one on this machine's loopback."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from typing import Any, TypeVar
from unittest.mock import patch

from sources.errors import CurateError

Result = TypeVar("Result")

_RETRIES = 3


@contextmanager
def connect() -> Iterator["RayEngine"]:
    if not find_spec("ray"):
        raise CurateError("--engine ray needs Ray. Install it with: pip install '.[ray]', in curate's folder.")
    address = os.environ.get("RAY_ADDRESS") or "local"
    with on_loopback() if address == "local" else nullcontext():
        import ray

        was_connected = ray.is_initialized()  # If so it is the caller's connection, and theirs to close.
        try:
            if not was_connected:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise CurateError(f"Could not reach Ray at {address} ({error}). Check RAY_ADDRESS.") from None
    try:
        yield RayEngine(ray)
    finally:
        if not was_connected:
            ray.shutdown()


@contextmanager
def on_loopback() -> Iterator[None]:
    """A Ray that is started in this block listens on loopback alone, and calls nobody."""
    # Despite its name, the second setting keeps Ray to loopback on any system.
    with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"):
        from ray._private import node, ray_constants

        # Even with reporting and the dashboard off, Ray's API server asks the clouds' metadata addresses where it
        # is running. Nothing here needs that server, and no setting leaves it out.
        with patch.object(node.Node, "start_api_server"), patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False):
            yield


def _run(function: Callable[..., Result], task: Any, *shared: Any) -> Result:
    return function(task, *shared)


class RayEngine:
    def __init__(self, ray: Any) -> None:
        self.ray = ray

    @property
    def gpus(self) -> int:
        return int(self.ray.cluster_resources().get("GPU", 0))

    def map(
        self,
        function: Callable[..., Result],
        tasks: Iterable[Any],
        *shared: Any,
        gpus: int = 0,
        ordered: bool = False,
    ) -> Iterator[Result]:
        ray = self.ray
        if gpus > self.gpus:
            raise CurateError("The Ray cluster has no GPU. Add a node that has one, or run on the CPU.")
        # Ray would otherwise end a GPU worker after each task, and with it the model that it has loaded.
        remote = ray.remote(num_gpus=gpus, max_calls=0, max_retries=_RETRIES, scheduling_strategy="SPREAD")(_run)
        stored = [ray.put(value) for value in shared]
        running: list[Any] = []

        def collect() -> Result:
            finished = running[0] if ordered else ray.wait(running)[0][0]
            running.remove(finished)
            try:
                return ray.get(finished)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from (None if isinstance(error.cause, CurateError | OSError) else error)
            except ray.exceptions.RayError as error:
                raise CurateError(f"Ray could not finish a task ({error}). Check the cluster; run again.") from None

        try:
            for task in tasks:
                running.append(remote.remote(function, task, *stored))
                if len(running) > 4 * max(1, ray.cluster_resources().get("CPU", 0)):
                    yield collect()
            while running:
                yield collect()
        finally:
            for unfinished in running:
                ray.cancel(unfinished)
