"""`curate train-probe`."""

from typing import Any

from curation import defaults
from curation.report.study import study_page
from curation.studies.compare import compare_mixes
from curation.studies.options import StudyOptions
from curation.studies.results import StudyResult
from sources.io.memory import Data, as_paths
from sources.progress import Progress, silent


def train_probe(mixes: Data = (), *, progress: Progress = silent, **options: Any) -> StudyResult:
    """Train and score probes on each mix, and compare each with the first.

    `options` are the fields of `StudyOptions`, and those of the probe's `Settings`.
    """
    listed = as_paths(mixes) or [str(defaults.BUILD)]
    return compare_mixes(listed, StudyOptions.from_keywords(options), study_page, progress)
