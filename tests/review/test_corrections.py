from pathlib import Path

import pytest

import curation
from curation.labels.corrections import Corrections
from curation.stages.corrections import DROPPED, Corrected
from curation.stages.stage import Group, Ledger, run
from curation.stages.wrong_labels import WRONG, WithoutWrongLabels
from curation.teachers.settings import Limits
from sources.errors import CurateError
from sources.formats.examples import read_examples
from tests.mock_teacher import COLOURS, mock_teacher
from tests.topics import as_records, read_csv, rows, write_csv


def test_the_command_writes_a_page_and_a_csv_and_changes_nothing(curate):
    made = [{"id": f"T-{n}"} | row for n, row in enumerate(rows(200, wrong=5))]
    made[0]["text"] = "=cmd() <script> " + made[0]["text"]
    made[7]["label"] = "?"
    before = write_csv(Path("t.csv"), made).read_bytes()
    found = curate("review", "t.csv", "--json").json["rows"]
    assert [row["row"] for row in found] == list(range(1, 201))
    assert (found[2]["flagged"], found[2]["suggested"], found[2]["id"], found[2]["line"]) == (True, "login", "T-2", 4)
    assert "placeholder" in found[7]["skipped"]
    sheet = read_csv(Path("curated/review/corrections.csv"))
    assert {row["id"] for row in sheet[:5]} == {f"T-{n}" for n in range(5)}
    assert next(row for row in sheet if row["id"] == "T-0")["text"].startswith("'=cmd")
    assert not any(row["new_label"] or row["drop"] for row in sheet)
    page = Path("curated/review/report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    assert Path("t.csv").read_bytes() == before
    assert "Flagged as wrong: 5 of 199 rows" in curate("review", "t.csv").stdout


def test_a_csv_that_was_filled_in_is_not_replaced(curate):
    write_csv(Path("t.csv"), rows(40))
    curate("review", "t.csv")
    Path("curated/review/corrections.csv").write_text("my work")
    assert curate("review", "t.csv").returncode == 2
    assert Path("curated/review/corrections.csv").read_text() == "my work"


def filled_in(tmp_path, made, edits, table=None):
    """As a spreadsheet elsewhere saves it: sorted anew, with semicolons and no byte order mark."""
    sheet = read_csv(curation.review(made, table, out=tmp_path / "review").corrections)
    sheet = [row | edits.get(int(row["row"]), {}) for row in reversed(sheet)]
    return Corrections(write_csv(tmp_path / "mine.csv", sheet, delimiter=";"))


def through(stages, records):
    ledger = Ledger()
    kept = [record for group in run((Group([each]) for each in records), stages, ledger) for record in group.records]
    return {record.meta["id"]: record.questions["label"].label for record in kept}, ledger.counts


def test_only_what_was_filled_in_is_applied_and_a_confirmed_label_is_not_dropped(tmp_path):
    made = rows(200, wrong=5)
    edits = {1: {"new_label": " Billing"}, 2: {"drop": "X"}, 3: {"new_label": made[2]["label"]}, 9: {"drop": "x"}}
    corrections = filled_in(tmp_path, made, edits)
    records = [record for record in as_records(made)[::-1] if record.meta["id"] != 8]
    labels, dropped = through([Corrected(corrections)], records)
    assert labels == {n: row["label"] for n, row in enumerate(made) if n not in (1, 8)} | {0: "billing"}
    assert (dropped, len(corrections.unmatched)) == ({DROPPED: 1}, 1)
    labels, dropped = through([Corrected(corrections), WithoutWrongLabels()], records)
    assert ({0, 1, 2, 3, 4} & labels.keys(), dropped[WRONG]) == ({0, 2}, 2)


@pytest.mark.parametrize(
    ("names", "levels", "written", "label"),
    [(("0", "1"), None, "0", False), (("1", "2"), ["1", "2"], "1.0", 0), (("-5", "007"), None, "'-5", "-5")],
)
def test_labels_are_shown_and_read_back_as_the_table_spells_them(tmp_path, names, levels, written, label):
    spelled, table = dict(zip(("a", "b"), names, strict=True)), curation.Table(levels=levels)
    made = [row | {"label": spelled[row["label"]]} for row in rows(100, wrong=1, topics=("a", "b"))]
    assert curation.review(made, table).rows[0].suggested == names[0]
    stage = Corrected(filled_in(tmp_path, made, {1: {"new_label": written}}, table), levels)
    assert stage.corrected(next(read_examples(made, table)).record).questions["label"].label == label


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"new_label": "biling"}, "not one of this row's labels"),
        ({"new_label": "login", "drop": "x"}, "Clear one"),
        ({"drop": "maybe"}, "Write x"),
        ({"drop": "x", "key": ""}, "missing or was changed"),
    ],
)
def test_a_correction_that_makes_no_sense_names_its_line(tmp_path, edit, message):
    with pytest.raises(CurateError, match=rf"mine\.csv:\d+.*{message}"):
        through([Corrected(filled_in(tmp_path, rows(40), {1: edit}))], as_records(rows(40)))


def test_a_teacher_answers_the_flagged_rows_and_changes_no_flag(tmp_path):
    made = [row | {"text": f"{row['topic']} {row['text']}"} for row in rows(120, wrong=3, topics=COLOURS)]
    with mock_teacher() as mock:
        review = curation.review(made, out=tmp_path / "review", teacher=mock.url, limits=Limits(cache=tmp_path))
    assert [row.teacher for row in review.rows] == [*COLOURS] + [None] * 117
    assert [row["teacher"] for row in read_csv(review.corrections) if row["finding"]] == [
        suspect.likeliest_other for suspect in review.suspects[:3]
    ]
    assert "the suggestion for 3 of the flags" in review.page.read_text()
