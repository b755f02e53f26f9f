"""An export in the making. Each step rewrites the folder, so what is measured after it is what a user would load."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from sources.errors import CurateError
from sources.progress import Progress
from sources.record import Record
from trainer.export import manifest, vocabulary
from trainer.export.ensemble import Averaged, Exported, Run, read_config
from trainer.export.manifest import CONFIG, HEAD, QUANTIZED, WEIGHTS, Manifest, Member, Quantization, Vocabulary
from trainer.export.quantize import HEAD_QUANTIZATION, quantize
from trainer.export.size import Size, count_parameters, embedding_name


class Draft:
    def __init__(self, run: Run, folder: Path, averaged: Averaged | None = None) -> None:
        """Write each probe's torso with its adapter merged, or their average: the very tensors that are scored with."""
        self._folder, self._tokenizer, self._prompter = folder, run.trainer.tokenizer, run.trainer.prompter
        setup = run.trainer.setup
        members = [{"seed": seed, "temperatures": probe.temperatures} for seed, probe in run.probes.items()]
        scorers = (probe.scorer(probe) for probe in run.probes.values())  # One at a time: the probes share it.
        if averaged:
            members = [{"seed": averaged.seeds[0], "temperatures": averaged.temperatures, "averaged": averaged.seeds}]
        self.manifest = Manifest(
            format=manifest.FORMAT,
            format_version=manifest.FORMAT_VERSION,
            setup=msgspec.structs.replace(setup, model=_public_name(setup.model)),
            members=msgspec.convert(members, list[Member]),
        )
        self._write_tokenizer(self._tokenizer)
        for place, scorer in zip(self._places, [averaged.scorer] if averaged else scorers, strict=True):
            place.mkdir()
            scorer.torso.model.config.to_json_file(place / CONFIG)
            _write(place / WEIGHTS, scorer.torso.model.state_dict())
            _write(place / HEAD, scorer.head.state_dict())
        self._head_parameters = sum(weight.numel() for weight in scorer.head.state_dict().values())

    def trim(self, records: Sequence[Record], size: int | None = None) -> Vocabulary:
        """Shrink the tokenizer and the embedding table. These records keep exactly the tokens that they had."""
        prompts = (self._prompter.prompt(item, item.options, ()) for item in self._prompter.items(records))
        seen = {token for prompt in prompts for passage in prompt.passages for token in passage.tokens}
        trimmed = vocabulary.trim(self._tokenizer, seen.union(self._prompter.codes), size)
        self._write_tokenizer(trimmed.tokenizer)
        for place in self._places:
            config, state = read_config(place), load_file(place / WEIGHTS)
            table = embedding_name(config)
            _write(place / WEIGHTS, state | {table: state[table][trimmed.rows]})
            vocabulary.resize(config, trimmed.rows).to_json_file(place / CONFIG)
        self.manifest.vocabulary = trimmed.vocabulary
        return trimmed.vocabulary

    def quantize(self, kind: Quantization) -> None:
        for place in self._places:
            _write(place / QUANTIZED, quantize(load_file(place / WEIGHTS), kind))
            (place / WEIGHTS).unlink()
            head = load_file(place / HEAD)
            layers = {name: head.pop(name) for name in list(head) if name.endswith(".weight")}
            _write(place / HEAD, head | quantize(layers, HEAD_QUANTIZATION))
        self.manifest.quantization, self.manifest.integer_products = kind, kind == "int8"

    def size(self) -> Size:
        return Size(
            sum(count_parameters(read_config(place)) + self._head_parameters for place in self._places),
            sum(file.stat().st_size for file in self._folder.glob("*/*.safetensors")),
        )

    def load(self, progress: Progress) -> Exported:
        return Exported(self._folder, self.manifest, self.manifest.setup.device, progress)

    def seal(self) -> None:
        manifest.write_manifest(self._folder, self.manifest)

    @property
    def _places(self) -> list[Path]:
        return [self._folder / member.folder for member in self.manifest.members]

    def _write_tokenizer(self, tokenizer: PreTrainedTokenizerBase) -> None:
        for earlier in filter(Path.is_file, list(self._folder.iterdir())):
            earlier.unlink()
        with _writing("the tokenizer"):
            tokenizer.save_pretrained(self._folder)


def _public_name(model: str) -> str:
    """A folder goes by its last part, since an export is passed around and its author's paths should not be."""
    return Path(model).name if Path(model).is_absolute() else model


def _write(file: Path, state: Mapping[str, Tensor]) -> None:
    tensors = {name: weight.cpu().contiguous() for name, weight in state.items()}
    file.unlink(missing_ok=True)  # The tensors may be mapped from it.
    with _writing(file.name):
        save_file(tensors, file, metadata={"format": "pt"})
    shutil.copymode(file.with_name(CONFIG), file)  # safetensors makes its files private.


@contextmanager
def _writing(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Both Rust libraries report a full disk as an error of their own.
        raise CurateError(f"Could not write {what}: {error}. Make room, or name another --out.") from error
