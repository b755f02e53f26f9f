from pathlib import Path

import polars as pl
import pytest

from curation import Own, Table, build_mix, make_recipe, open_study, search, train_probe
from sources.formats.kev import write_records
from sources.transfer import transfer_records
from tests.records import prose, record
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
        {"only_benchmarks": ["transfer"]},
        {"eval_on": "transfer", "benchmarks": []},
        {"eval_on": "transfer", "only_benchmarks": ["transfer"]},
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
    write_records(Path("held.jsonl"), rows("x", 400, start=500))
    outside = train_probe(write_mix("mix", rows("x", 50)), eval_on="held.jsonl", **QUICK)
    itself = train_probe("held.jsonl", eval_on="held.jsonl", **QUICK)
    assert outside.chance.development.questions == 400
    assert itself.chance.development.questions < 80


def tickets(count, start=0, teams=("billing", "access", "other")):
    rows = range(start, start + count)
    return [
        {"id": f"T{n}", "body": f"{teams[n % len(teams)]}word {prose(n, 8)}", "team": teams[n % len(teams)]}
        for n in rows
    ]


@pytest.fixture
def built(trainer):
    pl.DataFrame(tickets(200)).write_csv("tickets.csv")
    own = Own(path="tickets.csv", text="body", label="team", question="Who should take it?")
    return build_mix(make_recipe(own={"tickets": own}), "mix", guard=False).folder


def test_a_held_out_table_is_asked_the_question_that_was_trained_on(built):
    held = [*tickets(12, 1000, ["billing"]), {"id": "T9", "body": "no idea", "team": "?"}]
    result = train_probe(built, eval_on=pl.DataFrame(held), **QUICK)
    (question,) = {
        q.instructions for row in open_study(result.folder).records("development") for q in row.questions.values()
    }
    assert (question, result.chance.by_family["tickets"].accuracy) == ("Who should take it?", pytest.approx(1 / 3))
    assert (result.mixes[0].development.questions, result.mixes[0].development.accuracy) == (12, 1)
    assert "'?' (1)" in result.notes[0]


def test_a_table_is_a_benchmark_under_other_column_names_and_its_errors_carry_its_ids(built, curate):
    held = pl.DataFrame([*tickets(20, 1000), {"id": "odd", "body": f"accessword {prose(0.5, 8)}", "team": "billing"}])
    held.rename({"body": "message", "team": "queue"}).write_csv("held.csv")
    flags = "--only-benchmark", "held.csv", "--text-column", "message", "--label-column", "queue"
    mix = curate("train-probe", built, *flags, "--json").json["mixes"][0]
    assert mix["benchmarks"]["held.csv"]["correct"] == 20
    (wrong,) = mix["errors"]["held.csv"][0]["answers"]
    assert (wrong["id"], wrong["instructions"], wrong["pick"]) == ("odd", "Who should take it?", "access")


def test_a_table_with_a_class_that_was_never_trained_on_says_so(built):
    result = train_probe(built, eval_on=tickets(20, 1000, ["billing", "shipping"]), **QUICK)
    assert result.mixes[0].development.questions == 20
    assert "does not fit the question of tickets" in result.notes[0] and "shipping" in result.notes[0]


def test_tables_in_memory_are_mixes(trainer):
    right, wrong = pl.DataFrame(tickets(300)), pl.DataFrame(tickets(300, 500))
    wrong = wrong.with_columns(pl.col("team").shuffle(0))
    held = tickets(60, 1000)
    result = train_probe([wrong, right], eval_on=held, table=Table(text="body", label="team"), **QUICK)
    assert (result.comparisons[0].verdict, result.mixes[1].development.accuracy) == ("better", 1)
