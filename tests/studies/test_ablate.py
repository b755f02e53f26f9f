from pathlib import Path

import pytest

from curation.api.ablate import ablate
from sources.errors import CurateError
from sources.formats.kev import write_records
from tests.studies.mixes import FLAGS, QUICK, rows, write_mix


def verdicts(result):
    return {effect.family: effect.verdict for effect in result.families}


def test_a_family_that_teaches_wrong_labels_hurts_and_a_clean_one_helps(trainer, curate):
    train = rows("x", 300) + rows("y", 300) + rows("bad", 600, scrambled=True, vocabulary="x")
    done = curate("ablate", write_mix("mix", train, 150), "--json", "--seeds", 4, *FLAGS)
    effects = {effect["family"]: effect for effect in done.json["families"]}
    assert (effects["bad"]["verdict"], effects["y"]["verdict"]) == ("hurts", "helps")
    assert {cell["on"]: cell["verdict"] for cell in effects["bad"]["by_family"]}["x"] == "worse"
    assert {job.budget for job in trainer.jobs} == {600}
    assert all(row.family != "y" for job in trainer.jobs if job.name == "mix without y" for row in job.records)


def test_a_family_scrambled_in_every_partition_cannot_vouch_for_itself(trainer):
    write_records(Path("mix.jsonl"), rows("x", 800) + rows("bad", 1600, scrambled=True))
    result = ablate("mix.jsonl", drop="bad", budget=300, seeds=4, **QUICK)
    assert (result.families[0].verdict, result.families[0].learned) == ("hurts", False)


def test_families_are_added_one_at_a_time_from_files_and_the_catalog(trainer):
    mix, more = write_mix("mix", rows("x", 400)), write_mix("more", rows("y", 400))
    result = ablate(mix, add=[str(more), "policy:20"], eval_size=60, **QUICK)
    assert [sorted(each.families) for each in result.mixes] == [["x"], ["x", "y"], ["policy", "x"]]
    assert verdicts(result)["more"] == "helps"
    assert [cell.on for cell in result.families[1].by_family] == ["policy", "x", "y"]


def test_the_curve_doubles_the_rows_up_to_the_whole_mix(trainer, figures, curate):
    result = ablate(write_mix("mix", rows("x", 160)), curve=True, **QUICK)
    assert [point.questions for point in result.curve] == [20, 40, 80, 160]
    assert result.curve[0].development.accuracy < result.curve[-1].interval[0]
    assert "By the number of rows" in curate("ablate", "mix", "--curve", *FLAGS).stdout


@pytest.mark.parametrize(
    ("families", "options", "message"),
    [
        (["x"], {}, "has one family"),
        (["x", "y"], {"drop": "trec"}, "no trec rows to drop"),
        (["x", "y"], {"drop": "nonsense"}, "no family 'nonsense'"),
        (["x", "policy"], {"add": "legacy_policy"}, "already has policy"),
        (["x", "y"], {"add": "some/file.jsonl"}, "does not exist"),
    ],
)
def test_an_ablation_that_cannot_be_done_says_why(trainer, families, options, message):
    with pytest.raises(CurateError, match=message):
        ablate(write_mix("mix", [row for family in families for row in rows(family, 10)]), **QUICK, **options)
