"""What an export holds, and the check that it is whole. Importing this loads no torch.

decider.json                           the manifest, with a hash of every file below
tokenizer.json, tokenizer_config.json
seed-N/config.json                     a stock `transformers` model, cut at the layer that is read
seed-N/model.safetensors               or quantized.safetensors
seed-N/head.safetensors

Several seeds that were averaged into one model have the one folder averaged/ in place of seed-N/.
"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from sources.errors import CurateError
from sources.io.output import sha256
from sources.io.versions import read_stored, write_stored
from trainer.settings import HEADS, PRECISIONS, Setup

FORMAT = "curate-decider"
FORMAT_VERSION = 3  # Earlier versions read as they are: what they lack has a default that matches them.
MANIFEST, CONFIG, HEAD = "decider.json", "config.json", "head.safetensors"
WEIGHTS, QUANTIZED = "model.safetensors", "quantized.safetensors"
_REMEDY = "Copy the export again, or run `curate export` again."

Quantization = Literal["int8", "int4"]
Temperatures = dict[Literal["noul", "choice", "score"], Annotated[float, msgspec.Meta(gt=0)]]


class Vocabulary(msgspec.Struct, frozen=True):
    """The ids of a tokenizer before trimming, and those kept for each reason."""

    before: int
    alphabet: int  # Special tokens, and the bytes or characters that spell any text.
    seen: int  # Tokens of the training rows, and the pieces that merge into them.
    common: int  # The tokenizer's most frequent among the rest.

    @property
    def kept(self) -> int:
        return self.alphabet + self.seen + self.common


class Member(msgspec.Struct, frozen=True):
    seed: int
    temperatures: Annotated[Temperatures, msgspec.Meta(min_length=3)]
    averaged: Annotated[list[int], msgspec.Meta(max_length=1000)] = []  # The seeds whose mean this is, if any.

    @property
    def folder(self) -> str:
        return "averaged" if self.averaged else f"seed-{self.seed}"


class Manifest(msgspec.Struct, kw_only=True):
    format: str
    format_version: int
    setup: Setup
    members: Annotated[list[Member], msgspec.Meta(min_length=1)]
    vocabulary: Vocabulary | None = None
    quantization: Quantization | None = None
    integer_products: bool = False  # Whether a CPU that can may round a layer's inputs to 8 bits too.
    files: dict[str, str] = {}

    @property
    def weights(self) -> str:
        return QUANTIZED if self.quantization else WEIGHTS


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Seal the files that are in the folder now. It is no export until this is written."""
    files = {file.relative_to(folder).as_posix(): sha256(file) for file in sorted(folder.rglob("*")) if file.is_file()}
    sealed = msgspec.structs.replace(manifest, files=files)
    write_stored(folder / MANIFEST, sealed)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of an export whose every file is as it was written."""
    file = folder / MANIFEST
    manifest = read_stored(file, Manifest, FORMAT_VERSION, _REMEDY)
    if manifest.format != FORMAT:
        raise CurateError(f"{file} was not written by curate. Name a folder that `curate export` wrote.")
    if manifest.setup.head not in HEADS or manifest.setup.precision not in PRECISIONS:
        raise damaged(file, "it names an unknown head or precision")

    needed = [f"{member.folder}/{name}" for member in manifest.members for name in (CONFIG, manifest.weights, HEAD)]
    for name in dict.fromkeys([*needed, *manifest.files]):
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if sha256(folder / name) != manifest.files.get(name):
            raise damaged(folder, f"{name} is not the file that was exported")
    return manifest


def damaged(path: Path, fault: str) -> CurateError:
    return CurateError(f"{path} is damaged: {fault}. {_REMEDY}")
