"""`curate review`: rank rows by how likely their label is wrong, and write a page and a CSV to correct."""

from collections.abc import Sequence
from pathlib import Path

from curation.embeddings.store import Embeddings
from curation.labels.results import Review
from curation.labels.reviewing import review_examples
from curation.report.review_files import review_page, write_corrections
from curation.teachers.settings import Limits, NamedTeacher, as_teachers
from sources.formats.examples import read_examples
from sources.formats.table import Table
from sources.io.files import find_files
from sources.io.memory import Data, as_path
from sources.io.output import whole_folder
from sources.progress import Progress, silent
from trainer.settings import Settings

PAGE, CORRECTIONS = "report.html", "corrections.csv"


def review(
    data: Data,
    table: Table | None = None,
    *,
    out: str | Path | None = None,
    model: str | None = None,
    probes: bool = False,
    probe_model: str | None = None,
    device: str | None = None,
    teacher: NamedTeacher | Sequence[NamedTeacher] = (),
    limits: Limits | None = None,
    progress: Progress = silent,
) -> Review:
    """Judge every label of a table or of decision records. With `out`, write the page and the CSV in that folder.

    `model` is the sentence model. `probes` also trains `probe_model` out of fold. A `teacher` answers the flagged rows.
    """
    path = as_path(data)
    settings = Settings(model=probe_model, device=device) if probes or probe_model else None

    def reviewed() -> Review:
        teachers = as_teachers(teacher) if teacher else []
        embeddings = Embeddings(model, device, progress)
        return review_examples(read_examples(path, table), embeddings, settings, teachers, limits, progress)

    if out is None or (teacher and limits and limits.dry_run):
        return reviewed()
    with whole_folder(Path(out), "review", find_files(path)) as folder:
        result = reviewed()
        (folder / PAGE).write_text(review_page(result), "utf-8", errors="replace")
        write_corrections(result, folder / CORRECTIONS)
    result.page, result.corrections = Path(out) / PAGE, Path(out) / CORRECTIONS
    return result
