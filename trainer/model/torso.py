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

from trainer.model.batch import Batch
from trainer.results import Execution


class Torso:
    """Runs any model, unchanged, on padded batches."""

    def __init__(self, model: PreTrainedModel) -> None:
        self.model = model
        self.device, self.width = model.device, model.config.hidden_size
        self.threadable = self.device.type == "cpu"  # Whether threads may run rows through it at once.
        self.code_rows: Tensor | None = None  # For the token head: the output layer's rows for the options' codes.
        precision = str(model.dtype).removeprefix("torch.")
        self.path = Execution("padded", [f"{model.config._attn_implementation} attention"], precision)

    def speed_up(self, adapted: nn.Module) -> None:
        """Where a faster path gives an adapted layer a forward pass of its own."""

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

    def _states(self, every_layer: bool, **inputs: Any) -> Sequence[Tensor]:
        output = self.model(**inputs, output_hidden_states=every_layer)
        return [*output.hidden_states[:-1], output.last_hidden_state] if every_layer else [output.last_hidden_state]

    def _run(self, batch: Batch, every_layer: bool) -> Sequence[Tensor]:
        pieces = []
        for passages in _alike_in_length(batch):
            real = pad_sequence([torch.ones_like(each) for each in passages], batch_first=True)
            padded = self._states(every_layer, input_ids=pad_sequence(passages, batch_first=True), attention_mask=real)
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
