from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from generators.families.selection import DOCUMENTS
from generators.families.selection.documents import FEE, NONE, Facts, Priority
from generators.toolkit import Redraw
from generators.toolkit.conditions import Condition

DOCK, LIGHT = Condition("Dock included", "is"), Condition("Weight", "at_most", (1400,))
COLUMNS = ("Price", FEE, "Warranty", "Weight", "Dock included", "Keyboard")
OFFERS = {
    "Alder": (800, 90, 24, 1400, True, "UK"),
    "Birch": (840, 10, 36, 1500, True, "US"),
    "Cedar": (700, 10, 48, 1300, False, "US"),
    "Damson": (900, 10, 36, 1600, True, "Swiss"),
}
FACTS = Facts(
    domain="laptops", asked="runner_up", requirements=[[DOCK]], fallback=False, wishes=[],
    priorities=[Priority("Price")], start=datetime(2024, 5, 10, tzinfo=UTC), who="Omar Kim", reference="KT-1",
    candidates={name: dict(zip(COLUMNS, row, strict=True)) for name, row in OFFERS.items()}, focus="Cedar",
)  # fmt: skip


def pick(**changes):
    return DOCUMENTS.solve(replace(FACTS, asked="pick", **changes))["pick"]


def test_a_requirement_rules_out_the_best_offer():
    answers = DOCUMENTS.solve(FACTS)
    assert (answers["pick"], answers["runner_up"], answers["shortlist"]) == ("Alder", "Birch", 3)
    assert (answers["standing"], answers["eligible"], answers["chosen"]) == ("ruled_out", False, False)


def test_either_of_two_alternatives_meets_a_requirement():
    assert pick(requirements=[[DOCK, LIGHT]]) == "Cedar"


def test_a_later_priority_only_breaks_ties():
    assert pick(priorities=[Priority("Warranty"), Priority("Weight")]) == "Birch"
    assert pick(priorities=[Priority("Keyboard", order=("Swiss", "US", "UK")), Priority("Price")]) == "Damson"


@pytest.mark.parametrize(("margin", "best"), [(39, "Alder"), (40, "Birch")])
def test_a_margin_is_inclusive_and_counts_from_the_best_acceptable_offer(margin, best):
    assert pick(priorities=[Priority("Price", margin=margin), Priority("Warranty")]) == best


def test_a_fee_can_reverse_the_order_of_prices():
    assert pick(priorities=[Priority("Price", with_fee=True)]) == "Birch"


def test_points_come_before_priorities():
    assert pick(wishes=[Condition("Warranty", "at_least", (36,)), Condition("Price", "over", (850,))]) == "Damson"


def test_the_last_requirement_is_dropped_only_when_nothing_meets_it():
    unmet = [[DOCK], [Condition("Warranty", "over", (36,))]]
    assert pick(requirements=unmet) == NONE
    assert pick(requirements=unmet, fallback=True) == "Alder"
    assert pick(requirements=[[DOCK], [Condition("Warranty", "over", (24,))]], fallback=True) == "Birch"


def test_an_unbroken_tie_is_never_labelled():
    with pytest.raises(Redraw):
        pick(priorities=[Priority("Warranty")])
