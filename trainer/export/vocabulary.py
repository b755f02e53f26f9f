"""A smaller tokenizer that still encodes all that the whole one did, and the training rows with the same tokens."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from tokenizers import Tokenizer
from transformers import PreTrainedConfig, PreTrainedTokenizerBase, PreTrainedTokenizerFast

from sources.errors import CurateError
from trainer.export.manifest import Vocabulary

DEFAULT_SHARE = 0.395  # The reference's 98k of 248k ids.

_SPARE = re.compile(r"\[unused\d+\]")
_BYTE = re.compile(r"<0x[0-9A-F]{2}>")

Spec = dict[str, Any]  # A tokenizer.json, or a part of it.


@dataclass(frozen=True)
class Trimmed:
    tokenizer: PreTrainedTokenizerBase
    rows: list[int]  # For each new id, its row in the old embedding table.
    vocabulary: Vocabulary


def default_size(ids: int) -> int:
    return round(ids * DEFAULT_SHARE)


def trim(tokenizer: PreTrainedTokenizerBase, seen: Iterable[int], size: int | None = None) -> Trimmed:
    """Keep the alphabet and the ids `seen`, whatever the size, then the most frequent tokens up to `size` ids."""
    kind = type(tokenizer.backend_tokenizer.model if tokenizer.is_fast else tokenizer).__name__
    if kind not in ("BPE", "WordPiece", "Unigram"):
        raise CurateError(f"A {kind} tokenizer cannot be trimmed. Export without --trim-vocab.")
    spec = msgspec.json.decode(tokenizer.backend_tokenizer.to_str())
    model, ids = spec["model"], tokenizer.get_vocab()
    names = {number: token for token, number in ids.items()}
    parts = _parts(model)
    missing = _missing_letters(model) if model["type"] == "WordPiece" else []
    kept: set[str] = set()

    def keep(tokens: Iterable[str], most: float = float("inf")) -> int:
        before = len(kept)
        for token in tokens:
            pending = [token] if len(kept) + len(missing) < most else []
            while pending:
                if (piece := pending.pop()) not in kept:
                    kept.add(piece)
                    pending += parts.get(piece, ())
        return len(kept) - before

    special = [added["content"] for added in spec["added_tokens"]]
    vocabulary = Vocabulary(
        before=len(ids),
        alphabet=keep([*special, *_alphabet(model, parts)]) + len(missing),
        seen=keep(names[number] for number in seen),
        common=keep(_most_frequent_first(model), size or default_size(len(ids))),
    )
    # The order stays, since RoBERTa's positions count from its padding id. Added tokens must stay the last.
    order = sorted(kept, key=ids.__getitem__)
    place = sum(token in model["vocab"] for token in order) if missing else 0
    order[place:place] = missing
    _renumber(spec, {token: number for number, token in enumerate(order)})
    backend = Tokenizer.from_str(msgspec.json.encode(spec).decode())
    smaller = PreTrainedTokenizerFast(tokenizer_object=backend, **tokenizer.special_tokens_map)
    return Trimmed(smaller, [ids[token if token in ids else model["unk_token"]] for token in order], vocabulary)


def resize(config: PreTrainedConfig, rows: list[int]) -> PreTrainedConfig:
    """Fit a model's configuration to an embedding table of these rows."""
    numbers = {row: number for number, row in reversed(list(enumerate(rows)))}
    for name, value in config.to_dict().items():
        if name.endswith("_token_id") and value is not None:
            moved = [numbers[row] for row in value if row in numbers] if isinstance(value, list) else numbers.get(value)
            setattr(config, name, moved)
    config.vocab_size = len(rows)
    return config


def _merged(model: Spec, first: str, second: str) -> str:
    return first + second[len(model["continuing_subword_prefix"] or "") :]


def _parts(model: Spec) -> dict[str, list[str]]:
    """What BPE builds each token from. Without its parts a token could never be reached."""
    parts: dict[str, list[str]] = defaultdict(list)
    for first, second in model.get("merges", ()):
        parts[_merged(model, first, second)] += first, second
    return parts


def _alphabet(model: Spec, parts: dict[str, list[str]]) -> list[str]:
    """The tokens that cannot be spelled with others."""
    if model["type"] == "BPE":
        return [token for token in model["vocab"] if token not in parts]
    if model["type"] == "WordPiece":
        prefix = model["continuing_subword_prefix"]
        letters = [token for token in model["vocab"] if 1 in (len(token), len(token.removeprefix(prefix)))]
        return [model["unk_token"], *letters]
    pieces = (token for token, _ in model["vocab"])
    return [
        token for n, token in enumerate(pieces) if len(token) == 1 or _BYTE.fullmatch(token) or n == model["unk_id"]
    ]


def _missing_letters(model: Spec) -> list[str]:
    """Letters that WordPiece has only inside longer tokens. Without them, a word that lost its token is unknown."""
    prefix, needed = model["continuing_subword_prefix"], set[str]()
    for token in model["vocab"]:
        if token.startswith(prefix) and token != prefix:
            needed.update(prefix + letter for letter in token.removeprefix(prefix))
        elif not (token.startswith("[") and token.endswith("]")):
            needed.update([token[:1], *(prefix + letter for letter in token[1:])])
    return sorted(needed - model["vocab"].keys())


def _most_frequent_first(model: Spec) -> list[str]:
    if model["type"] == "BPE":
        return [_merged(model, *merge) for merge in model["merges"]]
    if model["type"] == "WordPiece":
        return [token for token in sorted(model["vocab"], key=model["vocab"].get) if not _SPARE.fullmatch(token)]
    return [token for token, _ in sorted(model["vocab"], key=lambda piece: -piece[1])]


def _renumber(spec: Spec, ids: dict[str, int]) -> None:
    model = spec["model"]
    if model["type"] == "Unigram":
        if model["unk_id"] is not None:
            model["unk_id"] = ids[model["vocab"][model["unk_id"]][0]]
        model["vocab"] = [piece for piece in model["vocab"] if piece[0] in ids]
    else:
        apart = {added["content"] for added in spec["added_tokens"]} - model["vocab"].keys()
        model["vocab"] = {token: number for token, number in ids.items() if token not in apart}
    if "merges" in model:
        model["merges"] = [merge for merge in model["merges"] if _merged(model, *merge) in ids]
    for added in spec["added_tokens"]:
        added["id"] = ids[added["content"]]
    spec["padding"] = spec["truncation"] = None
    processor = spec["post_processor"] or {}
    for each in processor.get("processors", [processor]):
        for template in each.get("special_tokens", {}).values():
            template["ids"] = [ids[token] for token in template["tokens"]]
        for role in each.keys() & {"cls", "sep"}:
            each[role][1] = ids[each[role][0]]
