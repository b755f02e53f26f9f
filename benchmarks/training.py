"""The trainer against a plain padded `transformers` and `peft` loop. From the repository's root:

    python -m benchmarks.training parity              tiny models: the packed paths against the padded one
    python -m benchmarks.training cpu MIX             speed and accuracy on the CPU
    python -m benchmarks.training gpu MIX             speed in Qwen3.5-2B's shape
    python -m benchmarks.training gpu-accuracy MIX    MiniLM on a GPU, three seeds of each loop

MIX is a build, or a file of records. Each prints a Markdown table.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.plain_loop import train_plainly
from sources.mix import Mix, open_mix
from sources.record import Record
from trainer.fast import qwen3_5
from trainer.model import checkpoint
from trainer.probe import Probe
from trainer.settings import CPU_MODEL, Job, Settings, resolve
from trainer.trainer import Trainer

QWEN_2B_AT_16_LAYERS = {
    "hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 16, "vocab_size": 248320,
    "num_attention_heads": 8, "num_key_value_heads": 2, "head_dim": 256,
    "linear_num_key_heads": 16, "linear_num_value_heads": 16, "linear_key_head_dim": 128, "linear_value_head_dim": 128,
}  # fmt: skip


def parity(options: argparse.Namespace) -> None:
    from tests.tiny_models import colour_records, tiny_model
    from tests.trainer.parity import RECORDS, gradients, probabilities

    _heading("Architecture", "Probabilities", "Gradients, relative", "Alone or among others", "Trained alone or beside")
    for architecture in ("bert", "modernbert", "llama", "qwen3_5"):
        with tempfile.TemporaryDirectory() as folder:
            setup = resolve(Settings(model=str(tiny_model(architecture, Path(folder))), precision="float32"))
            fast, plain = Trainer(setup, at_once=2), Trainer(setup, path="padded")
        ours, theirs, packed = gradients(fast), gradients(plain), probabilities(fast)
        jobs = [Job("colours", colour_records(32, seed), seed) for seed in range(2)]
        beside, alone = list(fast.train(jobs))[1][1].weights, next(fast.train(jobs[1:]))[1].weights
        gaps = (
            abs(packed - probabilities(plain)).max(),
            max((ours[name] - each).norm() / each.norm() for name, each in theirs.items() if "lora" in name),
            abs(packed - np.concatenate([probabilities(fast, [record]) for record in RECORDS])).max(),
            max((beside[name] - alone[name]).abs().max() for name in alone),
        )
        _row(architecture, *(f"{gap:.0e}" for gap in gaps))


def cpu(options: argparse.Namespace) -> None:
    mix, trainer = open_mix(options.mix), Trainer(resolve(Settings(model=options.model, device="cpu")))
    jobs = [Job(mix.name, mix.records("train"), seed, options.budget or 1000) for seed in range(2)]
    judge, cores = _Judge(mix, options.scored), torch.get_num_threads()
    print(f"{trainer.setup.model}, {jobs[0].questions:,} questions of {mix.name}, {cores} threads; {trainer.path}\n")
    _heading("Loop", "Questions a second", "Times the plain loop", "Accuracy", "Log-loss")
    plain = train_plainly(trainer, jobs[0], bfloat16=False, by_length=False)

    def report(name: str, *probes: Probe) -> None:
        _row(name, f"{_rate(*probes):.1f}", f"{_rate(*probes) / _rate(plain):.1f}", *judge(probes))

    report("Plain: padded, float32", plain)
    bfloat16 = trainer.setup.precision == "bfloat16"
    tuned = train_plainly(trainer, jobs[0], bfloat16=bfloat16, by_length=True)
    report(f"Tuned: sorted by length, {trainer.setup.precision}", tuned)
    report("curate", next(trainer.train(jobs[:1]))[1])
    if cores > 1:
        report("curate, two seeds at once", *(probe for _, probe in trainer.train(jobs)))
    print(f"\nScored on {judge.questions:,} development questions, at {judge.rate:.0f} questions a second.")


def gpu(options: argparse.Namespace) -> None:
    mix = open_mix(options.mix)
    job = Job(mix.name, mix.records("train"), 0, options.budget)
    with tempfile.TemporaryDirectory() as folder:
        model = options.model or _random_qwen(Path(folder), options.tokenizer)
        started = time.perf_counter()
        trainer = Trainer(resolve(Settings(model=model, layer=None if options.model else 16, device="cuda")))
        next(trainer.train([job]))
        first = time.perf_counter() - started
        torch.cuda.reset_peak_memory_stats()
        _, warm = next(trainer.train([job]))
        peak = torch.cuda.max_memory_reserved()
        for _ in range(2):  # The first run tunes kernels for each length.
            stock = _stock_on_gpu(trainer, Job(job.name, job.records, 0, min(job.questions, 800)))
    print(f"{torch.cuda.get_device_name()}, {job.questions:,} questions of {mix.name}; {trainer.path}\n")
    _heading("Loop", "Questions a second", "Tokens a second", "Times the stock loop")
    for name, probe in (("Tuned stock loop: sorted by length, bfloat16", stock), ("curate", warm)):
        tokens = probe.training.tokens / probe.training.seconds
        _row(name, f"{_rate(probe):.0f}", f"{tokens:,.0f}", f"{_rate(probe) / _rate(stock):.1f}")
    seconds = warm.training.seconds
    print(f"\nWarm run {seconds:.0f} s; cold start {first - seconds:.0f} s more; peak memory {peak / 2**30:.1f} GiB.")


def gpu_accuracy(options: argparse.Namespace) -> None:
    mix, trainer = open_mix(options.mix), Trainer(resolve(Settings(model=options.model or CPU_MODEL, device="cuda")))
    jobs = [Job(mix.name, mix.records("train"), seed, options.budget) for seed in range(3)]
    judge = _Judge(mix, options.scored)
    _heading("Loop", "Accuracy ± sd over seeds", "Log-loss ± sd")
    _row("Plain", *judge([train_plainly(trainer, job, bfloat16=True, by_length=False) for job in jobs]))
    _row(f"curate, {trainer.path.name}", *judge([probe for _, probe in trainer.train(jobs)]))


class _Judge:
    """Scores probes on one sample of the development partition."""

    def __init__(self, mix: Mix, records: int) -> None:
        self._calibration = _sample(mix.records("calibration"), records // 4)
        self._records = _sample(mix.records("development"), records)
        self._answers = [q.keys.index(str(q.answer)) for record in self._records for q in record.questions.values()]
        self.questions, self.rate = len(self._answers), 0.0

    def __call__(self, probes: Sequence[Probe]) -> list[str]:
        scores = []
        for probe in probes:
            probe.calibrate(self._calibration)
            started = time.perf_counter()
            found = zip(probe.predict(self._records).probabilities, self._answers, strict=True)
            self.rate = self.questions / (time.perf_counter() - started)
            scores.append(np.mean([(each.argmax() == answer, -np.log(each[answer])) for each, answer in found], axis=0))
        return [
            f"{each.mean():.3f}" + (f" ± {each.std(ddof=1):.3f}" if len(probes) > 1 else "")
            for each in np.transpose(scores)
        ]


def _stock_on_gpu(trainer: Trainer, job: Job) -> Probe:
    """The stock loop gets the same DeltaNet kernel: on some cards the one that it would pick refuses to train."""
    if trainer.torso.model.config.model_type != qwen3_5.MODEL_TYPE or not find_spec("fla"):
        return train_plainly(trainer, job, bfloat16=True, by_length=True)
    _, rule = qwen3_5.fla_rule()
    name = "transformers.models.qwen3_5.modeling_qwen3_5.torch_chunk_gated_delta_rule"
    with patch(name, lambda query, key, value, g, beta, **_: (rule(query, key, value, g, beta), None)):
        return train_plainly(trainer, job, bfloat16=True, by_length=True)


def _random_qwen(folder: Path, tokenizer: str) -> str:
    from transformers import AutoConfig, AutoModel

    config = AutoConfig.for_model(qwen3_5.MODEL_TYPE, **QWEN_2B_AT_16_LAYERS)
    AutoModel.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    checkpoint.load_tokenizer(checkpoint.locate(*checkpoint.identify(tokenizer))).save_pretrained(folder)
    return str(folder)


def _rate(*probes: Probe) -> float:
    """Questions a second, of probes that were trained at the same time."""
    return sum(probe.training.questions for probe in probes) / max(probe.training.seconds for probe in probes)


def _sample(records: list[Record], count: int) -> list[Record]:
    return Random(0).sample(records, min(count, len(records)))


def _heading(*names: str) -> None:
    _row(*names)
    _row("---", *["---:"] * (len(names) - 1))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {"parity": parity, "cpu": cpu, "gpu": gpu, "gpu-accuracy": gpu_accuracy}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("mix", nargs="?", default="curated/build")
    parser.add_argument("--model", help="default: MiniLM; for gpu, random weights in Qwen3.5-2B's shape")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M", help="the model that lends them its own")
    parser.add_argument("--budget", type=int, help="questions to train on (default: 1,000 on the CPU, else an epoch)")
    parser.add_argument("--scored", type=int, default=400, help="development records to score")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
