import pytest

from curation.build.catalog import catalog
from generators.registry import families


def test_every_family_is_listed_with_its_licence_and_no_data_is_needed(curate):
    listed = curate("families", "--json").json["families"]
    assert {row["name"]: row["licence"] for row in listed} == {n: f.about.licence for n, f in catalog().items()}
    shown = curate("families")
    assert shown.returncode == 0
    assert all(f" {name} " in shown.stdout for name in ("trec", "banking77", "policy", "evidence"))


def test_a_named_family_shows_a_whole_group_with_its_right_options(curate):
    shown = curate("families", "compositional", "--level", 3).stdout
    assert shown.startswith("rules: ")
    assert shown.count("[x]") == 4


def test_samples_are_the_records_that_a_build_is_offered(curate):
    (train,) = curate("families", "policy", "--samples", 2, "--level", 4, "--seed", 5, "--json").json["families"]
    (test,) = curate("families", "policy", "--partition", "test", "--seed", 5, "--json").json["families"]
    policy = families()["policy"]
    assert [row["state"] for row in train["samples"][1]] == [record.state for record in policy.group("train", 5, 10)]
    assert test["samples"][0][0]["state"] == policy.group("test", 0, 0)[0].state


def test_a_public_family_shows_samples_from_the_data_folder(curate, data):
    shown = curate("families", "trec", "--samples", 3, "--data-dir", data)
    assert shown.returncode == 0
    assert shown.stdout.count("── ") == 3


@pytest.mark.parametrize(
    ("args", "message"), [(["polcy"], "Did you mean policy?"), (["policy", "--samples", "-1"], "0 to 1,000 samples")]
)
def test_a_bad_request_gets_one_message_and_status_2(curate, args, message):
    finished = curate("families", *args)
    assert (finished.returncode, finished.stdout) == (2, "")
    assert message in finished.stderr
