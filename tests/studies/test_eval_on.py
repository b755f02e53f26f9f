from pathlib import Path

import pytest

from curation import open_study, search, train_probe
from sources.formats.kev import write_records
from sources.transfer import transfer_records
from tests.records import record
from tests.studies.mixes import OPTIONS, QUICK, rows, write_mix
from tests.transfer import toy_transfer


@pytest.fixture
def toy(trainer, monkeypatch, tmp_path):
    toy_transfer(monkeypatch, tmp_path)
    monkeypatch.setenv("CURATE_DATA_DIR", str(tmp_path / "data"))
    return transfer_records(tmp_path / "data")["toy"]


@pytest.mark.parametrize(
    "options",
    [
        {"benchmarks": ["transfer"]},
        {"eval_on": "transfer", "benchmarks": []},
        {"eval_on": "transfer", "benchmarks": ["transfer"]},
    ],
)
def test_transfer_is_scored_once_and_never_trained_on(trainer, toy, options):
    quoted = record(f"Someone wrote in to say, at some length, that {toy[0].state}", "a", OPTIONS, source="x")
    result = train_probe(write_mix("mix", [*rows("x", 50), quoted]), **options)
    mix = result.mixes[0]
    scored = [mix.by_family.get("toy"), mix.benchmarks.get("transfer")]
    assert [each.questions for each in scored if each] == [200]
    assert result.sources[0].items == [toy[0].meta["id"]] and quoted not in trainer.jobs[0].records
    assert {row.family for row in open_study(result.folder).records("calibration")} == {"x"}


def test_a_search_on_transfer_confirms_on_groups_that_it_did_not_choose_on(trainer, toy):
    result = search(write_mix("mix", rows("x", 50) + rows("y", 50)), eval_on="transfer", runs=10, **QUICK)
    assert 80 < result.chance.development.questions < 120


def test_a_file_is_scored_whole_unless_it_is_the_mix_itself(trainer):
    write_records(Path("held.jsonl"), rows("x", 200, start=500))
    outside = train_probe(write_mix("mix", rows("x", 50)), eval_on="held.jsonl", **QUICK)
    itself = train_probe("held.jsonl", eval_on="held.jsonl", **QUICK)
    assert outside.chance.development.questions == 200
    assert itself.chance.development.questions < 40
