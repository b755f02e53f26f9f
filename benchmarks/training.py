"""The trainer against a plain padded `transformers` and `peft` loop. From the repository's root:

    python -m benchmarks.training parity              tiny models: the packed paths against the padded one
    python -m benchmarks.training cpu MIX             speed and accuracy on the CPU
    python -m benchmarks.training stability MIX       each family's accuracy, untrained and after a long run
    python -m benchmarks.training heads MIX           the span and token heads of a decoder, on development and transfer
    python -m benchmarks.training gpu MIX             speed in Qwen3.5-2B's shape
    python -m benchmarks.training gpu-accuracy MIX    MiniLM on a GPU, with each loop

MIX is a build, or a file of records. Each prints a Markdown table.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import torch
from scipy import stats

from benchmarks.plain_loop import train_plainly
from sources.io.offline import data_folder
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
    jobs = [Job(mix.name, mix.records("train"), seed, options.budget or 1000) for seed in range(options.seeds)]
    judge, cores = _Judge(mix, options.scored), torch.get_num_threads()
    print(f"{trainer.setup.model}, {jobs[0].questions:,} questions of {mix.name}, {cores} threads; {trainer.path}\n")
    bfloat16 = trainer.setup.precision == "bfloat16"
    # The loops take turns, so that a change in the machine's pace falls on both.
    pairs = [
        (train_plainly(trainer, job, bfloat16=bfloat16, by_length=True), next(trainer.train([job]))[1]) for job in jobs
    ]
    plain, ours = (np.array([[_rate(probe), *judge(probe)] for probe in loop]) for loop in zip(*pairs, strict=True))
    _heading("Loop", "Questions a second", "Accuracy", "Log-loss")
    _row("Untrained", "", *(f"{score:.3f}" for score in judge(trainer.untrained())))
    for name, results in (("Tuned plain loop", plain), ("curate", ours)):
        _row(name, f"{results[:, 0].mean():.1f}", *(f"{score:.3f}" for score in results[:, 1:].mean(0)))
    gaps = (ours - plain)[:, 1:].T
    _row("Ratio, or difference", _interval(ours[:, 0] / plain[:, 0], ".2f"), *(_interval(gap, "+.3f") for gap in gaps))
    print(f"\nMeans of {len(jobs)} seeds, with 95% intervals. Scored on {judge.questions:,} development questions.")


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
    jobs = [Job(mix.name, mix.records("train"), seed, options.budget) for seed in range(options.seeds)]
    judge = _Judge(mix, options.scored)
    plain = [judge(train_plainly(trainer, job, bfloat16=True, by_length=False)) for job in jobs]
    ours = [judge(probe) for _, probe in trainer.train(jobs)]
    _heading("Loop", "Accuracy", "Log-loss")
    for name, scores in (("Plain", plain), (f"curate, {trainer.path.name}", ours)):
        _row(name, *(_interval(each, ".3f") for each in np.transpose(scores)))


def stability(options: argparse.Namespace) -> None:
    mix, trainer = open_mix(options.mix), Trainer(resolve(Settings(model=options.model)))
    jobs = [Job(mix.name, mix.records("train"), seed, options.budget or 8000) for seed in range(options.seeds)]
    families, untrained = _by_family(mix, options.scored), trainer.untrained()
    before = {family: _marks(untrained, records)[:, 0] for family, records in families.items()}
    columns, failures = [[f"{right.mean():.1%}" for right in before.values()]], []
    for job, probe in trainer.train(jobs):
        columns.append([_change(before[family], _marks(probe, records)[:, 0]) for family, records in families.items()])
        failures.append(probe.training.failure or "no")
        print(f"Seed {job.seed}:", dict(zip(families, columns[-1], strict=True)), file=sys.stderr)
    _heading("Family", "Questions", "Untrained", *(f"Seed {job.seed}" for job in jobs))
    for (family, right), *cells in zip(before.items(), *columns, strict=True):
        _row(family, str(len(right)), *cells)
    _row("Failed", "", "", *failures)


def _change(before: np.ndarray, after: np.ndarray) -> str:
    """The accuracy, with the p-value of a sign test where it fell."""
    lost, gained = int((before > after).sum()), int((before < after).sum())
    fall = f" (fell, p = {stats.binomtest(lost, lost + gained).pvalue:.2g})" if lost > gained else ""
    return f"{after.mean():.1%}{fall}"


def heads(options: argparse.Namespace) -> None:
    from sources.transfer import transfer_records

    mix, model = open_mix(options.mix), options.model or "HuggingFaceTB/SmolLM2-135M-Instruct"
    tasks = [_sample(records, options.scored) for records in transfer_records(data_folder(None)).values()]
    parts = _by_family(mix, options.scored).values(), tasks
    _heading("Head", "Questions trained on", "Development", "Transfer")
    for head in ("span", "token"):
        trainer = Trainer(resolve(Settings(model=model, head=head)))
        _, trained = next(trainer.train([Job(mix.name, mix.records("train"), 0, options.budget)]))
        for probe in (trainer.untrained(), trained):
            means = (np.mean([_scores(probe, records)[0] for records in part]) for part in parts)
            _row(head, f"{probe.training.questions:,}", *(f"{mean:.1%}" for mean in means))


class _Judge:
    """Scores probes on one sample of the development partition."""

    def __init__(self, mix: Mix, records: int) -> None:
        self._calibration = _sample(mix.records("calibration"), records // 4)
        self._records = _sample(mix.records("development"), records)
        self.questions = sum(len(record.questions) for record in self._records)

    def __call__(self, probe: Probe) -> np.ndarray:
        probe.calibrate(self._calibration)
        return _scores(probe, self._records)


def _scores(probe: Probe, records: Sequence[Record]) -> np.ndarray:
    """Accuracy and log-loss."""
    return _marks(probe, records).mean(0)


def _marks(probe: Probe, records: Sequence[Record]) -> np.ndarray:
    answers = [q.keys.index(str(q.answer)) for record in records for q in record.questions.values()]
    found = zip(probe.predict(records).probabilities, answers, strict=True)
    return np.array([(each.argmax() == answer, -np.log(each[answer])) for each, answer in found])


def _by_family(mix: Mix, count: int) -> dict[str, list[Record]]:
    records = mix.records("development")
    families = sorted({record.family for record in records})
    return {family: _sample([record for record in records if record.family == family], count) for family in families}


def _interval(values: np.ndarray, form: str) -> str:
    mean, reach = values.mean(), stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{mean:{form}} ({mean - reach:{form}} to {mean + reach:{form}})"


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


def _rate(probe: Probe) -> float:
    return probe.training.questions / probe.training.seconds


def _sample(records: list[Record], count: int) -> list[Record]:
    return Random(0).sample(records, min(count, len(records)))


def _heading(*names: str) -> None:
    _row(*names)
    _row("---", *["---:"] * (len(names) - 1))


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parts = {
        "parity": parity,
        "cpu": cpu,
        "stability": stability,
        "heads": heads,
        "gpu": gpu,
        "gpu-accuracy": gpu_accuracy,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("mix", nargs="?", default="curated/build")
    parser.add_argument("--model", help="default: MiniLM; for gpu, random weights in Qwen3.5-2B's shape")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M", help="the model that lends them its own")
    parser.add_argument(
        "--budget", type=int, help="questions to train on (cpu: 1,000; stability: 8,000; else an epoch)"
    )
    parser.add_argument("--scored", type=int, default=400, help="records to score, in all or of each family")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
