"""Every fast path gives what the stock model gives, one question at a time."""

from random import Random

import msgspec
import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tests.tiny_models import ARCHITECTURES, colour_records
from tests.trainer.parity import RECORDS, gradients, probabilities, stirred
from trainer.fast import memory
from trainer.fast.packing import PACKABLE
from trainer.learner import Learner
from trainer.model import adapter
from trainer.model.batch import collate
from trainer.schedule import show
from trainer.settings import Job, Settings, resolve
from trainer.trainer import Trainer

PACKED = [name.removesuffix("_text") for name in PACKABLE]
on_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def assert_same_gradients(found, expected, tolerance=2e-3):
    assert found.keys() == expected.keys()
    assert all(gradient.any() for name, gradient in expected.items() if "lora" in name)
    for name, gradient in expected.items():
        assert (found[name] - gradient).norm() <= tolerance * gradient.norm() + 1e-5, name


@pytest.fixture
def uncompiled():
    with torch.compiler.set_stance("force_eager"):
        yield


@pytest.mark.parametrize("path", ["packed", "graphed"])
@pytest.mark.parametrize("architecture", PACKED)
def test_packed_rows_give_the_padded_probabilities_and_gradients(trainer_of, uncompiled, architecture, path):
    fast, plain = trainer_of(architecture, path), trainer_of(architecture, "padded")
    assert (fast.path.name, plain.path.name) == (path, "padded")
    np.testing.assert_allclose(probabilities(fast), probabilities(plain), atol=1e-4)
    assert_same_gradients(gradients(fast), gradients(plain))


@pytest.mark.parametrize("architecture", ["modernbert", "llama"])
def test_bfloat16_stays_close_to_float32(trainer_of, architecture):
    fast, plain = trainer_of(architecture, precision="bfloat16"), trainer_of(architecture, "padded")
    np.testing.assert_allclose(probabilities(fast), probabilities(plain), atol=0.05)
    assert_same_gradients(gradients(fast), gradients(plain), tolerance=0.2)


def test_a_causal_sliding_window_is_kept(trainer_of, model_of):
    model = str(model_of("mistral", sliding_window=8))
    fast, plain = (trainer_of("mistral", path, model=model) for path in ("packed", "padded"))
    np.testing.assert_allclose(probabilities(fast), probabilities(plain), atol=1e-4)


def test_compiled_layers_give_the_same_gradients(trainer_of):
    fast, plain = (trainer_of("qwen3_5", path) for path in ("graphed", "padded"))
    assert_same_gradients(gradients(fast), gradients(plain))
    with torch.compiler.set_stance("fail_on_recompile"):  # Another learner reuses what the first compiled.
        gradients(fast)


class Recording(TorchDispatchMode):
    def __enter__(self):
        self.calls = []
        return super().__enter__()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.calls.append((str(operator), [a.shape if isinstance(a, torch.Tensor) else type(a) for a in args]))
        return operator(*args, **kwargs or {})


@pytest.mark.parametrize("architecture", ["bert", "modernbert", "llama", "qwen3_5"])
def test_rows_of_one_fixed_shape_run_the_same_kernels_and_never_ask_the_host(trainer_of, uncompiled, architecture):
    """What a CUDA graph needs, checked without one."""
    trainer, recordings = trainer_of(architecture, "graphed"), []
    learner = Learner(trainer.torso, trainer.setup, print)
    addresses = [weight.grad.data_ptr() for weight in learner.weights.values()]
    for records in (colour_records(1), colour_records(3, seed=1, kinds=("noul",))):
        batch = collate([show(i, trainer.prompter, Random(0)) for i in trainer.prompter.items(records)], False, True)
        with Recording() as recording:
            learner.learn_row(batch._replace(runs=()))
        recordings.append(recording.calls)
    assert recordings[0] == recordings[1]
    assert not [name for name, _ in recordings[0] if any(word in name for word in ("_local_scalar", "nonzero", "lift"))]
    assert addresses == [weight.grad.data_ptr() for weight in learner.weights.values()]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_question_does_not_depend_on_its_neighbours(trainer_of, architecture):
    trainer = trainer_of(architecture)
    alone = np.concatenate([probabilities(trainer, [record]) for record in RECORDS])
    np.testing.assert_allclose(probabilities(trainer), alone, atol=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_probe_does_not_depend_on_those_trained_beside_or_before_it(trainer_of, architecture):
    jobs = [Job("a", colour_records(16), seed=1), Job("b", colour_records(24, seed=5), seed=2)]
    together = dict(zip("ab", trainer_of(architecture, at_once=2).train(jobs), strict=True))
    for job, probe in trainer_of(architecture, at_once=1).train(jobs[::-1]):
        torch.testing.assert_close(probe.weights, together[job.name][1].weights, atol=2e-4, rtol=0)


def test_a_second_core_changes_no_weight_and_no_probability(trainer_of):
    trainer, threads, found = trainer_of("bert"), torch.get_num_threads(), []
    try:
        for cores in (1, 2):
            torch.set_num_threads(cores)
            ((_, probe),) = trainer.train([Job("a", colour_records(32))])
            found.append((probe.weights, probe.predict(colour_records(80)).probabilities))
            assert torch.get_num_threads() == cores
    finally:
        torch.set_num_threads(threads)
    torch.testing.assert_close(*found, atol=0, rtol=0)


@pytest.mark.parametrize(("architecture", "path"), [("qwen3_5", "graphed"), ("bert", "packed"), ("gpt2", "padded")])
def test_short_memory_splits_the_step_and_checkpoints_only_long_rows(
    trainer_of, uncompiled, monkeypatch, architecture, path
):
    trainer, real, checkpointed = trainer_of(architecture, path), memory.checkpoint, []
    monkeypatch.setattr(memory, "checkpoint", lambda *a, **k: checkpointed.append(a[1].shape[1]) or real(*a, **k))
    roomy = gradients(trainer)
    assert not checkpointed
    assert_same_gradients(gradients(trainer, room=64), roomy)
    assert max(checkpointed) > 64


def test_room_follows_free_memory(trainer_of, monkeypatch):
    trainer, rooms = trainer_of("llama"), []
    for free in (10**7, 10**8):
        monkeypatch.setattr(memory.hardware, "free_bytes", lambda device, free=free: free)
        rooms.append(Learner(trainer.torso, trainer.setup, print).room)
    assert rooms[1] == pytest.approx(10 * rooms[0], rel=0.01)
    assert 100 < rooms[0] < 10**7 / (32 * 4 * 2 * 10)  # Each of two layers keeps over ten vectors a token.


def test_fixed_shapes_are_few(trainer_of):
    prompter = trainer_of("llama").prompter
    prompts = [show(item, prompter, Random(0)) for item in prompter.items(colour_records(60))]
    shapes = {tuple(t.shape for t in collate(prompts[n : n + 8], False, fixed=True).tensors) for n in range(50)}
    assert len(shapes) <= 2


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_scoring_merges_exactly_the_adapter_that_peft_would_apply(trainer_of, architecture):
    from peft import get_peft_model, set_peft_model_state_dict

    trainer = trainer_of(architecture, "padded")
    probe, model = stirred(trainer), trainer.torso.twin().model
    stock = get_peft_model(model, adapter.lora_config(model, trainer.setup.rank)).eval()
    set_peft_model_state_dict(stock, {name: w for name, w in probe.weights.items() if "lora" in name})
    tokens = torch.arange(5, 25)[None]
    merged = probe.scorer(probe).torso.model(input_ids=tokens).last_hidden_state
    torch.testing.assert_close(merged, stock(input_ids=tokens).last_hidden_state, atol=1e-4, rtol=0)
    assert not torch.allclose(merged, trainer.torso.model(input_ids=tokens).last_hidden_state, atol=1e-2)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_one_pass_gives_what_each_cut_would(trainer_of, architecture):
    whole, cut = trainer_of(architecture, layer=3), trainer_of(architecture, layer=2)
    batch = collate([show(item, whole.prompter, Random(0)) for item in whole.prompter.items(RECORDS[:2])], False)
    second, third = whole.torso.hidden_at(batch, [2, 3])
    torch.testing.assert_close(second, cut.torso.hidden(batch))
    torch.testing.assert_close(third, whole.torso.hidden(batch))


@on_gpu
@pytest.mark.parametrize("architecture", ["bert", "modernbert", "llama", "qwen3_5"])
def test_cuda_graphs_give_the_padded_probabilities_and_gradients(trainer_of, architecture):
    fast, plain = trainer_of(architecture, device="cuda", precision="bfloat16"), trainer_of(architecture, "padded")
    for _ in range(4):  # Two plain runs, the capture and a replay.
        np.testing.assert_allclose(probabilities(fast), probabilities(plain), atol=0.05)
    assert_same_gradients(gradients(fast, repeats=4), gradients(plain), tolerance=0.2)


@on_gpu
def test_probes_trained_at_once_on_a_gpu_match_one_trained_alone(model_of):
    setup = msgspec.structs.replace(resolve(Settings(model=str(model_of("llama")))), precision="float32")
    jobs = [Job("colours", colour_records(80), seed) for seed in range(3)]
    *_, (_, beside) = Trainer(setup, at_once=3).train(jobs)
    ((_, alone),) = Trainer(setup).train(jobs[2:])
    torch.testing.assert_close(beside.weights, alone.weights, atol=1e-3, rtol=0)
