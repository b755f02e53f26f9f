"""Attention over a packed row, in which no passage sees another. Stock models find it under the name `PACKED`."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from trainer.model.batch import Batch

PACKED = "curate_packed"
_LONGEST_PLAIN = 512


class Packing(NamedTuple):
    """Where a row's passages lie: as runs, to take them one by one, or as a mask, whose shape is fixed."""

    positions: Tensor
    runs: tuple[tuple[int, int], ...]
    mask: Tensor | None


def packing_of(batch: Batch, masked: bool) -> Packing:
    if masked:
        return Packing(batch.positions, (), batch.passages[:, None] == batch.passages[None, :])
    return Packing(batch.positions, batch.runs, None)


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
        reach = _reach(query.shape[2], causal, sliding_window, query.device)
        mask = packing.mask if reach is None else packing.mask & reach
        return scaled_dot_product_attention(query, key, value, mask[None, None], scale=scaling).transpose(1, 2), None

    sizes = [count * length for count, length in packing.runs]
    *pieces, (padding, _, _) = zip(*(each.squeeze(0).split(sizes, 1) for each in (query, key, value)), strict=True)
    outputs = [
        _attend_within(*(each.unflatten(1, run) for each in piece), causal=causal, window=sliding_window, scale=scaling)
        for run, piece in zip(packing.runs, pieces, strict=False)
    ]
    return torch.cat([each.flatten(1, -2).transpose(0, 1) for each in (*outputs, padding)])[None], None


def _attend_within(
    query: Tensor, key: Tensor, value: Tensor, *, causal: bool, window: int | None, scale: float
) -> Tensor:
    """Passages of one length: [heads, passages, tokens, width]."""
    length = query.shape[2]
    if query.dtype == torch.bfloat16 and length <= _LONGEST_PLAIN:
        # On a CPU, two plain products beat the fused bfloat16 kernel, its backward pass by several times.
        scores = (query * scale) @ key.mT
        if (reach := _reach(length, causal, window, query.device)) is not None:
            scores = scores + torch.where(reach, 0.0, -torch.inf).to(scores.dtype)
        return scores.softmax(-1) @ value
    if window is None or length <= window:
        return scaled_dot_product_attention(query, key, value, is_causal=causal, scale=scale)
    return scaled_dot_product_attention(query, key, value, _reach(length, causal, window, query.device), scale=scale)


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
