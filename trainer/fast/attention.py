"""Attention over a packed row, in which no passage sees another. Stock models find it under the name `PACKED`."""

from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from trainer.fast.short_attention import Layout, ShortAttention
from trainer.model.batch import Batch

PACKED = "curate_packed"
_LONGEST_SHORT = 512


class Packing(NamedTuple):
    """Where a row's passages lie: as runs, to take them one by one, or as a mask, whose shape is fixed."""

    positions: Tensor
    runs: tuple[tuple[int, int], ...]
    mask: Tensor | None
    layouts: dict[int, Layout]  # By the number of heads. Every layer uses what the first worked out.


def packing_of(batch: Batch, masked: bool) -> Packing:
    if masked:
        return Packing(batch.positions, (), batch.passages[:, None] == batch.passages[None, :], {})
    return Packing(batch.positions, batch.runs, None, {})


def _attend(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    packing: Packing,
    scaling: float,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """[1, heads, tokens, width] in, [1, tokens, heads, width] out."""
    causal = bool(module.is_causal)
    if (shared := query.shape[1] // key.shape[1]) > 1:
        key, value = (each.unsqueeze(2).expand(-1, -1, shared, -1, -1).flatten(1, 2) for each in (key, value))
    if packing.mask is not None:
        near = _reach(query.shape[2], causal, sliding_window, query.device)
        mask = packing.mask if near is None else packing.mask & near
        return scaled_dot_product_attention(query, key, value, mask[None, None], scale=scaling).transpose(1, 2), None

    reach = partial(_reach, causal=causal, window=sliding_window, device=query.device)
    tokens = [each.squeeze(0).transpose(0, 1) for each in (query, key, value)]
    runs = [(count, length) for count, length in packing.runs if length]
    # In float32 the fused kernel is the faster at any length.
    short = list(takewhile(lambda run: query.dtype == torch.bfloat16 and run[1] <= _LONGEST_SHORT, runs))
    lengths, rest = [length for count, length in short for _ in range(count)], runs[len(short) :]
    if lengths and (heads := query.shape[1]) not in packing.layouts:
        packing.layouts[heads] = Layout(lengths, heads, query.dtype)
    if not rest:
        return ShortAttention.apply(*tokens, packing.layouts[heads], scaling, reach)[None], None
    sizes = [sum(lengths), *(count * length for count, length in rest)]
    first, *pieces = zip(*(each.split(sizes) for each in tokens), strict=True)
    outputs = [ShortAttention.apply(*first, packing.layouts[heads], scaling, reach)] if lengths else []
    for (count, length), piece in zip(rest, pieces, strict=True):
        q, k, v = (each.unflatten(0, (count, length)).transpose(1, 2) for each in piece)
        seen = None if sliding_window is None or length <= sliding_window else reach(length)
        output = scaled_dot_product_attention(q, k, v, seen, is_causal=causal and seen is None, scale=scaling)
        outputs.append(output.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs)[None], None


def _reach(length: int, causal: bool, window: int | None, device: torch.device) -> Tensor | None:
    """Which tokens each token may see by distance alone, or None if all."""
    if not causal and window is None:
        return None
    places = torch.arange(length, device=device)
    behind = places[:, None] - places[None, :]
    if window is None:
        return behind >= 0
    return (behind < window) & (behind >= 0 if causal else behind > -window)


AttentionInterface.register(PACKED, _attend)
