"""The graphed path: layers are compiled, and the work on each shape of row is captured as a CUDA graph."""

import gc
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor

from sources.errors import first_line
from sources.progress import Progress
from trainer.model.batch import Batch
from trainer.model.torso import Torso

_WARM_UPS = 2

Shape = tuple[torch.Size, ...]


@contextmanager
def tuning(progress: Progress) -> Iterator[None]:
    """Around work that may compile and tune kernels: say so, and keep the kernels."""
    from torch._inductor.runtime.cache_dir_utils import default_cache_dir

    # PyTorch keeps its kernels, and Triton's tuning, in a temporary folder that a restart empties.
    if os.environ.get("TORCHINDUCTOR_CACHE_DIR", default_cache_dir()) == default_cache_dir():
        caches = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(caches / "curate" / "kernels")
    stage = "Compiling and tuning kernels (minutes the first time, then cached)"
    progress(stage, 0, 1)
    yield
    progress(stage, 1, 1)


def compile_layers(torso: Torso) -> None:
    """Compile each layer. Layers of one kind, in every twin of the torso, share one compilation."""
    # Kinds of layer, the first layer, training and scoring all count as recompilations of one function.
    torch._dynamo.config.recompile_limit = max(torch._dynamo.config.recompile_limit, 64)
    for layer in torso.layers():
        layer.forward = torch.compile(layer.forward, backend="inductor" if torso.device.type == "cuda" else "aot_eager")


class Replayer:
    """Runs `work` on batches through fixed buffers: plainly while a shape is new, then as one graph launch.

    Every call does the work exactly once, so gradients that it adds up stay right. On a CPU nothing is captured.
    """

    def __init__(self, work: Callable[[Batch], Tensor], device: torch.device, progress: Progress) -> None:
        self._work, self._device, self._progress = work, device, progress
        self.captures = device.type == "cuda"
        self._buffers: dict[Shape, Batch] = {}
        self._seen: Counter[Shape] = Counter()
        self._graphs: dict[Shape, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, batch: Batch) -> Tensor:
        shape = tuple(tensor.shape for tensor in batch.tensors)
        if shape not in self._buffers:
            empty = (torch.empty_like(tensor, device=self._device) for tensor in batch.tensors)
            self._buffers[shape] = Batch._make([*empty, ()])
        buffers, on_gpu = self._buffers[shape], self._device.type == "cuda"
        for buffer, tensor in zip(buffers.tensors, batch.tensors, strict=True):
            buffer.copy_(tensor.pin_memory() if on_gpu else tensor, non_blocking=True)
        self._seen[shape] += 1
        if len(self._seen) <= 2 and self._seen[shape] == 1:  # One compilation for the first shape, one for the rest.
            with tuning(self._progress):
                return self._work(buffers)
        if self.captures and shape not in self._graphs and self._seen[shape] > _WARM_UPS:
            try:
                self._capture(shape)
            except RuntimeError as error:  # A capture only records, so none of the work has been done.
                self.captures = False
                self._graphs.clear()  # They share their memory with the one that failed.
                warnings.warn(f"A CUDA graph failed ({first_line(error)}). Going on more slowly.", stacklevel=1)
        if shape not in self._graphs:
            return self._work(buffers)
        graph, output = self._graphs[shape]
        graph.replay()
        return output.clone()

    def _capture(self, shape: Shape) -> None:
        # Graphs share one pool, which stays the size of the longest row's only if that is captured first.
        if all(shape[0] > other[0] for other in self._graphs):
            torch.cuda.synchronize()
            self._graphs.clear()
        pool = next((graph.pool() for graph, _ in self._graphs.values()), None)
        graph = torch.cuda.CUDAGraph()
        with _no_collection(), torch.cuda.graph(graph, pool=pool, stream=torch.cuda.current_stream()):
            output = self._work(self._buffers[shape])
        self._graphs[shape] = graph, output


@contextmanager
def _no_collection() -> Iterator[None]:
    """A dropped trainer's graphs wait for the collector, and freeing one during a capture kills the capture."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class Stream:
    """A queue of its own on a GPU, on which graphs can be captured and run beside others. Nothing on a CPU."""

    def __init__(self, device: torch.device) -> None:
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None

    @contextmanager
    def entered(self) -> Iterator[None]:
        if self._stream is None:
            yield
        else:
            with torch.cuda.stream(self._stream):
                yield
