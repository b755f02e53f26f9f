import re
from collections import Counter

import pytest

from generators.banks import bank
from generators.banks.cases import permits, policies
from generators.registry import families
from generators.samples import sample
from generators.toolkit import Pen
from generators.toolkit.predicates import predicate
from generators.toolkit.registers import REGISTERS, voiced


def pen(seed, wordings="all", register="plain"):
    made = Pen(seed, {}, {}, "plain", 0, register)
    made.wordings = wordings
    return made


@pytest.mark.parametrize(("wordings", "expected"), [("all", "abcdefghi"), ("trained", "abcefgi"), ("held out", "dh")])
def test_every_fourth_wording_is_held_out(wordings, expected):
    assert {pen(seed, wordings).say(list("abcdefghi")) for seed in range(200)} == set(expected)
    assert {pen(seed, wordings).say(list("abc")) for seed in range(50)} == set("abc")


def test_a_held_out_wording_is_in_development_and_never_in_train():
    policy = families()["policy"]

    def uses(partition):
        return {
            g[0].meta["held_out"] for g in sample(policy, 400, partition, level=0) if "on condition that" in g[0].state
        }

    assert uses("train") == set()
    assert uses("development") == {"wording", "domain and wording"}


def test_a_register_without_wordings_of_its_own_takes_the_plain_ones():
    wordings = {"plain": ["Hello."], "chatty": ["Hiya!"]}
    assert [pen(0, register=register).say(wordings) for register in ("chatty", "formal")] == ["Hiya!", "Hello."]


def test_each_register_has_its_voice():
    text = "The van does not have a permit, and it isn't insured."
    assert [voiced(text, register, 1) for register in REGISTERS] == [
        text,
        "Van doesn't have permit, and it isn't insured.",
        "The van doesn't have a permit, and it isn't insured.",
        "The van does not have a permit, and it is not insured.",
        "the van doesnt have a permit, and it isnt insured",
    ]


def test_a_careless_slip_spares_numbers_and_the_start_of_a_word():
    slips = {voiced("uninsured 1234567890", "careless", salt) for salt in range(300)}
    assert len(slips) > 1
    assert all(re.fullmatch(r"uni\w{5}d 1234567890", slip) for slip in slips)


@pytest.mark.parametrize("name", families())
def test_about_half_the_yes_no_questions_describe_their_options(name):
    groups = sample(families()[name], 300)
    described = Counter(q.criteria is not None for g in groups for q in g[0].questions.values() if q.type == "noul")
    assert 0.3 < described[True] / described.total() < 0.7


@pytest.mark.parametrize(
    ("written", "forms"),
    [
        ("has a permit", ("has a permit", "have a permit", "has no permit", "does Ana have a permit")),
        ("has-paid", ("has paid", "have paid", "has not paid", "has Ana paid")),
        ("is sober / is drunk", ("is sober", "be sober", "is not sober", "is Ana sober")),
        ("can swim", ("can swim", "be able to swim", "cannot swim", "can Ana swim")),
        ("carries a rope", ("carries a rope", "carry a rope", "does not carry a rope", "does Ana carry a rope")),
        ("teaches", ("teaches", "teach", "does not teach", "does Ana teach")),
        ("won/win a cup", ("won a cup", "win a cup", "did not win a cup", "did Ana win a cup")),
    ],
)
def test_a_predicate_gives_its_other_forms(written, forms):
    found = predicate(written)
    assert (found.does, found.do, found.denials[-1], found.asked("Ana")) == forms


def test_every_predicate_in_the_banks_starts_with_a_verb_that_can_be_turned():
    written = [
        each for subject in (*permits().values(), *policies().values()) for each in (*subject["needs"], subject["bar"])
    ]
    written += [subject[key] for subject in policies().values() for key in ("good", "bad", "measure")]
    written += [need for _, *needs in bank("purchases").values() for need in needs]
    assert [each for each in written if not re.match(r"(\w+s|can|has-\w+)\b", each)] == []
    assert [each for each in written if re.match(r"has (been|paid|had|passed|signed)\b", each)] == []
