import pytest

from curation import CurateError, ablate, open_study, search, train_probe
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix


@pytest.fixture
def mixes(trainer):
    return write_mix("a", rows("x", 300)), write_mix("b", rows("x", 300, start=1000))


def test_a_failed_run_counts_in_no_score_and_is_not_exported(trainer, mixes, curate):
    trainer.collapses = lambda job: (job.name, job.seed) == ("b", 1)
    result = train_probe(mixes, **QUICK)
    a, b = result.mixes
    assert [run.failure is None for run in b.runs] == [True, False, True]
    assert b.development.nll == pytest.approx((b.runs[0].development.nll + b.runs[2].development.nll) / 2)
    assert result.comparisons[0].delta == pytest.approx(b.development.nll - a.development.nll)
    assert list(open_study(result.folder).probes(b)) == [0, 2]
    done = curate("train-probe", *mixes, *FLAGS)
    assert done.returncode == 0 and "Training on b failed with seed 1" in done.stdout


def test_a_mix_whose_every_run_failed_is_compared_with_nothing(trainer, mixes, curate):
    trainer.collapses = lambda job: job.name == "b"
    done = curate("train-probe", *mixes, "--json", *FLAGS)
    assert done.returncode == 2
    assert [mix["failed"] for mix in done.json["mixes"]] == [False, True]
    assert done.json["comparisons"] == done.json["effects"] == done.json["mixes"][1]["not_learned"] == []
    assert "says nothing about the data" in curate("train-probe", *mixes, *FLAGS).stdout
    study = open_study(done.json["folder"])
    with pytest.raises(CurateError, match="Every run of b failed"):
        study.probes(study.mix("b"))


def test_a_collapse_without_a_family_does_not_make_it_helpful(trainer):
    trainer.collapses = lambda job: job.name == "mix without y"
    result = ablate(write_mix("mix", rows("x", 100) + rows("y", 100)), **QUICK)
    assert [effect.family for effect in result.families] == ["x"]


def test_a_search_keeps_no_failed_trial_and_stops_if_its_start_fails(trainer):
    mix = write_mix("mix", rows("x", 200) + rows("bad", 400, scrambled=True, vocabulary="x"))
    trainer.collapses = lambda job: job.name != "start"
    found = search(mix, **QUICK).search
    assert not found.improved and {trial.outcome for trial in found.trials} == {"start", "failed"}
    trainer.collapses = lambda job: True
    with pytest.raises(CurateError, match="Training failed"):
        search(mix, out="other", **QUICK)
