import csv
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sources.errors import CurateError
from sources.io import json_file
from sources.io.files import find_files
from sources.io.rows import read_rows
from tests.hub import hub, hub_environment, serving

ROWS = [{"text": "Où; est-il, alors?", "label": "TRUE"}, {"text": "007", "label": ""}]
CLEAN = 'text,label\n"Où; est-il, alors?",TRUE\n007,\n'


def read(tmp_path, name, content, columns=()):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.value for row in read_rows(tmp_path / name, columns)]


@pytest.mark.parametrize("columns", [(), ("text", "label")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'text;label\n"Où; est-il, alors?";TRUE\n007;\n',
        "text\tlabel\nOù; est-il, alors?\tTRUE\n007",
        "Tickets of May\n\n" + CLEAN,
        "Tickets of May,\n,\n" + CLEAN + ",\n\n",
        'text,label,,\n"Où; est-il, alors?",TRUE,,\n007,,,\n',
        'text, label\n"Où; est-il, alors?", TRUE\n007,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content, columns):
    assert read(tmp_path, "a.csv", content, columns) == ROWS


def test_columns_are_matched_in_any_case(tmp_path):
    assert read(tmp_path, "a.csv", CLEAN.replace("text,label", "TEXT, Label "), ["text", "label"]) == ROWS
    assert read(tmp_path, "a.jsonl", '{"Text": "a"}', ["text"]) == [{"text": "a"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", CLEAN.encode("utf-16"), "a.csv:1: the file is UTF-16"),
        ("a.csv", CLEAN.encode("cp1252"), "a.csv:2: .*Windows-1252"),
        ("a.csv", CLEAN + "a,b,c\n", "a.csv:4: the row has 3 cells"),
        ("a.csv", CLEAN + '"never closed,b\nc,d\n', "a.csv:4: .*Close its quotes"),
        ("a.csv", CLEAN + '"two\nlines",b\n\na,b,c\n', "a.csv:7: the row has 3 cells"),
        ("a.csv", (CLEAN * 60 + '"two\n').encode() + b'\xe9",b\n', "a.csv:182: byte 0xe9"),
        ("a.csv", "text,text\na,b\n", "names the column 'text' 2 times"),
        ("a.csv", "Where is my parcel?,late\nIt came broken.,damage\n", "a.csv:1: the line looks like data"),
        ("a.jsonl", "{}\n".encode("utf-16"), "a.jsonl:1: the file is UTF-16"),
        ("a.jsonl", '{}\n\n{"a":\n', "a.jsonl:3: the line is not valid JSON"),
        ("a.json", '[{"a": 1},\n{"a": 2}', "a.json:2: .*cut off"),
        ("a.json", b'[{"a": 1},\n{"a": "\xe9"}]', "a.json:2: byte 0xe9"),
        ("a.json", '{"data": [1], "test": [2]}', "more than one list"),
        ("a.json", "[" * 5000, "nested more than"),
        ("a.parquet", "PAR1", "is not Parquet"),
        ("a.xlsx", "", "is not named as"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(CurateError, match=message):
        read(tmp_path, name, content)


def test_a_missing_column_is_named_with_those_there_are(tmp_path):
    with pytest.raises(CurateError, match=r"no column 'body'\. The columns are: text, label"):
        read(tmp_path, "a.csv", CLEAN, ["body"])


def test_a_row_knows_its_number_and_its_line(tmp_path):
    (tmp_path / "a.csv").write_text('a,b\n\n"two\nlines",1\nx,2\n')
    assert [(row.number, row.where[-7:]) for row in read_rows(tmp_path / "a.csv")] == [(1, "a.csv:3"), (2, "a.csv:5")]


def test_any_cells_come_back_whatever_the_separator(tmp_path):
    cell = st.text('ab,;\t|"\né', min_size=1, max_size=6).map("x{}".format)

    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t"), st.booleans())
    def come_back(rows, separator, named):
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([("one", "two"), *rows])
        assert [tuple(row.value.values()) for row in read_rows(tmp_path / "a.csv", ["one"] * named)] == rows

    come_back()


@pytest.mark.parametrize("piece", [1, 7, 1 << 20])
def test_json_is_read_across_the_ends_of_pieces(tmp_path, monkeypatch, piece):
    monkeypatch.setattr(json_file, "_PIECE", piece)
    rows = [*ROWS, 12345.678e30, None, ["😀" * 20]]
    assert read(tmp_path, "a.json", "\ufeff" + json.dumps(rows, indent=1)) == rows
    assert read(tmp_path, "a.json", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows)) == rows


def test_a_folder_gives_its_data_files_and_refuses_data_it_cannot_read(tmp_path):
    for name in ("b.csv", "in/a.jsonl.gz", ".hidden/c.csv", "manifest.json", "README.md", ".curate.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "in/loop").symlink_to(tmp_path)
    assert find_files(tmp_path) == [tmp_path / "b.csv", tmp_path / "in/a.jsonl.gz"]
    with pytest.raises(CurateError, match="does not exist"):
        find_files(tmp_path / "*.tsv")
    (tmp_path / "more.arrow").touch()
    with pytest.raises(CurateError, match=r"more\.arrow may hold data"):
        find_files(tmp_path)


def test_a_hub_dataset_is_downloaded_whole_or_by_path_and_a_dead_hub_is_named(tmp_path):
    files = {"README.md": b"card", "test/a.jsonl": b"1\n", "train/b.jsonl": b"2\n"}
    script = "import sys, sources.io.files as f\nfor spec in sys.argv[1:]: print(*(p.name for p in f.find_files(spec)))"
    command = [sys.executable, "-c", script, "hf://owner/name", "hf://owner/name@main/test"]
    with serving(hub(files, [])) as url:
        assert subprocess.check_output(command, env=hub_environment(url, tmp_path)) == b"a.jsonl b.jsonl\na.jsonl\n"
    failed = subprocess.run(command, env=hub_environment(url, tmp_path), capture_output=True, timeout=30, check=False)
    assert b"Could not download hf://owner/name" in failed.stderr
