from collections import Counter, defaultdict
from datetime import datetime

import pytest

from generators.families.policy import DOCUMENTS
from generators.families.policy.documents import Facts, Policy
from generators.samples import sample


def outcome(unit, inclusive, limits, amounts=(), events=(), concession=0, favoured=False, waived=False):
    policy = Policy("any", unit, inclusive, limits, ["low", "middle", "high"], concession, "low")
    events = [datetime.fromisoformat(event) for event in events]
    return DOCUMENTS.solve(Facts("outcome", policy, list(amounts), events, favoured, waived, 0, "", ""))["outcome"]


@pytest.mark.parametrize(
    ("unit", "inclusive", "limits", "start", "end", "expected"),
    [
        ("day", "up_to", [30, 60], "2024-01-31", "2024-03-01", "low"),
        ("day", "up_to", [30, 60], "2024-01-31", "2024-03-02", "middle"),
        ("month", "up_to", [12, 24], "2023-05-10", "2024-05-10", "low"),
        ("month", "up_to", [12, 24], "2023-05-10", "2024-05-11", "middle"),
        ("year", "from", [16, 18], "2006-07-20", "2024-07-19", "middle"),
        ("year", "from", [16, 18], "2006-07-20", "2024-07-20", "high"),
        ("minute", "up_to", [0, 90], "2024-03-01T17:00+09:00", "2024-03-01T03:00-05:00", "low"),
        ("minute", "up_to", [0, 90], "2024-03-01T17:00+09:00", "2024-03-01T15:01+05:30", "high"),
    ],
)
def test_the_time_between_two_events_is_banded_to_the_day_and_the_minute(unit, inclusive, limits, start, end, expected):
    assert outcome(unit, inclusive, limits, events=(start, end)) == expected


def test_a_limit_falls_on_the_side_that_the_policy_says():
    assert outcome("money", "up_to", [50, 100], amounts=[30, 20]) == "low"
    assert outcome("money", "from", [50, 100], amounts=[30, 20]) == "middle"


def test_a_concession_moves_the_limits_for_the_favoured_alone_and_a_waiver_overrides_them():
    case = {"unit": "pack", "inclusive": "up_to", "limits": [10, 20], "amounts": [22], "concession": 2}
    assert outcome(**case) == "high"
    assert outcome(**case, favoured=True) == "middle"
    assert outcome(**case, waived=True) == "low"


@pytest.fixture(scope="module")
def records():
    return [record for group in sample(DOCUMENTS, 3000, "development") for record in group]


def test_every_template_has_many_wordings_and_each_of_its_outcomes_is_sometimes_right(records):
    right, asked = defaultdict(set), defaultdict(set)
    for record in records:
        if question := record.questions.get("outcome"):
            right[record.meta["structure"]].add(question.label)
            asked[record.meta["structure"]].update(question.criteria.values())
    assert len(right) == 12
    for name, template in DOCUMENTS.words["templates"].items():
        assert right[name] == set(template["outcomes"])
        assert len(asked[name]) >= 2 * len(template["outcomes"])


def test_the_deciding_fact_is_sometimes_each_fact_that_the_solver_reads(records):
    pairs = zip(records[::2], records[1::2], strict=True)
    differing = Counter(
        key for a, b in pairs for key in a.meta["facts"] if a.meta["facts"][key] != b.meta["facts"][key]
    )
    assert set(differing) == {"amounts", "events", "favoured", "waived"}


def test_amounts_are_positive_and_events_are_in_order(records):
    for record in records:
        facts = record.meta["facts"]
        assert all(amount > 0 for amount in facts["amounts"])
        if facts["events"]:
            assert datetime.fromisoformat(facts["events"][0]) < datetime.fromisoformat(facts["events"][1])
