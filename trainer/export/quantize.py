"""Weights as small integers, stored as plain tensors that any machine reads.

int8 has one scale for each row, so that a CPU can multiply the integers as they are. int4 has a scale and a zero point
for each group of a row, as int8 had in format version 1. torchao's own layouts belong to one kind of processor each.
"""

from collections.abc import Mapping
from math import gcd
from typing import NamedTuple

import torch
from torch import Tensor

from trainer.export.manifest import Quantization

BITS = {"int8": 8, "int4": 4}
HEAD_QUANTIZATION: Quantization = "int8"  # Whatever the torso's is: a head is small, and every answer turns on it.

_PARTS = (".codes", ".scale", ".zero")
_GROUP, _SMALLEST_GROUP = 32, 8
_FEWEST_ROWS = 32  # Flatter matrices, such as DeltaNet's gates, save nothing and matter much.
_ROWS_AT_ONCE = 4096  # Bounds the float32 copies of an embedding table.


class Matrix(NamedTuple):
    codes: Tensor  # With 4 bits, a byte holds one code from each half of its row.
    scale: Tensor  # [rows, groups]
    zero: Tensor
    bits: int

    @property
    def shape(self) -> tuple[int, ...]:
        return *self.codes.shape[:-1], self.codes.shape[-1] * 8 // self.bits

    def expanded(self, dtype: torch.dtype) -> Tensor:
        codes = torch.cat([self.codes & 15, self.codes >> 4], dim=-1) if self.bits == 4 else self.codes
        groups = codes.to(dtype).unflatten(-1, (self.scale.shape[-1], -1))
        return groups.sub_(self.zero[..., None].to(dtype)).mul_(self.scale[..., None].to(dtype)).flatten(-2)


def quantize(state: Mapping[str, Tensor], kind: Quantization) -> dict[str, Tensor]:
    """Every matrix, the embedding table too, as codes, scales and zero points. Other tensors stay as they are."""
    stored: dict[str, Tensor] = {}
    for name, weight in state.items():
        matrix = weight.ndim > 1 and weight.is_floating_point() and len(weight) >= _FEWEST_ROWS
        if matrix and weight.shape[-1] % _SMALLEST_GROUP == 0:
            pieces = [_encode(rows.float(), BITS[kind]) for rows in weight.split(_ROWS_AT_ONCE)]
            stored |= {name + part: torch.cat(each) for part, *each in zip(_PARTS, *pieces, strict=True)}
        else:
            stored[name] = weight
    return stored


def separate(stored: Mapping[str, Tensor], kind: Quantization) -> tuple[dict[str, Tensor], dict[str, Matrix]]:
    """The tensors that were stored as they are, and the quantised ones."""
    plain, matrices = dict(stored), {}
    for name in [name.removesuffix(_PARTS[0]) for name in stored if name.endswith(_PARTS[0])]:
        codes, scale, zero = (plain.pop(name + part) for part in _PARTS)
        matrices[name] = Matrix(codes, scale, zero, BITS[kind])
    return plain, matrices


def expand(stored: Mapping[str, Tensor], kind: Quantization, dtype: torch.dtype) -> dict[str, Tensor]:
    plain, matrices = separate(stored, kind)
    return plain | {name: matrix.expanded(dtype) for name, matrix in matrices.items()}


def _encode(weight: Tensor, bits: int) -> tuple[Tensor, Tensor, Tensor]:
    from torchao.quantization import MappingType, choose_qparams_affine, quantize_affine

    if bits == 8:
        mapping, group, dtype, ends = MappingType.SYMMETRIC, weight.shape[-1], torch.int8, (-127, 127)
    else:
        mapping, group, dtype, ends = MappingType.ASYMMETRIC, gcd(weight.shape[-1], _GROUP), torch.uint8, (0, 15)
    block, shape = (*[1] * (weight.ndim - 1), group), (*weight.shape[:-1], -1)
    scale, zero = choose_qparams_affine(weight, mapping, block, dtype, *ends, eps=1e-12)
    # Rounded up, so that the shorter scale still reaches the group's largest weight.
    scale, zero = (scale * (1 + 2**-8)).bfloat16().reshape(shape), zero.reshape(shape)
    codes = quantize_affine(weight, block, scale.float(), zero, dtype, *ends)
    if bits == 4:
        low, high = codes.chunk(2, dim=-1)
        codes = low | high << 4
    return codes, scale, zero.to(dtype)
