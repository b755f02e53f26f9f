"""One probe or several seeds of it, from a run or from an export, answering as one."""

import copy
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
from trainer.export.layers import keep_quantized
from trainer.export.manifest import CONFIG, HEAD, Manifest, Member, Quantization, damaged
from trainer.export.quantize import HEAD_QUANTIZATION, Matrix, separate
from trainer.export.size import Size, count_parameters
from trainer.fast.packing import open_torso
from trainer.model import checkpoint
from trainer.model.heads import HEADS, mean_of, new_head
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


class Averaged:
    """A run's seeds as one model, with the mean of their weights. It costs what one seed costs."""

    def __init__(self, run: Run, calibration: Sequence[Record]) -> None:
        self.seeds, torso = list(run.probes), run.trainer.torso.twin()
        heads, sums = [], dict[str, torch.Tensor]()
        for probe in run.probes.values():
            scorer = probe.scorer(probe)
            heads.append(copy.deepcopy(scorer.head))
            for name, weight in scorer.torso.model.named_parameters():
                if weight is not torso.model.get_parameter(name):  # The adapter was merged into it.
                    sums[name] = sums.get(name, 0) + weight.float()
        means = {name: (total / len(heads)).to(torso.model.dtype) for name, total in sums.items()}
        torso.model.load_state_dict(means, strict=False, assign=True)
        self.scorer = Scorer(torso, mean_of(heads, torso.width).to(torso.device), scorer.prompter, scorer.progress)
        self.temperatures = self.scorer.temperatures(calibration)

    def predict(self, records: Sequence[Record]) -> Predictions:
        return self.scorer.predict(records, self.temperatures)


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
        self._scorers = [self._load(folder / member.folder, member) for member in manifest.members]

    def predict(self, records: Sequence[Record]) -> Predictions:
        prompter, found = self._prompter(self._scorers[0].torso), []
        for scorer, member in zip(self._scorers, self._manifest.members, strict=True):
            scorer.prompter = prompter  # A prompter remembers every text, and a decider may serve for months.
            found.append(scorer.predict(records, dict(member.temperatures.items())))
        return ensemble(found)

    @property
    def weight_bytes(self) -> int:
        """The memory that the torsos' and heads' weights take."""
        modules = [module for scorer in self._scorers for module in (scorer.torso.model, scorer.head)]
        return sum(tensor.nbytes for module in modules for tensor in module.state_dict().values())

    def _prompter(self, torso: Torso) -> Prompter:
        return Prompter.of(self._setup, self._tokenizer, torso.model.config)

    def _load(self, place: Path, member: Member) -> Scorer:
        dtype, kind = getattr(torch, self._setup.precision), self._manifest.quantization
        config = read_config(place)
        if config.num_hidden_layers != self._setup.layer or len(self._tokenizer) > config.vocab_size:
            raise damaged(place / CONFIG, "it does not fit the manifest's layer or the tokenizer")
        head = HEADS[self._setup.head](config.hidden_size, len(member.averaged) or 1)
        in_integers = self._manifest.integer_products and hardware.multiplies_int8()
        try:
            state, matrices = _read_weights(place / HEAD, HEAD_QUANTIZATION, torch.float32)
            head.load_state_dict(state)
            keep_quantized(head, matrices, torch.float32, in_integers)
            # Read here, since transformers would also load whatever adapter or other weights lay in the folder.
            state, matrices = _read_weights(place / self._manifest.weights, kind, dtype)
            model = checkpoint.load_model(place, self._setup.layer, dtype, state)
            keep_quantized(model, matrices, dtype, in_integers)
        except (SafetensorError, RuntimeError, KeyError, AttributeError) as fault:
            raise damaged(place, f"its weights do not fit the manifest ({str(fault).splitlines()[0]})") from None
        torso = open_torso(model.to(self._device))
        return Scorer(torso, head.to(self._device), self._prompter(torso), self._progress)


def _read_weights(
    file: Path, kind: Quantization | None, dtype: torch.dtype
) -> tuple[dict[str, torch.Tensor], dict[str, Matrix]]:
    """Every tensor, and the quantised ones apart. Their stand-ins take no memory, since nothing is written to them."""
    state, matrices = separate(load_file(file), kind) if kind else (load_file(file), {})
    return state | {name: torch.empty(matrix.shape, dtype=dtype) for name, matrix in matrices.items()}, matrices


def read_config(place: Path) -> PreTrainedConfig:
    return checkpoint.read_config(str(place), checkpoint.LOCAL)
