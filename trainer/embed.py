"""Sentence embeddings: the mean of an encoder's last layer, at unit length."""

from collections.abc import Sequence

import numpy as np
import torch

from trainer import hardware
from trainer.model import checkpoint

_TOKENS, _BATCH = 256, 64


class Embedder:
    def __init__(self, model: str) -> None:
        name, weights = checkpoint.identify(model)
        folder = checkpoint.locate(name, weights)
        config = checkpoint.read_config(name, weights)
        self._device = hardware.open_device(hardware.choose_device(None))
        self._tokenizer = checkpoint.load_tokenizer(folder)
        self._model = checkpoint.load_model(folder, config.num_hidden_layers, torch.float32).to(self._device)
        self._width = config.hidden_size

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), self._width), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(texts), _BATCH):
            chosen = by_length[start : start + _BATCH]
            batch = self._tokenizer(
                [texts[at] for at in chosen], padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
            ).to(self._device)
            hidden = self._model(**batch).last_hidden_state
            summed = (hidden * batch["attention_mask"].unsqueeze(-1)).sum(dim=1)
            vectors[chosen] = torch.nn.functional.normalize(summed, dim=-1).cpu().numpy()
        return vectors
