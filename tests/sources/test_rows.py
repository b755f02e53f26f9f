import csv
import json

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

from sources.errors import CurateError
from sources.io import json_file
from sources.io.rows import read_rows
from sources.io.streams import zstd
from sources.io.subset import copy_without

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
        (
            "a.csv",
            ("text\n" + "Где моя посылка, она не пришла\n" * 9).encode("cp1251"),
            "a.csv:2: byte 0xc3 is not UTF-8",
        ),
        ("a.csv", CLEAN + "a,b,c\n", "a.csv:4: the row has 3 cells"),
        ("a.csv", CLEAN + '"never closed,b\nc,d\n', "a.csv:4: .*Close its quotes"),
        ("a.csv", CLEAN + '"two\nlines",b\n\na,b,c\n', "a.csv:7: the row has 3 cells"),
        ("a.csv", (CLEAN * 60 + '"two\n').encode() + b'\xe9",b\n', "a.csv:182: byte 0xe9"),
        ("a.txt", ("plain words\n" * 900 + "我的包裹在哪里，它还没有到\n").encode("gbk"), "a.txt:901: byte"),
        ("a.csv", "text,text\na,b\n", "names the column 'text' 2 times"),
        ("a.jsonl", '{}\n\n{"a":\n', "a.jsonl:3: the line is not valid JSON"),
        ("a.json", '[{"a": 1},\n{"a": 2}', "a.json:2: .*cut off"),
        ("a.json", b'[{"a": "\xc3\xa9"},\n{"a": "\xe9"}]', "a.json:2: byte 0xe9"),
        ("a.json", '{"a": {"x": 1, "y": 2}, "b": {"x": 3, "y": 4}}', "the columns or the rows"),
        ("a.json", "[" * 5000, "nested more than"),
        ("a.parquet", "PAR1", "is not Parquet"),
        ("a.xlsx", "", "is not a workbook"),
        ("a.pdf", "", "is not named as"),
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


def test_a_quoted_cell_of_indented_code_is_one_cell(tmp_path):
    (tmp_path / "a.tsv").write_text('id\tcode\n7\t"def f():\n\treturn 1"\n')
    assert [row.value["code"] for row in read_rows(tmp_path / "a.tsv")] == ["def f():\n\treturn 1"]


def test_any_cells_come_back_whatever_the_separator(tmp_path):
    cell = st.text('ab,;\t|"\né', min_size=1, max_size=6).map("x{}".format)

    @given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t"), st.booleans())
    def come_back(rows, separator, named):
        # A TSV whose every line is a whole row is also a valid file with no quoting, and is read as that.
        assume(
            separator != "\t"
            or not any("\t" in line.lstrip("\t") for row in rows for line in "x\t".join(row).split("\n")[1:])
        )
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


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json"])
def test_other_encodings_are_read_and_kept_in_a_copy(tmp_path, name, encoding):
    rows = [{"text": "Le café était déjà fermé, and it cost €5 – “odd”."}, {"text": "Plain words follow here."}]
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    pieces = {
        "a.csv": ["text\r\n", *(f'"{row["text"]}"\r\n' for row in rows), ""],
        "a.jsonl": ["", lines[0] + "\n", lines[1] + "\n", ""],
        "a.json": ["[", lines[0], "," + lines[1], "]"],
    }[name]
    assert read(tmp_path, name, "".join(pieces).encode(encoding)) == rows
    copy_without(tmp_path / name, tmp_path / f"copy-{name}", iter([2]))
    assert (tmp_path / f"copy-{name}").read_bytes() == "".join(pieces[:2] + pieces[3:]).encode(encoding)


def test_the_encoding_may_show_only_far_down(tmp_path):
    content = "text\n" + "plain words\n" * 30_000 + "Où est l'été déjà fêté à Noël?\n"
    assert read(tmp_path, "a.csv", content.encode("cp1252"))[-1] == {"text": "Où est l'été déjà fêté à Noël?"}


def test_a_long_zstd_window_is_read(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    assert read(tmp_path, "a.jsonl.zst", packer.compress(b'"kept"\n') + packer.flush()) == ["kept"]
    copy_without(tmp_path / "a.jsonl.zst", tmp_path / "b.jsonl.zst", iter([1]))
    assert not list(read_rows(tmp_path / "b.jsonl.zst"))


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.csv", "text\nWhere is my parcel now?\nwell, well\nthanks, bye\nok, fine\n", 4),
        ("a.csv", 'text,\n"Where is it, then?",\nhello,a note\nworld,\n', 3),
        ("a.csv", ",text\n0,Where is my parcel now?\n1,It came broken.\n", 2),
        ("a.csv", "0,1\nWhere is my parcel now?,late\n", 1),
        ("a.csv", "Where is my parcel?,late\nIt came broken.,damage\n", 2),
        ("a.csv", "Glass comes from,sand,clay,A\nRope comes from,hemp,tin,A\nInk comes from,soot,tin,A\n", 3),
        ("a.csv", "Where is my parcel now?\nwell, well\nIt came broken, sadly, again.\n", 3),
        ("a.tsv", 'text\tlabel\n"Never, he said\ta\nmiddle\tb\nit is 12"\tc\nlast\td\n', 4),
        ("a.tsv", 'text\tlabel\n"Solid" is not the word\ta\nlast\td\n', 2),
        ("a.tsv", "text\tlabel\n" + "fine\ta\n" * 200 + '"Never\ta\nit is 12"\tc\n', 202),
        ("a.tsv", 'text\tlabel\n"two\nlines"\ta\nlast\t"two\nmore"\n', 2),
        ("a.csv", '"Which is it,\nthen?",a,b\nWhere is my parcel now?,a,b,c\nIs it here yet?,a\n', 3),
        ("a.txt", "One line\r\n\r\nand another\n", 2),
    ],
)
def test_every_row_is_a_row_and_a_copy_loses_only_the_one_dropped(tmp_path, name, content, rows):
    found = read(tmp_path, name, content)
    assert len(found) == rows
    copy_without(tmp_path / name, tmp_path / f"copy-{name}", iter([rows]))
    assert [row.value for row in read_rows(tmp_path / f"copy-{name}")] == found[:-1]


TEXTS = ["first one", "second one", "third one"]
FRAME = pd.DataFrame({"text": TEXTS, "n": [1, 2, 3]})


@pytest.mark.parametrize(
    "content",
    [
        *(FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table", "values", "records")),
        FRAME["text"].to_json(),
        *(FRAME.set_index("text").to_json(orient=orient) for orient in ("columns", "split")),
        json.dumps({"conversations": [{"id": 1, "turns": [text]} for text in TEXTS]}),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"train": [{"text": TEXTS[0]}], "note": {"by": "me"}, "test": [{"text": t} for t in TEXTS[1:]]}),
        json.dumps({"keywords": ["a", "b"], "name": "x", "tasks": [{"input": text} for text in TEXTS]}),
        json.dumps({"set": {"name": "x", "parts": [{"text": text} for text in TEXTS]}}),
        json.dumps({"en": {"dev": [{"q": TEXTS[0]}, {"q": TEXTS[1]}]}, "fr": {"dev": [{"q": TEXTS[2]}]}}),
        json.dumps({f"id{n}": {"question": text, "steps": [{"n": n}]} for n, text in enumerate(TEXTS)}),
    ],
)
def test_json_of_any_shape_has_its_rows_and_a_copy_keeps_the_shape(tmp_path, content):
    rows = read(tmp_path, "a.json", content)
    assert [[text for text in TEXTS if text in json.dumps(row)] for row in rows] == [[text] for text in TEXTS]
    copy_without(tmp_path / "a.json", tmp_path / "b.json", iter([2]))
    assert [row.value for row in read_rows(tmp_path / "b.json")] == [rows[0], rows[2]]
    assert type(json.loads((tmp_path / "b.json").read_text())) is type(json.loads(content))


@pytest.mark.parametrize(
    "row",
    [
        {"id": 1, "messages": [{"role": "user", "content": "a"}, {"role": "assistant", "content": "b"}]},
        {"question": "Which?", "choices": [{"text": "a"}, {"text": "b"}]},
        {"id": 1, "examples": [{"in": 1}, {"in": 2}], "problem": "Double it."},
        {"state": {"a": "b"}, "questions": {"q": {"type": "noul"}}},
    ],
)
def test_a_file_that_is_one_record_is_one_row(tmp_path, row):
    assert read(tmp_path, "a.json", json.dumps(row, indent=1)) == [row]


def test_a_workbook_is_read_like_csv_and_copied(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Exported by the front desk in May")
        sheet = book.add_worksheet("Rows")
        for line, cells in {1: ["May"], 3: ["Text", "Label"], 4: ["007", 1], 5: ["gone", 2], 7: ["last", 2.5]}.items():
            sheet.write_row(line, 0, cells)
    columns = ["text", "label"]
    assert [row.where[-14:] for row in read_rows(tmp_path / "a.xlsx", columns)] == [f"a.xlsx[Rows]:{n}" for n in "568"]
    copy_without(tmp_path / "a.xlsx", tmp_path / "b.xlsx", iter([2]), columns)
    kept = [row.value for row in read_rows(tmp_path / "b.xlsx", columns)]
    assert kept == [{"text": "007", "label": "1"}, {"text": "last", "label": "2.5"}]
