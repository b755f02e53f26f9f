"""The `peft` LoRA on a torso's linear layers."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D

from trainer.model.torso import Torso

SCALE = 2  # Alpha over the rank.
NAME = "default"


def lora_config(model: nn.Module, rank: int) -> LoraConfig:
    """Every attention, MLP and DeltaNet projection."""
    targets = {name: module for name, module in model.named_modules() if isinstance(module, nn.Linear | Conv1D)}
    transposed = any(isinstance(module, Conv1D) for module in targets.values())
    return LoraConfig(r=rank, lora_alpha=SCALE * rank, target_modules=list(targets), fan_in_fan_out=transposed)


def adapt(torso: Torso, rank: int) -> dict[str, nn.Parameter]:
    """Add an adapter, kept in float32, to the torso. Returns its weights under peft's names."""
    with torch.random.fork_rng(devices=[]):
        inject_adapter_in_model(lora_config(torso.model, rank), torso.model, NAME)
    torso.model.eval()
    for layer in torso.model.modules():
        if isinstance(layer, LoraLayer):
            layer.lora_A.float()
            layer.lora_B.float()
            torso.speed_up(layer)
    return {
        f"base_model.model.{name.replace(f'.{NAME}.', '.')}": weight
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
            twin.weight.copy_(layer.get_delta_weight(NAME).add_(base))  # In place: graphs hold the address.
