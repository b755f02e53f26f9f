"""`curate depth`."""

from collections.abc import Sequence
from pathlib import Path

from curation import defaults
from curation.report.depth import depth_page
from curation.studies.depth import sweep_layers
from curation.studies.depth_results import DepthResult
from curation.studies.options import COMPARISON_SEEDS, EVAL_SIZE, StudyOptions
from sources.formats.table import Table
from sources.io.memory import Data
from sources.progress import Progress, silent
from trainer.settings import Settings


def depth(
    mix: Data = defaults.BUILD,
    models: Path | str | Sequence[Path | str] = (),
    *,
    layers: Sequence[int] = (),
    head: str | None = None,
    seeds: int = COMPARISON_SEEDS,
    budget: int = defaults.DEPTH_BUDGET,
    eval_size: int = EVAL_SIZE,
    max_tokens: int | None = None,
    device: str | None = None,
    table: Table | None = None,
    out: Path | str = defaults.DEPTH_FOLDER,
    progress: Progress = silent,
) -> DepthResult:
    """Run each frozen torso once, train heads on several of its layers, and recommend one.

    By default ten evenly spaced layers are read, the last among them.
    """
    probe = Settings(head=head, device=device, max_tokens=max_tokens)
    options = StudyOptions(probe=probe, seeds=seeds, budget=budget, eval_size=eval_size, table=table, out=out)
    names = [str(models)] if isinstance(models, Path | str) else list(map(str, models))
    return sweep_layers(mix, names, layers, options, depth_page, progress)
