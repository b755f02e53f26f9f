"""Places that output must not take, and odd ones that it may."""

import os

import pytest

from sources.formats.kev import write_records
from tests.faults.processes import whole
from tests.records import prose, record

BUILD = "build", "--own", "rows.jsonl", "--no-guard", "--out"


@pytest.fixture(autouse=True)
def _rows(tmp_path):
    write_records(tmp_path / "rows.jsonl", [record(prose(seed)) for seed in range(20)])
    write_records(tmp_path / "items.jsonl", [record(prose("item"))])


@pytest.mark.parametrize(
    "command", [BUILD, ("leak-check", "rows.jsonl", "--benchmark", "items.jsonl", "--html")], ids=["out", "html"]
)
def test_a_pipe_or_device_is_not_replaced(curate, tmp_path, command):
    os.mkfifo(tmp_path / "pipe")
    done = curate(*command, "pipe")
    assert done.returncode == 2 and "a pipe" in done.stderr
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("out", "cause"),
    [("links", "did not write"), ("loop", "loop of links"), ("rows.jsonl/x", "Cannot write in"), ("alias", "input")],
)
def test_a_place_that_is_not_ours_is_refused(curate, tmp_path, out, cause):
    (tmp_path / "links").mkdir()
    for link, target in {"links/mine": tmp_path, "loop": "loop", "alias": "rows.jsonl"}.items():
        (tmp_path / link).symlink_to(target)
    done = curate(*BUILD, out)
    assert done.returncode == 2 and cause in done.stderr
    assert (tmp_path / "links/mine").is_symlink()


def test_a_mount_point_is_refused_before_the_work(curate, tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "ismount", lambda path: path == tmp_path / "volume")
    done = curate(*BUILD, "volume")
    assert done.returncode == 2 and "mount point" in done.stderr and "Drawing" not in done.stderr


def test_a_link_is_followed_and_kept_and_missing_folders_are_made(curate, tmp_path):
    (tmp_path / "link").symlink_to("far/away")
    assert [curate(*BUILD, "link").returncode for _ in range(2)] == [0, 0]
    assert (tmp_path / "link").is_symlink() and whole(tmp_path / "far/away")
