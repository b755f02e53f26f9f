import gzip
import json
import signal
import subprocess
import sys

import polars as pl
import pytest

from curation.leaks import clean, leak_check
from sources.errors import CurateError
from sources.io.files import REMOVED, create, open_bytes
from tests.leaks.texts import HOST, ITEM, OTHER
from tests.records import read_lines

LEAK = json.dumps({"text": ITEM})
# Each file in pieces. Those that hold the item are to go.
FILES = {
    "a.jsonl": ['\ufeff{"text":   "caf\\u00e9", "n": 1.50}\r\n\r\n', LEAK + "\r\n", '"last"'],
    "a.jsonl.gz": [LEAK + "\n", '{"text": "kept"}\n'],
    "a.jsonl.zst": ['{"text": "kept"}\n', LEAK + "\n"],
    "a.csv": ["\ufeffExport\r\n\r\nid;text\r\n", '007;"two\nlines"\r\n', f'8;"{ITEM}\nmore"\r\n', ";\r\n9;é"],
    "a.tsv": ["text\tn\n", f"{ITEM}\t1\n", f"{ITEM}\t2\n", "kept\t3\n"],
    "array.json": ["[\n ", LEAK + ",\n ", '{"text": "kept",  "n": 1e3}', ",\n " + LEAK, "\n]\n"],
    "wrapped.json": ['{"version": 2, "data": [{"text": "kept"}', ", " + LEAK, '], "by": "me"}'],
    "lines.json": ['{"text": "kept"}', "\n" + LEAK, "\n"],
}


@pytest.fixture
def bench(jsonl):
    return jsonl("bench.jsonl", [{"id": "ferry", "text": ITEM}])


@pytest.mark.parametrize("name", FILES)
def test_kept_rows_keep_their_bytes_and_the_copy_is_clean(tmp_path, bench, name):
    with create(tmp_path / name) as file:
        file.write("".join(FILES[name]).encode())
    leak_check(tmp_path / name, bench, clean=tmp_path / "out")
    with open_bytes(tmp_path / "out" / name) as file:
        assert file.read().decode() == "".join(piece for piece in FILES[name] if ITEM not in piece)
    assert leak_check(tmp_path / "out", bench).status == "clean"


def test_parquet_keeps_its_types_and_the_list_says_what_went(tmp_path, bench):
    table = pl.DataFrame({"text": [HOST, ITEM, OTHER], "n": pl.Series([1, 2, None], dtype=pl.Int8)})
    table.write_parquet(tmp_path / "a.parquet")
    leak_check(tmp_path / "a.parquet", bench, clean=tmp_path / "out")
    copy = pl.read_parquet(tmp_path / "out/a.parquet")
    assert (copy.schema, copy.rows()) == (table.schema, table[[0, 2]].rows())
    assert [(row["row"], row["item"], row["score"]) for row in read_lines(tmp_path / "out" / REMOVED)] == [
        (2, "ferry", 1)
    ]


def test_files_of_one_name_keep_their_folders(tmp_path, jsonl, bench):
    leak_check([jsonl("en/a.jsonl", [HOST]), jsonl("fr/a.jsonl", [ITEM, OTHER])], bench, clean=tmp_path / "out")
    assert [read_lines(tmp_path / "out" / name / "a.jsonl") for name in ("en", "fr")] == [
        [{"text": HOST}],
        [{"text": OTHER}],
    ]


def test_neither_an_input_nor_a_strangers_folder_is_replaced(tmp_path, jsonl, bench):
    data, theirs = jsonl("data/a.jsonl", [ITEM]), jsonl("theirs/b.jsonl", [HOST])
    for target, message in ((data.parent, "would replace the input"), (theirs.parent, "did not write")):
        with pytest.raises(CurateError, match=message):
            leak_check(data, bench, clean=target)
    assert read_lines(data) + read_lines(theirs) == [{"text": ITEM}, {"text": HOST}]


def test_a_full_disk_a_changed_input_or_a_second_writer_leaves_the_earlier_copy(tmp_path, jsonl, bench, monkeypatch):
    data, out = jsonl("a.jsonl", [HOST, ITEM]), tmp_path / "out"
    leak_check(data, bench, clean=out)

    def second_writer(*_):
        leak_check(data, bench, clean=out)

    def change(stage, *_):
        if stage == "Writing clean copies":
            jsonl("a.jsonl", [OTHER, OTHER, ITEM])

    def fill(*_):
        raise OSError(28, "No space left on device")

    for interfere, message in ((second_writer, "Another curate"), (change, "changed while")):
        with pytest.raises(CurateError, match=message):
            leak_check(data, bench, clean=out, progress=interfere)
    monkeypatch.setattr(clean, "copy_without", fill)
    with pytest.raises(OSError, match="No space"):
        leak_check(data, bench, clean=out)
    assert read_lines(out / "a.jsonl") == [{"text": HOST}]


def test_a_kill_between_files_leaves_nothing_and_running_again_finishes(tmp_path, bench):
    (tmp_path / "data").mkdir()
    for name in "ab":
        (tmp_path / f"data/{name}.jsonl.gz").write_bytes(gzip.compress(f'{LEAK}\n"kept"\n'.encode()))
    script = (
        "import os, sys; from curation.leaks import leak_check\n"
        "def die(stage, done, _): stage.startswith('Writing') and done and os.kill(os.getpid(), 9)\n"
        "leak_check(*sys.argv[1:3], clean=sys.argv[3], progress=die)"
    )
    killed = subprocess.run([sys.executable, "-c", script, tmp_path / "data", bench, tmp_path / "out"], check=False)
    assert (killed.returncode, (tmp_path / "out").exists()) == (-signal.SIGKILL, False)
    leak_check(tmp_path / "data", bench, clean=tmp_path / "out")
    assert leak_check(tmp_path / "out", bench).rows == 2
