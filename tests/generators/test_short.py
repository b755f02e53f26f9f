"""The solvers of the short levels, on cases worked out apart from them."""

from fractions import Fraction

import pytest

from generators.families import (
    authority,
    evidence,
    handbook,
    judge,
    lookup,
    policy,
    probability,
    routing,
    rules,
    selection,
)
from generators.samples import sample


def solve(family, asked, *fields, **named):
    return family.SHORT.solve(family.short.Facts(asked, *fields, **named))[asked]


@pytest.mark.parametrize(
    ("condition", "case", "granted"),
    [
        ("is sealed", {"value": True}, True),
        ("is sealed", {"value": False}, False),
        ("is sealed", {"value": False, "waived": True}, True),
        ("is torn", {"value": True, "forbids": True}, False),
        ("is torn", {"value": False, "forbids": True}, True),
        ("weighs <max 5-9 kg>", {"limit": 7, "value": 8}, False),
        ("weighs <min 5-9 kg>", {"limit": 7, "value": 8}, True),
    ],
)
def test_policy(condition, case, granted):
    assert solve(policy, "granted", "is kept", "is binned", condition, **case) is granted


def test_no_value_is_on_its_limit_where_the_wording_would_leave_it_open():
    facts = [group[0].meta["facts"] for group in sample(policy.FAMILY, 1000, level=1)]
    assert all(0 < each["value"] != each["limit"] for each in facts)


def test_rules():
    truths = {"a": True, "b": False, "c": True}
    assert [solve(rules, "allowed", joined, ["a", "b"], None, truths) for joined in ("all", "any")] == [False, True]
    assert not solve(rules, "allowed", "any", ["a", "b"], "c", truths)


@pytest.mark.parametrize(
    ("joined", "known", "verdict"),
    [("all", True, "cannot tell"), ("all", False, "no"), ("any", True, "yes"), ("any", False, "cannot tell")],
)
def test_evidence_minds_a_gap_only_if_it_could_change_the_answer(joined, known, verdict):
    assert solve(evidence, "verdict", joined, {"a": known, "b": None}, None) == verdict


def test_handbook_goes_by_the_amendment_only_if_it_was_adopted():
    setting = ["valid", "void"], ["is kept", "is binned"], ["old", "new"]
    answers = [solve(handbook, "term", *setting, adopted, {"old": True, "new": False}) for adopted in (False, True)]
    assert answers == ["valid", "void"]


def test_lookup_follows_the_link():
    entries, linked = {"audit": "Ana", "rota": "Ben"}, {"Ben": "Cork", "Ana": "Lyon"}
    assert solve(lookup, "value", "owner", entries, "audit", "Cork", "town", linked) == "Lyon"
    assert solve(lookup, "item", "owner", entries, "audit", "Ben") == "rota"


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        (["changed", "idle"], "b"),
        (["changed", "changed"], "c"),
        (["changed", "undone"], "b"),
        (["undone", "idle"], "a"),
    ],
)
def test_authority(later, stands):
    assert solve(authority, "stands", "day", "the audit", ["a", "b", "c"], later) == stands


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [({"x": "1"}, "correct"), ({"x": "2"}, "wrong"), ({"x": "1", "y": "1"}, "wrong"), ({"y": "2"}, "no answer")],
)
def test_judge(reply, verdict):
    assert solve(judge, "verdict", "day", {"x": "1", "y": "2"}, "x", reply) == verdict


def test_selection_takes_the_cheapest_that_fits():
    candidate = selection.short.Candidate
    candidates = {
        "a": candidate("folds", True, 30),
        "b": candidate("folds", False, 10),
        "c": candidate("folds", True, 20),
    }
    assert solve(selection, "winner", "folds", candidates, "a") == "c"


def test_probability_is_each_kinds_share_of_the_count():
    assert solve(probability, "pick", ["red", "blue"], [2, 6]) == {
        "red": Fraction(1, 4),
        "blue": Fraction(3, 4),
    }


def test_routing_falls_back_when_the_right_team_is_missing():
    assert [solve(routing, "team", ["Cards", "Fraud", "Other"], team, "Cards") for team in ("Fraud", "Savings")] == [
        "Fraud",
        "Other",
    ]
