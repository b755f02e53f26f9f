from collections import Counter
from datetime import UTC, datetime
from fractions import Fraction
from itertools import permutations

import msgspec
from msgspec.structs import replace

from generators.families.probability import DOCUMENTS
from generators.families.probability.documents import Facts, Tally
from generators.samples import sample

SOURCES = ["Leeds", "Derby"]
CASE = Facts(
    "counts", "outcome", SOURCES, [Tally("Leeds", 10, 8), Tally("Derby", 90, 18)], [], [], True, (25, 50),
    datetime(2024, 5, 3, 12, tzinfo=UTC), [], "Ana Silva", "Rowan Freight",
)  # fmt: skip


def solve(**changes):
    facts = replace(CASE, **changes)
    return DOCUMENTS.solve(facts)[facts.asked]


def test_a_large_source_with_a_low_rate_outweighs_a_small_one():
    assert solve(asked="source") == {"Leeds": Fraction(8, 26), "Derby": Fraction(18, 26)}
    assert solve(asked="source", seen=False)["Derby"] == Fraction(72, 74)


def test_picking_the_source_first_weighs_sources_equally():
    assert solve()[True] == Fraction(26, 100)
    assert solve(structure="two stage")[True] == Fraction(1, 2)
    assert solve(structure="two stage", asked="source")["Leeds"] == Fraction(4, 5)


def test_a_rare_outcome_stays_unlikely_after_a_good_signal():
    tallies = [Tally("yes", 20, 18), Tally("no", 1980, 198)]
    assert solve(structure="screening", tallies=tallies)[True] == Fraction(1, 12)
    assert solve(structure="screening", tallies=tallies, seen=False)[True] == Fraction(2, 1784)


def test_what_was_removed_or_logged_too_early_is_not_in_the_draw():
    assert solve(pool=["Leeds"], removed=[Tally("Leeds", 7, 7)])[True] == Fraction(1, 3)
    log = [Tally("Leeds", 1, 1, -5), Tally("Leeds", 1, 1, 5), Tally("Derby", 1, 0, 10), Tally("Derby", 1, 0, 60)]
    assert solve(structure="log", tallies=log)[True] == Fraction(1, 3)


def test_bands_and_thresholds_follow_the_exact_chance():
    assert [solve(asked="band", pool=pool) for pool in (["Derby"], [], ["Leeds"])] == [0, 1, 2]
    assert [solve(asked="exceeds", pool=pool) for pool in ([], ["Leeds"])] == [False, True]


def test_two_draws_agree_with_listing_every_pair():
    pairs = Counter(map(sum, permutations([1] * 8 + [0] * 2, 2)))
    assert solve(asked="pair", pool=["Leeds"]) == {hits: Fraction(n, 90) for hits, n in pairs.items()}


def test_drawn_figures_are_possible_and_no_label_is_a_close_call():
    for record in (record for group in sample(DOCUMENTS, 300, "development") for record in group):
        facts = msgspec.convert(record.meta["facts"], Facts)
        assert all(0 <= tally.hits <= tally.size for tally in facts.tallies)
        if facts.structure in ("rates", "screening"):
            assert all(100 * tally.hits % tally.size == 0 for tally in facts.tallies)
        for question in record.questions.values():
            least, *_ = weights = sorted(question.distribution)
            assert least >= 0 and weights[-1] - weights[-2] > 0.039
