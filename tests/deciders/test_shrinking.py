from functools import cache

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import BertConfig, PreTrainedTokenizerFast

from sources.errors import CurateError
from tests.records import prose
from trainer.export.quantize import expand, quantize
from trainer.export.vocabulary import resize, trim

CORPUS = [prose(seed) + " naïve привет мир 你好 世界" for seed in range(60)]
SEEN = CORPUS[7]
KINDS = ["byte-level", "byte-fallback", "wordpiece", "unigram"]


def wrap(backend):
    backend.add_special_tokens(["[UNK]", "[CLS]", "[SEP]"])  # The last two follow the vocabulary, as ModernBERT's do.
    ends = [(token, backend.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    backend.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=ends)
    return PreTrainedTokenizerFast(tokenizer_object=backend, unk_token="[UNK]", cls_token="[CLS]", sep_token="[SEP]")


@cache
def trimmed(kind):
    options = {"vocab_size": 1500, "special_tokens": ["[UNK]"], "show_progress": False}
    if kind == "byte-level":
        backend = Tokenizer(models.BPE())
        backend.pre_tokenizer, backend.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
    elif kind == "byte-fallback":
        backend = Tokenizer(models.BPE(unk_token="[UNK]", byte_fallback=True, ignore_merges=True))
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
        options["special_tokens"] += [f"<0x{byte:02X}>" for byte in range(256)]
        trainer = trainers.BpeTrainer(**options)
    elif kind == "wordpiece":
        backend = Tokenizer(models.WordPiece(unk_token="[UNK]"))
        backend.pre_tokenizer, trainer = pre_tokenizers.BertPreTokenizer(), trainers.WordPieceTrainer(**options)
    else:
        backend = Tokenizer(models.Unigram())
        backend.pre_tokenizer = pre_tokenizers.Metaspace()
        trainer = trainers.UnigramTrainer(unk_token="[UNK]", **options)
    backend.train_from_iterator(CORPUS, trainer)
    whole = wrap(backend)
    return whole, trim(whole, whole(SEEN).input_ids, len(whole) * 2 // 3)


def spelled(tokenizer, text):
    return "".join(token.removeprefix("##") for token in tokenizer.tokenize(text))


@pytest.mark.parametrize("kind", KINDS)
def test_trimming_keeps_the_size_asked_and_the_seen_texts_rows(kind):
    whole, small = trimmed(kind)
    assert sorted(small.tokenizer.get_vocab().values()) == list(range(small.vocabulary.kept))
    assert 0 <= len(small.rows) - len(whole) * 2 // 3 < 5
    assert [small.rows[number] for number in small.tokenizer(SEEN).input_ids] == whole(SEEN).input_ids
    assert sum(map(len, small.tokenizer(CORPUS).input_ids)) > sum(map(len, whole(CORPUS).input_ids))


@pytest.mark.parametrize("kind", KINDS)
@given(text=st.text() | st.text("aeioubcdklmnprstï приветмир你好") | st.sampled_from(CORPUS))
def test_whatever_encoded_before_trimming_still_does(kind, text):
    whole, small = trimmed(kind)
    assert spelled(small.tokenizer, text) == spelled(whole, text)
    if kind == "byte-level":
        assert small.tokenizer.decode(small.tokenizer(text, add_special_tokens=False).input_ids) == text


def test_a_word_whose_letters_had_no_pieces_is_not_lost_with_its_token():
    backend = Tokenizer(models.WordPiece({"[UNK]": 0, "a": 1, "ab": 2, "abz": 3, "##cz": 4}, unk_token="[UNK]"))
    small = trim(wrap(backend), [], 1)
    assert small.tokenizer.tokenize("abcz") == ["a", "##b", "##c", "##z"]
    assert small.tokenizer("a").input_ids == [len(small.rows) - 2, 1, len(small.rows) - 1]


def test_a_tokenizer_of_whole_words_cannot_be_trimmed():
    with pytest.raises(CurateError, match="WordLevel tokenizer cannot be trimmed"):
        trim(wrap(Tokenizer(models.WordLevel({"[UNK]": 0, "a": 1}, "[UNK]"))), [])


def test_a_configurations_special_ids_follow_their_rows():
    config = resize(BertConfig(pad_token_id=90, eos_token_id=[7, 8], bos_token_id=8), [0, 7, 90])
    assert (config.vocab_size, config.pad_token_id, config.eos_token_id, config.bos_token_id) == (3, 2, [1], None)


@pytest.mark.parametrize(("kind", "bits", "share"), [("int8", 8, 0.53), ("int4", 4, 0.3)])
def test_quantised_weights_take_their_share_of_the_bytes_and_stray_by_about_half_a_step(kind, bits, share):
    weight = torch.randn(5000, 192, generator=torch.Generator().manual_seed(0)).bfloat16()
    weight[0], weight[1], weight[2] = 0, 3, weight[2] * 1e-6
    stored = quantize({"table": weight}, kind)
    assert sum(tensor.nbytes for tensor in stored.values()) < share * weight.nbytes
    error = (expand(stored, kind, torch.float32)["table"] - weight).abs().amax(1)
    assert (error <= 1.1 * weight.abs().amax(1).float() / (2**bits - 1) * 1.5).all()


def test_vectors_flat_matrices_and_odd_widths_are_stored_as_they_are():
    state = {
        "norm": torch.ones(64),
        "gate": torch.ones(16, 64),
        "odd": torch.ones(64, 63),
        "conv": torch.ones(64, 1, 4),
    }
    assert quantize(state, "int4") == state == expand(state, "int4", torch.float32)
