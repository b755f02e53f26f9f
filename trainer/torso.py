"""A stock `transformers` model, and the way that rows of tokens are run through it."""

import copy
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel
from transformers.modeling_layers import GradientCheckpointingLayer

from trainer import qwen3_5
from trainer.attention import PACKED, packing_of
from trainer.batch import Batch
from trainer.results import Execution

# Each of these is tested to give, packed, what it gives alone.
PACKABLE = ("bert", "modernbert", "llama", "mistral", "qwen2", "qwen3", qwen3_5.MODEL_TYPE)


class Torso:
    """The path is "padded" (any model), "packed" (one row, no padding) or "graphed" (packed into fixed shapes)."""

    def __init__(self, model: PreTrainedModel, path: str | None = None) -> None:
        self.model = model
        self.device, self.width = model.device, model.config.hidden_size
        on_gpu = self.device.type == "cuda"
        # Rotary embeddings that stretch with the longest passage would make neighbours matter.
        rope = (getattr(model.config, "rope_parameters", None) or {}).get("rope_type")
        if model.config.model_type not in PACKABLE or rope in ("dynamic", "longrope"):
            path = "padded"
        name = path or ("graphed" if on_gpu else "packed")
        self._masked = on_gpu or name == "graphed"
        if name == "padded":
            kernels = [f"{model.config._attn_implementation} attention"]
        else:
            model.config._attn_implementation = PACKED
            kernels = ["attention under a block mask" if self._masked else "attention passage by passage"]
            if model.config.model_type == qwen3_5.MODEL_TYPE:
                kernels.append(qwen3_5.pack(model, on_gpu and model.dtype == torch.bfloat16))
            if on_gpu and qwen3_5.REFERENCE_RULE in kernels:
                name = "packed"
                kernels[-1] += "; the extra `cuda` is several times faster"
        if name == "graphed":
            kernels += ["torch.compile", "CUDA graphs"] if on_gpu else ["fixed shapes"]
        self.threadable = not on_gpu and name != "graphed"  # Whether threads may run rows through it at once.
        self.path = Execution(name, kernels, str(model.dtype).removeprefix("torch."))

    def twin(self) -> "Torso":
        """A torso with modules of its own, to adapt or compile, over the same frozen weights."""
        twin = copy.copy(self)
        shared = {id(tensor): tensor for tensor in chain(self.model.parameters(), self.model.buffers())}
        twin.model = copy.deepcopy(self.model, shared)
        return twin

    def layers(self) -> list[nn.Module]:
        return [module for module in self.model.modules() if isinstance(module, GradientCheckpointingLayer)]

    def hidden(self, batch: Batch) -> Tensor:
        """[tokens, width] from the last layer."""
        return self._run(batch, False)[0]

    def hidden_at(self, batch: Batch, layers: Sequence[int]) -> list[Tensor]:
        """From one pass, what the model would give if it were cut at each of these layers (the first is 1)."""
        *inner, last = self._run(batch, True)
        children = list(self.model.children())
        stack = next((place for place, child in enumerate(children) if isinstance(child, nn.ModuleList)), len(children))
        norm = nn.Sequential(*(child for child in children[stack:] if "Norm" in type(child).__name__))
        return [last if layer == len(inner) else norm(inner[layer]) for layer in layers]

    def _run(self, batch: Batch, every_layer: bool) -> list[Tensor]:
        def states(**inputs: Any) -> Sequence[Tensor]:
            output = self.model(**inputs, output_hidden_states=every_layer)
            return [*output.hidden_states[:-1], output.last_hidden_state] if every_layer else [output.last_hidden_state]

        if self.path.name != "padded":
            packing = packing_of(batch, self._masked)
            packed = states(input_ids=batch.tokens[None], position_ids=batch.positions[None], packing=packing)
            return [each.squeeze(0) for each in packed]
        pieces = []
        for passages in _alike_in_length(batch):
            real = pad_sequence([torch.ones_like(each) for each in passages], batch_first=True)
            padded = states(input_ids=pad_sequence(passages, batch_first=True), attention_mask=real)
            pieces.append([each[real.bool()] for each in padded])
        padding = batch.runs[-1][1]
        return [nn.functional.pad(torch.cat(layer), (0, 0, 0, padding)) for layer in zip(*pieces, strict=True)]


def _alike_in_length(batch: Batch) -> Iterator[list[Tensor]]:
    """A row's passages in groups that padding at most doubles."""
    *passages, _ = batch.tokens.split([length for count, length in batch.runs for _ in range(count)])
    group: list[Tensor] = []
    for passage in passages:
        if group and len(passage) > 2 * len(group[0]):
            yield group
            group = []
        group.append(passage)
    yield group
