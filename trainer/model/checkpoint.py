"""A pretrained model's files, from the Hub or a folder. No code or pickle in them is ever run."""

import copy
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

import torch
from huggingface_hub import HfApi, hf_hub_download, snapshot_download, try_to_load_from_cache
from safetensors import safe_open
from transformers import MODEL_MAPPING, AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedModel
from transformers import PreTrainedTokenizerBase as Tokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, MODEL_FOR_MASKED_LM_MAPPING_NAMES
from transformers.utils import logging

from sources.errors import CurateError, first_line
from sources.io.hub import hub_errors
from sources.io.offline import PATIENCE
from sources.io.output import sha256
from sources.io.retries import retrying

LOCAL = "sha256:"
_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]
_OUTPUT_LAYERS = ("lm_head.weight", "embed_out.weight")


def identify(model: str) -> tuple[str, str]:
    """A model's full name, and what pins its weights: the hash of a folder's files, or a Hub commit."""
    folder = Path(os.path.expanduser(model))
    if folder.is_dir():
        if not (folder / "config.json").is_file() or not any(folder.glob("*.safetensors")):
            raise CurateError(f"{folder} is not a model folder: it needs config.json and weights as .safetensors.")
        files = sorted(path for pattern in _FILES for path in folder.glob(pattern))
        listing = "".join(f"{path.name} {sha256(path)}\n" for path in files)
        return str(folder.resolve()), LOCAL + hashlib.sha256(listing.encode()).hexdigest()
    with _fetching(model):
        # The cached commit comes first, so that a study resumes on the weights that it began with.
        config = try_to_load_from_cache(model, "config.json")
        if not isinstance(config, str):
            _reach(model)
            config = retrying(partial(hf_hub_download, model, "config.json"))
    return model, Path(config).parent.name


def read_config(model: str, weights: str) -> PreTrainedConfig:
    """The configuration of the text model, out of its multimodal wrapping if it has one."""
    with _fetching(model):
        download = partial(hf_hub_download, model, "config.json", revision=weights)
        file = model if weights.startswith(LOCAL) else retrying(download)
    with _reading(model):
        config = AutoConfig.from_pretrained(file, trust_remote_code=False)
    known = MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.keys() | MODEL_FOR_MASKED_LM_MAPPING_NAMES.keys()
    if config.is_encoder_decoder or not known & {config.model_type, config.get_text_config().model_type}:
        raise CurateError(f"{model} is a {config.model_type} model. Name a decoder-only or encoder-only text model.")
    if getattr(config, "quantization_config", None):
        raise CurateError(f"{model} is quantised. Name the model that it was made from.")
    config = config.get_text_config()
    # These may name a Hub repository, whose kernel transformers would fetch and run.
    config._attn_implementation = config._experts_implementation = None
    return config


def is_decoder(config: PreTrainedConfig) -> bool:
    return config.model_type not in MODEL_FOR_MASKED_LM_MAPPING_NAMES or getattr(config, "is_decoder", False)


def window(config: PreTrainedConfig) -> int | None:
    """How many tokens the model can read, if it has a limit."""
    positions = getattr(config, "max_position_embeddings", None)
    # RoBERTa and its kin hold two positions back (514 for 512).
    return positions - 2 if positions and positions % 8 == 2 else positions


def locate(model: str, weights: str) -> Path:
    """The folder that holds exactly those weights, downloaded if need be."""
    if weights.startswith(LOCAL):
        if not Path(model).is_dir() or identify(model)[1] != weights:
            raise CurateError(f"The model at {model} is gone or has changed. Put it back, or train again.")
        return Path(model)
    download = partial(snapshot_download, model, revision=weights, allow_patterns=_FILES, ignore_patterns=["*/*"])
    with suppress(FileNotFoundError):
        if any((folder := Path(download(local_files_only=True))).glob("*.safetensors")):
            return folder
    with _fetching(model):
        _reach(model)
        return Path(retrying(download))


def load_tokenizer(folder: Path) -> Tokenizer:
    with _reading(str(folder)):
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise CurateError(f"{folder} has no tokenizer. Save the model's tokenizer beside its weights.")
    return tokenizer


def cut(config: PreTrainedConfig, layers: int) -> PreTrainedConfig:
    """The configuration of the model's first layers."""
    config = copy.deepcopy(config)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    config.num_hidden_layers = layers
    config.use_cache = False
    return config


def load_model(
    folder: Path, layers: int, dtype: torch.dtype, state: dict[str, torch.Tensor] | None = None
) -> PreTrainedModel:
    """The frozen text model's first layers. Higher layers, the language head and any vision tower stay on disk.

    With `state` the weights come from it, and only the configuration from the folder.
    """
    config = cut(read_config(str(folder), LOCAL), layers)
    source = {"use_safetensors": True} if state is None else {"state_dict": state}
    with _reading(str(folder)):
        model, report = MODEL_MAPPING[type(config)].from_pretrained(
            folder if state is None else None, config=config, dtype=dtype, output_loading_info=True, **source
        )
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler")):
        raise CurateError(f"{folder} lacks {len(missing)} of its model's weights, such as {missing[0]}.")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model.eval().requires_grad_(False)


def output_rows(folder: Path, model: PreTrainedModel, tokens: Sequence[int]) -> torch.Tensor:
    """These tokens' rows of the language model's output layer. The rest of it stays on disk."""
    with _reading(str(folder)):
        for file in sorted(folder.glob("*.safetensors")):
            with safe_open(file, "pt") as stored:
                for name in filter(lambda name: name.endswith(_OUTPUT_LAYERS), stored.keys()):
                    return torch.cat([stored.get_slice(name)[token : token + 1] for token in tokens])
        whole = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if not any(getattr(config, "tie_word_embeddings", False) for config in (whole, model.config)):
        raise CurateError(f"{folder} has no output layer, which the token head reads. Use --head span.")
    return model.get_input_embeddings()(torch.tensor(tokens, device=model.device))


def _reach(model: str) -> None:
    """With no network this fails at once, where a download would keep trying."""
    retrying(partial(HfApi().model_info, model, timeout=PATIENCE))


def _fetching(model: str) -> AbstractContextManager[None]:
    return hub_errors(f"the model {model}", "Check the name and the network, or give --model a folder that holds it.")


@contextmanager
def _reading(model: str) -> Iterator[None]:
    # transformers would list every layer that is left out on purpose, and draw bars over ours.
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except CurateError:
        raise
    except Exception as error:  # A damaged file can fail anywhere in three libraries.
        raise CurateError(f"The model {model} could not be read: {first_line(error)}") from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
