from collections import Counter
from datetime import date, datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from generators.families.routing import DOCUMENTS
from generators.families.routing.documents import Diversion, Facts, Request
from generators.samples import sample
from generators.toolkit.conditions import Condition

NOON = datetime(2024, 5, 3, 12, tzinfo=timezone(timedelta(hours=3)))
REQUEST = Request(["refunds"], [], NOON, {"Spend": 500, "Overseas": True})
CASE = Facts(
    "handler", [], {"refunds": "Payments", "delays": "Shipping"}, ["Shipping", "Payments", "Triage"], [], REQUEST,
    "Payments", 3, (2, 7), False, "email", "Ana Silva", "KT-1",
)  # fmt: skip


def handler(*diversions, **changes):
    answers = DOCUMENTS.solve(replace(CASE, diversions=list(diversions), request=replace(REQUEST, **changes)))
    assert answers["belongs"] == (answers["handler"] == "Payments")
    return answers["handler"]


def test_the_live_request_decides_and_an_unlisted_one_goes_to_the_catch_all():
    assert handler(settled=["delays"]) == "Payments"
    assert handler(asks=["gifts"], settled=["refunds"]) == "Triage"


def test_two_requests_go_to_the_handler_that_ranks_first():
    assert handler(asks=["refunds", "delays"]) == "Shipping"
    assert handler(asks=["gifts", "refunds"]) == "Payments"


def test_the_first_exception_that_fits_the_topic_wins():
    over, at_least = (Condition("Spend", test, (500,)) for test in ("over", "at_least"))
    overseas = Diversion("refunds", "Triage", Condition("Overseas", "is"))
    assert handler(Diversion("refunds", "Shipping", at_least), overseas) == "Shipping"
    assert handler(Diversion("refunds", "Shipping", over), overseas) == "Triage"
    assert handler(Diversion("delays", "Triage", at_least)) == "Payments"


@pytest.mark.parametrize(("clock", "to"), [((8, 50), "Triage"), ((9, 10), "Payments"), ((17, 10), "Triage")])
def test_a_request_outside_office_hours_is_diverted(clock, to):
    sent = NOON.replace(hour=clock[0], minute=clock[1])
    assert handler(Diversion("refunds", "Triage", hours=(9, 17)), sent=sent) == to


def test_a_move_applies_from_its_first_day():
    assert handler(Diversion("refunds", "Shipping", since=date(2024, 5, 3))) == "Shipping"
    assert handler(Diversion("refunds", "Shipping", since=date(2024, 5, 4))) == "Payments"


def test_a_deadline_on_a_limit_takes_the_more_urgent_level():
    assert [DOCUMENTS.solve(replace(CASE, due=due))["urgency"] for due in (2, 3, 7, 8)] == [2, 1, 1, 0]


def test_every_state_has_several_questions_and_the_catch_all_is_usually_wrong():
    records = [record for group in sample(DOCUMENTS, 500) for record in group]
    assert all(len(record.questions) > 1 for record in records)
    routed = [record for record in records if "handler" in record.questions]
    caught = Counter(r.questions["handler"].label == r.meta["facts"]["handlers"][-1] for r in routed)
    assert 0.15 < caught[True] / len(routed) < 0.27
