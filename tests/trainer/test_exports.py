"""Every head and rank through saving, averaging, trimming and quantising."""

import dataclasses
import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM

from sources.errors import CurateError
from sources.progress import silent
from sources.record import Choice, Record
from tests.tiny_models import colour_records
from tests.trainer.parity import stirred
from trainer import hardware
from trainer.export.draft import Draft
from trainer.export.ensemble import Averaged, Exported, Run
from trainer.export.layers import keep_quantized
from trainer.export.manifest import read_manifest
from trainer.export.quantize import quantize, separate
from trainer.model.heads import Readout, mean_of, new_head
from trainer.probe import read_card
from trainer.settings import Job, Settings, resolve
from trainer.trainer import Trainer, load_probe

RECORDS = colour_records(4, kinds=("choice", "noul", "score"))


def answers(model, records=RECORDS):
    return np.concatenate(model.predict(records).probabilities)


def run_of(folder, *probes):
    for seed, probe in enumerate(probes):
        probe.save(folder / str(seed))
    (folder / "export").mkdir()
    return Run({seed: folder / str(seed) for seed in range(len(probes))}, "cpu")


def sealed(draft, folder):
    draft.seal()
    return Exported(folder / "export", read_manifest(folder / "export"), "cpu")


@pytest.mark.parametrize("architecture", ["llama", "gpt2"], ids=["own output layer", "tied output layer"])
def test_an_untrained_token_head_gives_the_language_models_own_logits(trainer_of, model_of, architecture):
    trainer = trainer_of(architecture, head="token")
    (item,) = trainer.prompter.items(colour_records(1, kinds=("noul",)))
    tokens = trainer.prompter.prompt(item, item.options, ()).passages[0].tokens
    assert trainer.tokenizer.decode(tokens).endswith("Options:\nA. no\nB. yes\nAnswer:")
    stock = AutoModelForCausalLM.from_pretrained(model_of(architecture))(torch.tensor([tokens])).logits[0, -1]
    expected = stock[trainer.tokenizer.convert_tokens_to_ids(["A", "B"])].softmax(0).detach()
    np.testing.assert_allclose(answers(trainer.untrained(), colour_records(1, kinds=("noul",))), expected, atol=1e-5)


def test_a_token_head_of_another_rank_learns_and_survives_trimming(trainer_of, tmp_path):
    trainer, held_out = trainer_of("llama", head="token", rank=4), colour_records(30, 1, ("score",))
    ((_, probe),) = trainer.train([Job("colours", colour_records(200, kinds=("score",)), budget=480)])
    assert {min(w.shape) for name, w in probe.weights.items() if "lora" in name} == {4}
    found = zip(probe.predict(held_out).probabilities, held_out, strict=True)
    assert (
        np.mean([each.argmax() == record.questions["score"].label for each, record in found]) > 0.6
    )  # Chance is 0.25.
    draft = Draft(run_of(tmp_path, probe), tmp_path / "export")
    assert draft.trim(RECORDS, 1).kept < len(trainer.tokenizer)
    np.testing.assert_allclose(answers(sealed(draft, tmp_path)), answers(probe), atol=1e-5)


def test_the_token_head_shortens_long_options_and_refuses_what_it_cannot_show(trainer_of, model_of):
    def asking(count):
        options = {f"box {n}": "left on the table by the courier " * 9 for n in range(count)}
        return [Record("red " * 99, {"q": Choice(instructions="Which", criteria=options)})]

    prompter = trainer_of("llama", head="token", max_tokens=64).prompter
    (item,) = prompter.items(asking(5))
    assert (item.cut, prompter.prompt(item, item.options, ()).length) == (True, 64)
    with pytest.raises(CurateError, match=r"20 options.*--head span"):
        prompter.items(asking(20))
    with pytest.raises(CurateError, match="is an encoder"):
        resolve(Settings(model=str(model_of("bert")), head="token"))


def test_the_token_head_refuses_a_model_that_was_saved_without_its_output_layer(model_of, tmp_path):
    file = shutil.copytree(model_of("llama"), tmp_path / "torso") / "model.safetensors"
    save_file({name: weight.clone() for name, weight in load_file(file).items() if "lm_head" not in name}, file)
    with pytest.raises(CurateError, match="no output layer"):
        Trainer(resolve(Settings(model=str(file.parent), head="token", device="cpu")))


def test_a_version_1_probe_opens_with_the_rank_and_rate_that_it_had(trainer_of, tmp_path):
    probe = stirred(trainer_of("bert"))
    probe.save(tmp_path)
    card = json.loads((tmp_path / "probe.json").read_bytes())
    del card["setup"]["rank"], card["setup"]["short_run"], card["setup"]["question_as_yes"], card["training"]["failure"]
    (tmp_path / "probe.json").write_text(json.dumps(card | {"format_version": 1}))
    assert read_card(tmp_path).setup.rate_for(10**6) == probe.setup.learning_rate
    reopened, choices = load_probe(tmp_path, "cpu"), colour_records(4, kinds=("choice",))
    assert not reopened.setup.question_as_yes
    assert (answers(reopened, choices) == answers(probe, choices)).all()
    assert (answers(reopened) != answers(probe)).any()
    with pytest.raises(CurateError, match="Load it alone"):
        trainer_of("bert").load(tmp_path)


def test_the_mean_of_pointer_heads_gives_the_mean_of_their_logits():
    heads, random = [new_head("pointer", 8, seed) for seed in range(3)], torch.Generator().manual_seed(0)
    for weight in (weight for head in heads for weight in head.norm.parameters()):
        weight.data.normal_(generator=random)
    readout = Readout(torch.randn(6, 8, generator=random), torch.tensor([[1, 2, 3]]), torch.tensor([[4, 5]]))
    torch.testing.assert_close(mean_of(heads, 8)(readout), torch.stack([head(readout) for head in heads]).mean(0))


def test_averaged_seeds_export_as_one_model_with_the_mean_of_their_changes(trainer_of, tmp_path):
    trainer = trainer_of("bert")
    probe = stirred(trainer)
    # The mean of a change and no change is half the change, whatever the other seed's first weights were.
    changes = ("lora_B", "head.query.2", "head.key.2", "merit")
    halved = {name: w / 2 if any(part in name for part in changes) else w for name, w in probe.weights.items()}
    expected = dataclasses.replace(probe, weights=halved)
    expected.calibrate(RECORDS)
    run = run_of(tmp_path, probe, trainer.untrained(seed=1))
    before = answers(run)
    draft = Draft(run, tmp_path / "export", Averaged(run, RECORDS))
    assert [member.averaged for member in draft.manifest.members] == [[0, 1]]
    np.testing.assert_allclose(answers(sealed(draft, tmp_path)), answers(expected), atol=1e-4)
    assert (answers(run) == before).all()


@pytest.mark.parametrize(
    ("architecture", "kind", "integers", "share", "gap"),
    [
        ("bert", "int8", True, 0.33, 0.05),
        ("llama", "int8", True, 0.33, 0.05),
        ("llama", "int8", False, 0.33, 0.05),
        ("gpt2", "int8", True, 0.33, 0.05),
        ("qwen3_5", "int4", False, 0.3, 0.4),
    ],
)
def test_a_quantised_export_stays_small_in_memory(
    trainer_of, tmp_path, monkeypatch, architecture, kind, integers, share, gap
):
    monkeypatch.setattr(hardware, "multiplies_int8", lambda: integers)
    probe = stirred(trainer_of(architecture))
    draft = Draft(run_of(tmp_path, probe), tmp_path / "export")
    whole = draft.load(silent).weight_bytes
    draft.quantize(kind)
    small = sealed(draft, tmp_path)
    assert 0 < abs(answers(small) - answers(probe)).max() < gap
    assert small.weight_bytes < share * whole
    with torch.inference_mode():
        alone = np.concatenate([answers(small, [record]) for record in RECORDS])
    np.testing.assert_allclose(answers(small), alone, atol=0.01)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_integer_products_follow_the_true_ones_at_any_scale_and_after_an_input_changes(dtype):
    random, model = torch.Generator().manual_seed(0), torch.nn.Sequential(torch.nn.Linear(64, 32, False, dtype=dtype))
    _, matrices = separate(quantize(model.state_dict(), "int8"), "int8")
    keep_quantized(model, matrices, dtype, in_integers=True)
    inputs = (torch.randn(2000, 64, generator=random) * torch.logspace(-6, 6, 2000)[:, None]).to(dtype)
    for _ in range(2):
        true = inputs.float() @ model[0].weight.float().T
        assert ((model(inputs) - true).norm(dim=1) < 0.03 * true.norm(dim=1)).all()
        inputs.neg_()
