import gzip
import hashlib
import json
from collections import Counter
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

import pytest

import curation
from sources import transfer
from sources.errors import CurateError
from sources.formats.kev import read_records
from sources.transfer import transfer_files, transfer_records, upstream
from tests.hub import serving
from tests.transfer import toy_transfer


@pytest.fixture
def github(tmp_path, monkeypatch):
    """Serves a toy task's upstream file, and lists the paths that it was asked for."""
    body, asked = toy_transfer(monkeypatch, tmp_path), []

    class GitHub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(unquote(self.path))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with serving(GitHub) as url:
        monkeypatch.setattr(upstream, "GITHUB", url)
        yield asked


def test_a_task_is_downloaded_once_at_its_commit_and_fetched_for_offline_use(github, tmp_path):
    online = transfer_files(None)
    fetched = curation.fetch(["policy"], tmp_path / "carried", jevbench=False, transfer=True)
    assert github == ["/owner/toy/c0ffee/data/rows^2.json"]
    assert fetched.added == [tmp_path / "carried/transfer/upstream/owner/toy/data/rows^2.json.gz"]
    assert transfer_files(fetched.folder) == online
    records = read_records(online[0])
    assert Counter(record.questions["decision"].label for record in records) == {True: 100, False: 100}
    assert len({record.group for record in records}) == 200


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "is missing"), (b"plain", "not the pinned file"), (gzip.compress(b"[]"), "not the pinned file")],
)
def test_a_data_folder_without_the_pinned_file_is_an_error(github, tmp_path, content, message):
    (file,) = (tmp_path / "data").rglob("*.gz")
    transfer_files(tmp_path / "data")
    file.write_bytes(content) if content else file.unlink()
    with pytest.raises(CurateError, match=message):
        transfer_files(tmp_path / "data")
    assert not github


def test_an_edited_or_unwritable_cache_still_gives_the_right_records(github, tmp_path, monkeypatch):
    (file,) = transfer_files(tmp_path / "data")
    right = file.read_bytes()
    file.write_bytes(b"")
    assert transfer_files(tmp_path / "data")[0].read_bytes() == right
    monkeypatch.setattr(transfer, "cache_folder", lambda: file / "under a file")
    assert transfer_files(tmp_path / "data")[0].read_bytes() == right


def test_the_real_tasks_weigh_the_same_and_never_change(data):
    tasks = transfer_records(data)
    assert [len(records) for records in tasks.values()] == [200] * 9
    for records in tasks.values():
        questions = [record.questions["decision"] for record in records]
        assert Counter(question.answer for question in questions).most_common(1)[0][1] <= 100
        assert len({json.dumps(list(record.texts())) for record in records}) == 200
    lines = b"".join(record.to_line() for records in tasks.values() for record in records)
    assert hashlib.sha256(lines).hexdigest().startswith("a984c1fcae6bea19")
