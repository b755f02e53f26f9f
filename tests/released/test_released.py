"""What a release stored opens in every later one. The samples are never made again."""

import json
from pathlib import Path

import pytest

import curation
from curation.build.manifest import manifest_of

V1 = Path(__file__).with_name("v1")


def test_a_version_1_build_opens():
    mix = curation.open_mix(V1 / "build")
    assert manifest_of(mix).recipe.families == {"policy": 2}
    assert [record.family for record in mix.records("train")] == ["policy"] * 2


def test_a_version_1_study_opens():
    stored = json.loads((V1 / "study/study.json").read_bytes())["mixes"][0]
    assert curation.open_study(V1 / "study").mix().development.nll == stored["development"]["nll"]


def test_a_version_1_export_gives_the_answers_that_it_gave():
    decided = curation.decide(V1 / "export", V1 / "study/development.jsonl", device="cpu")
    given = [answer.probabilities for answers in decided.answers for answer in answers.values()]
    # The allowance is for a CPU without bfloat16.
    assert given == [pytest.approx(then, abs=0.05) for then in json.loads((V1 / "answers.json").read_bytes())]
