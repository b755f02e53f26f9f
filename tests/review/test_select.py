import json
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest

import curation
from curation.embeddings.store import Embeddings
from curation.selection import cover
from curation.selection.ranking import rank_unlabelled
from curation.selection.teaching import lessons
from curation.stages.select import Selected
from curation.stages.stage import Group, Ledger, run
from tests.topics import about, as_records, read_csv, rows, write_csv


def test_it_keeps_clean_rows_of_every_class_and_no_copies():
    made = rows(300, wrong=30) + rows(4, topics=("rare",))
    made += [made[100]] * 40
    selection = curation.select(made, 40)
    kept = [made[at] for at in selection.indices]
    assert len({row["text"] for row in kept}) == 40
    assert all(row["label"] == row["topic"] for row in kept)
    assert Counter(row["label"] for row in kept)["rare"] >= 3
    assert sum(selection.left_out.values()) + 40 == selection.read == len(made)


def test_raising_the_count_keeps_the_rows_already_chosen():
    few, more, all_ = (curation.select(rows(200, wrong=10), keep).indices for keep in (5, 50, 999))
    assert (more[:5], all_[:50], sorted(all_)) == (few, more, list(range(10, 200)))


def test_a_target_draws_rows_like_its_own_but_not_its_own():
    made = rows(300)
    target = [about("login", Random(seed + 1)) for seed in range(10)] + [made[2]["text"]]
    kept = curation.select(made, 20, target=target).indices
    assert {made[at]["topic"] for at in kept} == {"login"}
    assert 2 not in kept


def test_the_command_copies_the_rows_as_they_are_and_replaces_nothing_else(curate):
    made = rows(100)
    write_csv(Path("t.csv"), made)
    for _ in range(2):
        found = curate("select", "t.csv", "--keep", 12, "--out", "best.csv", "--json").json
    assert read_csv(Path("best.csv")) == [made[n - 1] for n in sorted(row["row"] for row in found["rows"])]
    assert len(found["rows"]) == 12
    for out in ("best.csv", "t.csv", "best.parquet"):
        assert curate("select", "t.csv", "--keep", 13, "--out", out).returncode == 2
    assert (len(read_csv(Path("best.csv"))), read_csv(Path("t.csv"))) == (12, made)


def test_held_out_splits_are_never_selected_from(curate):
    Path("set").mkdir()
    for seed, split in enumerate(["train", "test"]):
        curation.write_records(Path(f"set/{split}.jsonl"), as_records(rows(40, seed=seed)))
    assert "Kept 40 of 40 rows" in curate("select", "set", "--keep", 60, "--out", "best.jsonl").stdout
    states = {json.loads(line)["state"] for line in Path("best.jsonl").read_text().splitlines()}
    assert states == {row["text"] for row in rows(40)}


def test_rows_that_have_a_label_are_not_offered_for_labelling():
    made = [row | {"label": row["label"] if n < 50 else ""} for n, row in enumerate(rows(100))]
    kept = curation.select(made, 4, unlabelled=True).indices
    assert min(kept) >= 50
    assert len({made[at]["topic"] for at in kept}) == 4


def test_rows_to_label_are_those_that_the_decider_is_unsure_of():
    made = rows(200)
    unsure = np.array([0.9 if row["topic"] in ("login", "returns") else 0.02 for row in made])
    first = rank_unlabelled(as_records(made), unsure, Embeddings()).order[:10]
    assert {made[at]["topic"] for at in first} == {"login", "returns"}


def test_the_stage_keeps_groups_whole_and_counts_the_rest():
    records, ledger = as_records(rows(100)), Ledger()
    kept = list(run((Group(records[at : at + 2]) for at in range(0, 100, 2)), [Selected(21)], ledger))
    assert ([len(group.records) for group in kept], ledger.counts.total()) == ([2] * 10, 80)
    assert not list(Selected(5)([]))


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_updates_pick_what_working_it_all_out_again_would(seed):
    random = np.random.default_rng(seed)
    vectors = Embeddings().of([row["text"] for row in rows(30, seed=seed)])
    labels, weights = np.eye(3, dtype=np.float32)[random.integers(3, size=30)], random.random(30)
    centred, dots = labels - labels.mean(axis=0), vectors @ vectors.T

    def taught(picks):
        fitted = dots[:, picks] @ np.linalg.solve(dots[np.ix_(picks, picks)] + np.eye(len(picks)), centred[picks])
        return -((fitted - centred) ** 2).sum()

    def covered(picks):
        return weights @ np.exp(dots - 1)[picks].max(axis=0)

    quick = {
        taught: lessons(vectors, labels, np.zeros(30, bool), 8),
        covered: np.argsort(-cover.gains(vectors, weights, np.ones(30)))[:8],
    }
    for worth, found in quick.items():
        picks = []
        for _ in range(8):
            picks.append(max(set(range(30)) - set(picks), key=lambda row: worth([*picks, row])))
        assert list(found) == picks


def test_a_family_with_many_classes_crowds_no_other_out():
    many, few = as_records(rows(200, topics=[f"t{n}-" for n in range(20)])), as_records(rows(100))
    for record in few:
        record.meta["source"] = "few"
    assert sum(at >= 200 for at in curation.select(many + few, 30).indices) == 10


def test_a_decider_chooses_among_new_rows_of_its_table(tiny, curate):
    write_csv(Path("t.csv"), rows(60))
    curate("build", "--own", "t.csv", "--no-guard")
    curation.train_probe(model=tiny, budget=8, seeds=1, benchmarks=[], device="cpu")
    new = [{"id": str(n), "text": row["text"] if n else ""} for n, row in enumerate(rows(20, seed=1))]
    write_csv(Path("new.csv"), new)
    options = "--keep", 5, "--decider", "curated/study", "--model", tiny, "--out", "next.csv", "--json"
    found = curate("select", "new.csv", *options).json
    assert found["left_out"] == {"no text": 1, "not selected": 14}
    assert read_csv(Path("next.csv")) == [new[at] for at in sorted(int(row["id"]) for row in found["rows"])]
