import signal
import subprocess
import sys
import threading

import polars as pl
import pytest

import curation
from curation.teachers.panel import DISAGREE, UNSURE
from tests.mock_teacher import COLOURS, SURE, colour_of, completion, flaky, knowing, mock_teacher, options_of, text_of
from tests.records import prose, read_lines, record

OPTIONS = ("--options", "red, green,blue", "--no-guard")


def rows(count):
    return [f"{prose(n, 4)} {COLOURS[n % 3]}" for n in range(count)]


def table(path, texts, **columns):
    pl.DataFrame({"text": texts, **columns}).write_csv(path)
    return path


def always_red(body):
    return completion(next(code for code, name in options_of(body).items() if name == "red"))


def test_a_table_gets_labels_targets_and_marks_and_a_second_run_asks_nothing(curate, mock, tmp_path):
    table(tmp_path / "new.csv", rows(6), id=[f"t{n}" for n in range(6)])
    command = ("label", "new.csv", "--teacher", mock.url, "--out", "out.jsonl", *OPTIONS)
    assert "mock labelled 6 of 6 rows" in curate(*command).stdout
    first, written = (tmp_path / "out.jsonl").read_bytes(), read_lines(tmp_path / "out.jsonl")
    assert [row["questions"]["label"]["label"] for row in written] == [*COLOURS] * 2
    assert written[1]["questions"]["label"]["target"] == {"red": 0.1, "green": SURE, "blue": 0.1}
    mark = {"work": "labelled", "models": ["mock"], "prompt": "read-1", "rejected": 0}
    assert written[1]["_meta"] == {"row": 2, "id": "t1", "teacher": [mark]}
    assert curate(*command, "--json").json["usage"]["requests"] == 0
    assert (len(mock.requests), (tmp_path / "out.jsonl").read_bytes()) == (12, first)


def test_labelled_rows_give_the_options_measure_the_teacher_first_and_keep_their_labels(curate, mock, tmp_path):
    table(tmp_path / "some.csv", rows(8), label=["red", "green", "blue", "blue", None, None, None, None])
    command = ("label", "some.csv", "--teacher", mock.url, "--out", "out.jsonl", "--no-guard")
    stopped = curate(*command, "--min-agreement", "0.9")
    assert (stopped.returncode, len(mock.requests)) == (2, 8)
    assert "gave your label for 3 of 4 questions: 75% (95% interval 30% to 95%)" in stopped.stderr
    assert "do not show that the teacher knows the task" in stopped.stderr
    result = curate(*command, "--json").json
    assert (result["labelled"], result["had_labels"], result["agreement"][0]["majority"]) == (4, 4, 0.5)
    kept = read_lines(tmp_path / "out.jsonl")[3]
    assert (kept["questions"]["label"]["label"], "teacher" in kept["_meta"]) == ("blue", False)


def test_rows_to_check_on_are_not_written(mock, tmp_path):
    known = [{"text": text, "label": colour_of(text)} for text in rows(9)[3:]]
    result = curation.label(rows(3), mock.url, tmp_path / "out.jsonl", check=known, guard=False)
    assert (result.labelled, result.agreement[0].agreed, len(read_lines(result.out))) == (3, 6, 3)


def test_disagreements_are_set_aside_with_what_each_teacher_said(curate, mock, tmp_path):
    table(tmp_path / "new.csv", rows(3))
    with mock_teacher(always_red, models=["other"]) as other:
        curate("label", "new.csv", "--teacher", mock.url, "--teacher", other.url, "--out", "out.jsonl", *OPTIONS)
    [kept], aside = read_lines(tmp_path / "out.jsonl"), read_lines(tmp_path / "out.set-aside.jsonl")
    assert kept["questions"]["label"]["target"]["red"] == pytest.approx((SURE + 1) / 2)
    assert kept["_meta"]["teacher"][0]["rejected"] == 0.667
    assert [(row["_meta"]["row"], row["_meta"]["set_aside"]) for row in aside] == [(2, DISAGREE), (3, DISAGREE)]
    assert aside[0]["_meta"]["teachers_said"][1] == {
        "teacher": "other",
        "question": "label",
        "probabilities": {"red": 1},
    }
    assert "label" not in aside[0]["questions"]["label"]
    curate("label", "new.csv", "--teacher", mock.url, "--out", "out.jsonl", *OPTIONS)
    assert not (tmp_path / "out.set-aside.jsonl").exists()


def test_one_key_is_not_sent_to_two_servers(curate, mock, tmp_path):
    table(tmp_path / "new.csv", rows(1))
    both = ("--teacher", mock.url, "--teacher", mock.url + "/systemone", "--key-env", "HOME")
    assert "once for each teacher" in curate("label", "new.csv", *both, "--out", "o.jsonl", *OPTIONS).stderr
    assert not mock.headers


def test_every_row_is_written_or_counted_and_no_leak_or_repeat_is_sent(mock, tmp_path):
    leak = f"{prose('item', 30)} red"
    texts = ["a red hat", "A  red hat", "", leak, "a blue hat"]
    result = curation.label(texts, mock.url, tmp_path / "out.jsonl", options=COLOURS, only_benchmarks=[{"text": leak}])
    assert (result.rows, result.labelled) == (5, 2)
    assert result.set_aside == {"duplicate": 1, "no text": 1, "leaks a benchmark item": 1}
    assert {text_of(body) for body in mock.requests} == {"a red hat", "a blue hat"}


def test_a_record_keeps_the_labels_that_it_has(mock, tmp_path):
    half = record("a green hat", None, COLOURS)
    half.questions["mine"] = record("", "b").questions["q"]
    result = curation.label([half], mock.url, tmp_path / "out.jsonl", guard=False, check_questions=0)
    [done] = curation.read_records(result.out)
    assert ([q.label for q in done.questions.values()], done.meta["teacher"][0]["questions"]) == (["green", "b"], ["q"])


def test_a_task_describes_the_options_and_doubtful_rows_can_be_set_aside(mock, tmp_path):
    task = {"question": "Which paint?", "options": {"red": "like blood", "green": "like grass", "blue": "like the sky"}}
    result = curation.label(rows(2), mock.url, tmp_path / "o.jsonl", task=task, min_confidence=0.9, guard=False)
    assert result.set_aside == {UNSURE: 2}
    assert all(words in str(mock.requests[0]) for words in ("Which paint?", "green: like grass"))


def test_a_dry_run_a_cap_and_a_foreign_file_leave_no_output(curate, mock, tmp_path):
    table(tmp_path / "new.csv", rows(9))
    command = ("label", "new.csv", "--teacher", mock.url, "--out", "out.jsonl", *OPTIONS)
    assert "about 18 requests" in curate(*command, "--dry-run").stdout
    assert not mock.requests
    capped = curate(*command, "--max-requests", "4", "--concurrency", "1")
    assert (capped.returncode, "2 of 9 done" in capped.stderr) == (2, True)
    assert not (tmp_path / "out.jsonl").exists()
    (tmp_path / "out.jsonl").write_text("mine")
    assert (curate(*command).returncode, (tmp_path / "out.jsonl").read_text(), len(mock.requests)) == (2, "mine", 4)


def test_there_is_no_default_teacher(curate, tmp_path):
    table(tmp_path / "new.csv", rows(1))
    assert "no default teacher" in curate("label", "new.csv", "--out", "out.jsonl", *OPTIONS).stderr


def test_a_killed_run_resumes_and_pays_only_for_what_was_in_flight(curate, mock, tmp_path):
    table(tmp_path / "new.csv", rows(60))
    halfway, unreliable = threading.Event(), flaky(0.2)

    def reply(body):
        if len(mock.requests) > 60:
            halfway.set()
        return unreliable(body)

    mock.reply, mock.delay = reply, 0.01
    command = ["label", "new.csv", "--teacher", mock.url, "--out", "out.jsonl", "--cache", "kept", *OPTIONS]
    with subprocess.Popen([sys.executable, "-m", "curation", *command, "--concurrency", "4"]) as running:
        assert halfway.wait(60)
        running.kill()
    assert (running.returncode, (tmp_path / "out.jsonl").exists()) == (-signal.SIGKILL, False)
    mock.reply, mock.delay = knowing, 0
    usage = curate(*command, "--json").json["usage"]
    assert (usage["cached"] > 30, usage["cached"] + usage["requests"]) == (True, 120)
    assert [row["questions"]["label"]["label"] for row in read_lines(tmp_path / "out.jsonl")] == [*COLOURS] * 20
