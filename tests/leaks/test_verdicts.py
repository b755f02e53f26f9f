import csv

import pytest

from curation.leaks import check, leak_check
from curation.leaks.results import Lookalike, Review
from sources.errors import CurateError
from tests.leaks.texts import HOST, ITEM, OTHER, found
from tests.mock_teacher import completion, mock_teacher, options_of, prompt_of
from tests.records import read_lines

EDITED = ITEM.replace("ferry", "barge").replace("bicycles", "prams").replace("island", "jetty")


@pytest.fixture
def bench(jsonl):
    return jsonl("bench.jsonl", [{"id": "ferry", "text": ITEM}, {"id": "vote", "text": OTHER}])


def fill_in(path, verdicts):
    """As a spreadsheet would save it, with semicolons."""
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *([verdicts.get(row[2], ""), *row[1:]] for row in rows)])
    return rows


def test_a_threshold_sets_weaker_findings_aside_and_counts_them(jsonl, bench, tmp_path):
    data = jsonl("a.jsonl", [EDITED, ITEM])
    report = leak_check(data, bench, threshold=1, clean=tmp_path / "out")
    assert (found(report), report.under_threshold, report.leaks[0].passage.text) == ([(2, "ferry")], 1, ITEM)
    assert read_lines(tmp_path / "out/a.jsonl") == [{"text": EDITED}]
    with pytest.raises(CurateError, match="at most 1"):
        leak_check(data, bench, threshold=60)


def test_a_verdict_follows_its_row_when_it_moves_and_lapses_when_it_changes(curate, jsonl, bench, tmp_path):
    jsonl("data/a.jsonl", [f"=1+1 {EDITED}", ITEM, OTHER])
    check = "leak-check", "data", "--benchmark", bench
    assert curate(*check, "--to-review", "data/review.csv").returncode == 1
    rows = fill_in(tmp_path / "data/review.csv", {"1": "OK", "2": "leak"})
    assert [row[3] for row in rows] == ["ferry", "ferry", "vote"] and rows[0][6][0] != "="
    assert curate(*check, "--to-review", "data/review.csv").returncode == 2

    jsonl("data/a.jsonl", [EDITED, HOST, f"=1+1 {EDITED}", ITEM])
    done = curate(*check, "--verdicts", "data/review.csv", "--clean", "out", "--to-review", "rest.csv", "--json")
    assert ([leak["row"] for leak in done.json["leaks"]], done.json["excused"]) == ([1, 4], 1)
    assert [row[2] for row in fill_in(tmp_path / "rest.csv", {})] == ["1"]
    assert len(read_lines(tmp_path / "out/a.jsonl")) == 2
    assert curate("leak-check", "out", "--benchmark", bench, "--verdicts", "data/review.csv").returncode == 0


def test_a_verdict_by_file_and_row_can_name_a_leak_that_the_scan_cannot_see(jsonl, bench, tmp_path):
    data = jsonl("a.jsonl", ["Un bac quitte le port", HOST, EDITED])
    verdicts = [
        {"file": "a.jsonl", "row": 1, "item": "ferry", "verdict": "leak"},
        {"file": str(data), "row": 3, "verdict": "ok"},
    ]
    report = leak_check(data, bench, verdicts=verdicts, clean=tmp_path / "out")
    assert [(leak.row, leak.item, leak.detector) for leak in report.leaks] == [(1, "ferry", "reviewed")]
    assert (report.leaked_items, len(read_lines(tmp_path / "out/a.jsonl"))) == (1, 2)
    with pytest.raises(CurateError, match="the verdict 'maybe' is not known"):
        leak_check(data, bench, verdicts=[verdicts[0] | {"verdict": "maybe"}])


def test_a_lookalike_leaks_only_once_a_person_says_so_whatever_the_teacher_thinks(
    curate, jsonl, bench, tmp_path, monkeypatch
):
    texts = [HOST, "Un bac quitte le port"]
    alike = [Lookalike("a.jsonl", row, "ferry", 0.8, text, ITEM, []) for row, text in enumerate(texts, 1)]
    monkeypatch.setattr(check, "review", lambda *_, **__: Review("a model", 2, alike.copy(), []))
    command = "leak-check", jsonl("a.jsonl", texts).name, "--benchmark", bench

    def judge(body):
        wanted = "yes" if "Un bac" in prompt_of(body) else "no"
        return completion(next(code for code, name in options_of(body).items() if name == wanted))

    with mock_teacher() as teacher:
        teacher.reply = judge
        asking = *command, "--semantic", "--teacher", teacher.url, "--cache", "cache"
        done = curate(*asking, "--to-review", "found.csv", "--html", "page.html")
        listed = curate(*asking, "--json").json["review"]["lookalikes"]
    assert done.returncode == 0 and "The teacher takes 1 of 2 rows for restatements" in done.stdout
    assert [(each["row"], each["restates"]) for each in listed] == [(2, True), (1, False)]
    fill_in(tmp_path / "found.csv", {"1": "ok", "2": "leak"})
    judged = curate(*command, "--verdicts", "found.csv", "--semantic", "--json").json
    assert ([(leak["row"], leak["item"]) for leak in judged["leaks"]], judged["review"]["rows"]) == ([(2, "ferry")], 0)
