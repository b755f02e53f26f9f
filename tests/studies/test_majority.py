from pathlib import Path
from random import Random

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from curation import ablate
from curation.studies.majority import majority
from curation.studies.metrics import AnswerKey
from sources.formats.kev import write_records
from sources.record import Noul, Record
from tests.records import prose, record
from tests.studies.mixes import FLAGS, QUICK, rows


def accuracy(records):
    key = AnswerKey(records, by_family=False)
    return key.scores(majority(key)).accuracy


def skewed(count):
    """Labels drawn at random, a tenth of them b, beside a word that every row has."""
    random = Random(0)
    labels = random.choices("ab", [9, 1], k=count)
    return [record(f"the {prose(n, 6)}", label, source="noise", group_id=f"n{n}") for n, label in enumerate(labels)]


def test_each_question_of_each_family_has_its_own_commonest_answer():
    def ticket(number, family):
        rare = (number % 10 == 0) == (family == "f")
        asked = {"urgent": Noul(instructions="?", label=rare), "english": Noul(instructions="?", label=not rare)}
        return Record(str(number), asked, {"source": family})

    assert accuracy([ticket(number, family) for number in range(50) for family in "fg"]) == approx(0.9)


def test_options_or_ids_that_never_repeat_give_chance_and_not_a_perfect_score():
    assert accuracy([record(str(n), f"a{n}", [f"{c}{n}" for c in "abcd"]) for n in range(40)]) == approx(0.25)
    serial = [Record("s", {f"q{n}": Noul(instructions="?", label=n % 2 == 0)}, {"source": str(n)}) for n in range(40)]
    assert accuracy(serial) == approx(0.5)


def test_an_option_that_recurs_among_varying_ones_can_be_the_commonest():
    records = [record(str(n), "none" if n % 5 else f"a{n}", [f"a{n}", f"b{n}", "none"]) for n in range(50)]
    assert accuracy(records) == approx(0.8)


@given(st.lists(st.tuples(st.sampled_from("fg"), st.sampled_from("abc")), min_size=1, max_size=60))
def test_with_fixed_options_it_is_never_below_the_commonest_label(drawn):
    labels = [label for _, label in drawn]
    records = [record("s", label, "abc", source=family) for family, label in drawn]
    assert accuracy(records) >= max(map(labels.count, "abc")) / len(labels) - 1e-9


def test_random_skewed_labels_are_shown_beside_the_majority_and_not_called_learned(trainer, curate):
    write_records(Path("noise.jsonl"), skewed(1500))
    result = curate("train-probe", "noise.jsonl", "--json", *FLAGS).json
    assert result["majority"].keys() == result["chance"].keys()
    assert result["majority"]["development"]["accuracy"] >= result["mixes"][0]["development"]["accuracy"] > 0.8
    verdict, unlearned, _ = curate("train-probe", "noise.jsonl", *FLAGS).stdout.splitlines()[-3:]
    assert "commonest answer gets" in verdict and unlearned.startswith("Not learned: noise.")

    write_records(Path("mix.jsonl"), skewed(1500) + rows("x", 800))
    effects = ablate("mix.jsonl", **QUICK).families
    assert {effect.family: effect.learned for effect in effects} == {"noise": False, "x": True}
