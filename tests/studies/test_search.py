from pathlib import Path

import numpy as np
import polars as pl
import pytest

from curation import defaults
from curation.api.build import build_mix
from curation.api.search import search
from curation.build.recipe import HeldOut, Recipe, make_recipe
from curation.studies import regression
from curation.studies.found_recipe import write_recipe
from curation.studies.inputs import load, questions_by_family
from sources.errors import CurateError
from sources.formats.kev import write_records
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix


@pytest.fixture
def spoiled(trainer):
    return write_mix("mix", rows("x", 200) + rows("y", 200) + rows("bad", 400, scrambled=True, vocabulary="x"))


def test_a_scrambled_family_is_cut_and_the_recipe_builds(trainer, spoiled, curate, figures):
    done = curate("search", spoiled, "--runs", 18, *FLAGS)
    assert "A better mix was found" in done.stdout
    assert len(trainer.jobs) <= 18
    recipe = done.stdout.split("curate build --recipe ")[1].split()[0]
    assert curate("build", "--recipe", recipe, "--no-guard").returncode == 0
    built = questions_by_family(load(defaults.BUILD).train)
    assert sum(count for name, count in built.items() if name.endswith("_bad")) < 0.15 * sum(built.values())


def test_only_the_confirmation_sees_test_rows_and_benchmarks_and_it_has_fresh_seeds(trainer, spoiled):
    write_records(Path("bench.jsonl"), rows("x", 10, start=900_000))
    result = search(spoiled, unseen=[], only_benchmarks=["bench.jsonl"])
    assert result.search.improved and result.search.confirmation.on == "test"
    assert not set(result.seeds) & {job.seed for job in trainer.jobs if job.name.startswith("trial")}
    final = {defaults.STUDY / run.folder for mix in result.mixes for run in mix.runs}
    parts = {file.parent: set(pl.read_parquet(file)["part"]) for file in defaults.STUDY.rglob("*.parquet")}
    assert all(parts[folder] == {"development", "test", "bench.jsonl"} for folder in final)
    assert sum(seen != {"development"} for seen in parts.values()) == len(final) + 1  # And the untrained model.
    for trial in result.search.trials:
        assert trial.gain is None or (trial.outcome == "kept") == (trial.gain > 2 * trial.error)


def test_when_nothing_beats_the_start_it_says_so(trainer, curate):
    done = curate("search", write_mix("mix", rows("x", 200) + rows("y", 200)), "--runs", 500, *FLAGS)
    assert "Nothing" in done.stdout
    assert len(trainer.jobs) <= 3 + 3 * (3 + 3)  # It gives up after three rounds.
    assert list(make_recipe(file=defaults.STUDY / "search" / "recipe.toml").families.values()) == [200, 200]


def test_a_winner_that_fails_on_the_test_partition_is_not_recommended(trainer):
    train = rows("x", 100) + rows("y", 700)
    result = search(write_mix("mix", train, development=rows("x", 60, 5000), test=rows("y", 60, 6000)), **QUICK)
    assert any(trial.outcome == "kept" for trial in result.search.trials)
    assert not result.search.improved
    assert result.search.weights == result.search.start


def test_an_interrupted_search_retraces_its_steps(trainer, spoiled):
    trainer.fail_after = 8
    with pytest.raises(KeyboardInterrupt):
        search(spoiled, runs=14, **QUICK)
    trainer.fail_after = None
    resumed = search(spoiled, runs=14, **QUICK)
    assert resumed.runs_reused == 8
    assert resumed.search.trials == search(spoiled, runs=14, out="fresh", **QUICK).search.trials


def test_a_search_stays_within_its_minutes(trainer, spoiled, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 60.0 * len(trainer.jobs))  # A minute a run, as the counter estimates.
    assert search(spoiled, minutes=19, **QUICK).search.improved
    assert 14 <= len(trainer.jobs) <= 19


@pytest.mark.parametrize(
    ("options", "message"),
    [({"runs": 9}, "at least 10 runs"), ({"seeds": 1}, "two seeds"), ({"minutes": 2}, "The shortest search")],
)
def test_a_budget_too_small_to_search_is_refused_before_training(trainer, spoiled, options, message):
    with pytest.raises(CurateError, match=message):
        search(spoiled, **QUICK, **options)
    assert not trainer.jobs


def test_the_recipe_of_a_build_gives_the_weights_in_questions(tmp_path):
    mix = load(
        build_mix(
            Recipe({"policy": 100, "routing": 100}, 7, held_out=HeldOut(2, 2, 2)), tmp_path / "a", guard=False
        ).folder
    )
    recipe = make_recipe(file=write_recipe(mix, {"policy": 0.25, "routing": 0.75}, tmp_path, tmp_path))
    built = questions_by_family(load(build_mix(recipe, tmp_path / "b", guard=False).folder).train)
    assert recipe.seed == 7
    assert built["routing"] / sum(built.values()) == pytest.approx(0.75, abs=0.03)


def test_the_regression_finds_a_planted_optimum_from_a_few_noisy_runs():
    random, even = np.random.default_rng(0), np.full(4, 0.25)
    weights = np.array([regression.explore(even, random) for _ in range(8)])
    returns = {"a": 0.3, "b": 0.1, "c": 0.1, "d": -0.05}
    losses = {
        name: -gain * np.log(weights[:, place] + 0.05) + random.normal(0, 0.01, 8)
        for place, (name, gain) in enumerate(returns.items())
    }
    proposed = regression.propose(regression.fit(weights, list(returns), losses), even)
    assert proposed == pytest.approx([0.64, 0.18, 0.18, 0], abs=0.08)
