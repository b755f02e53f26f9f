"""How many tokens of training fit in the memory that is free, and checkpointing for the rows that do not."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from trainer import hardware
from trainer.model.batch import collate
from trainer.model.prompts import Passage, Prompt
from trainer.model.torso import Torso

# A new shape runs plainly while the graphs hold their own copy of the activations, and kernels need scratch space.
_SHARE_OF_FREE = 0.4
_SAMPLE = 32


def tokens_that_fit(adapted: Torso) -> int:
    return int(hardware.free_bytes(adapted.device) * _SHARE_OF_FREE / bytes_a_token(adapted))


def bytes_a_token(adapted: Torso) -> float:
    """What the backward pass keeps for each token. Two sizes of row are compared, so that weights cancel out."""
    # On a GPU this is the row that Triton tunes its kernels on, so it is about the size of a step.
    passages = 16 if adapted.device.type == "cuda" else 2
    return max(1.0, (_kept(adapted, 2 * passages) - _kept(adapted, passages)) / (passages * _SAMPLE))


@contextmanager
def checkpointing(torso: Torso) -> Iterator[None]:
    """Keep each layer's input alone, and work out the rest again in the backward pass."""
    forwards: dict[Any, Callable[..., Any]] = {layer: layer.forward for layer in torso.layers()}
    for layer, forward in forwards.items():
        layer.forward = partial(checkpoint, forward, use_reentrant=False, preserve_rng_state=False)
    try:
        yield
    finally:
        for layer, forward in forwards.items():
            layer.forward = forward


def _kept(adapted: Torso, passages: int) -> int:
    storages: dict[int, torch.UntypedStorage] = {}  # Held, so that no address is used twice.

    def note(tensor: Tensor) -> None:
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage()

    row = Prompt(tuple(Passage((token,) * _SAMPLE, ()) for token in range(passages)), (), passages * _SAMPLE)
    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(note, lambda nothing: nothing):
        adapted.hidden(collate([row], last_token=False).to(adapted.device))
    return sum(storage.nbytes() for storage in storages.values())
