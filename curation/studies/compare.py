"""`curate train-probe`: train probes on one mix or several, and compare them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curation import defaults
from curation.studies.inputs import count_questions, load_all
from curation.studies.metrics import METRICS
from curation.studies.options import COMPARISON_SEEDS, StudyOptions
from curation.studies.results import StudyResult
from curation.studies.runner import Arm
from curation.studies.scoreboard import Pair
from curation.studies.study import begin
from sources.progress import Progress, silent


def train_probe(
    mixes: Path | str | Sequence[Path | str] = (), *, progress: Progress = silent, **options: Any
) -> StudyResult:
    """Train and score probes on each mix, and compare each with the first. `options` are those of `StudyOptions`."""
    chosen = StudyOptions(**options)
    loaded = load_all([mixes] if isinstance(mixes, Path | str) else mixes or [defaults.BUILD])
    comparing = len(loaded) > 1
    seeds = range(chosen.seeds or (COMPARISON_SEEDS if comparing else 1))
    with begin("train-probe", loaded, chosen, progress, comparing) as study:
        budgets = chosen.budgets([count_questions(mix.train) for mix in study.mixes])
        arms = [Arm(mix.name, [mix.name], mix.train, budget) for mix, budget in zip(study.mixes, budgets, strict=True)]
        board = study.score(arms, seeds, study.evaluation.without_test())
        pairs = [Pair(arm.name, arms[0].name, arm.name) for arm in arms[1:]]
        among = len(pairs) * len(METRICS)
        comparisons = [board.development.compare(pair, metric, among) for pair in pairs for metric in METRICS]
        return study.publish(study.result(board, arms, pairs, comparisons))
