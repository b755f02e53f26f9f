"""The everyday families: their solvers on cases written here, and what their vocabularies promise."""

import re
from collections import Counter
from functools import cache

import pytest

from generators.banks import bank
from generators.banks.subjects import Claim, verdict
from generators.families.format import FAMILY as FORMAT
from generators.families.inference import Case, entailed
from generators.families.tools import FAMILY as TOOLS
from generators.registry import families
from generators.toolkit import asking
from sources.record import as_text


@cache
def records(name):
    return [families()[name].group("train", 0, index)[0] for index in range(900)]


def test_every_saying_can_be_denied():
    traits = [trait for kind in bank("subjects")["kinds"].values() for trait in kind["traits"].values()]
    written = [saying for trait in traits for saying in trait["says"] if "{x}" not in saying]
    written += [trait for domain in families()["inference"].domains.values() for trait in domain["traits"]]
    # A past tense needs its plain form after a slash, or it would be denied as "does not opened".
    assert [text for text in written if not re.match(r"(\w+s|can|will|\w+/\w+)\b", text)] == []
    assert all("{x}" not in trait["says"][0] for trait in traits)


def test_no_subject_tool_or_listed_thing_is_defined_twice():
    subjects = [subject for kind in bank("subjects")["kinds"].values() for subject in kind["subjects"]]
    tools = [tool["name"] for service in TOOLS.domains.values() for tool in service["tools"]]
    members = [member.lower() for members in FORMAT.words["kinds"].values() for member in members]
    for names in (subjects, tools, members):
        assert [name for name, times in Counter(names).items() if times > 1] == []
    assert {name for names in TOOLS.words["neighbours"] for name in names} <= TOOLS.domains.keys()


def test_a_claim_is_settled_only_by_the_same_trait_of_the_same_thing():
    known = [Claim("the van", "colour", "red"), Claim("the taxi", "fuel", "diesel")]
    assert verdict(Claim("the van", "colour", "red"), known) is True
    assert verdict(Claim("the van", "colour", "blue"), known) is False
    assert verdict(Claim("the van", "fuel", "diesel"), known) is None


A, B, C = ((trait, True) for trait in range(3))
NOT_A, NOT_B, NOT_C = ((trait, False) for trait in range(3))


@pytest.mark.parametrize(
    ("rules", "known", "claim", "truth"),
    [
        ([(A, B)], A, B, True),
        ([(A, NOT_B)], A, B, False),
        ([(A, B)], NOT_B, A, False),
        ([(A, B)], B, A, None),
        ([(A, B)], NOT_A, B, None),
        ([(A, B), (B, NOT_C)], A, NOT_C, True),
        ([(A, B), (C, B)], A, C, None),
    ],
)
def test_inference_runs_forwards_and_backwards_and_falls_for_no_fallacy(rules, known, claim, truth):
    assert entailed(Case(rules, known), claim) is truth


@pytest.mark.parametrize(
    ("rules", "reply", "faults"),
    [
        ({"layout": "bullets"}, "- pear\n- plum", []),
        ({"layout": "commas"}, '["pear", "plum"]', ["layout"]),
        ({"layout": "json"}, '["pear", "plum"]\nEnjoy', ["layout"]),
        ({"opening": "Done", "closing": "Over"}, "Over\npear, plum\nDone", ["opening", "closing"]),
        ({"case": "upper"}, "PEAR, Plum", ["case"]),
        ({"without": "pear"}, "1. pear\n2. plum", ["without"]),
        ({}, "pear / plum / mango", ["count"]),
        ({}, "pear; leek", ["kind"]),
    ],
)
def test_a_reply_is_checked_by_its_own_text(rules, reply, faults):
    assert FORMAT.faults({"kind": "fruits", "count": "2"} | rules, reply) == faults


@pytest.mark.parametrize(("name", "key"), [("unstated", "value"), ("attribution", "who")])
def test_not_stated_is_often_right_and_often_wrong_in_many_wordings(name, key):
    asked = [(r.meta["facts"], r.questions[key]) for r in records(name) if key in r.questions]
    right = [question.answer == asking.name_of(facts["options"], None) for facts, question in asked]
    assert 0.3 < sum(right) / len(right) < 0.5
    assert len({facts["options"][asking.name_of(facts["options"], None)] for facts, _ in asked}) > 25


def test_a_supported_answer_gives_only_values_that_its_source_shows():
    checked = 0
    for record in records("support"):
        if "supported" in record.questions and record.meta["register"] in ("plain", "formal"):
            text = " ".join(record.texts())
            twice = all(text.lower().count(value.lower()) > 1 for value in record.meta["facts"]["answer"].values())
            assert twice or not record.questions["supported"].label
            checked += twice
    assert checked > 50


def test_train_never_offers_a_tool_of_a_held_out_service():
    offered = {TOOLS.tools[name]["of"] for record in records("tools") for name in record.meta["facts"]["offered"]}
    assert len(offered) > 50 and offered.isdisjoint(TOOLS.held_out["domain"])


@pytest.mark.parametrize("name", ["attribution", "inference", "stated", "support", "tools", "unstated"])
def test_no_python_value_stands_in_a_state(name):
    assert [r.state for r in records(name) if re.search(r"\b(True|False)\b", as_text(r.state))] == []
