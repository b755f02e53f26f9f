import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curation.leaks.blocks import Shard, blocks

TEXT = "word " * 1_000_000 + "😀"  # One wide character has Python keep four bytes for each.


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_huge_row_is_held_only_once_while_it_is_scanned(tmp_path, name):
    (tmp_path / "rows.csv").write_text(f"text,label\n{TEXT},a\n{TEXT},b\n", "utf-8")
    pq.write_table(pa.table({"text": [TEXT, TEXT + "."]}), tmp_path / "rows.parquet")
    tracemalloc.start()
    try:
        held = [tracemalloc.get_traced_memory()[0] for block in blocks(Shard(tmp_path / name), ()) if block]
    finally:
        tracemalloc.stop()
    # The block, and for CSV the raw lines and the sample in which the header was sought.
    assert len(held) == 2
    assert max(held) < 4 * len(TEXT)
