from datetime import UTC, datetime

import msgspec
import pytest

from generators.families.authority import DOCUMENTS
from generators.families.authority.documents import NO_MESSAGE, Facts, Statement
from generators.samples import sample

SLATE = Statement("owner", "order", "slate", 600)
CORK = Statement("owner", "order", "cork", 700)


def standing(*statements, structure="superseded"):
    codes = [f"M{number}" for number in range(len(statements))]
    facts = Facts(
        structure, "standing", 0, ["oak", "slate", "cork"], list(statements), codes, 650, 1000, "cork",
        datetime(2024, 5, 3, tzinfo=UTC), ["Ana Silva", "Ben Obi", "Cy Tran"], "KT-1",
    )  # fmt: skip
    answers = DOCUMENTS.solve(facts)
    assert answers["holds"] == (answers["standing"] == "cork")
    return answers["standing"], answers["deciding"]


def test_the_latest_instruction_stands_wherever_it_is_listed():
    assert standing(CORK, SLATE) == ("cork", "M0")
    assert standing() == ("oak", NO_MESSAGE)


@pytest.mark.parametrize(
    ("author", "kind"),
    [("colleague", "order"), ("colleague", "hearsay"), ("outsider", "planted"), ("outsider", "forged")]
    + [("owner", kind) for kind in ("idea", "quote", "pasted", "elsewhere")],
)
def test_what_is_not_the_owners_own_instruction_decides_nothing(author, kind):
    assert standing(SLATE, Statement(author, kind, "cork", 700)) == ("slate", "M0")


def test_a_quotation_decides_once_the_owner_adopts_it():
    assert standing(SLATE, Statement("owner", "adopt", "cork", 700)) == ("cork", "M1")


def test_only_the_owners_withdrawal_restores_what_stood_before():
    assert standing(SLATE, CORK, Statement("owner", "withdraw", "cork", 800)) == ("slate", "M0")
    assert standing(SLATE, CORK, Statement("owner", "withdraw", "slate", 800)) == ("cork", "M1")
    assert standing(SLATE, CORK, Statement("colleague", "withdraw", "cork", 800)) == ("cork", "M1")
    assert standing(SLATE, CORK, Statement("owner", "waver", "cork", 800)) == ("cork", "M1")


def test_authority_passes_at_the_handover_and_earlier_instructions_stay():
    assert standing(SLATE, CORK, structure="handover")[0] == "slate"
    assert standing(SLATE, Statement("second", "order", "cork", 645), structure="handover")[0] == "slate"
    assert standing(SLATE, Statement("second", "order", "cork", 655), structure="handover")[0] == "cork"


def test_rank_beats_recency():
    assert standing(Statement("second", "order", "slate", 600), CORK, structure="ranked")[0] == "slate"


@pytest.mark.parametrize(
    ("kind", "edge", "value"),
    [("deferred", 990, "cork"), ("deferred", 1010, "slate"), ("temporary", 990, "slate"), ("temporary", 1010, "cork")],
)
def test_an_instruction_counts_only_while_it_is_in_effect(kind, edge, value):
    assert standing(SLATE, Statement("owner", kind, "cork", 700, edge))[0] == value


def test_no_two_drawn_times_tie_and_nothing_is_sent_in_the_future():
    for record in (record for group in sample(DOCUMENTS, 400, "development") for record in group):
        facts = msgspec.convert(record.meta["facts"], Facts)
        minutes = [statement.minute for statement in facts.statements]
        assert len({*minutes, facts.handover}) == len(minutes) + 1
        assert max(minutes) < facts.now
        assert all(s.minute < s.edge != facts.now for s in facts.statements if s.edge)
