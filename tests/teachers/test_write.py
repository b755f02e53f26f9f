from collections import Counter

import pytest

import curation
from curation.teachers.checking import DISPUTED
from curation.teachers.settings import Limits
from curation.teachers.writing import ECHO
from sources.errors import CurateError
from tests.mock_teacher import COLOURS, colour_of, completion, knowing, prompt_of
from tests.records import prose, read_lines

TASK = {"description": "Notes about paint", "question": "Which colour is named?", "options": list(COLOURS)}


def is_writing(body, label=""):
    return f"right answer must be: {label}" in prompt_of(body)


def write(mock, tmp_path, rows, task=TASK, **options):
    options.setdefault("guard", "only_benchmarks" in options)
    return curation.write(task, mock.url, rows, tmp_path / "out.jsonl", **options)


def test_rows_are_balanced_varied_and_marked(curate, mock, tmp_path):
    (tmp_path / "task.toml").write_text('description = "Notes"\noptions = ["red", "green", "blue"]\n')
    done = curate("write", "task.toml", "--teacher", mock.url, "--rows", "31", "--out", "out.jsonl", "--no-guard")
    assert "Wrote 31 rows" in done.stdout
    rows = read_lines(tmp_path / "out.jsonl")
    labels = [row["questions"]["label"]["label"] for row in rows]
    assert Counter(labels) == {"red": 11, "green": 10, "blue": 10}
    assert labels == [colour_of(row["state"]) for row in rows]
    assert len({row["_meta"]["subject"] for row in rows}) == 31
    mark = {"work": "written", "models": ["mock"], "prompt": "write-1", "reader": "mock", "rejected": 0}
    assert rows[0]["_meta"]["teacher"] == [mark]


def test_a_repeated_run_asks_nothing_and_a_larger_one_only_for_the_new_rows(mock, tmp_path):
    first = write(mock, tmp_path, 6).out.read_bytes()
    assert write(mock, tmp_path, 6, limits=Limits(max_requests=0)).out.read_bytes() == first
    assert write(mock, tmp_path, 9).usage.requests == 3 * 3
    assert (tmp_path / "out.jsonl").read_bytes().startswith(first)


def test_a_dry_run_gives_the_requests_of_a_run_that_rejects_nothing(mock, tmp_path):
    estimate = write(mock, tmp_path, 120, limits=Limits(dry_run=True))
    assert (mock.requests, estimate.out, (tmp_path / "out.jsonl").exists()) == ([], None, False)
    assert estimate.usage.requests == write(mock, tmp_path, 120).usage.requests


def test_wrong_copied_leaking_and_echoing_texts_are_replaced(mock, tmp_path):
    example, item = f"{prose('example')} red", f"{prose('item')} red"
    bad = [f"{prose('wrong')} blue", example, item, "Which colour is named? red"]
    mock.reply = lambda body: completion(bad.pop()) if bad and is_writing(body, "red") else knowing(body)
    task = TASK | {"examples": [{"text": example, "label": "Red"}]}
    result = write(mock, tmp_path, 6, task, only_benchmarks=[{"text": item}])
    assert result.kept == dict.fromkeys(COLOURS, 2)
    assert result.rejected == {DISPUTED: 1, "duplicate": 1, "leaks a benchmark item": 1, ECHO: 1}
    assert read_lines(result.out)[0]["_meta"]["teacher"][0]["rejected"] == 0.4


def test_a_label_that_the_teacher_cannot_write_falls_short_at_a_bounded_cost(mock, tmp_path):
    mock.reply = lambda body: completion(f"{prose(prompt_of(body))} red") if is_writing(body, "blue") else knowing(body)
    result = write(mock, tmp_path, 6, tries=3)
    assert (result.kept, result.rejected) == ({"red": 2, "green": 2, "blue": 0}, {DISPUTED: 6})


def test_a_list_of_subjects_that_runs_on_gives_its_whole_lines(mock, tmp_path):
    runs_on = completion("Here you are:\n1. doors\n2. **fences**\n3. win", finish="length")
    mock.reply = lambda body: runs_on if "different subjects" in prompt_of(body) else knowing(body)
    assert {row["_meta"]["subject"] for row in read_lines(write(mock, tmp_path, 9).out)} == {"doors", "fences"}


def test_another_teacher_can_give_the_second_reading(mock, tmp_path):
    write(mock, tmp_path, 3, TASK | {"subjects": ["doors"]}, reader=mock.url + "/systemone")
    assert Counter("questions" in body for body in mock.requests) == {False: 3, True: 6}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"description": None}, "needs a `description`"),
        ({"options": ["red"]}, "2 to 255 options"),
        ({"options": ["red", "Red"]}, "one option twice"),
        ({"levels": ["low", "high"]}, "not both"),
        ({"option": ["red"]}, "unknown field `option`"),
        ({"examples": [{"text": "a", "label": "pink"}]}, "'pink', is not one of red"),
    ],
)
def test_a_faulty_task_is_refused_before_any_request(mock, tmp_path, change, message):
    with pytest.raises(CurateError, match=message):
        write(mock, tmp_path, 3, TASK | change)
    assert not mock.headers


def test_only_a_language_model_can_write(mock, tmp_path):
    with pytest.raises(CurateError, match="Only a language model can write"):
        curation.write(TASK, mock.url + "/systemone", 3, tmp_path / "out.jsonl", guard=False)
