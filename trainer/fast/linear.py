"""Faster forward passes for a linear layer that has an adapter."""

from typing import Any

import torch
from torch import Tensor, nn

from trainer.model.adapter import NAME, SCALE


def compiled(layer: Any, inputs: Tensor) -> Tensor:
    """peft's forward pass in the torso's precision: peft itself would turn every input to float32."""
    down, up = layer.lora_A[NAME].weight.to(inputs.dtype), layer.lora_B[NAME].weight.to(inputs.dtype)
    flat = inputs.flatten(0, -2)
    base = layer.base_layer
    outputs = torch.addmm(nn.functional.linear(flat, base.weight, base.bias), flat @ down.T * SCALE, up.T)
    return outputs.unflatten(0, inputs.shape[:-1])


def fused(layer: Any, inputs: Tensor) -> Tensor:
    base = layer.base_layer
    down, up = layer.lora_A[NAME].weight, layer.lora_B[NAME].weight
    return _AdaptedLinear.apply(inputs, base.weight, base.bias, down, up)


class _AdaptedLinear(torch.autograd.Function):
    """The same with no compiler to fuse it: the low-rank products add straight into the full ones."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None, down: Tensor, up: Tensor) -> Tensor:
        flat = inputs.flatten(0, -2)
        down, up = down.to(flat.dtype), (up * SCALE).to(flat.dtype)
        low = flat @ down.T
        ctx.save_for_backward(flat, weight, down, up, low)
        outputs = nn.functional.linear(flat, weight, bias).addmm_(low, up.T)
        return outputs.unflatten(0, inputs.shape[:-1])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        flat, weight, down, up, low = ctx.saved_tensors
        outputs = gradient.flatten(0, -2)
        through = outputs @ up
        inputs = None
        if ctx.needs_input_grad[0]:
            inputs = (outputs @ weight).addmm_(through, down).unflatten(0, gradient.shape[:-1])
        return inputs, None, None, through.T @ flat, (low.T @ outputs).T * SCALE
