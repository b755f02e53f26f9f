import numpy as np
import pytest

from curation import CurateError, decide, export
from curation.deciders.abstaining import Marked, coverage, fit


def _calibrated(rng, count):
    confidence = rng.uniform(0.5, 1, count)
    return Marked(["f"] * count, confidence.tolist(), (rng.random(count) < confidence).tolist())


def test_a_fitted_threshold_gives_about_the_wanted_accuracy_on_new_rows():
    rng = np.random.default_rng(0)
    thresholds = np.array([fit(_calibrated(rng, 1000), 0.9).confidence for _ in range(40)])
    assert ((1 + thresholds) / 2).mean() == pytest.approx(0.9, abs=0.01)


def test_a_lucky_handful_supports_no_high_accuracy():
    with pytest.raises(CurateError, match=r"most that they support is 85\.7%"):
        fit(Marked(["f"] * 5, [0.9] * 5, [True] * 5), 0.95)


def test_a_threshold_is_fitted_on_the_family_that_is_asked_about():
    mixed = Marked(["easy"] * 50 + ["hard"] * 50, [0.6] * 100, [True] * 50 + [False] * 50)
    assert fit(mixed, 0.9, {"easy"}).share == 1
    with pytest.raises(CurateError):
        fit(mixed, 0.9, {"new"})


def test_coverage_counts_what_is_answered_and_how_well():
    steps = coverage(Marked(["f"] * 4, [0.55, 0.65, 0.97, 0.97], [False, True, True, True]))
    assert [(s.confidence, s.questions, s.accuracy) for s in steps] == [(0, 4, 0.75), (0.6, 3, 1), (0.7, 2, 1)]


def test_a_decider_abstains_below_its_threshold_and_a_run_fits_the_same_one(run, plain, development):
    confidences = [a.confidence for answers in decide(plain.folder, development).answers for a in answers.values()]
    least = float(np.median(confidences))
    decisions = decide(plain.folder, development, min_confidence=least)
    assert [a.answer is None for each in decisions.answers for a in each.values()] == [c < least for c in confidences]
    assert (
        0
        < decisions.abstained
        == len(confidences) - next(s.questions for s in decisions.coverage if s.confidence == least)
    )
    fitted = [decide(model, development, accuracy=0.5).fitted for model in (run, plain.folder)]
    assert fitted[0].accuracy >= 0.5 and fitted[0].confidence == pytest.approx(fitted[1].confidence, abs=0.001)


@pytest.mark.parametrize(("lost", "averaged"), [(1, True), (-1, False)])
def test_seeds_are_averaged_only_where_that_scores_as_well(run, tmp_path, monkeypatch, lost, averaged):
    monkeypatch.setattr("curation.deciders.exporting._MOST_LOST", lost)
    monkeypatch.setattr("curation.studies.statistics.Estimate.interval", lambda *_: (-1, 1))
    result = export(run, tmp_path / "out", average=True, eval_size=5)
    assert result.averaged == averaged != any("kept as an ensemble" in note for note in result.notes)
    assert {each.name for each in result.folder.iterdir() if each.is_dir()} == (
        {"averaged"} if averaged else {"seed-0", "seed-1"}
    )
