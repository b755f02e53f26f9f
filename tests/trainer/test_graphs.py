"""Capturing CUDA graphs, against stand-ins for `torch.cuda` that fail as it does."""

import gc
import os
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import torch

from sources.progress import silent
from trainer.fast.graphs import Replayer, tuning
from trainer.model.batch import collate
from trainer.model.prompts import Passage, Prompt

BATCH = collate([Prompt((Passage((5, 6), ()),), (), 2)], last_token=False)


@pytest.fixture
def cuda(monkeypatch):
    """`done` counts the work that a GPU would really have run."""
    state = SimpleNamespace(capturing=False, broken=False, done=0, replays=0)

    class Graph:
        def replay(self):
            state.done, state.replays = state.done + 1, state.replays + 1

        def __del__(self):
            state.broken |= state.capturing

    @contextmanager
    def capture(graph, pool, stream):
        state.capturing = True
        yield
        state.capturing = False
        if state.broken:
            raise RuntimeError("operation not permitted when stream is capturing")

    def work(batch):
        state.done += not state.capturing
        if state.capturing:
            state.litter = [[] for _ in range(20 * gc.get_threshold()[0])]  # Enough to wake the collector.
        return torch.ones(1)

    for name, value in {"CUDAGraph": Graph, "graph": capture, "synchronize": int, "current_stream": int}.items():
        monkeypatch.setattr(torch.cuda, name, value)
    state.replayer = Replayer(work, torch.device("cpu"), silent)
    state.replayer.captures = True
    return state


def test_a_dropped_graph_is_not_freed_during_a_capture(cuda):
    for _ in range(2):
        cuda.replayer(BATCH)
    gc.collect(0)
    cycle = [torch.cuda.CUDAGraph()]
    cycle.append(cycle)
    del cycle
    cuda.replayer(BATCH)
    assert (cuda.broken, cuda.replays, cuda.done, gc.isenabled()) == (False, 1, 3, True)


def test_after_a_failed_capture_every_row_is_still_run_exactly_once(cuda):
    cuda.broken = True
    with pytest.warns(UserWarning, match="not permitted") as warned:
        outputs = [cuda.replayer(BATCH).item() for _ in range(6)]
    assert (outputs, cuda.done, cuda.replays, len(warned), gc.isenabled()) == ([1] * 6, 6, 0, 1, True)


def test_kernels_are_kept_in_the_users_cache_without_pooch(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pooch", None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR")
    with tuning(silent):
        assert os.environ["TORCHINDUCTOR_CACHE_DIR"] == str(tmp_path / "curate/kernels")
