import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# Tiny models gain nothing from threads, which spin against each other on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def _no_ambient_settings(monkeypatch):
    monkeypatch.delenv("CURATE_DATA_DIR", raising=False)
    monkeypatch.delenv("CURATE_BENCHMARK", raising=False)


@pytest.fixture(scope="session")
def data():
    """The folder of real data, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return DATA


class Finished(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def curate(tmp_path, monkeypatch, capfd):
    """Run the command line in this process, in an empty working directory."""
    from curation.cli import app

    monkeypatch.chdir(tmp_path)

    def run(*args):
        capfd.readouterr()
        monkeypatch.setattr(sys, "argv", ["curate", *map(str, args)])
        status = app.run()
        sys.stdout.flush()
        return Finished(args, status, *capfd.readouterr())

    return run
