"""What trimming and quantising cost a trained probe, and the size of Qwen3.5-2B at each step, as Markdown tables.

    python benchmarks/export.py [RUN]

RUN is a folder that `curate train-probe` wrote for one mix. Each export answers the run's development records in a new
process, with the Hub switched off and an empty model cache, and is compared with what the run stored.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from transformers import AutoConfig

from curation.api.export import export
from curation.deciders.choice import choose
from curation.deciders.export_costs import ExportBaseline
from curation.deciders.results import Outcome, Step
from curation.report.decider_card import change_in_points
from curation.report.markdown import markdown_table
from trainer.export import vocabulary
from trainer.export.size import count_parameters
from trainer.model import checkpoint

EXPORTS = {
    "merged and cut": {},
    "--trim-vocab": {"trim_vocab": True},
    "--quantize int8": {"quantize": "int8"},
    "--quantize int4": {"quantize": "int4"},
}
QWEN = {
    "vocab_size": 248_320, "hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 24,
    "num_attention_heads": 8, "num_key_value_heads": 2, "head_dim": 256,
    "linear_num_key_heads": 16, "linear_num_value_heads": 16, "linear_key_head_dim": 128, "linear_value_head_dim": 128,
    "layer_types": (["linear_attention"] * 3 + ["full_attention"]) * 6,
}  # fmt: skip


def qwen_sizes() -> dict[str, int]:
    """Counted on the meta device, by the functions that an export is cut, trimmed and counted with."""
    whole = AutoConfig.for_model("qwen3_5_text", **QWEN)
    ids = vocabulary.default_size(whole.vocab_size)
    return {
        "whole": count_parameters(whole),
        "cut at layer 16": count_parameters(checkpoint.cut(whole, 16)),
        f"trimmed to {ids:,} ids": count_parameters(vocabulary.resize(checkpoint.cut(whole, 16), list(range(ids)))),
    }


def costs(run: str) -> str:
    chosen = choose(run, None, None)
    baseline, rows = ExportBaseline(chosen), []
    for name, options in EXPORTS.items():
        with TemporaryDirectory() as scratch:
            result = export(run, Path(scratch, "export"), eval_size=1, **options)
            probabilities = _decide_offline(result.folder, chosen.study.folder / "development.jsonl")
        if not rows:
            rows.append(_row("the run", result.steps[0], baseline.outcome(baseline.run)))
        rows.append(_row(name, result.steps[-1], baseline.outcome(probabilities)))
    header = ["Export", "Parameters", "MB", "Accuracy", "Change, points", "Brier", "Answers changed", "Largest gap"]
    return f"{len(baseline.run):,} development questions\n\n{markdown_table(header, rows)}"


def _decide_offline(folder: Path, records: Path) -> list[np.ndarray]:
    nothing = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder.with_name("empty"))}
    command = [sys.executable, "-m", "curation", "decide", folder, records]
    lines = subprocess.run(command, env=nothing, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [
        np.array([*each["probabilities"].values()]) for line in lines for each in json.loads(line)["answers"].values()
    ]


def _row(name: str, step: Step, outcome: Outcome) -> list[str]:
    scores = outcome.development
    return [
        name, f"{step.parameters / 1e6:.1f}M", f"{step.bytes / 1e6:.0f}", f"{scores.accuracy:.1%}",
        change_in_points(outcome), f"{scores.brier:.3f}", str(outcome.changed), f"{outcome.largest_gap:.2g}",
    ]  # fmt: skip


if __name__ == "__main__":
    sizes = [[name, f"{count:,}"] for name, count in qwen_sizes().items()]
    print(markdown_table(["Qwen3.5-2B's shape", "Parameters"], sizes), *map(costs, sys.argv[1:]), sep="\n\n")
