"""Running a row as it is, with no padding: the packed path, and the graphed path that packs into fixed shapes."""

from collections.abc import Sequence
from types import MethodType

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from trainer.fast import linear, qwen3_5
from trainer.fast.attention import PACKED, packing_of
from trainer.model.batch import Batch
from trainer.model.torso import Torso
from trainer.results import Execution

# Each of these is tested to give, packed, what it gives alone.
PACKABLE = ("bert", "modernbert", "llama", "mistral", "qwen2", "qwen3", qwen3_5.MODEL_TYPE)


def open_torso(model: PreTrainedModel, path: str | None = None) -> Torso:
    """The model on the fastest path that it allows, or on the one named: "padded", "packed" or "graphed"."""
    if model.config.model_type == qwen3_5.MODEL_TYPE:
        qwen3_5.keep_kernels_off_the_cpu()
    # Rotary embeddings that stretch with the longest passage would make neighbours matter.
    rope = (getattr(model.config, "rope_parameters", None) or {}).get("rope_type")
    if path == "padded" or model.config.model_type not in PACKABLE or rope in ("dynamic", "longrope"):
        return Torso(model)
    return PackedTorso(model, path or ("graphed" if model.device.type == "cuda" else "packed"))


class PackedTorso(Torso):
    def __init__(self, model: PreTrainedModel, name: str) -> None:
        super().__init__(model)
        on_gpu = self.device.type == "cuda"
        self._masked = on_gpu or name == "graphed"
        model.config._attn_implementation = PACKED
        kernels = ["attention under a block mask" if self._masked else "attention passage by passage"]
        if model.config.model_type == qwen3_5.MODEL_TYPE:
            kernels.append(qwen3_5.pack(model, on_gpu and model.dtype == torch.bfloat16))
        if on_gpu and qwen3_5.REFERENCE_RULE in kernels:
            name = "packed"
            kernels[-1] += "; the extra `cuda` is several times faster"
        if name == "graphed":
            kernels += ["torch.compile", "CUDA graphs"] if on_gpu else ["fixed shapes"]
        self.threadable &= name != "graphed"
        self.path = Execution(name, kernels, self.path.precision)

    def speed_up(self, adapted: nn.Module) -> None:
        adapted.forward = MethodType(linear.compiled if self.path.name == "graphed" else linear.fused, adapted)

    def _run(self, batch: Batch, every_layer: bool) -> Sequence[Tensor]:
        inputs = {"input_ids": batch.tokens[None], "position_ids": batch.positions[None]}
        states = self._states(every_layer, **inputs, packing=packing_of(batch, self._masked))
        return [each.squeeze(0) for each in states]
