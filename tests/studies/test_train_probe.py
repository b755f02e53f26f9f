import base64
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from curation import defaults
from curation.api.train_probe import train_probe
from sources.formats.kev import write_records
from sources.record import Record
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix


def test_clean_labels_beat_scrambled_ones_and_a_copy_ties(trainer, curate):
    for name, scrambled in [("clean", False), ("copy", False), ("noisy", True)]:
        write_mix(name, rows("x", 300, scrambled=scrambled))
    done = curate("train-probe", "clean", "copy", "noisy", "--json", *FLAGS)
    assert done.returncode == 0
    assert {"accuracy", "brier", "nll", "ece"} <= done.json["mixes"][0]["development"].keys()
    verdicts = {(each["baseline"], each["candidate"], each["metric"]): each for each in done.json["comparisons"]}
    for metric in ("nll", "brier", "accuracy"):
        tie, loss = verdicts["clean", "copy", metric], verdicts["clean", "noisy", metric]
        assert (tie["verdict"], tie["delta"], loss["verdict"]) == ("inconclusive", 0, "worse")
        clean, _, noisy = (mix["development"][metric] for mix in done.json["mixes"])
        assert loss["interval"][0] < loss["delta"] == pytest.approx(noisy - clean)
    assert len(trainer.jobs) == 6


def test_the_terminal_ends_on_what_was_checked_the_verdicts_and_what_was_not_learned(trainer, curate):
    mixes = [write_mix(name, rows("x", 300, scrambled=name != "clean")) for name in ("noisy", "clean", "twin")]
    checked, better, tie, unlearned, _ = curate("train-probe", *mixes, *FLAGS).stdout.splitlines()[-5:]
    assert str(mixes[1].resolve()) in checked and "against no benchmark" in checked
    assert better.startswith("clean is better than noisy") and "detect" not in better
    assert "inconclusive" in tie and "with 6 seeds" in tie
    assert unlearned.startswith("Not learned from noisy and twin: x.")


def test_a_named_benchmark_adds_to_the_default_unless_it_is_the_only_one(trainer, curate, monkeypatch):
    default, mine = rows("x", 20, start=800_000), rows("x", 20, start=900_000)
    write_records(Path("default.jsonl"), default)
    write_records(Path("mine.jsonl"), mine)
    monkeypatch.setenv("CURATE_BENCHMARK", "default.jsonl")
    mix = write_mix("mix", rows("x", 50) + default[:3] + mine[:2])
    added, only = (
        curate("train-probe", mix, f, "mine.jsonl", "--json").json for f in ("--benchmark", "--only-benchmark")
    )
    assert (added["guarded_against"], added["sources"][0]["removed"]) == (
        ["default.jsonl", "mine.jsonl"],
        {"benchmark": 5},
    )
    assert (only["guarded_against"], only["sources"][0]["removed"]) == (["mine.jsonl"], {"benchmark": 2})


def test_with_no_arguments_it_trains_one_seed_of_the_default_build(trainer, curate, monkeypatch):
    write_mix(defaults.BUILD, rows("x", 300))
    write_records(Path("bench.jsonl"), rows("x", 30, start=900_000))
    monkeypatch.setenv("CURATE_BENCHMARK", "bench.jsonl")
    result = curate("train-probe", "--json").json
    assert [(job.seed, job.budget) for job in trainer.jobs] == [(0, 300)]
    assert result["mixes"][0]["benchmarks"]["bench.jsonl"]["correct"] > 25
    assert result["mixes"][0]["by_family"]["x"]["accuracy"] > 0.9 > result["untrained"]["development"]["accuracy"]
    assert Path(result["report"]).is_relative_to(defaults.STUDY)


@pytest.mark.parametrize(
    ("options", "budgets"), [({}, [40, 40]), ({"budget": 70}, [70, 70]), ({"epochs": 2}, [80, 200])]
)
def test_mixes_get_equal_budgets_and_the_same_seeds(trainer, options, budgets):
    train_probe([write_mix("small", rows("x", 40)), write_mix("large", rows("x", 100))], **QUICK, **options)
    assert [(job.budget, job.seed) for job in trainer.jobs] == [(each, seed) for each in budgets for seed in range(3)]


def test_one_seed_says_why_it_has_no_verdict(trainer):
    mixes = write_mix("noisy", rows("x", 300, scrambled=True)), write_mix("clean", rows("x", 300))
    result = train_probe(mixes, seeds=1, **QUICK)
    assert {(each.verdict, each.detectable) for each in result.comparisons} == {("inconclusive", None)}
    assert "--seeds 3" in result.notes[-1]


def test_scores_and_the_ensemble_follow_from_the_stored_predictions(trainer):
    mix = train_probe(write_mix("mix", rows("x", 60)), seeds=3, **QUICK).mixes[0]
    tables = [pl.read_parquet(defaults.STUDY / run.folder / "predictions.parquet") for run in mix.runs]
    given = np.array(
        [[row["probabilities"][row["options"].index(row["answer"])] for row in t.to_dicts()] for t in tables]
    )
    assert mix.development.nll == pytest.approx(-np.log(given).mean())
    assert mix.ensemble.development.nll == pytest.approx(-np.log(given.mean(axis=0)).mean())


def test_mixes_with_one_name_are_told_apart(trainer):
    one, other = write_mix("one/build", rows("x", 30)), write_mix("other/build", rows("x", 40))
    result = train_probe([one, other, one], seeds=1, **QUICK)
    assert [mix.name for mix in result.mixes] == ["one/build", "other/build", "one/build (2)"]


def test_the_time_is_estimated_before_any_training(trainer):
    stages = {}
    mixes = write_mix("a", rows("x", 30)), write_mix("b", rows("x", 40))
    train_probe(mixes, progress=lambda stage, *_: stages.setdefault(stage, len(trainer.jobs)), **QUICK)
    assert stages["Runs to train: 6 of 6, about 6 minutes"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing does not exist"),
        (["mix", "--seeds", "0"], "--seeds must be more than 0"),
        (["mix", "--seeds", "1000000000"], "at most 1,000"),
        (["mix", "--epochs", "nan"], "--epochs must be more than 0"),
        (["mix", "--budget", "5", "--epochs", "1"], "not both"),
        (["mix", "--unseen", "rulez"], "Did you mean rules"),
        (["mix", "--engine", "spark"], "no engine"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(trainer, curate, arguments, message):
    write_mix("mix", rows("x", 30))
    done = curate("train-probe", *arguments, "--no-benchmark")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and "Traceback" not in done.stderr


def test_the_report_is_offline_and_users_text_stays_text(trainer, figures, curate):
    hostile = "<script>x</script>[red]$\\frac$\x1b[2J日本語"

    def marked(records):
        return [Record(f"{row.state} {hostile}", row.questions, row.meta | {"source": hostile}) for row in records]

    held = {name: marked(rows("x", 30, 1000 * n)) for n, name in enumerate(("calibration", "development", "test"), 1)}
    mixes = write_mix("_a", marked(rows("x", 30)), **held), write_mix("<b>$\\x$\x1b日", marked(rows("x", 90)), **held)
    done = curate("train-probe", *mixes, *FLAGS)
    assert "[red]" in done.stdout and "\x1b" not in done.stdout
    page = (defaults.STUDY / "train-probe" / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>" not in page
    assert "://" not in page
    images = [ElementTree.fromstring(base64.b64decode(each)) for each in re.findall('base64,([^"]*)"', page)]
    assert len(images) == 3
    assert all("<b>$\\x$" in "".join(image.itertext()) for image in images)
