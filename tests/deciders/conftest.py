import pytest

from curation.api.export import export
from curation.api.train_probe import train_probe
from sources.formats.kev import write_records
from tests.tiny_models import colour_records, tiny_model

KINDS = ("choice", "noul", "score")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A tiny model, and a mix whose name is markup."""
    home = tmp_path_factory.mktemp("deciders")
    tiny_model("llama", home)
    records = colour_records(260, kinds=KINDS)
    for number, record in enumerate(records):
        record.state += f" {number}"
        record.meta["source"] = ("<b>colours|[x](y)", "hues")[number % 2]
    write_records(home / "<i>mix.jsonl", records)
    return home


@pytest.fixture(scope="session")
def run(home):
    options = {"model": str(home / "llama"), "layer": 2, "seeds": 2, "budget": 240, "benchmarks": (), "device": "cpu"}
    train_probe(home / "<i>mix.jsonl", out=home / "study", **options)
    return home / "study"


@pytest.fixture(scope="session")
def development(run):
    return run / "train-probe" / "development.jsonl"


@pytest.fixture(scope="session")
def plain(run, home):
    return export(run, home / "plain")


@pytest.fixture(autouse=True)
def _quick_timing(monkeypatch):
    monkeypatch.setattr("curation.deciders.export_costs._REPEATS", 1)
    monkeypatch.setattr("curation.deciders.export_costs._TIMED", 1)
