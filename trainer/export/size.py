"""How large a model is, from its configuration alone."""

import copy
from typing import NamedTuple

import torch
from transformers import AutoModel, PreTrainedConfig, PreTrainedModel


class Size(NamedTuple):
    parameters: int
    bytes: int


def count_parameters(config: PreTrainedConfig) -> int:
    """Of the torso: no language head, and no pooler."""
    weights = _skeleton(config).named_parameters()
    return sum(weight.numel() for name, weight in weights if not name.startswith("pooler."))


def embedding_name(config: PreTrainedConfig) -> str:
    model = _skeleton(config)
    return next(name for name, weight in model.named_parameters() if weight is model.get_input_embeddings().weight)


def _skeleton(config: PreTrainedConfig) -> PreTrainedModel:
    with torch.device("meta"):
        return AutoModel.from_config(copy.deepcopy(config), trust_remote_code=False)
