"""Select from a user's rows: rank them, and say of each that is kept where it is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from curation.embeddings.spool import Spool
from curation.embeddings.store import Embeddings
from curation.labels.tasks import state_text
from curation.selection.ranking import Ranking, rank, rank_unlabelled
from curation.selection.results import LABELLED, NOT_SELECTED, ClassCount, Kept, Selection
from sources.errors import CurateError
from sources.formats.classes import is_placeholder
from sources.formats.examples import Example, examples_by_file, holds_records
from sources.formats.table import Table, as_label
from sources.io.files import find_files
from sources.io.header import spelled_as
from sources.io.memory import Data
from sources.io.rows import read_rows
from sources.progress import Progress
from sources.record import Record


class _Pool:
    def __init__(self, examples: Iterable[Example]) -> None:
        self.records, self.rows = Spool[Record](), Spool[Kept]()
        self.numbers: list[int] = []  # Each record's place among all the rows.
        self.labels, self.left_out = Counter[str](), Counter[str]()
        self.files: dict[str, None] = {}
        for number, each in enumerate(examples):
            self.files[str(each.file)] = None
            if each.record is None:
                self.left_out[str(each.reason)] += 1
                continue
            self.records.append(each.record)
            self.rows.append(Kept(row=each.row, file=str(each.file), line=each.line, id=each.id, label=each.label))
            self.numbers.append(number)
            if each.label is not None:
                self.labels[each.label] += 1
        if not self.records:
            raise CurateError(f"No row can be selected: {', '.join(self.left_out) or 'there are none'}.")

    def selection(self, ranking: Ranking, keep: int, model: str) -> Selection:
        rows = [self.rows[place] for place in ranking.order[:keep]]
        left_out = self.left_out + Counter({reason: len(places) for reason, places in ranking.left_out.items()})
        kept = Counter(row.label for row in rows)
        return Selection(
            files=list(self.files),
            model=model,
            asked=keep,
            read=len(self.records) + self.left_out.total(),
            rows=rows,
            left_out=dict(left_out + Counter({NOT_SELECTED: len(ranking.order) - len(rows)})),
            classes=[ClassCount(label=label, rows=n, kept=kept[label]) for label, n in self.labels.most_common()],
        )


def select_labelled(
    files: Sequence[Path], table: Table, keep: int, target: Sequence[str], embeddings: Embeddings, progress: Progress
) -> Selection:
    progress("Reading", 0, None)
    pool = _Pool(each for examples in examples_by_file(files, table) for each in examples)
    return pool.selection(rank(pool.records, keep, embeddings, progress, target), keep, embeddings.model)


def select_unlabelled(
    files: Sequence[Path],
    table: Table,
    keep: int,
    target: Sequence[str],
    embeddings: Embeddings,
    unsure: np.ndarray | None,
) -> Selection:
    """`unsure` has a decider's doubt about every row. Where only some rows have labels, those are passed over."""
    has_label = list(_have_labels(files, table))
    examples = _without_labels(files, table)
    if not all(has_label):
        passed_over = {"record": None, "reason": LABELLED}
        paired = zip(examples, has_label, strict=True)
        examples = (msgspec.structs.replace(each, **passed_over) if done else each for each, done in paired)
    pool = _Pool(examples)
    doubts = np.ones(len(pool.records)) if unsure is None else unsure[pool.numbers]
    return pool.selection(rank_unlabelled(pool.records, doubts, embeddings, target), keep, embeddings.model)


def read_target(data: Data, table: Table | None = None) -> list[str]:
    """The texts of a target set, whose labels are never read. Texts in a Python list need no columns."""
    if isinstance(data, list) and all(isinstance(each, str) for each in data):
        texts = [text for text in data if text.strip()]
    else:
        examples = _without_labels(find_files(data), Table(text=(table or Table()).text))
        texts = [state_text(each.record) for each in examples if each.record]
    if not texts:
        raise CurateError("The target holds no text.")
    return texts


def _without_labels(files: Sequence[Path], table: Table) -> Iterator[Example]:
    # Only the states are wanted, so a table gets a question that no column answers.
    blank = Table(
        text=table.text, id=table.id, columns=table.columns, choices=[], label="\0", options={"a": "", "b": ""}
    )
    return (each for examples in examples_by_file(files, blank, labelled=False) for each in examples)


def _have_labels(files: Sequence[Path], table: Table) -> Iterator[bool]:
    if holds_records(files):
        records = (each.record for each in _without_labels(files, table))
        yield from (bool(record and all(q.answer is not None for q in record.questions.values())) for record in records)
        return
    for row in (row for file in files for row in read_rows(file, table.text_columns, table.columns)):
        label = as_label(row.value.get(spelled_as(row.value, [table.label]).get(table.label)))
        yield bool(label) and not is_placeholder(label)
