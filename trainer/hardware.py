"""What this machine can do."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import torch

from sources.errors import CurateError

MOST_AT_ONCE = 4  # More threads than this would queue for Python's lock.


def choose_device(name: str | None) -> str:
    if name is None:
        return "cuda" if torch.cuda.is_available() else "cpu"
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", name):
        raise CurateError(f"There is no device {name!r}. Choose cpu, cuda or cuda:N.")
    return name


def best_precision(device: str) -> str:
    """bfloat16 where the hardware multiplies it; emulated, it is many times slower than float32."""
    if device == "cpu":
        native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    else:
        # A machine that only plans a study for other machines' GPUs has none to ask.
        native = not torch.cuda.is_available() or torch.cuda.get_device_capability(open_device(device))[0] >= 8
    return "bfloat16" if native else "float32"


def multiplies_int8() -> bool:
    """Whether this CPU has instructions for products of 8-bit integers. Without them those are very slow."""
    return bool(torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported())


def open_device(name: str) -> torch.device:
    """The device of that name, made current so that streams and graphs land on it."""
    device = torch.device(name)
    if device.type == "cuda":
        count = torch.cuda.device_count()
        if (device.index or 0) >= count:
            raise CurateError(f"There is no device {name}: PyTorch sees {count} GPUs here. Use --device cpu.")
        device = torch.device("cuda", device.index or 0)
        torch.cuda.set_device(device)
    return device


def free_bytes(device: torch.device) -> int:
    if device.type == "cpu":
        return int(psutil.virtual_memory().available)
    torch.cuda.empty_cache()
    return torch.cuda.mem_get_info(device)[0]


def wait_for(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)


@contextmanager
def sharing_cores(workers: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that each compute on their share of the cores: a small torso's products split poorly between cores."""
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(max(1, threads // workers),))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
