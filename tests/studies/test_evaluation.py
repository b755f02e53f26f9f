import json
from collections import Counter
from pathlib import Path

import pytest

from curation.api.build import build_mix
from curation.api.train_probe import train_probe
from curation.build.recipe import HeldOut, Recipe
from curation.studies.finished import open_study
from curation.studies.held_out import pool
from sources.errors import CurateError
from sources.formats.kev import write_records
from sources.record import Record
from tests.records import prose, record
from tests.studies.mixes import OPTIONS, QUICK, rows, write_mix


def states(records):
    return {row.state for row in records}


def test_the_evaluation_set_does_not_depend_on_the_order_of_the_mixes():
    mixes = [rows("x", 50) + rows("y", 50), rows("x", 80, start=20), rows("z", 10)]
    assert pool(mixes, 30, Counter()) == pool(mixes[::-1], 30, Counter())


def test_a_larger_mix_gives_no_more_of_a_shared_family():
    small, large = rows("x", 30), rows("x", 300, start=1000)
    chosen = states(pool([small, large], 200, Counter()))
    assert len(chosen & states(small)) == len(chosen & states(large)) == 30


def test_a_mix_whose_rows_another_has_too_does_not_shrink_the_set():
    assert len(pool([rows("x", 30), rows("x", 300)], 200, Counter())) == 200


def test_the_cap_takes_whole_groups_and_fewer_long_questions():
    short = [record(prose(n, 5), source="short", group_id=f"s{n // 3}") for n in range(300)]
    long = [record(prose(n, 600), source="long", group_id=f"l{n}") for n in range(100)]
    chosen = pool([short + long], 100, Counter())
    assert set(Counter(row.group for row in chosen if row.family == "short").values()) == {3}
    counts = Counter(row.family for row in chosen)
    assert counts["short"] == 102
    assert 20 <= counts["long"] <= 30


def test_questions_that_mixes_label_differently_judge_neither():
    dropped = Counter()
    chosen = pool([[record("one", "a"), record("two", "a")], [record("one", "a"), record("two", "b")]], 10, dropped)
    assert states(chosen) == {"one"}
    assert dropped["disagree on the label of a question"] == 2


def test_nothing_is_both_trained_on_and_scored(trainer):
    held = [record(prose(n), "a", OPTIONS, source="x", group_id=f"held{n}") for n in range(20)]
    item = record(prose("benchmark"), "a", OPTIONS, id="item-7")
    write_records(Path("bench.jsonl"), [item])
    planted = [
        held[0],
        Record(held[1].state.upper() + " indeed", held[1].questions, {"source": "other", "group_id": "elsewhere"}),
        Record("another state of the same group", held[2].questions, held[2].meta),
        record(f"As was said: {item.state}", "a", OPTIONS),
        *rows("x", 1, start=100_000),
        *rows("x", 1, start=300_000),
    ]
    clean, dirty = write_mix("clean", rows("x", 50), development=held), Path("dirty")
    dirty.mkdir()
    write_records(dirty / "train.jsonl", rows("x", 50) + planted)
    for partition in ("calibration", "development", "test"):
        write_records(dirty / f"{partition}.jsonl", rows("y", 5, start=len(partition) * 1000))

    result = train_probe([clean, dirty], unseen=[], only_benchmarks=["bench.jsonl"], seeds=1)
    assert states(row for job in trainer.jobs for row in job.records) == states(rows("x", 50))
    assert result.sources[0].removed == {}
    assert result.sources[1].removed == {"development": 3, "benchmark": 1, "calibration": 1, "test": 1}
    assert result.sources[1].items == ["item-7"]


def test_temperatures_are_not_fitted_on_rows_that_are_scored(trainer):
    mix = write_mix("mix", rows("x", 50), calibration=rows("x", 10, start=200_000 - 5))
    result = train_probe(mix, **QUICK)
    study = open_study(result.folder)
    assert len(study.records("calibration")) == 5
    assert not states(study.records("calibration")) & states(study.records("development"))
    assert "5 that match development rows" in result.notes[0]


def test_two_builds_of_templated_families_compare_whole_and_on_families_that_neither_has(trainer):
    few = HeldOut(10, 30, 30)
    build_mix(Recipe({"policy": 200}, held_out=few), "a", guard=False)
    build_mix(Recipe({"policy": 100, "rules": 100}, seed=1, held_out=few), "b", guard=False)
    result = train_probe(["a", "b"], benchmarks=[], eval_size=20, seeds=2)
    assert [source.removed for source in result.sources] == [{}, {}]
    trained_by = {family.name: family.trained_by for family in result.evaluation}
    assert trained_by == {"policy": ["a", "b"], "rules": ["b"], "routing": [], "evidence": []}
    assert "trained by neither" in {effect.on for effect in result.effects}


def test_eval_on_replaces_the_mixes_own_held_out_rows(trainer):
    result = train_probe(write_mix("mix", rows("x", 50)), eval_on=write_mix("judge", rows("y", 1), 25), **QUICK)
    assert [(family.name, family.questions) for family in result.evaluation] == [("y", 25)]


def test_a_mix_with_nothing_to_score_on_is_refused_before_training(trainer):
    write_records(Path("tiny.jsonl"), [record("only one", group_id="train")])
    with pytest.raises(CurateError, match="no development record"):
        train_probe(["tiny.jsonl", "tiny.jsonl"], benchmarks=[])
    assert not trainer.jobs


def test_what_a_benchmark_cannot_score_is_guarded_and_said(trainer):
    Path("plain.jsonl").write_text(json.dumps({"question": prose("plain")}) + "\n")
    write_records(Path("some.jsonl"), [record(prose(1)), record(prose(2), label=None)])
    mix = write_mix("mix", [*rows("x", 50), record(prose("plain"), source="x")])
    result = train_probe(mix, only_benchmarks=["plain.jsonl", "some.jsonl"])
    assert result.sources[0].removed == {"benchmark": 1}
    assert {name: scores.questions for name, scores in result.mixes[0].benchmarks.items()} == {"some.jsonl": 1}
    assert "not scored" in result.notes[0] and "no label (1)" in result.notes[1]


def test_a_benchmark_item_too_short_for_the_guard_is_still_not_trained_on(trainer):
    items = [record(f"word{number}") for number in range(5)]
    write_records(Path("items.jsonl"), [*items, record(prose("long enough to check"))])
    result = train_probe(write_mix("mix", [*rows("f", 50), *items]), only_benchmarks=["items.jsonl"])
    assert result.sources[0].removed == {"benchmark": 5}
    assert not [each for each in trainer.jobs[0].records if each in items]
