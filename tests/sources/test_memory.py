import datasets
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from sources.errors import CurateError
from sources.formats.kev import read_records
from sources.io.files import find_files
from sources.io.memory import as_paths
from sources.io.rows import read_rows, rows_of
from tests.records import record

ROWS = [{"text": "The lift is stuck", "label": "lifts"}, {"text": "A door squeaks", "label": None}]


@pytest.mark.parametrize(
    "make", [list, iter, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, datasets.Dataset.from_list]
)
def test_any_table_gives_the_rows_that_a_file_would(make):
    (file,) = find_files(make(ROWS))
    assert [row.value for row in read_rows(file)] == ROWS
    assert [row.value for row in rows_of(make(ROWS), ["text"])] == ROWS


def test_splits_become_files_and_texts_and_records_become_rows():
    splits = datasets.DatasetDict({split: datasets.Dataset.from_list(ROWS) for split in ("train", "test")})
    assert [file.stem for file in find_files(splits)] == ["test", "train"]
    assert [row.value for row in rows_of(pd.Series(["a", None]), ["body"])] == [{"body": "a"}, {"body": None}]
    assert read_records([record("one"), record("two").to_json()]) == [record("one"), record("two")]


def test_a_list_is_several_sources_only_if_it_holds_paths_or_tables(tmp_path):
    assert as_paths(["a.csv", tmp_path]) == ["a.csv", str(tmp_path)]
    assert [len(as_paths(data)) for data in (ROWS, [pl.DataFrame(ROWS)] * 2, None)] == [1, 2, 0]
    with pytest.raises(CurateError, match="holds no rows"):
        as_paths(7)
