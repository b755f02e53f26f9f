import hashlib
import io
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler

import polars as pl
import pytest

from sources import benchmarks
from sources.benchmarks import BenchmarkUnavailable, Pin, find_benchmarks, guarded_benchmarks
from sources.public import DATASETS
from tests.hub import hub, hub_environment, serving
from tests.records import prose, read_lines

BODY = b'{"text": "an item of the benchmark"}\n' * 100


def _curate(folder, url, *args):
    command = [sys.executable, "-m", "curation", *args]
    return subprocess.run(
        command, cwd=folder, env=hub_environment(url, folder / "home"), capture_output=True, text=True
    )


def _trec(seeds):
    file = io.BytesIO()
    pl.DataFrame({"text": [prose(seed, 8) for seed in seeds], "coarse_label": 4, "fine_label": 32}).write_parquet(file)
    return file.getvalue()


def test_a_dataset_comes_from_the_hub_at_its_pinned_revision_and_then_needs_no_network(tmp_path):
    asked = []
    files = {"default/train/0000.parquet": _trec(range(60)), "default/test/0000.parquet": _trec(range(60, 80))}
    build = "build", "--families", "trec:20", "--no-guard"
    with serving(hub(files, asked, failures=[503])) as url:
        done = _curate(tmp_path, url, *build, "--out", "online")
    assert done.returncode == 0 and "%|" not in done.stderr and "examples/s" not in done.stderr, done.stderr
    assert f"/datasets/CogComp/trec/resolve/{DATASETS['trec'].about.revision}/default/train/0000.parquet" in asked

    assert _curate(tmp_path, url, "fetch", "--families", "trec", "--no-jevbench", "--data-dir", "data").returncode == 0
    assert _curate(tmp_path, url, *build, "--data-dir", "data", "--out", "offline").returncode == 0
    assert len(read_lines(tmp_path / "online/train.jsonl")) == 20
    assert (tmp_path / "online/.curate.json").read_bytes() == (tmp_path / "offline/.curate.json").read_bytes()

    failed = _curate(tmp_path, url, "build", "--families", "sst5", "--no-guard")
    assert failed.returncode == 2
    assert "--data-dir" in failed.stderr and "Traceback" not in failed.stderr


@pytest.fixture
def github(tmp_path, monkeypatch):
    """Serves JevBench in the way that `github.fault` says."""

    class GitHub(BaseHTTPRequestHandler):
        fault, busy = None, ()

        def do_GET(self):
            if self.busy:
                self.send_error(self.busy.pop())
                return
            self.send_response(404 if self.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write({None: BODY, "wrong hash": BODY.upper()}.get(self.fault, BODY[:100]))
            if self.fault == "stalls":
                time.sleep(0.6)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("sources.io.pinned.PATIENCE", 0.3)
    monkeypatch.setattr(
        benchmarks, "JEVBENCH_FILES", {"easy.jsonl": Pin(100, len(BODY), hashlib.sha256(BODY).hexdigest())}
    )
    with serving(GitHub) as url:
        monkeypatch.setattr(benchmarks, "JEVBENCH_URL", url)
        yield GitHub


@pytest.mark.parametrize("fault", ["stalls", "cut short", "wrong hash", "missing"])
def test_a_failed_download_is_clear_and_leaves_the_cache_sound(github, tmp_path, fault):
    github.fault = fault
    with pytest.raises(BenchmarkUnavailable, match=r"did not download.*--data-dir.*--benchmark"):
        find_benchmarks()
    assert not [file for file in (tmp_path / "cache").rglob("*") if file.is_file()]
    github.fault = None
    assert find_benchmarks()[0].files[0].read_bytes() == BODY
    github.fault = fault
    assert find_benchmarks()[0].files[0].read_bytes() == BODY


def test_a_build_with_no_benchmark_stops_and_names_the_ways_out(github, curate, tmp_path):
    github.fault = "missing"
    done = curate("build", "--families", "evidence:10")
    assert done.returncode == 2
    assert "--benchmark" in done.stderr and "--no-guard" in done.stderr
    assert not (tmp_path / "curated/build").exists()


def test_part_of_jevbench_is_never_taken_for_the_whole(data):
    with pytest.raises(BenchmarkUnavailable, match=r"hard\.jsonl is missing"):
        find_benchmarks(["jevbench"], data)
    assert find_benchmarks([data / "jevbench"])[0].caveat == "120 of JevBench's 231 public items"


def test_a_named_benchmark_adds_to_the_default_unless_it_is_named_as_the_only_one(github, tmp_path):
    (mine := tmp_path / "mine.jsonl").write_text('"an item of mine"')

    def names(**specs):
        return [benchmark.name for benchmark in guarded_benchmarks(**specs)]

    github.fault = "missing"
    with pytest.raises(BenchmarkUnavailable, match="--only-benchmark"):
        names(added=[mine])
    assert names(only=[mine]) == ["mine.jsonl"]
    (copy := tmp_path / "copy.jsonl").write_bytes(BODY)
    assert names(added=[copy, mine]) == ["copy.jsonl", "mine.jsonl"]
    github.fault = None
    assert (names(), names(added=[mine])) == (["jevbench"], ["jevbench", "mine.jsonl"])


def test_a_busy_server_is_tried_again_but_not_for_ever(github, monkeypatch):
    monkeypatch.setattr("sources.io.retries.FIRST_WAIT", 0.001)
    github.busy = [503] * 9
    with pytest.raises(BenchmarkUnavailable, match="status 503"):
        find_benchmarks()
    github.busy = [429, 500, 503]
    assert find_benchmarks()[0].files[0].read_bytes() == BODY
