"""Tiny random checkpoints in each architecture's published form, with a tokenizer, made offline."""

from pathlib import Path
from random import Random

from sources.record import Choice, Noul, Record, Score

ARCHITECTURES = ("bert", "modernbert", "llama", "qwen3_5", "gpt2")
COLOURS = ("red", "green", "blue", "yellow")
FILLER = "the a box was left on table near door by courier this morning and it is painted".split()  # noqa: SIM905
_WORDS = [*COLOURS, *FILLER, *"Which Is How colour many none of these no yes Question Options Answer State".split()]  # noqa: SIM905
_SPECIAL = {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


def tiny_model(architecture: str, folder: Path, layers: int = 3, window: int = 512, **changes) -> Path:
    """Write a checkpoint to `folder / architecture`. Any Llama-like `model_type` works besides `ARCHITECTURES`."""
    import torch
    import transformers as hf

    tokenizer = tiny_tokenizer()
    sizes = {
        "vocab_size": len(tokenizer) + 16,  # Published tables have spare rows too.
        "hidden_size": 32,
        "num_hidden_layers": layers,
        "num_attention_heads": 4,
        "max_position_embeddings": window,
        "initializer_range": 0.1,
        "pad_token_id": 0,
        "bos_token_id": 1,
        "eos_token_id": 2,
    }
    if architecture != "gpt2":
        sizes["intermediate_size"] = 64
    if architecture == "qwen3_5":
        text = sizes | {
            "num_key_value_heads": 2,
            "head_dim": 16,
            "linear_num_key_heads": 2,
            "linear_num_value_heads": 4,
            "linear_key_head_dim": 16,
            "linear_value_head_dim": 16,
            "layer_types": [("linear_attention", "full_attention")[layer % 2] for layer in range(layers)],
        }
        vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 2, "out_hidden_size": 32}
        vision |= {"patch_size": 2, "num_position_embeddings": 4}
        config = hf.AutoConfig.for_model(architecture, text_config=text | changes, vision_config=vision)
        auto = hf.AutoModelForImageTextToText
    elif architecture in ("bert", "modernbert", "roberta"):
        local = {"local_attention": 16, "cls_token_id": 1, "sep_token_id": 2} if architecture == "modernbert" else {}
        config, auto = hf.AutoConfig.for_model(architecture, **sizes | local | changes), hf.AutoModelForMaskedLM
    else:
        shared = {} if architecture == "gpt2" else {"num_key_value_heads": 2, "head_dim": 8}
        config, auto = hf.AutoConfig.for_model(architecture, **sizes | shared | changes), hf.AutoModelForCausalLM
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        model = auto.from_config(config)
    for name, weight in model.named_parameters():
        if name.endswith("A_log"):
            weight.data.fill_(-3.0)  # A long memory, so that a state which leaks between questions shows.
    hf.utils.logging.disable_progress_bar()
    model.save_pretrained(folder / architecture)
    tokenizer.save_pretrained(folder / architecture)
    return folder / architecture


def tiny_tokenizer():
    """Byte-level BPE, which reads any text and has one token for each word of `colour_records`."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
    from transformers import PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=[*_SPECIAL.values()], initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([" " + " ".join(_WORDS)], trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL)


def colour_records(count: int, seed: int = 0, kinds: tuple[str, ...] = ("choice",)) -> list[Record]:
    """A task that a tiny model learns in a few hundred questions: the state names one colour."""
    random = Random(seed)
    records = []
    for number in range(count):
        colour = random.choice(COLOURS)
        words = [colour, colour, *random.choices(FILLER, k=random.randint(1, 8))]
        questions = {
            "choice": Choice(instructions="Which colour", criteria=dict.fromkeys(COLOURS), label=colour),
            "noul": Noul(instructions="Is it red", label=colour == "red"),
            "score": Score(instructions="How blue", criteria=list(COLOURS), label=COLOURS.index(colour)),
        }
        meta = {"source": "colours", "group_id": f"{seed}/{number}"}
        records.append(
            Record(" ".join(random.sample(words, len(words))), {kind: questions[kind] for kind in kinds}, meta)
        )
    return records
