"""How flash-linear-attention is called, against a stand-in with its signatures, since it needs a GPU."""

import functools
import sys
from types import SimpleNamespace

import pytest
import torch

from tests.tiny_models import colour_records
from tests.trainer.parity import probabilities
from trainer.fast import qwen3_5
from trainer.trainer import Trainer


class CachedAutotuner:
    def __init__(self, pruning=None):
        self.early_config_prune = pruning


class Heuristics:
    def __init__(self, fn):
        self.fn = fn


@pytest.fixture
def fla(monkeypatch):
    def kernel(q, k, v, g, beta, scale=None, use_qk_l2norm_in_kernel=False):
        assert use_qk_l2norm_in_kernel
        return g, None

    utils = SimpleNamespace(IS_NVIDIA_HOPPER=False, TRITON_ABOVE_3_4_0=True, TRITON_ABOVE_3_7_1=False)
    odd = CachedAutotuner(lambda configs, named, **_: configs[1::2])
    kda = SimpleNamespace(chunk_kda=kernel, plain=CachedAutotuner(), wrapped=Heuristics(odd))
    monkeypatch.setitem(sys.modules, "fla", SimpleNamespace(utils=utils))
    monkeypatch.setitem(sys.modules, "fla.ops.kda", kda)
    monkeypatch.setitem(sys.modules, "fla.ops.gated_delta_rule", SimpleNamespace(chunk_gated_delta_rule=kernel))
    return utils, kda


@pytest.mark.parametrize(
    ("hopper", "mended", "name", "shape"),
    [
        (False, False, "fla chunk_gated_delta_rule", (1, 6, 2)),
        (True, True, "fla chunk_gated_delta_rule", (1, 6, 2)),
        (True, False, "fla chunk_kda", (1, 6, 2, 4)),
    ],
)
def test_kda_with_a_decay_for_each_channel_stands_in_where_fla_refuses_the_gated_rule(fla, hopper, mended, name, shape):
    fla[0].IS_NVIDIA_HOPPER, fla[0].TRITON_ABOVE_3_7_1 = hopper, mended
    chosen, rule = qwen3_5.fla_rule.__wrapped__()
    heads, gates = torch.ones(1, 6, 2, 4), torch.ones(1, 6, 2)
    assert (chosen, rule(heads, heads, heads, gates, gates).shape) == (name, shape)


def test_tuning_tries_a_few_of_the_configurations_that_fla_allows(fla):
    qwen3_5.fla_rule.__wrapped__()
    kda = fla[1]
    assert kda.plain.early_config_prune(list(range(40)), {}) == [0, 8, 16, 24, 32]
    assert kda.wrapped.fn.early_config_prune(list(range(40)), {}, K=128) == [1, 9, 17, 25, 33]
    assert kda.plain.early_config_prune([0, 1], {}) == [0, 1]


@pytest.mark.parametrize("path", ["padded", "packed"])
def test_cpu_tensors_never_reach_an_installed_gpu_kernel(trainer_of, monkeypatch, path):
    from transformers.models.qwen3_5 import modeling_qwen3_5 as stock

    trainer, records = trainer_of("qwen3_5", path), colour_records(2)
    expected = probabilities(trainer, records)
    for name in ("torch_chunk_gated_delta_rule", "causal_conv1d_fn"):

        @functools.wraps(getattr(stock, name))
        def kernel(*args, **kwargs):
            raise ValueError("Pointer argument cannot be accessed from Triton")

        monkeypatch.setattr(stock, name, kernel)
    qwen3_5.keep_kernels_off_the_cpu.cache_clear()
    assert (probabilities(Trainer(trainer.setup, path=path), records) == expected).all()
