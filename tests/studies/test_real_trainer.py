"""Studies through the real trainer, on a tiny model."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from curation.api.train_probe import train_probe
from curation.studies.finished import open_study
from sources.formats.kev import write_records
from tests.studies.mixes import FLAGS, QUICK
from tests.tiny_models import colour_records, tiny_model
from trainer.trainer import load_probe


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    """A mix, the options of a study of it, and that study's result."""
    folder = tmp_path_factory.mktemp("real")
    write_records(folder / "colours.jsonl", colour_records(400))
    options = {"model": str(tiny_model("bert", folder, layers=1)), "device": "cpu", "seeds": 3, "budget": 240, **QUICK}
    return folder / "colours.jsonl", options, train_probe(folder / "colours.jsonl", out=folder / "study", **options)


def losses(result):
    return [run.development.nll for run in result.mixes[0].runs]


def test_a_stored_probe_has_learned_and_gives_its_stored_predictions(given):
    *_, result = given
    assert result.mixes[0].development.nll < result.untrained.development.nll - 0.2
    study = open_study(result.folder)
    folder = study.probes(study.mix())[1]
    again = load_probe(folder, "cpu").predict(study.records("development")).probabilities
    np.testing.assert_allclose(again, study.probabilities(folder), atol=1e-3)


def test_a_killed_study_resumes_to_the_same_result(given, tmp_path):
    mix, options, whole = given
    flags = [f"--{name}={options[name]}" for name in ("model", "device", "seeds", "budget")]
    command = [sys.executable, "-c", "from curation.cli.app import main; main()", "train-probe", mix, *flags, *FLAGS]
    with subprocess.Popen([*command, "--out", tmp_path / "study"], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any(tmp_path.glob("study/runs/*/[!.]*/run.json")):
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = train_probe(mix, out=tmp_path / "study", **options)
    assert resumed.runs_reused >= 1
    assert losses(resumed) == pytest.approx(losses(whole), abs=0.02)


def test_ray_gives_the_local_result(given, tmp_path, monkeypatch):
    pytest.importorskip("ray")
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    mix, options, local = given
    spread = train_probe(mix, out=tmp_path / "study", engine="ray", **options)
    assert spread.runs_trained == 3
    assert losses(spread) == pytest.approx(losses(local), abs=0.02)
