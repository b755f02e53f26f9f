"""`curate ablate`."""

from collections.abc import Sequence
from typing import Any

from curation import defaults
from curation.build.recipe import listed
from curation.report.study import study_page
from curation.studies.ablation import ablate_families
from curation.studies.options import StudyOptions
from curation.studies.results import StudyResult
from sources.io.memory import Data
from sources.progress import Progress, silent


def ablate(
    mix: Data = defaults.BUILD,
    *,
    drop: str | Sequence[str] = (),
    add: str | Sequence[str] = (),
    curve: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> StudyResult:
    """Drop each family of the mix in turn, or just do what `drop`, `add` and `curve` ask.

    `add` takes families as `curate build` names them ("trec:2000"), or paths of mixes. `options` are those of
    `train_probe`.
    """
    chosen = StudyOptions.from_keywords(options)
    return ablate_families(mix, listed(drop), listed(add), curve, chosen, study_page, progress)
