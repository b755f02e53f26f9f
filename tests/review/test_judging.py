from random import Random

import numpy as np
import pytest

import curation
from curation.embeddings import spool
from curation.embeddings.store import Embeddings
from curation.labels import tasks
from curation.labels.evidence import gather
from sources.record import Choice, Noul, Record
from tests.topics import TOPICS, about, as_records, rows


def flagged(review):
    return {row.row - 1 for row in review.rows if row.flagged}


@pytest.mark.parametrize("seed", range(3))
def test_wrong_labels_are_flagged_with_the_right_one(seed):
    made = rows(200, wrong=20, seed=seed)
    review = curation.review(made)
    assert flagged(review) == set(range(20))
    assert [row.suggested for row in review.rows] == [row["topic"] for row in made[:20]] + [None] * 180


def test_no_witness_has_seen_a_row_or_its_group():
    def said(made):
        records = as_records(made)
        task = tasks.task_of(records, tasks.survey(records), np.arange(len(records)))
        evidence = gather(task, np.r_[[0] * 30, 1:91], Embeddings())
        return np.stack([*evidence.said[:-1], evidence.near])[:, :30], evidence.said[-1][:30]

    made = rows(120)
    (before, scaled_before), (after, scaled_after) = (
        said(made),
        said([row | {"label": "login"} for row in made[:30]] + made[30:]),
    )
    assert after == pytest.approx(before, abs=1e-3)
    assert scaled_after / scaled_after.min() == pytest.approx(scaled_before / scaled_before.min(), abs=1e-3)


def test_copies_of_a_wrong_row_do_not_vouch_for_each_other():
    made = rows(200, wrong=1)
    made += [made[0] | {"text": start + made[0]["text"]} for start in ["", "Hi there, ", "Re: "] * 5]
    assert flagged(curation.review(made)) == {0, *range(200, 215)}


@pytest.mark.parametrize("share", [0.08, 0.5])
def test_labels_that_the_text_does_not_predict_are_not_flagged(share):
    random = Random(0)
    review = curation.review([row | {"label": "odd" if random.random() < share else "even"} for row in rows(300)])
    assert not review.flagged
    assert review.tasks[0].unjudged


def test_a_catch_all_class_and_a_class_of_one_row_are_not_flagged_away():
    made = rows(300)
    made = [row | {"label": "other"} for row in made[:12]] + made[12:] + [{"text": about("x", Random(0)), "label": "x"}]
    review = curation.review(made)
    assert not review.flagged
    assert {each.label for each in review.tasks[0].classes if not each.recognised} == {"other", "x"}


def test_one_class_under_two_names_is_reported():
    random = Random(0)
    made = [
        row | {"label": "invoices"} if row["label"] == "billing" and random.random() < 0.4 else row for row in rows(400)
    ]
    pairs = curation.review(made).tasks[0].confusions
    assert [{pair.first, pair.second} for pair in pairs if pair.same] == [{"billing", "invoices"}]


def test_rows_about_nothing_known_fit_no_class():
    strays = [{"text": about(f"stray{n}-", Random(n)), "label": "login"} for n in range(3)]
    assert {row.row - 1 for row in curation.review(strays + rows(300)).rows if row.fits_no_class} == {0, 1, 2}


def asking(kind, row, random):
    """A question with options of its own, and the answer that is right."""
    others = [each for each in TOPICS if each not in (row["topic"], row["label"])]
    shown = list({row["topic"]: 0, row["label"]: 0, others[0]: 0, others[1]: 0})[:3]
    random.shuffle(shown)
    if kind == "subsets":
        return Choice(
            instructions=random.choice(["Which?", "Pick one."]), criteria=dict.fromkeys(shown), label=row["label"]
        ), row["topic"]
    if kind == "yes or no":
        subject = random.choice([row["topic"], others[0]])
        truth = subject == row["topic"]
        return Noul(instructions=f"Is it {subject}", label=truth == (row["label"] == row["topic"])), truth
    texts = shown if kind == "letters" else [about(topic, random) for topic in shown]
    label, truth = ("ABC"[shown.index(row[name])] for name in ("label", "topic"))
    return Choice(instructions="Which?", criteria=dict(zip("ABC", texts, strict=True)), label=label), truth


@pytest.mark.parametrize("kind", ["subsets", "letters", "own texts", "yes or no"])
def test_records_whose_questions_differ_from_row_to_row(kind):
    random, made = Random(0), rows(400, wrong=20)
    asked = [asking(kind, row, random) for row in made]
    review = curation.review(
        [Record(row["text"], {"q": question}) for row, (question, _) in zip(made, asked, strict=True)]
    )
    assert len(flagged(review) ^ set(range(20))) <= (8 if kind == "own texts" else 4)
    assert all(review.rows[at].suggested == asked[at][1] for at in flagged(review) & set(range(20)))


def test_a_set_that_is_judged_in_parts_from_disk(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 50)
    monkeypatch.setattr(tasks, "_MOST_ROWS", 150)
    review = curation.review(rows(300, wrong=20))
    assert flagged(review) == set(range(20))
    assert sum(each.rows for each in review.tasks[0].classes) == review.tasks[0].questions == 300


@pytest.mark.parametrize("count", [4, 12, 40])
def test_one_text_over_and_over_is_not_judged(count):
    review = curation.review([{"text": "hello", "label": TOPICS[n % 2]} for n in range(count)])
    assert (review.flagged, len(review.rows)) == (0, count)
    assert review.tasks[0].unjudged


def test_probes_are_trained_without_the_rows_that_they_judge(tiny, monkeypatch):
    from tests.tiny_models import colour_records
    from trainer.probe import Probe
    from trainer.trainer import Trainer

    trained, answered, train, predict = [], [], Trainer.train, Probe.predict
    monkeypatch.setattr(Trainer, "train", lambda self, jobs: trained.extend(jobs) or train(self, jobs))
    monkeypatch.setattr(Probe, "predict", lambda self, records: answered.append(records) or predict(self, records))
    curation.review(colour_records(24), model=tiny, probe_model=tiny)
    assert sum(map(len, answered)) == 24
    for job, records in zip(trained, answered, strict=True):
        assert {record.state for record in job.records}.isdisjoint(record.state for record in records)
