"""Weights as small integers, through torchao: each group of a row has its own scale and zero point.

They are stored as plain tensors, which any machine reads, and expanded once on loading. torchao's own int4 layouts
belong to one kind of processor each, and its portable tensors expand again at every call.
"""

from collections.abc import Mapping
from math import gcd

import torch
from torch import Tensor
from torchao.quantization import MappingType, choose_qparams_affine, dequantize_affine, quantize_affine

from trainer.export.manifest import Quantization

BITS = {"int8": 8, "int4": 4}
GROUP = {"int8": 128, "int4": 32}

_PARTS = (".codes", ".scale", ".zero")
_SMALLEST_GROUP = 8
_FEWEST_ROWS = 32  # Flatter matrices, such as DeltaNet's gates, save nothing and matter much.
_ROWS_AT_ONCE = 4096  # Bounds the float32 copies of an embedding table.


def quantize(state: Mapping[str, Tensor], kind: Quantization) -> dict[str, Tensor]:
    """Every matrix, the embedding table too, as codes, scales and zero points. Other tensors stay as they are."""
    stored: dict[str, Tensor] = {}
    for name, weight in state.items():
        matrix = weight.ndim > 1 and weight.is_floating_point() and len(weight) >= _FEWEST_ROWS
        if matrix and (group := gcd(weight.shape[-1], GROUP[kind])) >= _SMALLEST_GROUP:
            pieces = [_encode(rows.float(), BITS[kind], group) for rows in weight.split(_ROWS_AT_ONCE)]
            stored |= {name + part: torch.cat(each) for part, *each in zip(_PARTS, *pieces, strict=True)}
        else:
            stored[name] = weight
    return stored


def expand(stored: Mapping[str, Tensor], kind: Quantization, dtype: torch.dtype) -> dict[str, Tensor]:
    state = dict(stored)
    for name in [name.removesuffix(_PARTS[0]) for name in stored if name.endswith(_PARTS[0])]:
        pieces = zip(*(state.pop(name + part).split(_ROWS_AT_ONCE) for part in _PARTS), strict=True)
        state[name] = torch.cat([_decode(codes, scale, zero, BITS[kind], dtype) for codes, scale, zero in pieces])
    return state


def _encode(weight: Tensor, bits: int, group: int) -> tuple[Tensor, Tensor, Tensor]:
    block, top = (*[1] * (weight.ndim - 1), group), 2**bits - 1
    scale, zero = choose_qparams_affine(weight, MappingType.ASYMMETRIC, block, torch.uint8, 0, top, eps=1e-12)
    shape = (*weight.shape[:-1], -1)
    # Rounded up, so that the shorter scale still reaches the group's largest weight.
    scale, zero = (scale * (1 + 2**-8)).bfloat16().reshape(shape), zero.reshape(shape)
    codes = quantize_affine(weight, block, scale.float(), zero, torch.uint8, 0, top)
    if bits == 4:
        low, high = codes.chunk(2, dim=-1)
        codes = low | high << 4
    return codes, scale, zero.to(torch.uint8)


def _decode(codes: Tensor, scale: Tensor, zero: Tensor, bits: int, dtype: torch.dtype) -> Tensor:
    if bits == 4:
        codes = torch.cat([codes & 15, codes >> 4], dim=-1)
    block = (*[1] * (codes.ndim - 1), codes.shape[-1] // scale.shape[-1])
    return dequantize_affine(codes, block, scale.to(dtype), zero, torch.uint8, 0, 2**bits - 1, output_dtype=dtype)
