import json
import shutil
import subprocess
import sys

import msgspec
import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from sources.errors import CurateError
from sources.record import Choice, Noul, Record
from tests.tiny_models import COLOURS, colour_records
from trainer.calibration import fit_temperatures
from trainer.results import Predictions, ensemble
from trainer.settings import Job, Settings, resolve
from trainer.trainer import Trainer, load_probe

KINDS = ("choice", "noul", "score")


def accuracy(probe, records):
    questions = [question for record in records for question in record.questions.values()]
    found = zip(questions, probe.predict(records).probabilities, strict=True)
    return np.mean([question.keys[each.argmax()] == question.answer for question, each in found])


def trained(trainer, records, seed=0, budget=None):
    ((_, probe),) = trainer.train([Job("mix", records, seed, budget)])
    return probe


@pytest.fixture(scope="module")
def probe(trainer_of):
    probe = trained(trainer_of("bert"), colour_records(30, kinds=KINDS))
    probe.calibrate(colour_records(10, seed=1, kinds=KINDS))
    return probe


@pytest.mark.parametrize(("architecture", "head"), [("bert", "span"), ("llama", "pointer")])
def test_a_probe_learns_what_the_untrained_model_does_not_know(trainer_of, architecture, head):
    trainer, held_out = trainer_of(architecture, head=head), colour_records(60, seed=1)
    probe = trained(trainer, colour_records(200), budget=1200)
    assert accuracy(trainer.untrained(), held_out) < 0.7 < 0.85 < accuracy(probe, held_out)
    assert (probe.training.questions, len(probe.training.loss)) == (1200, 20)
    assert probe.training.loss[-1] < probe.training.loss[0] / 2


def test_a_probe_learns_a_yes_or_no_that_turns_on_the_instructions(trainer_of):
    records = [
        Record(f"the {seen} box", {"q": Noul(instructions=f"Is it {asked}", label=seen == asked)})
        for seen in COLOURS[:2]
        for asked in COLOURS[:2]
    ]
    assert accuracy(trained(trainer_of("llama"), records, budget=600), records) == 1


def test_a_seed_repeats_and_another_differs(trainer_of):
    first, again, other = (trained(trainer_of("bert"), colour_records(16), seed).weights for seed in (3, 3, 4))
    assert all(torch.equal(first[name], again[name]) for name in first)
    assert not any(torch.equal(first[name], other[name]) for name in first)


def test_reversing_the_options_changes_no_probability(probe):
    records = [
        Record("a red box", {"q": Choice(instructions="Which colour", criteria=dict.fromkeys(order))})
        for order in (COLOURS, COLOURS[::-1])
    ]
    listed, backwards = probe.predict(records).probabilities
    np.testing.assert_allclose(listed, backwards[::-1], atol=1e-6)
    assert listed.sum() == pytest.approx(1)


def test_255_long_options_fit_a_short_window_and_cuts_are_counted(trainer_of):
    options = {f"box {n}": "left on the table by the courier" for n in range(255)}
    records = [
        Record("red", {"q": Choice(instructions="Which", criteria=options, label="box 9")}),
        Record("red " * 100, colour_records(1)[0].questions),
    ]
    probe = trained(trainer_of("bert", max_tokens=64), records, budget=6)
    predictions = probe.predict(records)
    assert [len(each) for each in predictions.probabilities] == [255, 4]
    assert (predictions.cut, probe.training.cut) == ([False, True], 1)
    assert probe.predict([]) == Predictions([], [])


def test_temperatures_undo_overconfidence_by_question_type():
    random = np.random.default_rng(0)
    odds = random.normal(0, 1.5, 3000)
    questions = [Noul(instructions="?", label=bool(random.random() < 1 / (1 + np.exp(-each)))) for each in odds]
    temperatures = fit_temperatures(questions, [np.array([[0, 3 * each]]) for each in odds])
    assert temperatures == pytest.approx({"noul": 3, "choice": 1, "score": 1}, rel=0.1)


def test_a_few_right_answers_do_not_make_a_probe_certain():
    assert fit_temperatures([Noul(instructions="?", label=True)] * 3, [np.array([[0.0, 1.0]])] * 3)["noul"] > 0.3


def test_an_ensemble_is_the_mean_of_its_members():
    mean = ensemble([Predictions([np.array([0.2, 0.8])], [False]), Predictions([np.array([0.6, 0.4])], [False])])
    np.testing.assert_allclose(mean.probabilities, [[0.4, 0.6]])


@pytest.mark.parametrize("at_once", [1, 2])
def test_a_loss_that_goes_nan_stops_the_run(trainer_of, at_once):
    trainer, seen = trainer_of("llama", at_once=at_once, learning_rate=1e30), []
    jobs = [Job("wild", colour_records(8), seed, 10**5) for seed in range(2)]
    with pytest.raises(CurateError, match=r"wild \(seed \d\) diverged"):
        next(trainer.train(jobs, lambda stage, done, total: seen.append(done)))
    assert max(seen) < 200


def test_the_estimate_grows_with_the_work(trainer_of):
    trainer, records = trainer_of("bert"), colour_records(20)
    assert 0 < trainer.estimate([Job("a", records)]) * 100 < trainer.estimate([Job("a", records, 0, 10**7)], records)


def test_a_saved_probe_answers_the_same_after_other_training(probe, trainer_of, tmp_path):
    records = colour_records(5, seed=2, kinds=KINDS)
    before = np.concatenate(probe.predict(records).probabilities)
    probe.save(tmp_path)
    trained(trainer_of("bert"), records, seed=9).predict(records)
    for same in (probe, load_probe(tmp_path, "cpu"), trainer_of("bert").load(tmp_path)):
        assert np.array_equal(np.concatenate(same.predict(records).probabilities), before)
    with pytest.raises(CurateError, match="another model, layer, head"):
        trainer_of("bert", layer=2).load(tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("probe.json", None, "not a probe"),
        ("probe.json", b"{", "damaged"),
        ("probe.json", b'{"format_version": 99}', "newer curate"),
        ("probe.safetensors", b"cut short", "missing or damaged"),
    ],
)
def test_a_damaged_or_newer_probe_is_refused(probe, tmp_path, file, content, message):
    probe.save(tmp_path)
    (tmp_path / file).unlink() if content is None else (tmp_path / file).write_bytes(content)
    with pytest.raises(CurateError, match=message):
        load_probe(tmp_path, "cpu")


def test_qwen_loads_out_of_its_multimodal_wrapping_and_upper_layers_are_never_read(model_of, tmp_path):
    folder = shutil.copytree(model_of("qwen3_5"), tmp_path / "qwen")
    saved = load_file(folder / "model.safetensors")
    assert any(name.startswith("model.visual.") for name in saved)
    save_file({name: w for name, w in saved.items() if ".layers.2." not in name}, folder / "model.safetensors")
    model = Trainer(resolve(Settings(model=str(folder), device="cpu", precision="float32"))).torso.model
    assert len(model.layers) == 2
    assert all(torch.equal(w, saved[f"model.language_model.{name}"]) for name, w in model.state_dict().items())
    with pytest.raises(CurateError, match="lacks"):
        Trainer(resolve(Settings(model=str(folder), device="cpu", layer=3)))


def test_defaults_read_two_thirds_of_a_decoder_and_all_of_an_encoder(model_of):
    assert [resolve(Settings(model=str(model_of(name)))).layer for name in ("llama", "bert")] == [2, 3]


def test_another_encoder_takes_the_padded_path_and_fills_its_window(trainer_of, model_of):
    trainer = trainer_of("bert", model=str(model_of("roberta", window=66)))
    assert (trainer.path.name, trainer.setup.max_tokens) == ("padded", 64)
    assert trainer.untrained().predict([Record("red " * 100, colour_records(1)[0].questions)]).cut == [True]


def test_the_key_follows_the_weights_and_settings_but_not_the_folder(model_of, tmp_path):
    setup = resolve(Settings(model=str(model_of("bert"))))
    folder = shutil.copytree(model_of("bert"), tmp_path / "moved")
    moved = resolve(Settings(model=str(folder)))
    assert moved.key == setup.key != msgspec.structs.replace(setup, head="pointer").key
    save_file(
        {name: 2 * w for name, w in load_file(folder / "model.safetensors").items()}, folder / "model.safetensors"
    )
    assert resolve(Settings(model=str(folder))).key != setup.key
    with pytest.raises(CurateError, match="has changed"):
        Trainer(moved)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layer": 0}, "from 1 to 3"),
        ({"layer": 4}, "from 1 to 3"),
        ({"head": "tail"}, "span, pointer or token"),
        ({"device": "gpu"}, "cpu, cuda"),
        ({"device": "cuda:99"}, "no device cuda:99"),
        ({"max_tokens": 513}, "to 512"),
        ({"learning_rate": float("nan")}, "above zero"),
        ({"model": "/no/such/folder"}, "give --model a folder"),
    ],
)
def test_bad_settings_say_what_to_choose(model_of, settings, message):
    with pytest.raises(CurateError, match=message):
        Trainer(resolve(Settings(**{"model": str(model_of("bert"))} | settings)))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "not a model folder"),
        ("model.safetensors", "cut short", "could not be read"),
        ("tokenizer.json", None, "could not be read|no tokenizer"),
        ("config.json", json.dumps({"model_type": "t5"}), "decoder-only or encoder-only"),
        ("config.json", json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}), "could not be read"),
    ],
)
def test_a_damaged_or_foreign_model_folder_is_refused(model_of, tmp_path, file, content, message):
    folder = shutil.copytree(model_of("bert"), tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / file).unlink() if content is None else (folder / file).write_text(content)
    with pytest.raises(CurateError, match=message):
        Trainer(resolve(Settings(model=str(folder), device="cpu")))
    assert not (tmp_path / "ran").exists()


def test_a_kernel_that_a_model_folder_names_is_not_fetched(model_of, tmp_path):
    folder = shutil.copytree(model_of("gpt2"), tmp_path / "model")
    named = dict.fromkeys(["attn_implementation", "_attn_implementation_internal"], "not a/kernel")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | named))
    assert Trainer(resolve(Settings(model=str(folder), device="cpu"))).path.kernels == ["sdpa attention"]


def test_a_job_needs_labelled_records_and_a_budget():
    unlabelled = [Record("red", {"q": Noul(instructions="?")})]
    for records, budget, message in (([], None, "no records"), (unlabelled, 1, "no label"), (unlabelled, 0, "budget")):
        with pytest.raises(CurateError, match=message):
            Job("mix", records, 0, budget)


def test_settings_and_results_load_no_torch():
    code = "import sys, trainer.settings, trainer.results; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
