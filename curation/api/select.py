"""`curate select`: keep the rows that teach most, or choose those to label next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curation.embeddings.store import Embeddings
from curation.selection.results import Selection
from curation.selection.selecting import read_target, select_labelled, select_unlabelled
from sources.errors import CurateError
from sources.formats.examples import holds_records
from sources.formats.table import Table
from sources.io.files import find_files, format_of
from sources.io.memory import Data, as_path
from sources.io.output import sha256, whole_file, whole_folder
from sources.io.subset import copy_without
from sources.partitions import named_partitions
from sources.progress import Progress, silent


def select(
    data: Data,
    keep: int,
    table: Table | None = None,
    *,
    out: str | Path | None = None,
    target: Data = None,
    decider: str | Path | None = None,
    unlabelled: bool = False,
    model: str | None = None,
    device: str | None = None,
    progress: Progress = silent,
) -> Selection:
    """Choose `keep` rows. With `out`, copy them there in the input's format: one file, or a folder for several.

    Rows like the `target`'s are preferred. With a `decider`, the rows need no labels, and those that it has most to
    learn from are chosen. Rows that are `unlabelled` and have no decider are chosen for variety alone.
    Of a build, or a dataset with named splits, only the train split is read.
    """
    if keep < 1:
        raise CurateError(f"Keep at least one row, not {keep}.")
    table, found = table or Table(), find_files(as_path(data))
    files = [file for file, split in zip(found, named_partitions(found), strict=True) if split == "train"]
    texts = [] if target is None else read_target(target, table)
    embeddings = Embeddings(model, device, progress)

    def selected() -> Selection:
        if decider is None and not unlabelled:
            return select_labelled(files, table, keep, texts, embeddings, progress)
        unsure = None if decider is None else _doubts(Path(decider), files, device, progress)
        return select_unlabelled(files, table, keep, texts, embeddings, unsure)

    if out is None:
        return selected()
    out = Path(out)
    if len(files) == 1:
        if _format(out) != format_of(files[0]):
            raise CurateError(f"The rows are copied in the input's format, so end {out} as {files[0].name} ends.")
        with whole_file(out, found) as partial:
            selection = selected()
            _copy(selection, {files[0]: partial}, table)
            if out.exists() and sha256(out) != sha256(partial):
                raise CurateError(f"{out} exists. Move it, or write somewhere else.")
    else:
        with whole_folder(out, "selection", found) as folder:
            selection = selected()
            _copy(selection, {file: folder / f"{number}-{file.name}" for number, file in enumerate(files, 1)}, table)
    selection.out = out
    return selection


def _format(out: Path) -> str | None:
    try:
        return format_of(out)
    except CurateError:
        return None


def _copy(selection: Selection, targets: dict[Path, Path], table: Table) -> None:
    columns, read = () if holds_records(list(targets)) else table.text_columns, 0
    for file, target in targets.items():
        kept = {each.row for each in selection.rows if each.file == str(file)}
        others = (row for row in range(1, selection.read + 1) if row not in kept)
        read += copy_without(file, target, others, columns, table.columns)
    if read != selection.read:
        raise CurateError("The input changed while it was being read. Run the command again.")


def _doubts(model: Path, files: Sequence[Path], device: str | None, progress: Progress) -> np.ndarray:
    """For each row, how near the decider's second choice comes to its first, in its least sure question."""
    from curation.deciders.deciding import Decider
    from curation.deciders.results import EMPTY_ROW

    decider, doubts = Decider(model, device=device, progress=progress), []
    rows = (row for made in map(decider.decide, files) for row in zip(made.rows, made.answers, strict=True))
    for answers in (answers for row, answers in rows if row.unanswered != EMPTY_ROW):
        ranked = (sorted(answer.probabilities.values()) for answer in (answers or {}).values())
        doubts.append(max((1 - each[-1] + each[-2] for each in ranked), default=0))
    return np.array(doubts)
