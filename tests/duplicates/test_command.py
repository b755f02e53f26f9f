import gzip
import json
from random import Random

import polars as pl
import pytest

import curation
from curation.duplicates.corpus import run
from curation.engines.local import LocalEngine
from sources.formats.kev import write_records
from sources.io.rows import read_rows
from tests.records import prose, read_lines, record

FOOTER = prose("footer", 100)
TEXTS = [
    *(f"{prose(seed, 6)} {FOOTER}" for seed in range(20)),
    prose(1, 40),
    prose(1, 40) + " too",
    prose(1, 40).upper(),
]
ROWS = [{"id": f"T{number}", "text": text} for number, text in enumerate(TEXTS)]


def _jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


WRITERS = {
    "rows.jsonl": lambda path: path.write_bytes(b"\n" + _jsonl(ROWS[:5]) + b" \r\n" + _jsonl(ROWS[5:])[:-1]),
    "rows.jsonl.gz": lambda path: path.write_bytes(gzip.compress(_jsonl(ROWS))),
    "rows.json": lambda path: path.write_text(json.dumps(ROWS)),
    "rows.csv": lambda path: pl.DataFrame(ROWS).write_csv(path, separator=";"),
    "rows.parquet": lambda path: pl.DataFrame(ROWS).write_parquet(path),
    "rows.xlsx": lambda path: pl.DataFrame(ROWS).write_excel(path),
    "rows.txt": lambda path: path.write_text("\n".join(TEXTS)),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_copy_keeps_its_format_and_the_first_of_each_repeat(curate, tmp_path, name):
    WRITERS[name](tmp_path / name)
    done = curate("dedup", name, "--out", "out", "--json")
    assert (done.json["kept"], done.json["dropped"]) == (21, {"duplicate": 1, "near-duplicate": 1})
    assert [row.value["text"] for row in read_rows(tmp_path / "out" / name)] == TEXTS[:21]
    listed = read_lines(tmp_path / "out/removed.curate.jsonl")
    assert [(row["row"], row["matched_row"], row["similarity"]) for row in listed] == [(22, 21, 0.974), (23, 21, 1)]


def test_rows_with_no_text_column_are_compared_by_all_but_their_ids(tmp_path):
    rows = [
        {"id": number, "prompt": "Add these", "reply": [reply]} for number, reply in enumerate(["3 + 4", "3 - 4"] * 2)
    ]
    assert curation.dedup(rows, tmp_path / "out").kept == 2


def test_two_questions_about_one_passage_both_stay(tmp_path):
    rows = [{"question": prose(seed, 6), "passage": FOOTER + end} for seed, end in [(1, ""), (2, ""), (1, " too")]]
    assert [row["row"] for row in read_lines(curation.dedup(rows, tmp_path / "out").listed)] == [3]


def test_a_row_with_another_label_stays_and_is_counted(tmp_path):
    rows = [{"text": prose(1), "label": label} for label in ("yes", "Yes", "no")]
    result = curation.dedup(rows, tmp_path / "out")
    assert (result.kept, result.other_labels) == (2, 1)
    assert curation.dedup(rows, tmp_path / "out", label_column=None).kept == 1


def test_records_keep_their_pairs_and_their_other_questions(tmp_path):
    pair = [record(prose(1), group_id="g"), record(prose(1) + " too", group_id="g")]
    write_records(
        tmp_path / "rows.jsonl", [*pair, record(prose(1), instructions="Why?"), record({"document": prose(1)})]
    )
    listed = read_lines(curation.dedup(tmp_path / "rows.jsonl", tmp_path / "out").listed)
    assert [(row["row"], row["matched_row"]) for row in listed] == [(4, 1)]


def test_a_held_out_row_stays_and_empty_rows_are_no_repeats(tmp_path):
    (tmp_path / "a_train.jsonl").write_bytes(_jsonl([{"text": prose(1)}, {"text": ""}, {"text": ""}]))
    (tmp_path / "z_test.jsonl").write_bytes(_jsonl([{"text": prose(1)}]))
    result = curation.dedup([tmp_path / "a_train.jsonl", tmp_path / "z_test.jsonl"], tmp_path / "out")
    assert [file.dropped for file in result.files] == [1, 0]


def write_corpus(path):
    """Some hundreds of rows, a third of which repeat others."""
    rng = Random(0)
    texts = (f"{prose(rng.randrange(500), 30)} {rng.randrange(3)} {FOOTER * rng.randrange(2)}" for _ in range(900))
    path.write_bytes(_jsonl({"text": text} for text in texts))
    return path


def test_the_survivors_do_not_depend_on_threads_or_shards(tmp_path, monkeypatch):
    data = write_corpus(tmp_path / "rows.jsonl")
    assert curation.dedup(data, tmp_path / "whole").kept < 800
    monkeypatch.setattr(run, "_SHARD_BYTES", 5000)
    monkeypatch.setattr("curation.engines.local._PIECE", 7)
    monkeypatch.setattr("sources.io.lines.BLOCK_BYTES", 2000)
    monkeypatch.setattr("curation.engines.LocalEngine", lambda threads: LocalEngine(5))
    curation.dedup(data, tmp_path / "pieces")
    assert (tmp_path / "whole/.curate.json").read_bytes() == (tmp_path / "pieces/.curate.json").read_bytes()


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (b'{"text": "a"}\n{"text": \n', [], "row 2: the line is not valid JSON"),
        (b'{"text": "a"}\n{"body": "b"}\n', [], "row 2: "),
        (b"", [], "no row with any text"),
        (b'{"text": "a"}\n', ["--threshold", "0.1"], "from 0.5 to 1"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(curate, tmp_path, content, flags, cause):
    (tmp_path / "rows.jsonl").write_bytes(content)
    done = curate("dedup", "rows.jsonl", "--out", "out", *flags)
    assert done.returncode == 2 and cause in done.stderr and not (tmp_path / "out").exists()
