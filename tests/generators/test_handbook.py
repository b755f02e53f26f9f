import re
from datetime import date

import pytest
from msgspec.structs import replace

from generators.families.handbook import DOCUMENTS
from generators.families.handbook.documents import Facts, holds, limit
from generators.samples import sample
from generators.toolkit.conditions import Condition
from generators.toolkit.rulebook import Change, Clause, Definition
from sources.record import as_text

RECEIPTS, CARD = Condition("Receipts attached", "is"), Condition("Company card used", "is")
SETTLED, VETERAN = (Condition("Length of service", "at_least", (months,)) for months in (24, 36))
MAY, JUNE, JULY = (date(2024, month, 1) for month in (5, 6, 7))
FACTS = Facts(
    asked="outcome", precedence="first", topic=0, elsewhere={}, filing_governs=False, who="Omar Kim", reference="KT-1",
    definitions={"routine": Definition((SETTLED, RECEIPTS), True), "listed": Definition((CARD, "routine"), False)},
    clauses=[Clause(100), Clause(80, RECEIPTS), Clause(150, "listed"), Clause(60, SETTLED), Clause(70, "routine")],
    values={"Length of service": 30, "Receipts attached": True, "Company card used": False},
    dates=(JUNE, JULY), amount=80, term="listed",
)  # fmt: skip


@pytest.mark.parametrize(
    ("precedence", "figure"), [("first", 80), ("last", 70), ("lowest", 60), ("highest", 150), ("stacked", 460)]
)
def test_precedence_settles_between_special_limits(precedence, figure):
    assert limit(replace(FACTS, precedence=precedence)) == figure


def test_the_standard_limit_holds_only_when_no_special_one_fits():
    assert limit(replace(FACTS, clauses=[Clause(100), Clause(150, CARD), Clause(80, RECEIPTS, "routine")])) == 100
    assert limit(replace(FACTS, precedence="lowest", clauses=[Clause(100), Clause(150, RECEIPTS)])) == 150


@pytest.mark.parametrize(("amount", "outcome"), [(80, "approve"), (81, "refer")])
def test_the_limit_itself_is_approved(amount, outcome):
    assert DOCUMENTS.solve(replace(FACTS, amount=amount))["outcome"] == outcome


def test_a_bar_refuses_unless_it_is_lifted_or_repealed():
    def outcome(bar):
        return DOCUMENTS.solve(replace(FACTS, clauses=[Clause(100), bar]))["outcome"]

    assert outcome(Clause(0, CARD.opposite())) == "refuse"
    assert outcome(Clause(0, CARD.opposite(), "routine")) == "approve"
    assert outcome(Clause(0, CARD.opposite(), changes=(Change(JUNE, True),))) == "approve"


def test_the_last_adopted_amendment_by_the_governing_date_holds():
    changes = (Change(MAY, True, 110), Change(JUNE, False, 120), Change(JULY, True, 130))
    facts = replace(FACTS, clauses=[Clause(100, changes=changes)])
    assert (limit(facts), limit(replace(facts, filing_governs=True))) == (110, 130)


def test_amending_a_term_reaches_the_terms_defined_by_it():
    routine = Definition((SETTLED, RECEIPTS), True, (Change(MAY, True, condition=VETERAN),))
    assert holds(FACTS, "listed")
    assert not holds(replace(FACTS, definitions=FACTS.definitions | {"routine": routine}), "listed")


def test_an_amendment_cites_a_clause_of_the_kind_that_it_changes():
    cited = 0
    for record, _ in sample(DOCUMENTS, 60, "development"):
        if record.meta["layout"] == "list":
            clauses = dict(re.findall(r"^\W (\d+\.\d+) (.*)", record.state, re.MULTILINE))
            for what, number in re.findall(r"the (limit|supplement) set by clause (\d+\.\d+)", record.state):
                cited += 1
                assert re.search("supplement" if what == "supplement" else "(standard|special) limit", clauses[number])
    assert cited


def test_a_handbook_has_800_to_4000_tokens():
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer

    path = try_to_load_from_cache("HuggingFaceTB/SmolLM2-135M", "tokenizer.json")
    if not isinstance(path, str):
        pytest.skip("needs SmolLM2's tokenizer in the Hugging Face cache")
    states = [as_text(record.state) for record, _ in sample(DOCUMENTS, 90, "development")]
    assert all(800 <= len(encoding) <= 4000 for encoding in Tokenizer.from_file(path).encode_batch(states))
