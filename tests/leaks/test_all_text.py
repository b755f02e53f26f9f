"""Every piece of a file's text is read, and a clean copy loses only the leak."""

import json
import textwrap

import pandas as pd
import pytest

from curation.leaks import leak_check, wrapped
from sources.errors import CurateError
from tests.leaks.texts import HOST, ITEM, OTHER, found
from tests.records import prose


@pytest.fixture
def bench(jsonl):
    return jsonl("bench.jsonl", [{"id": "ferry", "text": ITEM}])


def write(path, content):
    path.write_text(content)
    return path


def test_a_title_is_scanned_and_left_out_of_the_copy(tmp_path, bench):
    table = f'Export of May\n"{ITEM}"\nid,text,label\nT1,"{OTHER}",a\nT2,"{ITEM}",b\nT3,hello,b\n'
    report = leak_check(write(tmp_path / "a.csv", table), bench, clean=tmp_path / "out")
    assert [(leak.row, leak.line, leak.id) for leak in report.leaks] == [(2, 5, "T2"), (0, 2, None)]
    assert (tmp_path / "out/a.csv").read_text().splitlines() == [
        line for line in table.splitlines() if ITEM not in line
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'text,"{ITEM}"\nhello,there\n'),
        ("a.json", json.dumps({"data": [{"text": HOST}], "note": ITEM})),
        ("a.json", json.dumps({"note": ITEM, "tasks": [{"text": HOST}]})),
    ],
)
def test_a_leak_in_a_header_or_a_note_is_found_and_no_copy_pretends_to_be_clean(tmp_path, bench, name, content):
    assert found(leak_check(write(tmp_path / name, content), bench)) == [(0, "ferry")]
    with pytest.raises(CurateError, match="in the header or in a note"):
        leak_check(tmp_path / name, bench, clean=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("block", [300, 2_000, 1 << 20])
def test_an_item_wrapped_over_lines_is_found_wherever_the_pieces_end(tmp_path, bench, monkeypatch, block):
    monkeypatch.setattr(wrapped, "BLOCK_BYTES", block)
    copy, kept, lines = textwrap.wrap(ITEM, 50), [], []
    for number in range(400):
        kept += [prose(number, 12), *[""] * (number % 7 == 0)]
        lines += [prose(number, 12), *[""] * (number % 7 == 0), *(copy if number % 37 in (0, 2) else ())]
    leak_check(write(tmp_path / "a.md", "\n".join([*lines, ITEM])), bench, clean=tmp_path / "out")
    assert (tmp_path / "out/a.md").read_text().splitlines() == kept


def test_a_file_that_is_not_read_stops_the_check_until_it_is_excluded(curate, tmp_path, jsonl):
    jsonl("data/a.jsonl", [HOST]), jsonl("bench/a.jsonl", [OTHER]), write(tmp_path / "bench/b.txt", ITEM)
    for folder in ("data", "bench"):
        write(tmp_path / folder / "c.dat", ITEM)
        stopped = curate(
            "leak-check",
            "data",
            "--benchmark",
            "bench",
            "--exclude",
            "bench/*.dat" if folder == "data" else "data/*.dat",
        )
        assert stopped.returncode == 2 and f"{folder}/c.dat may hold data" in stopped.stderr
    done = curate("leak-check", "data", "--benchmark", "bench", "--exclude", "*.dat", "--json")
    assert (done.returncode, done.json["items"], done.json["not_read"]) == (0, 2, ["data/c.dat", "bench/c.dat"])


def test_a_benchmark_with_no_header_keeps_its_first_item_or_says_why_it_cannot_tell(tmp_path, jsonl):
    data = jsonl("a.jsonl", [ITEM, "Slate roofing needs copper"])
    plain = write(tmp_path / "plain.csv", f'"{ITEM}",7,9,B\n"{OTHER}",yes,no,A\n')
    assert found(leak_check(data, plain)) == [(1, "plain.csv:1")]
    odd = write(tmp_path / "odd.csv", f'Slate roofing needs copper,nails\n"{OTHER}",votes\n')
    with pytest.raises(CurateError, match=r"odd\.csv:1: the line could be an item.*--benchmark-columns"):
        leak_check(data, odd)
    assert found(leak_check(data, odd, benchmark_columns=["question", "answer"])) == [(2, "odd.csv:1")]


def test_named_columns_can_be_chosen_as_fields(tmp_path, bench):
    data = write(tmp_path / "a.csv", f'"{ITEM}",first\nsecond,"{ITEM}"\n')
    report = leak_check(data, bench, columns=["asked", "said"], text_fields="said", clean=tmp_path / "out")
    assert (found(report), (tmp_path / "out/a.csv").read_text()) == ([(2, "ferry")], f'"{ITEM}",first\n')


def test_tables_in_memory_are_checked_and_pandas_json_keeps_its_other_rows(tmp_path):
    frame = pd.DataFrame({"text": [HOST, ITEM, OTHER]})
    assert [leak.row for leak in leak_check(frame, [{"question": ITEM}]).leaks] == [2]
    frame.to_json(tmp_path / "a.json")
    leak_check(tmp_path / "a.json", frame[1:2], clean=tmp_path / "out")
    assert pd.read_json(tmp_path / "out/a.json").equals(frame.drop(1))


def test_a_question_outside_a_benchmarks_rows_is_never_passed_over(tmp_path, jsonl):
    bench = write(tmp_path / "b.json", json.dumps({"question": ITEM, "cases": [{"text": OTHER}] * 30}))
    with pytest.raises(CurateError, match="outside its rows"):
        leak_check(jsonl("a.jsonl", [ITEM]), bench)


def test_a_table_on_one_line_of_jsonl_is_not_cleaned_to_nothing(tmp_path, bench):
    pd.DataFrame({"text": [HOST, ITEM, OTHER]}).to_json(tmp_path / "a.jsonl")
    with pytest.raises(CurateError, match=r"Rename it to end in \.json"):
        leak_check(tmp_path / "a.jsonl", bench, clean=tmp_path / "out")
