import json

import pytest
from hypothesis import given

from sources.errors import CurateError
from sources.formats.kev import read_records
from sources.record import Record
from tests.records import kev_rows

CHOICE = {"type": "choice", "instructions": "Which?", "criteria": {"z": None, "a": "first"}, "label": "a"}


@given(kev_rows)
def test_a_kev_row_is_written_back_as_it_was_read(row):
    row = {key: row[key] for key in ("state", "questions", "_meta") if key in row}
    line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
    escaped = line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)})
    assert Record.from_json(row).to_line().decode() == escaped + "\n"


def test_keys_that_the_format_does_not_define_survive():
    row = {"state": "s", "questions": {"q": CHOICE | {"note": [1], "src": None}}, "_meta": {}, "weight": 2}
    assert Record.from_json(row).to_json() == row


def test_a_soft_target_is_normalised_and_missing_keys_are_zero():
    question = CHOICE | {"criteria": dict.fromkeys("zab"), "target": {"a": 3, "z": 1}}
    assert Record.from_json({"state": "s", "questions": {"q": question}}).questions["q"].distribution == [0.25, 0.75, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": "b"}, "not one of the options"),
        ({"label": None}, "has no label"),
        ({"criteria": {"a": None}}, "2 to 255 options"),
        ({"criteria": dict.fromkeys(["a", *map(str, range(255))])}, "2 to 255 options"),
        ({"target": {"b": 1}}, "not an option"),
        ({"target": {"a": -1, "z": 2}}, "none negative"),
        ({"type": "rank"}, "rank"),
        ({"type": "noul", "criteria": None, "label": "Yes"}, "Expected `bool"),
        ({"instructions": json.loads("[" * 40 + "]" * 40)}, "nested"),
    ],
)
def test_a_malformed_record_is_named_by_file_and_line(tmp_path, change, cause):
    rows = [{"state": "s", "questions": {"q": question}} for question in (CHOICE, CHOICE | change)]
    (tmp_path / "rows.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    with pytest.raises(CurateError, match=f"rows.jsonl:3: .*{cause}"):
        read_records(tmp_path / "rows.jsonl")


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    line = json.dumps({"state": "café\u2028東京", "questions": {"q": CHOICE}}, ensure_ascii=False)
    (tmp_path / "clean.jsonl").write_bytes(f"{line}\n{line}\n".encode())
    (tmp_path / "windows.jsonl").write_bytes(f"{line}\r\n\r\n{line}".encode("utf-8-sig"))
    assert read_records(tmp_path / "windows.jsonl") == read_records(tmp_path / "clean.jsonl")
    assert len(read_records(tmp_path / "clean.jsonl")) == 2


@pytest.mark.parametrize(
    ("question", "label"),
    [
        ({"type": "noul", "target": {"true": 0.2, "false": 0.8}}, False),
        ({"type": "choice", "criteria": {"a": None, "b": None}, "target": {"b": 3, "a": 1}}, "b"),
        ({"type": "score", "criteria": ["low", "mid", "high"], "target": {"2": 0.6, "0": 0.4}}, 2),
    ],
)
def test_a_soft_target_alone_gives_its_likeliest_option_as_the_label(question, label):
    read = Record.from_json({"state": "s", "questions": {"q": question | {"instructions": "?"}}}).to_json()
    assert (read["questions"]["q"]["label"], read["questions"]["q"]["target"]) == (label, question["target"])


def test_a_line_holds_nothing_that_splitlines_breaks_at():
    state = "a\u2028b\u2029c\x85d\x0be\x1cf é"
    line = Record.from_json({"state": state, "questions": {"q": {"type": "noul", "instructions": "?"}}}).to_line()
    assert [json.loads(each)["state"] for each in line.decode().splitlines()] == [state]
