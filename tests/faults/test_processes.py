"""Each command that writes a folder, killed, interrupted, short of disk and run twice at once."""

import json
import os
import shutil
import signal
import subprocess
import sys
from random import Random

import psutil
import pytest

from sources.formats.kev import write_records
from tests.faults.processes import run, started, whole
from tests.records import prose, record
from tests.tiny_models import tiny_model

STUDY = "train-probe rows.jsonl --model bert --device cpu --budget 16 --seeds 2 --no-benchmark --out"
COMMANDS = {
    "build": ("build --own rows.jsonl --only-benchmark items.jsonl --out built", "built"),
    "clean": ("leak-check rows.jsonl --benchmark items.jsonl --clean cleaned", "cleaned"),
    "study": (f"{STUDY} study", "study/train-probe"),
    "export": ("export trained --seed 0 --out exported", "exported"),
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("faults").resolve()
    write_records(home / "rows.jsonl", [record(prose(seed, 6), "ab"[seed % 2]) for seed in range(120)])
    write_records(home / "items.jsonl", [record(prose("item"))])
    tiny_model("bert", home, layers=1)
    assert run(home, f"{STUDY} trained").status == 0
    return home


@pytest.fixture(scope="module", params=COMMANDS)
def job(request, home):
    """A command that has run once, its output, and how many changes that took."""
    arguments, out = COMMANDS[request.param]
    first = run(home, f"{arguments} --json")
    assert first.status == 0 and isinstance(json.loads(first.stdout), dict)
    return arguments, home / out, first.changes


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)], ids=["kill", "ctrl-c"])
def test_a_signal_leaves_whole_output(home, job, sent, status):
    arguments, out, changes = job
    for change in Random(sent).sample(range(2, changes - 6), 2):
        shutil.rmtree(home / "study/runs", ignore_errors=True)
        ended = run(home, arguments, signal_at=(sent, change))
        assert ended.status == status and "Traceback" not in ended.stderr
        assert whole(out)


def test_a_full_disk_is_named_and_spares_the_earlier_output(home, job):
    arguments, out, _ = job
    before = whole(out)
    ended = run(home, arguments, largest_file=3000)
    assert ended.status == 2 and "Traceback" not in ended.stderr and "Make room" in ended.stderr
    assert whole(out) == before


@pytest.mark.parametrize("arguments", ["convert rows.jsonl rows.parquet", f"{STUDY} fresh"], ids=["polars", "weights"])
def test_a_full_disk_is_named_whichever_library_meets_it(home, arguments):
    ended = run(home, arguments, largest_file=3000)
    assert ended.status == 2 and "Traceback" not in ended.stderr and "Make room" in ended.stderr


def test_a_second_run_is_refused_while_the_first_finishes_the_job(home, job):
    arguments, out, _ = job
    before = whole(out)
    with started(home, arguments, signal_at=(signal.SIGSTOP, 7)) as (first, finish):
        while psutil.Process(first.pid).status() != psutil.STATUS_STOPPED:
            first.join(0.01)
        second = run(home, arguments)
        os.kill(first.pid, signal.SIGCONT)
        assert finish().status == 0
    assert second.status == 2 and "Another" in second.stderr
    assert whole(out).keys() == before.keys()
    assert not list(out.parent.glob(".*.partial"))


@pytest.mark.parametrize("flag", ["", "--json"])
def test_a_closed_pipe_does_not_read_as_leaks_found(home, flag):
    ended = run(home, f"leak-check rows.jsonl --benchmark items.jsonl {flag}", closed_pipe=True)
    assert ended.status == 2 and "rror" not in ended.stderr


@pytest.mark.parametrize("library", ["time.sleep(60)", "raise ImportError", "return []"])
def test_ctrl_c_ends_a_command_whatever_a_library_makes_of_it(library):
    script = f"""
import signal, time, curation.families
from curation.cli import app
def library(*_):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        {library}
curation.families.list_families, app._GRACE = library, 0.3
signal.signal(signal.SIGINT, signal.default_int_handler)
app.main()
"""
    ended = subprocess.run([sys.executable, "-c", script, "families"], capture_output=True, timeout=30)
    assert (ended.returncode, ended.stderr) == (130, b"")


def test_ctrl_c_reaches_a_study_that_waits_for_its_threads():
    script = """
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
import curation.studies.store
threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
threading.Event().wait()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=30).returncode == -signal.SIGINT
