"""Review a user's rows: judge them, and say of each where it is and what was found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from curation.embeddings.spool import Spool
from curation.embeddings.store import Embeddings
from curation.labels.corrections import key_of, option_names
from curation.labels.judging import Judgement, judge
from curation.labels.probes import Probes
from curation.labels.results import Label, Review, Reviewed, Suspect, TaskSummary
from curation.labels.tasks import question_of, state_text, typed_label
from curation.teachers.answers import Case
from curation.teachers.settings import Limits, Teacher
from sources.errors import CurateError
from sources.formats.examples import Example
from sources.progress import Progress
from sources.record import Question, Record, as_text
from trainer.settings import Settings

_UNFLAGGED_LISTED = 2000


class _Rows:
    """The rows as they were read, and the records among them."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self.all: list[Reviewed] = []
        self.judged: list[Reviewed] = []  # One for each record.
        self.records = Spool[Record]()
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self.changed = Counter[str]()
        files: dict[object, str] = {}  # So that the rows of a file share one string.
        for each in examples:
            file = files.get(each.file) or files.setdefault(each.file, str(each.file))
            row = Reviewed(row=each.row, file=file, line=each.line, id=each.id, skipped=each.reason)
            self.all.append(row)
            if each.record:
                self.changed.update([each.note] if each.note else [])
                self.judged.append(row)
                self.records.append(each.record)
                question = next(iter(each.record.questions.values()))
                if each.label is not None and question.type != "choice":
                    spellings[str(question.answer)][each.label] += 1
        self.files = list(files.values())
        # A table's own words for yes and no, or for its levels, by option key.
        self.spelled = {key: counts.most_common(1)[0][0] for key, counts in spellings.items()}

    def label(self, question: Question, key: str) -> Label:
        return self.spelled.get(key, typed_label(question, key))

    def name(self, question: Question, key: str) -> str:
        return self.spelled.get(key) or (key if question.type == "choice" else option_names(question)[key])


def review_examples(
    examples: Iterable[Example],
    embeddings: Embeddings,
    probes: Settings | None,
    teachers: Sequence[Teacher],
    limits: Limits | None,
    progress: Progress,
) -> Review:
    progress("Reading", 0, None)
    rows = _Rows(examples)
    if not rows.records:
        raise CurateError("No row has both a text and a label, so there is nothing to review.")
    judgement = judge(rows.records, embeddings, progress, probes=Probes(probes, progress) if probes else None)
    _describe(rows, judgement)
    flagged = judgement.flagged
    order = np.lexsort((-judgement.score, ~(flagged | judgement.outlier), ~flagged))
    listed = order[judgement.other[order] >= 0][: np.count_nonzero(flagged | judgement.outlier) + _UNFLAGGED_LISTED]
    review = Review(
        files=rows.files,
        model=embeddings.model,
        flagged=sum(row.flagged for row in rows.judged),
        fit_no_class=sum(row.fits_no_class for row in rows.judged),
        skipped=dict(Counter(row.skipped for row in rows.all if row.skipped)),
        changed=dict(rows.changed),
        tasks=[_respelled(task, rows.spelled) for task in judgement.tasks],
        rows=rows.all,
        suspects=[_suspect(rows, judgement, number) for number in listed],
    )
    if teachers:
        _ask(review, rows, judgement, listed[: flagged.sum()], teachers, limits, progress)
    return review


def _describe(rows: _Rows, judgement: Judgement) -> None:
    """Give each row the findings of its most suspect question."""
    found, flagged = judgement.survey, judgement.flagged
    by_record = np.lexsort((-judgement.score, found.records))
    outliers = judgement.worst(judgement.outlier, len(rows.judged))
    for number in by_record[np.diff(found.records[by_record], prepend=-1) > 0].tolist():
        row = rows.judged[found.records[number]]
        _, row.question, question = question_of(rows.records, found, number)
        row.label, row.fits_no_class = rows.label(question, str(question.answer)), bool(outliers[found.records[number]])
        row.score, row.flagged = float(f"{judgement.score[number]:.7g}"), bool(flagged[number])
        if row.flagged:
            row.suggested = rows.label(question, question.keys[judgement.other[number]])
        elif judgement.other[number] < 0:
            row.skipped = "too few rows ask its question"


def _suspect(rows: _Rows, judgement: Judgement, number: int) -> Suspect:
    record, name, question = question_of(rows.records, judgement.survey, number)
    row, whole = rows.judged[judgement.survey.records[number]], not judgement.uniform[number]
    return Suspect(
        file=row.file,
        row=row.row,
        line=row.line,
        id=row.id,
        question=name,
        text=state_text(record),
        asked=_asked(question) if whole else "",
        label=rows.name(question, str(question.answer)),
        likeliest_other=rows.name(question, question.keys[judgement.other[number]]),
        score=round(float(judgement.score[number]), 3),
        flagged=bool(judgement.flagged[number]),
        fits_no_class=bool(judgement.outlier[number]),
        key=key_of(record, name, whole),
    )


def _asked(question: Question) -> str:
    options = [key if text is None else f"{key}: {as_text(text)}" for key, text in question.options.items()]
    return as_text(question.instructions) + (f" [{' | '.join(options)}]" if question.type == "choice" else "")


def _respelled(task: TaskSummary, spelled: dict[str, str]) -> TaskSummary:
    for each in task.classes:
        each.label = spelled.get(each.label, each.label)
    for pair in task.confusions:
        pair.first, pair.second = spelled.get(pair.first, pair.first), spelled.get(pair.second, pair.second)
    return task


def _ask(
    review: Review,
    rows: _Rows,
    judgement: Judgement,
    flagged: np.ndarray,
    teachers: Sequence[Teacher],
    limits: Limits | None,
    progress: Progress,
) -> None:
    """Set the teachers' answer beside each flag. It changes no score, since a weak teacher must not clear a suspect."""
    from curation.teachers.opinions import ask_about

    asked = [question_of(rows.records, judgement.survey, number) for number in flagged]
    found = ask_about([Case(record.state, question) for record, _, question in asked], teachers, limits, progress)
    review.teachers, review.usage = found.teachers, found.usage
    for number, (_, name, question), opinion, suspect in zip(
        flagged, asked, found.opinions, review.suspects, strict=False
    ):
        row = rows.judged[judgement.survey.records[number]]
        if opinion.answer is not None:
            suspect.teacher = rows.name(question, opinion.answer)
            if row.question == name:
                row.teacher = rows.label(question, opinion.answer)
