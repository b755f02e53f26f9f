"""`curate train-probe`: train probes on one mix or several, and compare them."""

from collections.abc import Sequence

from curation.studies.inputs import count_questions, load_all
from curation.studies.metrics import METRICS
from curation.studies.options import COMPARISON_SEEDS, StudyOptions
from curation.studies.results import StudyResult
from curation.studies.runner import Arm
from curation.studies.scoreboard import Pair
from curation.studies.study import Page, begin
from sources.io.memory import Data
from sources.progress import Progress


def compare_mixes(mixes: Sequence[Data], options: StudyOptions, page: Page, progress: Progress) -> StudyResult:
    loaded = load_all(mixes, options)
    comparing = len(loaded) > 1
    seeds = range(options.seeds or (COMPARISON_SEEDS if comparing else 1))
    with begin("train-probe", loaded, options, progress, comparing) as study:
        budgets = options.budgets([count_questions(mix.train) for mix in study.mixes])
        arms = [Arm(mix.name, [mix.name], mix.train, budget) for mix, budget in zip(study.mixes, budgets, strict=True)]
        board = study.score(arms, seeds, study.evaluation.without_test())
        pairs = board.comparable([Pair(arm.name, arms[0].name, arm.name) for arm in arms[1:]])
        among = len(pairs) * len(METRICS)
        comparisons = [board.development.compare(pair, metric, among) for pair in pairs for metric in METRICS]
        return study.publish(study.result(board, arms, pairs, comparisons), page)
