"""The `peft` LoRA on a torso's linear layers."""

from types import MethodType
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from trainer.torso import Torso

RANK, ALPHA = 16, 32
_NAME = "default"


def lora_config(model: nn.Module) -> LoraConfig:
    """Every attention, MLP and DeltaNet projection."""
    targets = {name: module for name, module in model.named_modules() if isinstance(module, nn.Linear | Conv1D)}
    transposed = any(isinstance(module, Conv1D) for module in targets.values())
    return LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules=list(targets), fan_in_fan_out=transposed)


def adapt(torso: Torso) -> dict[str, nn.Parameter]:
    """Add an adapter, kept in float32, to the torso. Returns its weights under peft's names."""
    with torch.random.fork_rng(devices=[]):
        inject_adapter_in_model(lora_config(torso.model), torso.model, _NAME)
    torso.model.eval()
    for layer in torso.model.modules():
        if isinstance(layer, LoraLayer):
            layer.lora_A.float()
            layer.lora_B.float()
            if torso.path.name != "padded":
                layer.forward = MethodType(_compiled if torso.path.name == "graphed" else _fused, layer)
    return {
        f"base_model.model.{name.replace(f'.{_NAME}.', '.')}": weight
        for name, weight in torso.model.named_parameters()
        if ".lora_" in name
    }


def fresh_weights(adapter: dict[str, nn.Parameter], seed: int) -> dict[str, Tensor]:
    """peft's start, a uniform A and a zero B, drawn so that a seed means the same on every device."""
    random = torch.Generator().manual_seed(seed)
    return {
        name: torch.zeros(weight.shape).uniform_(-bound, bound, generator=random)
        for name, weight in adapter.items()
        for bound in [weight.shape[1] ** -0.5 if ".lora_A." in name else 0.0]
    }


@torch.no_grad()
def merge(adapted: Torso, into: Torso) -> None:
    """Write each adapted layer's weight, with its adapter added, into a twin that has no adapter."""
    for name, layer in adapted.model.named_modules():
        if isinstance(layer, LoraLayer):
            base, twin = layer.get_base_layer().weight, into.model.get_submodule(name)
            if twin.weight is base:
                twin.weight = nn.Parameter(torch.empty_like(base), requires_grad=False)
            twin.weight.copy_(layer.get_delta_weight(_NAME).add_(base))  # In place: graphs hold the address.


def _compiled(layer: Any, inputs: Tensor) -> Tensor:
    """peft's forward pass in the torso's precision: peft itself would turn every input to float32."""
    down, up = layer.lora_A[_NAME].weight.to(inputs.dtype), layer.lora_B[_NAME].weight.to(inputs.dtype)
    flat = inputs.flatten(0, -2)
    base = layer.base_layer
    outputs = torch.addmm(nn.functional.linear(flat, base.weight, base.bias), flat @ down.T * (ALPHA / RANK), up.T)
    return outputs.unflatten(0, inputs.shape[:-1])


def _fused(layer: Any, inputs: Tensor) -> Tensor:
    base = layer.base_layer
    down, up = layer.lora_A[_NAME].weight, layer.lora_B[_NAME].weight
    return _AdaptedLinear.apply(inputs, base.weight, base.bias, down, up)


class _AdaptedLinear(torch.autograd.Function):
    """The same with no compiler to fuse it: the low-rank products add straight into the full ones."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None, down: Tensor, up: Tensor) -> Tensor:
        flat = inputs.flatten(0, -2)
        down, up = down.to(flat.dtype), (up * (ALPHA / RANK)).to(flat.dtype)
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
        return inputs, None, None, through.T @ flat, (low.T @ outputs).T * (ALPHA / RANK)
