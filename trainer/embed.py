"""Sentence embeddings: the mean of an encoder's last layer, at unit length."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from trainer import hardware
from trainer.model import checkpoint

_MOST_TOKENS = 256  # Sentence models are trained on no more, and a longer text is cut here.
_CHARACTERS_A_TOKEN = 12  # Generous, so that cutting a text before it is tokenised changes nothing.
_BATCH_TOKENS = {"cpu": 1024, "cuda": 32_768}  # On a CPU, a batch's activations should stay in the cache.


class Embedder:
    def __init__(self, model: str, device: str | None = None) -> None:
        name, weights = checkpoint.identify(model)
        folder = checkpoint.locate(name, weights)
        config = checkpoint.read_config(name, weights)
        device = hardware.choose_device(device)
        self._device = hardware.open_device(device)
        self._tokenizer = checkpoint.load_tokenizer(folder)
        precision = getattr(torch, hardware.best_precision(device))
        self._model = checkpoint.load_model(folder, config.num_hidden_layers, precision).to(self._device)
        self._most = min(_MOST_TOKENS, checkpoint.window(config) or _MOST_TOKENS)
        self._width = config.hidden_size

    @torch.inference_mode()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self._width), np.float32)
        if not texts:
            return vectors
        starts = [text[: self._most * _CHARACTERS_A_TOKEN] for text in texts]
        tokens = self._tokenizer(starts, truncation=True, max_length=self._most)["input_ids"]
        for batch in self._batches(np.array([len(each) for each in tokens])):
            ids = torch.tensor([tokens[at] for at in batch], device=self._device)
            summed = self._model(input_ids=ids).last_hidden_state.float().sum(dim=1)
            vectors[batch] = torch.nn.functional.normalize(summed, dim=-1).cpu().numpy()
        return vectors

    def _batches(self, lengths: np.ndarray) -> Iterator[np.ndarray]:
        """Texts of one length together, so that nothing is spent on padding or masks."""
        for length in np.unique(lengths[lengths > 0]):
            places = np.flatnonzero(lengths == length)
            yield from np.array_split(places, -(-len(places) * length // _BATCH_TOKENS[self._device.type]))
