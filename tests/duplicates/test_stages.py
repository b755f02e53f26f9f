from itertools import product
from random import Random

import numpy as np
import pytest
from datasketch import MinHash, MinHashLSH
from hypothesis import given
from hypothesis import strategies as st

from curation.duplicates import sketch
from curation.duplicates.functions import hash_functions
from curation.duplicates.links import linked_groups
from curation.duplicates.survey import Survey
from curation.duplicates.words import MIXER, words_of
from curation.stages.conflicts import in_conflict
from curation.stages.dedup import Dedup, Fresh
from curation.stages.overlap import Overlap
from curation.stages.stage import Group, Ledger, run
from tests.records import prose, record

FOOTER = prose("footer", 120)


def _dropped(records, threshold=0.8):
    """The reason for each record that goes."""
    records = [each if hasattr(each, "state") else record(each) for each in records]
    stage = Dedup(Survey(((each, 0) for each in records), threshold))
    return {int(place): stage.reason(place) for place in np.flatnonzero(stage.matched >= 0)}


def _fresh(groups, stage=None):
    drops = []
    kept = list(run(map(Group, groups), [stage or Fresh()], Ledger(drops.append)))
    return kept, drops


def _edited(words, edits, rng):
    edited = list(words)
    for place in rng.sample(range(len(words)), edits):
        edited[place] = prose(rng.random(), 1) + "x"
    return edited


def _runs(words):
    return {tuple(words[at : at + 3]) for at in range(len(words) - 2)}


@given(st.integers(0, 10**6), st.integers(20, 200), st.integers(1, 12), st.sampled_from([0.6, 0.8, 0.9]))
def test_both_kinds_of_dedup_agree_with_exact_jaccard(seed, length, edits, threshold):
    words = prose(seed, length).split()
    edited = _edited(words, edits, Random(seed))
    repeats = len(_runs(words) & _runs(edited)) / len(_runs(words) | _runs(edited)) >= threshold
    pair = [record(" ".join(words)), record(" ".join(edited))]
    assert list(_dropped(pair, threshold).values()) == ["near-duplicate"] * repeats
    assert len(_fresh([[each] for each in pair], Fresh(threshold))[1]) == repeats


def test_the_rows_that_share_a_band_are_those_that_datasketch_pairs():
    rng = Random(0)
    texts = words_of(" ".join(_edited(prose(n // 2, 40).split(), n % 2 * rng.randint(1, 7), rng)) for n in range(200))
    functions = hash_functions(0.8)
    lsh, signed = MinHashLSH(num_perm=128, params=(functions.bands, 128 // functions.bands)), []
    for row in range(texts.rows):
        a, b, c = (texts.take(np.array([row])).bare().astype(np.int64)[at:][:38] + 1 for at in range(3))
        signed.append(MinHash(128, hashfunc=int))
        signed[-1].update_batch(((((a * MIXER + b) * MIXER + c) * MIXER) >> 32).astype(np.uint32))
        lsh.insert(row, signed[-1])
    bands = sketch.sketch(texts, functions).bands
    ours = [set(np.flatnonzero((bands == row).any(axis=1)).tolist()) for row in bands]
    assert ours == [set(lsh.query(each)) for each in signed]
    assert {len(found) for found in ours} == {1, 2}


def test_layout_does_not_hide_a_duplicate():
    wrapped = {"ticket": {"channel": "app", "body": "where is my CARD"}}
    assert _dropped([record("Where is my card?"), record(wrapped)]) == {1: "duplicate"}


@pytest.mark.parametrize("count", [5, 30, 400])
@pytest.mark.parametrize("layout", ["{} {footer}", "{footer}\n{}", "{footer} {} {footer}"])
def test_different_texts_beside_one_passage_all_stay_and_their_copies_go(count, layout):
    texts = [layout.format(prose(seed, 2 + seed % 7), footer=FOOTER) for seed in range(count)]
    long = prose("long", 60)
    copies = [texts[3].upper(), layout.format(long, footer=FOOTER), layout.format(f"{long} too", footer=FOOTER)]
    assert sorted(_dropped(texts + copies).values()) == ["duplicate", "near-duplicate"]


def test_tickets_made_of_a_few_phrases_stay_beside_a_footer():
    things, faults = prose(1, 12).split(), [prose(seed, 3) for seed in range(12)]
    assert _dropped([f"my {thing} {fault}. {FOOTER}" for thing, fault in product(things, faults)]) == {}


def test_a_footer_that_few_rows_of_a_large_set_have_is_still_stock(monkeypatch):
    monkeypatch.setattr("curation.duplicates.repeats._WORDS_AT_ONCE", 3000)
    assert _dropped([*map(prose, range(2000)), *(f"{prose(-seed, 6)} {FOOTER}" for seed in range(1, 9))]) == {}


def test_a_text_with_many_slightly_edited_copies_is_not_stock():
    rng, words = Random(0), prose(0, 200).split()
    assert len(_dropped([" ".join(_edited(words, 2, rng)) for _ in range(300)])) == 299


def test_a_small_change_that_changes_the_label_is_no_repeat_but_stays_close():
    pair = [record(f"{prose(1, 80)} 5", "a"), record(f"{prose(1, 80)} 6", "b")]
    assert _dropped(pair) == {}
    assert linked_groups([*pair, record(prose(2))]).tolist() == [0, 0, 1]


def test_records_of_one_group_are_not_near_duplicates():
    pair = [record(prose(1), group_id="pair"), record(prose(1) + " not", group_id="pair")]
    assert _dropped(pair) == {} and _fresh([pair])[1] == []


def test_with_no_threshold_nothing_goes_and_copies_are_linked():
    assert _dropped([prose(1), prose(1), prose(1) + " too"], None) == {}


@given(st.integers(0, 10**6))
def test_the_survivors_do_not_depend_on_the_order_of_the_rows(seed):
    rng = Random(seed)
    texts = list({" ".join(_edited(prose(rng.randrange(4), 50).split(), rng.randint(0, 3), rng)) for _ in range(20)})
    shuffled = rng.sample(texts, len(texts))
    assert {texts[place] for place in _dropped(texts)} == {shuffled[place] for place in _dropped(shuffled)}


@pytest.mark.parametrize(
    "forms",
    [
        ["{}", "Good morning Ravi, {} Regards"],
        ["{}", f"{prose('thread', 7)}\n> {{}}\n{prose('reply', 7)}"],
        ["Hi there, {}. Best, Lu", "Fwd: {}. Sent from the train"],
        [f"{{}}\n{FOOTER}", f"Dear all {{}} cheers\n{FOOTER}"],
    ],
)
def test_rows_that_hold_one_anothers_text_are_linked_and_no_others(forms):
    groups = linked_groups(record(form.format(prose(seed, 7))) for seed in range(40) for form in forms)
    assert groups.tolist() == [seed for seed in range(40) for _ in forms]


def test_a_phrase_that_many_rows_hold_links_none():
    texts = ["thank you so much", FOOTER, *(f"{prose(seed, 6)} thank you so much {FOOTER}" for seed in range(50))]
    assert len(set(linked_groups(map(record, texts)))) == 52


def test_overlap_drops_only_the_row_that_is_like_a_held_out_one():
    held_out = [
        record(prose(1)),
        record(prose(2, 8)),
        record(prose(3), group_id="g"),
        record(f"{prose(4, 5)} {FOOTER}"),
    ]
    like = [record(prose(1) + " too", "b"), record(f"Hi, {prose(2, 8)} {prose(9)}"), record(prose(5), group_id="g")]
    unlike = [record(prose(9)), *(record(f"{prose(-seed, 5)} {FOOTER}") for seed in range(10, 20))]
    survey = Survey([*((each, 0) for each in held_out), *((each, 1) for each in like + unlike)])
    assert Overlap(survey).matched.tolist() == [-1] * 4 + [0, 1, 2] + [-1] * 11


def test_a_short_text_inside_a_row_with_another_label_is_no_overlap():
    rows = [
        (record(prose(1, 7)), 0),
        (record(prose(1, 7) + " by cheque"), 1),
        (record(prose(1, 7) + " by card", "b"), 1),
    ]
    assert Overlap(Survey(rows)).matched.tolist() == [-1, 0, -1]


def test_two_questions_about_one_passage_are_two_rows():
    states = [{"question": prose(seed, 6), "passage": FOOTER + end, "by": end} for seed, end in enumerate(["", ""])]
    assert list(_dropped([*states, states[0] | {"passage": f"{FOOTER} too", "by": "me"}]).values()) == [
        "near-duplicate"
    ]


def test_a_conflict_is_one_question_about_one_text_with_two_labels():
    rows = [("owes 5", "a"), ("Owes  5", "b"), ("owes -5", "b"), ("काम", "a"), ("कम", "b")]
    assert in_conflict([*(record(*row) for row in rows), record("owes -5", "a", instructions="Other?")]) == [0, 1]


def test_a_stream_finds_a_near_duplicate_among_many_rows_of_one_template():
    stage, texts = Fresh(), [f"{prose(0, 40)} {prose(seed, 12)}" for seed in range(1, 1500)]
    assert _fresh([[record(text, id=number)] for number, text in enumerate(texts)], stage)[1] == []
    _, drops = _fresh([[record(text + " extra")] for text in texts[-100:]], stage)
    assert [drop.matched for drop in drops] == list(map(str, range(1399, 1499)))


def test_a_stream_with_no_threshold_keeps_repeats_within_a_partition_only():
    stage, groups = Fresh(None), [[record(prose(1), group_id=number)] for number in range(3)]
    assert len(_fresh(groups[:2], stage)[0]) == 2
    stage.partition = "another"
    assert _fresh(groups[2:], stage)[0] == []
