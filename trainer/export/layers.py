"""Layers whose weights stay quantised in memory."""

import threading
import weakref
from typing import cast

import torch
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from trainer.export.quantize import Matrix

_TOP = 126  # One short of the largest code, so that rounding in bfloat16 cannot overflow and nothing needs a clamp.
_SAME_SIZE = {2: torch.int16, 4: torch.int32}

_latest = threading.local()


def keep_quantized(model: nn.Module, matrices: dict[str, Matrix], dtype: torch.dtype, in_integers: bool) -> None:
    """Give a model these weights, by name. A layer of a kind that is not known here gets its weight expanded.

    Each call expands the one weight that it needs, unless `in_integers` lets it round its inputs to 8 bits instead.
    """
    for name, matrix in matrices.items():
        owner, _, role = name.rpartition(".")
        layer = model.get_submodule(owner)
        if role == "weight" and type(layer) is nn.Embedding:
            model.set_submodule(owner, _Embedding(matrix, dtype))
        elif role == "weight" and type(layer) in (nn.Linear, Conv1D):
            model.set_submodule(owner, _Linear(matrix, dtype, layer, in_integers))
        else:
            model.get_parameter(name).data = matrix.expanded(dtype)


class _Quantized(nn.Module):
    codes: Tensor
    scale: Tensor
    zero: Tensor

    def __init__(self, matrix: Matrix, dtype: torch.dtype) -> None:
        super().__init__()
        self._bits, self._dtype = matrix.bits, dtype
        for part in ("codes", "scale", "zero"):
            self.register_buffer(part, getattr(matrix, part))

    @property
    def weight(self) -> Tensor:
        return self._rows(slice(None))

    def _rows(self, which: Tensor | slice) -> Tensor:
        return Matrix(self.codes[which], self.scale[which], self.zero[which], self._bits).expanded(self._dtype)


class _Embedding(_Quantized):
    def forward(self, ids: Tensor) -> Tensor:
        return self._rows(ids)


class _Linear(_Quantized):
    def __init__(self, matrix: Matrix, dtype: torch.dtype, layer: nn.Module, in_integers: bool) -> None:
        super().__init__(matrix, dtype)
        self.bias, self._transposed = cast(Tensor | None, layer.bias), type(layer) is Conv1D
        self._in_integers = in_integers and matrix.codes.dtype == torch.int8 and not self._transposed

    def forward(self, inputs: Tensor) -> Tensor:
        if not (self._in_integers and inputs.is_cpu):
            return nn.functional.linear(inputs, self.weight.T if self._transposed else self.weight, self.bias)
        codes, step = _rounded(inputs)
        outputs = torch._int_mm(codes, self.codes.T).to(step.dtype).mul_(self.scale.T)
        outputs = outputs.mul_(step) if self.bias is None else torch.addcmul(self.bias, outputs, step, out=outputs)
        return outputs.unflatten(0, inputs.shape[:-1])


def _rounded(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Each token in 8 bits, by a step of its own so that no question depends on its neighbours.

    The query, key and value layers are given the same tensor one after another, so the last result is kept.
    """
    if not hasattr(_latest, "inputs") or _latest.inputs() is not inputs or _latest.version != inputs._version:
        flat = inputs.flatten(0, -2)
        # Positive floats sort as their bits do, and the CPU finds the largest integer four times as fast.
        largest = flat.abs().view(_SAME_SIZE[flat.itemsize]).amax(1, keepdim=True).view(flat.dtype)
        step = largest.clamp_(min=1e-12).div_(_TOP)
        _latest.rounded = (flat / step).round_().to(torch.int8), step
        _latest.inputs, _latest.version = weakref.ref(inputs), inputs._version
    return cast(tuple[Tensor, Tensor], _latest.rounded)
