from datetime import datetime, timedelta, timezone

import msgspec
import pytest
from msgspec.structs import replace

from generators.families.lookup import DOCUMENTS
from generators.families.lookup.documents import Facts, Override, follow
from generators.samples import sample

NAIROBI, LIMA = timezone(timedelta(hours=3)), timezone(timedelta(hours=-5))
TEAMS = {"billing-api": "Core Tooling", "billing-sync": "Web Tooling", "search-api": "Web Tooling"}
ROTA = {"Core Tooling": "Mei Shah", "Web Tooling": "Mei Silva"}
FACTS = Facts(
    first=2, tables=[TEAMS, ROTA], aliases={}, alias_hop=0, overrides=[], logged=datetime(2024, 5, 10), amount=60,
    asides=[0] * 8, who="Omar Kim", reference="KT-1",
)  # fmt: skip


def test_an_alias_in_a_table_leads_to_the_row_of_the_official_name():
    tables = [TEAMS | {"billing-api": "Data Runtime"}, ROTA]
    assert follow(replace(FACTS, tables=tables, aliases={"Data Runtime": "Web Tooling"}), "billing-api") == "Mei Silva"


def test_a_row_may_be_the_same_as_another():
    assert follow(replace(FACTS, tables=[TEAMS | {"login-api": "billing-api"}, ROTA]), "login-api") == "Mei Shah"


@pytest.mark.parametrize(("day", "end"), [(9, "Mei Shah"), (10, "Mei Silva"), (19, "Mei Silva"), (20, "Mei Shah")])
def test_the_latest_change_in_effect_holds_from_its_first_day(day, end):
    changes = [
        Override(0, "billing-api", "Web Tooling", datetime(2024, 5, 10)),
        Override(0, "billing-api", "Core Tooling", datetime(2024, 5, 20)),
    ]
    assert follow(replace(FACTS, overrides=changes, logged=datetime(2024, 5, day)), "billing-api") == end


@pytest.mark.parametrize(("hour", "end"), [(21, "Mei Shah"), (23, "Mei Silva")])
def test_moments_are_compared_across_zones(hour, end):
    change = Override(1, "Core Tooling", "Mei Silva", datetime(2024, 5, 11, 6, tzinfo=NAIROBI))
    facts = replace(FACTS, overrides=[change], logged=datetime(2024, 5, 10, hour, tzinfo=LIMA))
    assert follow(facts, "billing-api") == end


@pytest.mark.parametrize(("amount", "end"), [(60, "Mei Shah"), (61, "Mei Silva")])
def test_a_limit_must_be_exceeded(amount, end):
    facts = replace(FACTS, overrides=[Override(1, "Core Tooling", "Mei Silva", above=60)], amount=amount)
    assert follow(facts, "billing-api") == end


def test_which_has_exactly_one_right_option_and_chains_have_two_to_four_hops():
    hops, reversed_questions = set(), 0
    for group in sample(DOCUMENTS, 200, "development"):
        for record in group:
            facts = msgspec.convert(record.meta["facts"], Facts)
            hops.add(len(facts.tables) + bool(facts.aliases) + (record.meta["structure"] == "same as"))
            if facts.asked == "which":
                reversed_questions += 1
                assert [follow(facts, subject) for subject in facts.subjects].count(facts.target) == 1
    assert hops == {2, 3, 4} and reversed_questions
