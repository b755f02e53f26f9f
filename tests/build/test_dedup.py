from random import Random

from hypothesis import given
from hypothesis import strategies as st

from curation.build.dedup import DUPLICATE, NEAR_DUPLICATE, Index, sketch
from tests.records import prose, record


def _reason(first, second, groups=("one", "other")):
    index = Index()
    one, other = sketch([record(first, group_id=groups[0]), record(second, group_id=groups[1])])
    index.add([one])
    match = index.match(other)
    return match and match.reason


def _runs(words):
    return {tuple(words[at : at + 3]) for at in range(len(words) - 2)}


@given(st.integers(0, 10**6), st.integers(20, 200), st.integers(1, 12))
def test_the_index_agrees_with_exact_jaccard(seed, length, edits):
    words = prose(seed, length).split()
    edited = list(words)
    for place in Random(seed).sample(range(length), edits):
        edited[place] = f"edit{place}"
    jaccard = len(_runs(words) & _runs(edited)) / len(_runs(words) | _runs(edited))
    assert _reason(" ".join(words), " ".join(edited)) == (NEAR_DUPLICATE if jaccard >= 0.8 else None)


def test_case_punctuation_and_layout_do_not_hide_a_duplicate():
    assert _reason("Where is my card?", {"ticket": {"channel": "app", "body": "where is my CARD"}}) == DUPLICATE


def test_records_of_one_group_are_not_duplicates():
    assert _reason(prose(1), prose(1) + " not", groups=("pair", "pair")) is None


def test_short_and_wordless_states_are_told_apart():
    assert [_reason(*pair) for pair in [("yes", "no"), ("👍", "👎"), ("退款", "发票"), ("👍", "👍")]] == [None] * 3 + [
        DUPLICATE
    ]


def test_a_near_duplicate_is_found_among_many_rows_of_one_template():
    texts = [f"{prose(0, 40)} {prose(seed, 12)}" for seed in range(1, 1500)]
    index = Index()
    index.add(sketch([record(text, group_id=text) for text in texts]))
    copies = sketch([record(text + " extra", group_id="copy") for text in texts[-100:]])
    assert [index.match(copy).place for copy in copies] == list(range(1399, 1499))
