import numpy as np
import pytest
from scipy import stats

from benchmarks.study_error_rates import WORLDS, World, false_alarms, power
from curation.studies.metrics import AnswerKey
from curation.studies.statistics import estimate
from tests.records import record


def key_of(groups):
    return AnswerKey([record("", group_id=group) for group in groups])


@pytest.mark.parametrize("name", WORLDS)
def test_equal_mixes_are_called_different_at_most_one_time_in_twenty(name):
    # Unequal noise comes closest to the limit, so it takes more studies to tell.
    assert false_alarms(WORLDS[name], 2000 if name.startswith("One mix") else 300) <= 0.05


@pytest.mark.parametrize("name", ["Questions and seeds", "Mostly seeds", "Mostly seeds, ten of them"])
def test_an_effect_of_the_stated_detectable_size_is_found_about_four_times_in_five(name):
    assert 0.7 <= power(WORLDS[name], 300) <= 0.9


def test_without_seed_noise_the_interval_is_the_paired_t_interval():
    before, after = np.random.default_rng(0).normal(size=(2, 1, 40))
    expected = stats.ttest_rel(after[0], before[0]).confidence_interval()
    assert estimate(key_of(range(40)), after.repeat(3, 0), before.repeat(3, 0)).interval() == pytest.approx(expected)


def test_without_question_noise_the_interval_is_welchs():
    before, after = np.random.default_rng(0).normal(size=(2, 4, 1))
    expected = stats.ttest_ind(after[:, 0], before[:, 0], equal_var=False).confidence_interval()
    assert estimate(key_of(range(40)), after.repeat(40, 1), before.repeat(40, 1)).interval() == pytest.approx(expected)


def test_copies_within_a_group_add_no_certainty():
    values = np.random.default_rng(0).normal(size=(3, 30))
    copied = estimate(key_of(np.arange(30).repeat(10).tolist()), values.repeat(10, 1))
    assert copied.interval() == pytest.approx(estimate(key_of(range(30)), values).interval())


def test_one_seed_gives_no_verdict_however_large_the_difference():
    world = World(seeds=1)
    found = world.study(world.key(), 5, np.random.default_rng(0))[0]
    assert found.interval()[1] < 0
    assert found.verdict("nll") == "inconclusive"


def test_more_mixes_sharpen_the_intervals_but_copies_and_erratic_ones_change_nothing():
    key, (one, other, *peers) = key_of(range(5)), np.random.default_rng(0).normal(size=(12, 3, 1)).repeat(5, 2)
    alone = estimate(key, one, other)
    assert estimate(key, one, other, peers=[one, other] * 5) == alone
    assert estimate(key, one, other, peers=peers).seed_df > 3 * alone.seed_df
    assert estimate(key, one, other, peers=[100 * peers[0]]) == alone


def test_one_group_gives_no_verdict():
    assert estimate(key_of([0, 0]), np.ones((3, 2)), np.zeros((3, 2))).verdict("nll") == "inconclusive"


def test_lower_is_better_for_losses_and_worse_for_accuracy():
    found = World().study(World().key(), 1, np.random.default_rng(0))[0]
    assert [found.verdict(metric) for metric in ("nll", "brier", "accuracy")] == ["better", "better", "worse"]


def test_the_forecast_for_more_seeds_matches_studies_that_ran_them():
    few, many, random = World(seed=0.1, seeds=5), World(seed=0.1, seeds=15), np.random.default_rng(0)
    key = few.key()
    forecast = np.median([few.study(key, 0, random)[0].with_seeds(15).detectable() for _ in range(200)])
    actual = np.median([many.study(key, 0, random)[0].detectable() for _ in range(200)])
    assert forecast == pytest.approx(actual, rel=0.15)
