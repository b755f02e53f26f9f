"""`curate search`."""

from typing import Any

from curation import defaults
from curation.report.study import study_page
from curation.studies.options import StudyOptions
from curation.studies.results import StudyResult
from curation.studies.searching import search_weights
from sources.io.memory import Data
from sources.progress import Progress, silent


def search(
    mix: Data = defaults.BUILD,
    *,
    runs: int | None = None,
    minutes: float | None = None,
    progress: Progress = silent,
    **options: Any,
) -> StudyResult:
    """Search for better weights for the mix's families, within `runs` or `minutes`, the confirmation included.

    `options` are those of `train_probe`.
    """
    return search_weights(mix, runs, minutes, StudyOptions.from_keywords(options), study_page, progress)
