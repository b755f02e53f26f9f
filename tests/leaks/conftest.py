import json

import pytest

from curation.leaks import leak_check


@pytest.fixture
def jsonl(tmp_path):
    """Write rows to a file. A string stands for a row with that text."""

    def write(name, rows):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(json.dumps({"text": row} if isinstance(row, str) else row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def check(jsonl):
    return lambda rows, items, **options: leak_check(jsonl("data.jsonl", rows), jsonl("bench.jsonl", items), **options)
