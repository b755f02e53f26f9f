"""`curate export`."""

from pathlib import Path
from typing import Any

from curation import defaults
from curation.deciders.exporting import ExportOptions, write_export
from curation.deciders.results import ExportResult
from curation.report.decider_card import model_card
from sources.progress import Progress, silent


def export(
    run: Path | str = defaults.STUDY,
    out: Path | str = defaults.EXPORT_FOLDER,
    *,
    progress: Progress = silent,
    **options: Any,
) -> ExportResult:
    """Export every seed of a mix, or one. `options` are the fields of `ExportOptions`."""
    return write_export(Path(run), Path(out), ExportOptions(**options), model_card, progress)
