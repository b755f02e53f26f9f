"""Attention within short passages on a CPU, as plain matrix products, which in bfloat16 beat the fused kernel.

Passages are padded to a few lengths for this step alone: the CPU builds a kernel for each new shape, and passages of
one length share a call. The softmax is never formed. Its numerators multiply the values, and the result is divided.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import e, log2
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

Reach = Callable[[int], Tensor | None]  # From a length to which tokens each token may see, or None if all.

_UNIT = 16
_SAFE = 2.0**60  # Sums of numerators between this and its inverse have lost nothing to the range of a float.


class Bucket(NamedTuple):
    """Passages that are padded to one length."""

    rows: slice
    length: int
    visible: Tensor  # [passages, 1, length, _UNIT]: hides the padding in the last places from all but itself.


class Layout:
    """Moves [tokens, heads, width] to and from rows that hold each bucket as [passages, heads, length, width]."""

    def __init__(self, lengths: Sequence[int], heads: int, dtype: torch.dtype) -> None:
        self.heads, self.buckets = heads, list[Bucket]()
        sources, reals, token, row = [], [], 0, 0
        for length, same in groupby(lengths, lambda length: -(-length // _UNIT) * _UNIT):
            own, places = np.array(list(same))[:, None, None], np.arange(length)
            # Padding repeats its passage's last token, so that its scores are as safe as any.
            tokens = token + own.cumsum(0) - own + np.minimum(places, own - 1)
            sources.append((tokens * heads + np.arange(heads)[:, None]).ravel())
            reals.append((places < own).repeat(heads, 1).ravel())
            visible = torch.from_numpy((places[-_UNIT:] < own) | (places[-_UNIT:] == places[:, None]))[:, None]
            self.buckets.append(Bucket(slice(row, row + len(sources[-1])), length, visible.to(dtype)))
            token, row = token + int(own.sum()), row + len(sources[-1])
        source, held = np.concatenate(sources), np.concatenate(reals)
        back = np.empty(token * heads, np.int64)
        back[source[held]] = np.flatnonzero(held)
        self._source, self._back, self.padding = map(torch.from_numpy, (source, back, np.flatnonzero(~held)))

    def to_rows(self, tokens: Tensor) -> Tensor:
        return tokens.flatten(0, 1).index_select(0, self._source)

    def to_tokens(self, rows: Tensor) -> Tensor:
        return rows.index_select(0, self._back).unflatten(0, (-1, self.heads))

    def split(self, *tensors: Tensor) -> list[list[Tensor]]:
        """For each bucket, a view of each tensor as [passages and heads, length, width]."""
        return [[each[rows].view(-1, length, each.shape[1]) for each in tensors] for rows, length, _ in self.buckets]


class ShortAttention(torch.autograd.Function):
    """[tokens, heads, width] in and out."""

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, layout: Layout, scale: float, reach: Reach) -> Any:
        query, key, value = map(layout.to_rows, (query, key, value))
        output, sums, numerators = torch.empty_like(value), value.new_empty(len(value), 1), []
        pieces = layout.split(query, key, value, output, sums)
        for bucket, (q, k, v, out, total) in zip(layout.buckets, pieces, strict=True):
            weights = _numerators(q, k, total, bucket, scale, reach(bucket.length))
            torch.bmm(weights, v, out=out)
            if any(ctx.needs_input_grad):
                numerators.append(weights)
        ctx.layout, ctx.scale = layout, scale
        ctx.save_for_backward(query, key, value, output.div_(sums), sums, *numerators)
        return layout.to_tokens(output)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        query, key, value, output, sums, *numerators = ctx.saved_tensors
        layout = ctx.layout
        gradient = layout.to_rows(gradient).index_fill_(0, layout.padding, 0).div_(sums)
        mean = (gradient * output).sum(1, keepdim=True)
        results = [torch.empty_like(each) for each in (query, key, value)]
        pieces = layout.split(query, key, value, gradient, mean, *results)
        for weights, (q, k, v, out, centre, to_q, to_k, to_v) in zip(numerators, pieces, strict=True):
            torch.bmm(weights.mT, out, out=to_v)
            scores = torch.bmm(out, v.mT).sub_(centre).mul_(weights)
            to_q.baddbmm_(scores, k, beta=0, alpha=ctx.scale)
            to_k.baddbmm_(scores.mT, q, beta=0, alpha=ctx.scale)
        return *map(layout.to_tokens, results), None, None, None


def _numerators(query: Tensor, key: Tensor, sums: Tensor, bucket: Bucket, scale: float, seen: Tensor | None) -> Tensor:
    """The exponentials of the scores, with each row's sum written to `sums`."""
    weights = query.new_empty(len(query), bucket.length, bucket.length)
    tail = weights.view(len(bucket.visible), -1, bucket.length, bucket.length)[..., -_UNIT:]
    # Taking each row's highest score away first costs as much as all the rest, and few models need it.
    for shifted in (False, True):
        weights.baddbmm_(query, key.mT, beta=0, alpha=scale * log2(e))
        if shifted:
            if seen is not None:
                weights.masked_fill_(~seen, -torch.inf)
            weights.sub_(weights.amax(2, keepdim=True))
        weights.exp2_()
        if seen is not None:
            weights.mul_(seen.to(weights.dtype))
        tail.mul_(bucket.visible)
        least, most = torch.sum(weights, 2, keepdim=True, out=sums).aminmax()
        if least.item() > 1 / _SAFE and most.item() < _SAFE:
            break
    return weights
