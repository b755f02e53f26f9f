"""One probe or several seeds of it, from a run or from an export, answering as one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import PreTrainedConfig

from sources.progress import Progress, silent
from sources.record import Record
from trainer import hardware
from trainer.export.manifest import CONFIG, HEAD, Manifest, damaged
from trainer.export.quantize import expand
from trainer.export.size import Size, count_parameters
from trainer.fast.packing import open_torso
from trainer.model import checkpoint
from trainer.model.heads import new_head
from trainer.model.prompts import Prompter
from trainer.model.torso import Torso
from trainer.probe import read_card
from trainer.results import Predictions, ensemble
from trainer.scorer import Scorer
from trainer.trainer import Trainer, setup_here


class Predictor(Protocol):
    def predict(self, records: Sequence[Record]) -> Predictions: ...


class Run:
    """Saved probes, by seed, over the pretrained torso that they name."""

    def __init__(self, folders: Mapping[int, Path], device: str | None = None, progress: Progress = silent) -> None:
        cards = [read_card(folder) for folder in folders.values()]
        self.trainer = Trainer(setup_here(cards[0].setup, device), progress)
        self.probes = {seed: self.trainer.load(folder) for seed, folder in folders.items()}

    def predict(self, records: Sequence[Record]) -> Predictions:
        return ensemble([probe.predict(records) for probe in self.probes.values()])


class Uncut:
    """A run with all of its pretrained layers, to show what cutting saves. Only its size and its pace mean anything."""

    def __init__(self, run: Run) -> None:
        setup, self._probes = run.trainer.setup, list(run.probes.values())
        dtype = getattr(torch, setup.precision)
        model = checkpoint.load_model(checkpoint.locate(setup.model, setup.weights), setup.depth, dtype)
        parameters = count_parameters(model.config)
        trained = [weight for probe in self._probes for weight in probe.weights.values()]
        self.size = Size(
            parameters + sum(weight.numel() for weight in trained),
            parameters * dtype.itemsize + sum(weight.nbytes for weight in trained),
        )
        torso = open_torso(model.to(run.trainer.torso.device))
        self._scorer = Scorer(torso, new_head(setup.head, torso.width, 0).to(torso.device), run.trainer.prompter)

    def predict(self, records: Sequence[Record]) -> Predictions:
        return ensemble([self._scorer.predict(records, probe.temperatures) for probe in self._probes])


class Exported:
    """An export's members. They need nothing outside their folder."""

    def __init__(
        self, folder: Path, manifest: Manifest, device: str | None = None, progress: Progress = silent
    ) -> None:
        progress("Loading the export", 0, None)
        self._manifest, self._setup, self._progress = manifest, setup_here(manifest.setup, device), progress
        self._device = hardware.open_device(self._setup.device)
        self._tokenizer = checkpoint.load_tokenizer(folder)
        self._scorers = [self._load(folder / member.folder) for member in manifest.members]

    def predict(self, records: Sequence[Record]) -> Predictions:
        prompter, found = self._prompter(self._scorers[0].torso), []
        for scorer, member in zip(self._scorers, self._manifest.members, strict=True):
            scorer.prompter = prompter  # A prompter remembers every text, and a decider may serve for months.
            found.append(scorer.predict(records, dict(member.temperatures.items())))
        return ensemble(found)

    def _prompter(self, torso: Torso) -> Prompter:
        decoder = checkpoint.is_decoder(torso.model.config)
        return Prompter(self._tokenizer, self._setup.max_tokens, decoder, self._setup.coded)

    def _load(self, place: Path) -> Scorer:
        dtype, kind = getattr(torch, self._setup.precision), self._manifest.quantization
        config = read_config(place)
        if config.num_hidden_layers != self._setup.layer or len(self._tokenizer) > config.vocab_size:
            raise damaged(place / CONFIG, "it does not fit the manifest's layer or the tokenizer")
        head = new_head(self._setup.head, config.hidden_size, 0)
        try:
            head.load_state_dict(load_file(place / HEAD))
            # Read here, since transformers would also load whatever adapter or other weights lay in the folder.
            state = load_file(place / self._manifest.weights)
            state = expand(state, kind, dtype) if kind else state
        except (SafetensorError, RuntimeError, KeyError) as fault:
            raise damaged(place, f"its weights do not fit the manifest ({str(fault).splitlines()[0]})") from None
        torso = open_torso(checkpoint.load_model(place, self._setup.layer, dtype, state).to(self._device))
        return Scorer(torso, head.to(self._device), self._prompter(torso), self._progress)


def read_config(place: Path) -> PreTrainedConfig:
    return checkpoint.read_config(str(place), checkpoint.LOCAL)
