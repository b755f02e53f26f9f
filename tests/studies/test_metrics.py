from math import log

import numpy as np
from pytest import approx

from curation.studies.metrics import AnswerKey, padded
from sources.record import Choice, Noul, Record, Score


def record(question, family="f"):
    return Record("state", {"q": question}, {"source": family})


def yes(family="f"):
    return record(Noul(instructions="?", label=True), family)


def scores(records, *runs, by_family=True):
    key = AnswerKey(records, by_family)
    return key.scores(key.mark(np.array([padded(run) for run in runs])))


def test_scores_match_a_worked_example():
    records = [yes(), record(Score(instructions="?", criteria=["low", "mid", "high"], label=0))]
    found = scores(records, [[0.25, 0.75], [0.3, 0.6, 0.1]])
    assert found.accuracy == 0.5
    assert found.brier == approx((2 * 0.25**2 + 0.7**2 + 0.6**2 + 0.1**2) / 2)
    assert found.nll == approx(-(log(0.75) + log(0.3)) / 2)
    assert found.ece == approx((0.25 + 0.6) / 2)


def test_a_tie_goes_to_the_label_that_sorts_first():
    options = {"pear": None, "apple": None, "zebra": None, "aardvark": None}
    for label, accuracy in [("apple", 1), ("pear", 0), ("zebra", 0)]:
        records = [record(Choice(instructions="?", criteria=options, label=label))]
        assert scores(records, [[0.3, 0.3, 0.3, 0.1]]).accuracy == accuracy


def test_predicting_a_soft_target_exactly_is_perfectly_calibrated():
    found = scores([record(Noul(instructions="?", label=True, target={"true": 3, "false": 1}))], [[0.25, 0.75]])
    assert (found.brier, found.ece) == (0, 0)
    assert found.nll == approx(-0.25 * log(0.25) - 0.75 * log(0.75))


def test_a_large_family_counts_no_more_than_a_small_one():
    records, run = [yes("large")] * 300 + [yes("small")] * 30, [[0, 1]] * 300 + [[1, 0]] * 30
    assert scores(records, run).accuracy == approx(0.5)
    assert scores(records, run, by_family=False).accuracy == approx(300 / 330)


def test_a_family_of_one_question_does_not_count_as_a_whole_family():
    assert scores([yes("large")] * 100 + [yes("lone")], [[0, 1]] * 100 + [[1, 0]]).accuracy == approx(20 / 21)


def test_opposite_miscalibration_in_two_seeds_does_not_cancel():
    records = [yes()] * 4
    assert scores(records, [[0.25, 0.75]] * 4, [[0.25, 0.75]] * 2 + [[0.75, 0.25]] * 2).ece == approx(0.25)


def test_a_certain_mistake_has_a_finite_log_loss():
    assert np.isfinite(scores([yes()], [[1, 0]]).nll)


def test_chance_is_an_even_guess_among_each_questions_options():
    key = AnswerKey([yes(), record(Score(instructions="?", criteria=list("abcd"), label=0))])
    chance = key.scores(key.chance())
    assert (chance.accuracy, chance.nll, chance.ece) == approx(((1 / 2 + 1 / 4) / 2, log(8) / 2, 0))
