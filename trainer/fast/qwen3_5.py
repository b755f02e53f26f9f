"""Qwen3.5's gated DeltaNet on a packed row: neither its state nor its convolution crosses into the next passage."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from inspect import unwrap
from types import MethodType
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, silu, softplus

from trainer.fast.attention import Packing

MODEL_TYPE = "qwen3_5_text"
REFERENCE_RULE = "reference DeltaNet"

_FORGET = -40.0  # A log-decay that empties the state, yet keeps running sums exact enough.
_TUNING_CANDIDATES = 5

Rule = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]


@cache
def keep_kernels_off_the_cpu() -> None:
    """Where `fla` or `causal_conv1d` is installed, some versions of transformers send CPU tensors to their kernels."""
    from transformers.models.qwen3_5 import modeling_qwen3_5 as stock

    for name in ("torch_chunk_gated_delta_rule", "causal_conv1d_fn"):
        setattr(stock, name, partial(_by_device, getattr(stock, name)))


def _by_device(function: Callable[..., Any], first: Tensor, *args: Any, **kwargs: Any) -> Any:
    return (unwrap(function) if first.is_cpu else function)(first, *args, **kwargs)


def pack(model: nn.Module, on_gpu_in_bfloat16: bool) -> str:
    """Give each DeltaNet block the packed forward pass, and name the kernel that it will run."""
    name, rule = fla_rule() if on_gpu_in_bfloat16 and find_spec("fla") else (REFERENCE_RULE, _reference_rule)
    for layer in model.modules():
        if (block := getattr(layer, "linear_attn", None)) is not None:
            block.delta_rule = rule
            block.forward = MethodType(_forward, block)
    return name


def _forward(block: Any, hidden_states: Tensor, *, packing: Packing, **_: Any) -> Tensor:
    positions = packing.positions[None, :, None]
    mixed = _convolve(block.in_proj_qkv(hidden_states), block.conv1d.weight.squeeze(1), positions)
    query, key, value = mixed.split([block.key_dim, block.key_dim, block.value_dim], dim=-1)
    query, key = (each.unflatten(-1, (-1, block.head_k_dim)) for each in (query, key))
    if (shared := block.num_v_heads // block.num_k_heads) > 1:
        query, key = (each.repeat_interleave(shared, dim=2) for each in (query, key))
    decay = -block.A_log.float().exp() * softplus(block.in_proj_a(hidden_states).float() + block.dt_bias)
    decay = decay.masked_fill(positions == 0, _FORGET)
    beta = block.in_proj_b(hidden_states).sigmoid()
    read = block.delta_rule(query, key, value.unflatten(-1, (-1, block.head_v_dim)), decay, beta)
    gate = block.in_proj_z(hidden_states)
    read = block.norm(read.reshape(-1, block.head_v_dim), gate.reshape(-1, block.head_v_dim))
    return block.out_proj(read.reshape(gate.shape))


def _convolve(mixed: Tensor, weight: Tensor, positions: Tensor) -> Tensor:
    """The causal depthwise convolution as shifted sums, which the compiler fuses into one kernel."""
    taps = weight.float().flip(1)
    total = mixed * taps[:, 0]
    for back in range(1, taps.shape[1]):
        total = total + pad(mixed[:, :-back], (0, 0, back, 0)) * (positions >= back) * taps[:, back]
    return silu(total).to(mixed.dtype)


@torch.compiler.disable
def _reference_rule(query: Tensor, key: Tensor, value: Tensor, decay: Tensor, beta: Tensor) -> Tensor:
    from transformers.models.qwen3_5.modeling_qwen3_5 import torch_chunk_gated_delta_rule

    return torch_chunk_gated_delta_rule(query, key, value, g=decay, beta=beta, use_qk_l2norm_in_kernel=True)[0]


@cache
def fla_rule() -> tuple[str, Rule]:
    """The kernel of flash-linear-attention that trains on this card, and its name."""
    from fla import utils
    from fla.ops.gated_delta_rule import chunk_gated_delta_rule
    from fla.ops.kda import chunk_kda

    def gated(query: Tensor, key: Tensor, value: Tensor, decay: Tensor, beta: Tensor) -> Tensor:
        return chunk_gated_delta_rule(query, key, value, decay, beta, use_qk_l2norm_in_kernel=True)[0]

    def by_channel(query: Tensor, key: Tensor, value: Tensor, decay: Tensor, beta: Tensor) -> Tensor:
        decay = decay.unsqueeze(-1).expand(key.shape).contiguous()
        return chunk_kda(query, key, value, decay, beta, use_qk_l2norm_in_kernel=True)[0]

    _shorten_tuning()
    # There fla refuses the gated rule's backward pass, which Triton gets wrong. KDA is the same function.
    if utils.IS_NVIDIA_HOPPER and utils.TRITON_ABOVE_3_4_0 and not utils.TRITON_ABOVE_3_7_1:
        return "fla chunk_kda", by_channel
    return "fla chunk_gated_delta_rule", gated


def _shorten_tuning() -> None:
    """Let each of fla's kernels try a few of its dozens of configurations, every one of which must be compiled."""
    for name, module in list(sys.modules.items()):
        for kernel in list(vars(module).values()) if name.startswith(("fla.ops.", "fla.modules.")) else ():
            if type(kernel).__name__ == "Heuristics":
                kernel = kernel.fn
            if type(kernel).__name__.endswith("Autotuner"):
                kernel.early_config_prune = partial(_few_of, kernel.early_config_prune)


def _few_of(own_pruning: Callable[..., list[Any]] | None, configs: list[Any], *args: Any, **kwargs: Any) -> list[Any]:
    """Evenly spaced among those that fla allows. The first has the smallest blocks, which fit any card."""
    allowed = own_pruning(configs, *args, **kwargs) if own_pruning else configs
    return allowed[:: -(-len(allowed) // _TUNING_CANDIDATES) or 1]
