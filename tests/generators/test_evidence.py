from collections import Counter
from datetime import date

import pytest

from generators.families.evidence import DOCUMENTS
from generators.families.evidence.documents import Facts
from generators.samples import sample
from generators.toolkit.conditions import Condition


@pytest.mark.parametrize(
    ("needed", "values", "verdict"),
    [
        (3, (True, True, True, False), "qualifies"),
        (3, (True, None, True, False), "cannot_tell"),
        (3, (False, None, None, None), "does_not_qualify"),
        (1, (None, True, None, False), "qualifies"),
        (1, (False, None, False, False), "cannot_tell"),
        (1, (True, True, True, None), "cannot_tell"),
        (1, (None, None, None, True), "does_not_qualify"),
        (2, (True, None, True, False), "qualifies"),
        (2, (True, None, False, False), "cannot_tell"),
        (2, (False, None, False, False), "does_not_qualify"),
    ],
)
def test_a_gap_matters_only_if_filling_it_could_change_the_outcome(needed, values, verdict):
    *conditions, bar = [Condition(label, "is") for label in "abcd"]
    facts = Facts("verdict", conditions, needed, bar, dict(zip("abcd", values, strict=True)), {}, date.min, "", "")
    solved = DOCUMENTS.solve(facts)
    assert solved["verdict"] == verdict
    assert solved["enough"] == (verdict != "cannot_tell")
    assert (solved["shown"], solved["ruled_out"]) == (verdict == "qualifies", verdict == "does_not_qualify")


@pytest.fixture(scope="module")
def records():
    return [record for group in sample(DOCUMENTS, 1500) for record in group]


def test_a_gap_alone_does_not_give_the_answer_away(records):
    asked = [r for r in records if "enough" in r.questions and None in r.meta["facts"]["values"].values()]
    assert sum(record.questions["enough"].label for record in asked) > 0.1 * len(asked)


def test_the_fact_to_ask_for_is_the_only_one_missing_and_nothing_is_right_no_more_than_its_share(records):
    right, shares = Counter(), 0
    for record in records:
        if question := record.questions.get("missing"):
            gaps = [label for label, value in record.meta["facts"]["values"].items() if value is None]
            assert [question.label] == (gaps or ["nothing"])
            right[question.label] += 1
            shares += 1 / len(question.criteria)
    assert right["nothing"] == pytest.approx(shares, rel=0.15)
