"""What counts as an item, whatever the benchmark's layout."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.json import Encoder

from curation.leaks.index import Reference
from curation.leaks.items import as_item
from curation.leaks.scan.block import scan_block
from tests.leaks.texts import HOST, INSTRUCTION, ITEM, OTHER, found
from tests.records import prose, record

ASKED = [f"Did {prose(100 + n, 9)} ever reach the harbour?" for n in range(12)]
PROMPTS = [
    "Question: {}\nAnswer:",
    "Solve the following problem step by step.\n\n{}",
    "{} Reply with the final answer only.",
    "Read this carefully. {} Explain your reasoning.",
    "Please respond to the question below.\n{}",
]
REPEATS = {
    "a row for each option": lambda asked, n: {"question": asked, "option": prose(n, 3), "digest": f"{n}f"},
    "a row for each answer": lambda asked, n: {"query": asked, "answer": f"{asked} I think {prose(n, 30)}"},
    "candidates of no known name": lambda asked, n: {"prompt": asked, "draft": f"{asked[4:9]} {prose(n, 12)}"},
    "a column of prompts": lambda asked, n: {"instruction": f"{INSTRUCTION} {prose(n, 3)}", "input": asked},
    "prompts in the same text": lambda asked, n: {"text": PROMPTS[n].format(asked)},
    "answers in the same text": lambda asked, n: {"text": f"{asked}\nAnswer: {prose(n, 2)}"},
    "options in the same text": lambda asked, n: {"text": f"{asked} {prose(asked + str(n), 4)}"},
    "nested": lambda asked, n: {"doc": {"question": asked, "answer": str(n)}},
    "shuffled options": lambda asked, n: {"question": asked, "choices": [*"abcde"[n:], *"abcde"[:n]]},
    "chat": lambda asked, n: {
        "messages": [{"role": "user", "content": asked}, {"role": "assistant", "content": prose(n, 9)}]
    },
}


def flagged(report):
    return sorted({leak.row for leak in report.leaks})


@pytest.mark.parametrize("layout", REPEATS.values(), ids=REPEATS)
@pytest.mark.parametrize("questions", [3, 12])
def test_a_repeated_question_is_no_boilerplate(check, layout, questions):
    items = [layout(asked, n) for asked in ASKED[:questions] for n in range(5)]
    edited = ASKED[2].replace("ever", "really")
    rows = [ASKED[0], f"{HOST}{ASKED[1]} {HOST}", edited, *(prompt.format(OTHER) for prompt in PROMPTS), INSTRUCTION]
    assert flagged(check(rows, items)) == [1, 2, 3]


def test_one_question_under_five_prompts_is_found_among_other_items(check):
    items = [*(prompt.format(ITEM) for prompt in PROMPTS), *ASKED]
    assert flagged(check([PROMPTS[1].format(OTHER), ITEM], items)) == [2]


@pytest.mark.parametrize("column", ["question", "instruction", "ask"])
def test_a_question_beside_many_different_texts_is_stock(check, column):
    asked = "Which department ought to handle this customer's letter?"
    items = [{column: asked, "body": text} for text in ASKED]
    assert flagged(check([{column: asked, "body": OTHER}, ASKED[3]], items)) == [2]


def test_a_shared_opening_is_stock_though_it_is_longer_than_the_rest(check):
    opening = "This message and its attachments are confidential and meant only for the harbour master of Oban."
    report = check([f"{opening}\n\n{OTHER}", ASKED[0]], [f"{opening}\n\n{asked}" for asked in ASKED[:8]])
    assert flagged(report) == [2]


@pytest.mark.parametrize(
    "layout",
    [
        lambda text: {"premise": prose(text), "claimed": text, "label": 1},
        lambda text: {"translation": {"gd": prose(text, 12), "en": text}},
        lambda text: {"column 1": prose(text), "column 2": text},
    ],
)
def test_any_field_of_sentences_leaks_by_itself(check, layout):
    texts = ["Nobody went ashore.", "The ferry was late again today.", "It is not as far as we were told."]
    rows = [*texts, f"Premise: {OTHER}\nHypothesis: {texts[1]}", "They say nobody went ashore that night."]
    assert flagged(check(rows, list(map(layout, texts)))) == [1, 2, 3, 4]


def test_labels_and_names_of_no_known_kind_are_no_leak(check):
    items = [{"question": asked, "shelf": prose(n, 3), "file": f"a/b_{n}/c.txt"} for n, asked in enumerate(ASKED)]
    assert not check([{"shelf": items[0]["shelf"], "file": items[0]["file"]}], items).leaks


@pytest.mark.parametrize("note", ["harbour_logs.first_set", "Gathered by the Oban harbour office"])
def test_a_note_on_every_row_is_not_taken_for_the_question(check, note):
    assert flagged(check([note, ASKED[2]], [{"origin": note, "code": asked} for asked in ASKED])) == [2]


def test_an_answer_that_is_a_sentence_leaks_as_a_field_but_not_in_passing(check):
    answer = "Tidal currents scour sediment from narrow channels"
    assert flagged(check([answer, f"{HOST}{answer}. {HOST}"], [{"question": ITEM, "answer": answer}])) == [1]


OPTIONS = ["Basalt", "Granite", "Chalk", "Slate"]
CHOICES = {
    "a list": lambda stem: {"question": stem, "choices": OPTIONS, "answer": 0},
    "texts and labels": lambda stem: {"question": stem, "choices": {"text": OPTIONS, "label": list("ABCD")}},
    "objects": lambda stem: {"question": {"stem": stem, "choices": [{"text": o, "label": o[0]} for o in OPTIONS]}},
    "lettered columns": lambda stem: {"question": stem, **dict(zip("ABCD", OPTIONS, strict=True)), "answer": "A"},
    "numbered columns": lambda stem: {"ctx": stem, **{f"ending{n}": option for n, option in enumerate(OPTIONS)}},
    "scores": lambda stem: {"input": stem, "target_scores": dict.fromkeys(OPTIONS, 0)},
    "no header": lambda stem: {f"column {n}": cell for n, cell in enumerate([stem, *OPTIONS, "A"])},
}


@pytest.mark.parametrize("layout", CHOICES.values(), ids=CHOICES)
@pytest.mark.parametrize("stem", ["Volcanic rock:", "Which of the following is correct?"])
def test_a_short_stem_is_known_with_its_options(check, layout, stem):
    copies = [
        layout(stem),
        f"{stem} {', '.join(OPTIONS)}",
        f"{HOST}\n{stem}\nOptions:\n(A) Basalt\n(B) Granite\n(C) Chalk\n(D) Slate\nAnswer: A",
        f"{stem}\n1) Basalt\n2) Granite\n3) Chalk\n4) Slate",
    ]
    others = [stem, f"{stem}\nA. Pumice\nB. Marble\nC. Shale\nD. Flint", "Basalt"]
    report = check(copies + others, [layout(stem), {"question": ITEM}])
    assert (flagged(report), report.unchecked) == ([1, 2, 3, 4], [])


@pytest.mark.parametrize("text", ["Why not?", "渡船", "🚢 ⚓", "?!"])
def test_an_item_that_no_rule_can_find_is_named_and_its_whole_row_counts(check, text):
    item = {"id": "tiny", "question": text, "answer": 7}
    rows = [item, {"answer": "7", "question": text}, item | {"answer": 8}, text, f"{HOST}{text}"]
    report = check(rows, [item, {"question": ITEM}])
    assert (found(report), report.unchecked) == ([(1, "tiny"), (2, "tiny")], ["tiny"])
    assert {leak.detector for leak in report.leaks} == {"row"}


def test_a_line_that_an_item_only_quotes_is_no_leak(check):
    line = "The sea, once it casts its spell, holds every wandering sailor within its glittering net of wonder forever"
    items = [f'Which diver wrote "{line}"?', OTHER]
    assert flagged(check([f"{HOST}{line}. {HOST}", items[0], items[0].replace("wandering", "lost")], items)) == [2, 3]


def test_a_quotation_is_the_item_where_many_share_the_words_around_it(check):
    assert flagged(check([prose(3, 14)], [f'Which diver wrote "{prose(n, 14)}"?' for n in range(6)])) == [1]


def test_a_state_with_many_questions_is_no_stock(check):
    items = [record(text, instructions=prose(n, 6)).to_json() for text in ASKED for n in range(6)]
    assert flagged(check([ASKED[0], prose(1, 6)], items)) == [1]


def test_a_threshold_below_the_default_finds_smaller_shares(check):
    half = " ".join(ITEM.split()[:17])
    assert [len(check([half], [ITEM], threshold=share).leaks) for share in (None, 0.4)] == [0, 1]


_keys = st.sampled_from(["question", "choices", "answer", "a", "id", "role", "text", "other", "state", "instructions"])
_texts = st.sampled_from([ITEM, "", "Why?", "x = f(1)\nreturn g(x)\n", "Q: a?\nA. b", "1 + 2"]) | st.text(max_size=20)
_values = st.recursive(
    st.none() | st.integers(0, 9) | _texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_keys, inner, max_size=3),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(_keys, _values, max_size=4), max_size=6))
def test_a_copy_of_any_row_that_has_text_is_found(rows):
    items = [as_item(row, str(number), "bench") for number, row in enumerate([*rows, OTHER])]
    scanned = scan_block(Encoder().encode_lines([item.row for item in items]), Reference.of(items).index)
    leaking = {row for findings in scanned.findings for row in findings["row"].tolist()}
    assert leaking >= {
        number for number, item in enumerate(items) if item.main_text.strip().isprintable() and item.main_text.strip()
    }
