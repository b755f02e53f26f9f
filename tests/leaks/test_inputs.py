"""Whatever cannot be read is an error with its place, never a clean result."""

import gzip
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curation.leaks import blocks, leak_check
from curation.leaks.scan.extract import BROKEN, SOUND, extract
from curation.text.words import FIELD_END, ROW_END
from sources.errors import CurateError
from sources.io.files import create
from sources.io.lines import MAX_DEPTH
from tests.leaks.texts import HOST, ITEM, OTHER, found
from tests.records import prose

GOOD = json.dumps({"text": HOST}).encode() + b"\n"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=90),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture
def bench(jsonl):
    return jsonl("bench.jsonl", [{"id": "ferry", "text": ITEM}])


@given(
    values,
    st.booleans(),
    st.integers(0, 300),
    st.sampled_from([bytes([byte]) for byte in b'"\\,:[]{}-0e.u \x01\xc3']) | st.just(b""),
)
def test_the_compiled_reader_accepts_just_what_python_does(value, escaped, place, damage):
    line = json.dumps(value, ensure_ascii=escaped).encode()
    assert extract(line + b"\n").fault == SOUND
    place %= len(line)
    line = b"[" + line[:place] + damage + line[place + 1 :] + b"]"
    try:
        json.loads(line.decode())
        expected = SOUND
    except ValueError:
        expected = BROKEN
    assert extract(line + b"\n").fault == expected


@given(st.text(st.characters(min_codepoint=14, exclude_categories=["Cs"]), min_size=1, max_size=200), st.booleans())
def test_the_compiled_reader_unescapes_strings(text, escaped):
    line = json.dumps({"text": text}, ensure_ascii=escaped).encode() + b"\n"
    assert extract(line).text.tobytes() == text.encode() + bytes([FIELD_END, ROW_END])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut o', "not valid JSON"),
        (b'{"text": "caf\xe9"}', "0xe9 is not UTF-8"),
        (b'{"text": "a"}{"text": "b"}', "not valid JSON"),
        (b"[" * (MAX_DEPTH + 1) + b"]" * (MAX_DEPTH + 1), "nested more than"),
        (b"[" * 100_000, "nested more than"),
    ],
    ids=["cut", "byte", "two values", "deep", "very deep"],
)
def test_a_bad_line_is_named_however_far_down(tmp_path, bench, line, cause):
    (tmp_path / "data.jsonl").write_bytes(GOOD * 20_000 + b"\n" + line + b"\n" + GOOD)
    with pytest.raises(CurateError, match=f"data.jsonl:20002: .*{cause}"):
        leak_check(tmp_path / "data.jsonl", bench)


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_a_cut_off_archive_is_refused(tmp_path, bench, ending):
    path = tmp_path / f"data.jsonl.{ending}"
    with create(path) as file:
        file.write(b"".join(json.dumps({"text": prose(n)}).encode() + b"\n" for n in range(300)))
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(CurateError, match=rf"data.jsonl.{ending}:\d+: the file is cut off"):
        leak_check(path, bench)


def test_an_endless_row_is_refused_without_reading_it_all(tmp_path, bench):
    (tmp_path / "data.jsonl.gz").write_bytes(gzip.compress(GOOD) + gzip.compress(b"a" * (1 << 20)) * 4000)
    with pytest.raises(CurateError, match=r"data\.jsonl\.gz:2: the row is longer than 64 MiB"):
        leak_check(tmp_path / "data.jsonl.gz", bench)


@pytest.mark.parametrize(
    ("rows", "items", "options", "message"),
    [
        ([], [ITEM], {}, "data.jsonl is empty"),
        ([HOST], [], {}, "bench.jsonl is empty"),
        ([{"n": 1}], [ITEM], {}, "has any text"),
        ([{"text": ITEM, "n": 1}], [ITEM], {"text_fields": "n"}, "has any text in n"),
        ([HOST], [ITEM], {"text_fields": "txet"}, "data.jsonl:1: the row has no field 'txet'. It has: text"),
        ([HOST], [ITEM], {"text_fields": ["text", "txet"]}, "No row has the field 'txet'"),
        ([HOST, {"body": ITEM}], [ITEM], {"text_fields": "text"}, "data.jsonl:2: the row has no field"),
        ([HOST], [ITEM], {"benchmark_fields": "q"}, "bench.jsonl:1: the row has no field 'q'"),
    ],
)
def test_nothing_read_is_never_clean(check, rows, items, options, message):
    with pytest.raises(CurateError, match=message):
        check(rows, items, **options)


@pytest.mark.parametrize(("name", "content"), [("a.csv", "text\n"), ("a.json", "[]"), ("a.jsonl.gz", "")])
def test_a_file_with_no_rows_is_never_clean(tmp_path, bench, name, content):
    (tmp_path / name).write_text(content)
    with pytest.raises(CurateError, match="is empty"):
        leak_check(tmp_path / name, bench)


def test_a_field_may_change_type_and_be_nested(check):
    texts = [HOST, None, 7, [HOST, ITEM], {"deep": [{"er": ITEM}]}]
    rows = [{"Doc": {"text": text}, "note": ITEM} for text in texts]
    report = check(rows, [{"id": "x", "q": ITEM, "a": HOST}], text_fields="doc.text", benchmark_fields="q")
    assert (found(report), report.files[0].rows_without_text) == ([(4, "x"), (5, "x")], 2)


def test_rows_are_numbered_as_records_through_marks_line_ends_and_gaps(tmp_path, bench):
    (tmp_path / "data.jsonl").write_bytes(
        b'\xef\xbb\xbf{"a": "\\ud83d", "b": NaN}\r\n\r\n \n' + json.dumps(ITEM).encode()
    )
    assert found(leak_check(tmp_path / "data.jsonl", bench)) == [(2, "ferry")]


def test_text_stored_as_bytes_in_parquet_is_read(tmp_path, bench):
    pl.DataFrame({"text": [HOST.encode(), ITEM.encode()]}).write_parquet(tmp_path / "data.parquet")
    assert found(leak_check(tmp_path / "data.parquet", bench)) == [(2, "ferry")]


def test_folders_globs_and_several_benchmarks_take_one_pass(tmp_path, jsonl, bench):
    first, second = jsonl("data/a.jsonl", [HOST, OTHER]), jsonl("data/b.jsonl", [ITEM])
    (tmp_path / "data" / "README.md").write_text(ITEM)
    report = leak_check([tmp_path / "data", tmp_path / "data/*.jsonl"], [bench, jsonl("more.jsonl", [OTHER])])
    expected = [(str(first), 2, "more.jsonl"), (str(second), 1, "bench.jsonl")]
    assert [(leak.file, leak.row, leak.benchmark) for leak in report.leaks] == expected
    assert (report.rows, [path.name for path in report.not_read]) == (3, ["README.md"])


def test_shards_hold_each_line_once_wherever_they_are_cut(jsonl):
    path = jsonl("data.jsonl", [prose(n, n % 9) for n in range(30)])
    for size in (1, 13, 14, 50, 400):
        read = [data for shard in blocks.shards(path, size) for data in blocks.blocks(shard, ())]
        assert b"".join(read) == path.read_bytes()
